"""One small language model that turns words into a plan, and a step and its scene into a script."""

from __future__ import annotations

from pathlib import Path

from llguidance import LLMatcher

from drive_stack.inner.steps import planners_for
from drive_stack.model import labels, prompts
from drive_stack.model.decoder import Completion, Decoder
from drive_stack.model.llama import Network
from drive_stack.model.primers import PLAN_PRIMER, SCRIPT_PRIMER
from drive_stack.outer.scheduler import Brief, Understanding
from drive_stack.outer.template import main_planner, repertoire
from drive_stack.world.plan import Do
from schedulingdsl import Planner, decoding_grammar

MAX_UTTERANCE_BYTES = 600
MIN_CONFIDENCE = 0.8  # Chosen on the validation split, as docs/model.md describes.

ASK_AGAIN = "I'm not sure what you would like the car to do. Could you say it another way?"
ASK_UNIT = "Is that {} in km/h, mph or m/s? Please say it again with the unit."
ASK_SHORTER = (
    f"That is over my limit of {MAX_UTTERANCE_BYTES} bytes. Could you say it more briefly?"
)

_LABEL_GRAMMAR = LLMatcher.grammar_from_regex(f" {labels.LABEL}")


class LanguageModel:
    """An `Interpreter` and a `Scheduler`, for one caller at a time. Equal calls, equal replies."""

    def __init__(self, path: Path) -> None:
        network = Network(path)
        tuned = network.metadata("general.finetune") == prompts.TUNED
        self._plans = Decoder(network, prompts.PLAN_OPENING, () if tuned else PLAN_PRIMER)
        self._scripts = Decoder(network, prompts.SCRIPT_OPENING, () if tuned else SCRIPT_PRIMER)

    def understand(self, text: str) -> Understanding:
        return Understanding(question=ASK_SHORTER) if _too_long(text) else decide(self.read(text))

    def read(self, text: str) -> Completion:
        """The likeliest label, with its probability as the confidence."""
        if _too_long(text):
            return Completion(labels.UNCLEAR, 1.0)
        if not prompts.clean(text):
            return Completion(labels.NONE, 1.0)
        prompt = prompts.plan_prompt(text)
        label, confidence = self._plans.complete(prompt, _LABEL_GRAMMAR)
        return Completion(label.strip(), confidence)

    def schedule(self, brief: Brief) -> str:
        grammar = decoding_grammar(planners=_planners(brief))
        prompt = prompts.script_prompt(brief)
        return self._scripts.complete(prompt, grammar, drafts=repertoire(brief)).text


def decide(reading: Completion, min_confidence: float = MIN_CONFIDENCE) -> Understanding:
    """Acts on a label, or asks back. Doing nothing is safe, so `none` needs no confidence."""
    label, confidence = reading
    if number := labels.number_without_unit(label):
        return Understanding(question=ASK_UNIT.format(number))
    plan = labels.plan_of(label)
    if plan is None or (plan and confidence < min_confidence):
        return Understanding(question=ASK_AGAIN)
    return Understanding(plan)


def _planners(brief: Brief) -> tuple[Planner, ...]:
    """Which way a speed or a gap lies is arithmetic, which a small model gets wrong."""
    if brief.step.do in (Do.SPEED, Do.GAP):
        return Planner.CRUISE, main_planner(brief.step, brief.situation)
    return planners_for(brief.step, brief.side)


def _too_long(text: str) -> bool:
    """Cleaning takes time, and can lengthen a text, so it is measured before and after."""
    return (
        len(text) > MAX_UTTERANCE_BYTES or len(prompts.clean(text).encode()) > MAX_UTTERANCE_BYTES
    )
