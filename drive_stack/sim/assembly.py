"""Builds a run's parts from its options, and refuses bad ones before anything starts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from drive_stack.datasets.catalog import load_bag, load_scenario
from drive_stack.errors import InputError
from drive_stack.options import Options
from drive_stack.outer.calls import Line
from drive_stack.outer.loop import OuterLoop
from drive_stack.outer.scheduler import Understanding
from drive_stack.outer.template import TemplateScheduler
from drive_stack.recording.calls import Call, CallLog
from drive_stack.recording.instructions_file import amended
from drive_stack.textfile import read_text
from drive_stack.world.plan import parse_plan
from drive_stack.world.scenario import Instruction, Scenario
from schedulingdsl import ScriptError, parse

if TYPE_CHECKING:
    from drive_stack.model.language import LanguageModel


def build_scenario(options: Options) -> Scenario:
    """The scenario, with the options' instruction in place of its own, or their file's beside."""
    instructions = _instructions(options)
    token, ego, start_s = options.token, options.ego, options.start
    scenario = (
        load_bag(options.bag, token=token, ego=ego, start_s=start_s)
        if options.bag
        else load_scenario(
            options.scenario, token=token, ego=ego, start_s=start_s, maps=options.maps
        )
    )
    if not 0 <= options.at < scenario.duration_s:
        raise InputError(f"'at' must be a time in the scenario, under {scenario.duration_s:g} s")
    if options.instructions is not None:
        return amended(scenario, options.instructions)
    return scenario if instructions is None else replace(scenario, instructions=instructions)


def needs_model(options: Options, scenario: Scenario) -> bool:
    scheduled = options.scheduler == "model"
    return any(each.text or (scheduled and each.plan) for each in scenario.instructions)


def build_outer(
    options: Options, line: Line, *, with_model: bool, tell: Callable[[Call], None] | None = None
) -> OuterLoop:
    """`tell` is given each call to the model as its reply is taken."""
    model = load_model(options.model) if with_model else None
    scheduler = model if model and options.scheduler == "model" else TemplateScheduler()
    if tell is None:
        return OuterLoop(model or Deaf(), scheduler, line)
    log = CallLog(model or Deaf(), scheduler, line, tell)
    return OuterLoop(log, log, log)


@cache
def load_model(name: str | None) -> LanguageModel:
    from drive_stack.model.language import LanguageModel
    from drive_stack.model.store import resolve

    return LanguageModel(resolve(name))


class Deaf:
    """Stands where the model would, in a run that has only typed plans or scripts."""

    def understand(self, text: str) -> Understanding:
        return Understanding(question="No language model is loaded. Could you type a plan?")


def _instructions(options: Options) -> tuple[Instruction, ...] | None:
    ways = options.say, options.plan, options.script, options.instructions
    if sum(given is not None for given in ways) > 1:
        raise InputError("give words, a plan, a script or instructions, but only one of them")
    if options.say is not None:
        return (Instruction(options.at, text=options.say),) if options.say.strip() else ()
    if options.plan is not None:
        return (Instruction(options.at, plan=parse_plan(options.plan)),)
    if options.script is None:
        return None
    script = read_text(options.script)
    try:
        parse(script)
    except ScriptError as error:
        raise InputError(f"{options.script}:{error.line}:{error.column}: {error.cause}") from None
    return (Instruction(options.at, script=script),)
