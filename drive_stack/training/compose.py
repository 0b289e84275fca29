"""Builds sequences, corrections and prohibitions out of the corpus's single wishes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from random import Random

from drive_stack.corpus.utterances import Utterance
from drive_stack.model.labels import NONE, UNCLEAR
from drive_stack.training.amounts import draw_wait, say_amount
from drive_stack.world.plan import Do

_MAX_WORDS = 10
_COMMAND = re.compile(
    r"(go|get|move|take|turn|pull|pass|overtake|slow|speed|change|switch|shift|merge|make|stop|drop"
    r"|increase|decrease|reduce|accelerate|decelerate|set|close|ease|back|bring|hang|head|drive"
    r"|give|leave|follow|add|widen|lower|raise|park|pick|resume|halt|use|continue)\b[^,;:.?!]*"
)
_TIMED = re.compile(r"\b(now|then|first|after|before|once|when|no|not|never|don'?t|actually)\b")
_ABOUT_DRIVING = re.compile(
    r"\b(lane|speed|pace|stay|keep|don'?t|no|not|fine|as you|like this|overtak\w*|pull|driv\w*)\b"
)
_MOVE_OUT_AND_PASS = re.compile(r"\b(left|right), overtake(?:\(\1\))?(?=,|$)")  # One step.
_IN_ORDER = [
    "{}, then {}",
    "{} and then {}",
    "{} and {}",
    "{}, and after that {}",
    "{}. then {}",
    "{}. next, {}",
    "{}, and once that's done, {}",
    "{}, afterwards {}",
    "{}; when you've done that, {}",
]
_TWO_COMMANDS = [
    "first {0}, then {1}",
    "{0} before you {1}",
    "before you {1}, {0}",
    "{1}, but first {0}",
    "{1}, but {0} first",
    "{1} after you {0}",
    "after you {0}, {1}",
    "once you {0}, {1}",
    "can you {0} and then {1}?",
]
_CORRECTIONS = [
    "{}, no wait, {}",
    "{}, sorry, i mean {}",
    "{}... actually no, {}",
    "{}, no, {} instead",
    "don't {}, just {}",
    "don't {}, {}",
    "i didn't ask you to {}, i said {}",
    "{1}, don't {0}",
    "no need to {}, {} instead",
]
_PROHIBITIONS = ["don't {}", "please do not {}", "no need to {}", "i don't want you to {}"]
_DELAYS = [
    "in {0}, {1}",
    "{1} in {0}",
    "after {0}, {1}",
    "{1} after {0}",
    "wait {0}, then {1}",
    "give it {0} and {1}",
    "carry on for {0}, then {1}",
]
_JUNCTIONS = ["junction", "lights", "intersection", "roundabout", "bend", "curve", "crossroads"]
_PAST_JUNCTION = [
    "after the {0}, {1}",
    "{1} after the {0}",
    "once we're past the {0}, {1}",
    "{1} once we are through this {0}",
    "when we've cleared the {0}, {1}",
]


class Composer:
    """Takes cleaned utterances."""

    def __init__(self, utterances: Sequence[Utterance], random: Random) -> None:
        self._random = random
        self._chat = [
            text for label, text in utterances if label == NONE and not _ABOUT_DRIVING.search(text)
        ]
        self._wishes = [
            Utterance(label, text.rstrip(".!?"))
            for label, text in utterances
            if label not in (NONE, UNCLEAR, Do.CANCEL)
            and "," not in label
            and len(text.split()) <= _MAX_WORDS
            and not _TIMED.search(text)
        ]
        self._commands = [wish for wish in self._wishes if _COMMAND.fullmatch(wish.text)]

    def compose(self) -> Utterance:
        weights = {
            self._sequence: 4,
            self._two_commands: 3,
            self._delayed: 3,
            self._corrected: 2,
            self._beside_chat: 3,
            self._prohibited: 1,
        }
        return self._random.choices(list(weights), list(weights.values()))[0]()

    def _sequence(self) -> Utterance:
        first, *rest = (
            self._random.choice([self._wish, self._command, self._command, self._delayed])()
            for _ in range(self._random.choice([2, 2, 2, 3, 3, 4]))
        )
        for step in rest:
            first = self._joined(_IN_ORDER, first, step)
        return first

    def _two_commands(self) -> Utterance:
        return self._joined(_TWO_COMMANDS, self._command(), self._command())

    def _delayed(self) -> Utterance:
        command = self._command()
        if self._random.random() < 0.35:
            junction = Utterance(Do.AFTER_JUNCTION, self._random.choice(_JUNCTIONS))
            return self._joined(_PAST_JUNCTION, junction, command)
        number, unit = draw_wait(self._random)
        delay = Utterance(f"wait({number} {unit})", say_amount(number, unit, self._random))
        return self._joined(_DELAYS, delay, command)

    def _corrected(self) -> Utterance:
        dropped, meant = self._command(), self._command()
        if dropped.label == meant.label:
            return meant
        form = self._random.choice(_CORRECTIONS)
        return Utterance(meant.label, form.format(dropped.text, meant.text))

    def _beside_chat(self) -> Utterance:
        chat, (label, text) = self._random.choice(self._chat).rstrip(".!?"), self._wish()
        forms = ["{0}. {1}", "{1}. {0}", "{0}. anyway, {1}", "{1}. also, {0}", "{0}, oh and {1}"]
        return Utterance(label, self._random.choice(forms).format(chat, text))

    def _prohibited(self) -> Utterance:
        label, text = self._command()
        # Forbidding these asks for their opposite, or for something that nobody could name.
        if label in (Do.RESUME, Do.STRAIGHT, Do.CLOSER_GAP) or "(" in label:
            return Utterance(label, text)
        return Utterance(NONE, self._random.choice(_PROHIBITIONS).format(text))

    def _joined(self, forms: Sequence[str], first: Utterance, second: Utterance) -> Utterance:
        text = self._random.choice(forms).format(first.text, second.text)
        label = _MOVE_OUT_AND_PASS.sub(r"overtake(\1)", f"{first.label}, {second.label}")
        return Utterance(label, text)

    def _wish(self) -> Utterance:
        return self._random.choice(self._wishes)

    def _command(self) -> Utterance:
        return self._random.choice(self._commands)
