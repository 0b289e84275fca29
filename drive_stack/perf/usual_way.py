"""The model's weights used in the usual way, as a baseline for speed alone.

That is llama-cpp-python's `create_completion`, with a GBNF grammar and a prompt in the paper's
style: the task, the language, an example, and the scene in sentences. It gets one context for each
of the two tasks, so that it too reads its fixed opening only once.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from llama_cpp import Llama
from llama_cpp.llama_grammar import LlamaGrammar

from drive_stack.inner.situation import Situation
from drive_stack.inner.steps import planners_for
from drive_stack.model import prompts
from drive_stack.outer.scheduler import Brief
from drive_stack.world.plan import Do
from schedulingdsl import Flag, Planner, Quantity, Role

STEPS, ROLES = ", ".join(Do), ", ".join(Role)
UNDERSTANDING = f"""You are the assistant of a self-driving car. Turn what the passenger says into
a sequence of driving behaviours, chosen from: {STEPS}. If they ask for none, answer none.
"""
SCHEDULING = f"""You schedule the planners of a self-driving car. Write a SchedulingDSL script
that carries out the behaviour safely. The planners are {", ".join(Planner)}. The queries are
{", ".join(Quantity)}, of {ROLES}. The predicates are true, {", ".join(Flag)}. For example:
true.then(Decelerate)
(gap(left_rear) > 8 m).then(LeftLaneChange)
is_lane_change_completed.then(Cruise)
"""


def _either(texts: Iterable[str]) -> str:
    return "(" + " | ".join(f'"{text}"' for text in texts) + ")"


def _plan_grammar() -> str:
    return f"""root ::= " " ("none" | "unclear" | step (", " step){{0,15}})
step ::= {_either(Do)} ("(" [-+a-z0-9./ ]{{1,12}} ")")?"""


def _script_grammar(brief: Brief) -> str:
    return f"""root ::= line ("\\n" line){{0,5}}
line ::= atom ".then(" {_either(planners_for(brief.step, brief.side))} ")"
atom ::= {_either(["true", *Flag])} | "(" comparison (" & " comparison){{0,5}} ")"
comparison ::= {_either(Quantity)} "(" {_either(Role)} ") " [<>] " " [0-9]{{1,3}} " " unit
unit ::= "m" | "s" | "m_s"
"""


def _in_sentences(situation: Situation) -> str:
    lanes = {1: "in the left lane", 0: "in your lane", -1: "in the right lane"}
    cars = dict.fromkeys(filter(None, (situation.car(role) for role in Role if role != Role.EGO)))
    return f"You are driving at {situation.speed:.1f} m/s.\n" + "".join(
        f"A vehicle {lanes[car.lane]} is {car.gap_m:.1f} m "
        f"{'ahead of' if car.ahead_m > 0 else 'behind'} you, at {car.speed:.1f} m/s.\n"
        for car in cars
    )


class UsualWay:
    def __init__(self, path: Path) -> None:
        self._plans, self._scripts = (
            Llama(
                str(path),
                n_ctx=2048,
                n_threads=1,
                n_threads_batch=1,
                flash_attn=True,
                verbose=False,
            )
            for _ in range(2)
        )

    def understand(self, text: str) -> None:
        _complete(self._plans, UNDERSTANDING + prompts.plan_prompt(text), _plan_grammar())

    def schedule(self, brief: Brief) -> None:
        # The tuned weights need their own first and last lines to end a script at its length.
        lines = prompts.script_prompt(brief).splitlines(keepends=True)
        scene = lines[0] + _in_sentences(brief.situation) + lines[-1]
        _complete(self._scripts, SCHEDULING + scene, _script_grammar(brief))


def _complete(model: Llama, prompt: str, gbnf: str) -> None:
    grammar = LlamaGrammar.from_string(gbnf, verbose=False)
    model.create_completion(prompt, grammar=grammar, temperature=0, max_tokens=64)
