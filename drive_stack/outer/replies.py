"""What the car says."""

from __future__ import annotations

from dataclasses import dataclass

from drive_stack.world.plan import SPEED_UNITS, Do, Outcome, Plan, Step


@dataclass(frozen=True)
class Reply:
    time_s: float
    task: int  # The instruction that it is about; 0 for a word on the driving itself.
    text: str
    outcome: Outcome | None = None  # Set on an instruction's last reply.


_PROMISES = {
    Do.LEFT: "move one lane to the left",
    Do.RIGHT: "move one lane to the right",
    Do.FAST_LANE: "move towards the fast lane",
    Do.SLOW_LANE: "move towards the slow lane",
    Do.CHANGE_LANE: "change lane",
    Do.OVERTAKE: "overtake",
    Do.PULL_OVER: "pull over",
    Do.STOP: "stop",
    Do.RESUME: "drive on",
    Do.FASTER: "speed up",
    Do.SLOWER: "slow down",
    Do.SPEED: "set the speed",
    Do.GAP: "change the gap",
    Do.WIDER_GAP: "leave more room ahead",
    Do.CLOSER_GAP: "close the gap ahead",
    Do.TURN_LEFT: "turn left at the next junction",
    Do.TURN_RIGHT: "turn right at the next junction",
    Do.STRAIGHT: "go straight on at the next junction",
    Do.WAIT: "wait",
    Do.AFTER_JUNCTION: "pass the junction",
    Do.CANCEL: "drop what I was doing",
}
_ENDINGS = {
    Outcome.DONE: "Done",
    Outcome.NO_ACTION: "I will carry on as we are",
    Outcome.REFUSED: "I cannot do that",
    Outcome.GAVE_UP: "I have given up",
    Outcome.CANCELLED: "I have dropped that",
}


def promise(plan: Plan) -> str:
    """Says the plan back, so that the passenger can catch a misunderstanding."""
    return f"I will {', then '.join(map(_describe, plan)) or 'follow the script'}."


def ending(outcome: Outcome, reason: str = "") -> str:
    if outcome is Outcome.UNCLEAR:
        return reason
    return f"{_ENDINGS[outcome]}: {reason}." if reason else f"{_ENDINGS[outcome]}."


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _describe(step: Step) -> str:
    text = _PROMISES[step.do]
    if step.side:
        return f"{text} on the {step.side}"
    if step.do is Do.WAIT:
        return f"{text} {step.meters:g} m" if step.seconds is None else f"{text} {step.seconds:g} s"
    word, amount = ("by", step.by) if step.to is None else ("to", step.to)
    if amount is None:
        return text
    if step.do is Do.GAP:
        return f"{text} {word} {amount:.0f} m"
    return f"{text} {word} {amount * 3.6:.0f} km/h ({amount / SPEED_UNITS['mph']:.0f} mph)"
