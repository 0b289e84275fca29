"""SchedulingDSL: short scripts that say when to ask for which motion planner."""

from schedulingdsl.decoding import decoding_grammar
from schedulingdsl.errors import ScriptError
from schedulingdsl.formatter import format_script
from schedulingdsl.monitor import Monitor, Reading
from schedulingdsl.parser import parse
from schedulingdsl.sampling import random_script
from schedulingdsl.tree import Line, Script
from schedulingdsl.vocabulary import Facts, Flag, Planner, Quantity, Role

__all__ = [
    "Facts",
    "Flag",
    "Line",
    "Monitor",
    "Planner",
    "Quantity",
    "Reading",
    "Role",
    "Script",
    "ScriptError",
    "decoding_grammar",
    "format_script",
    "parse",
    "random_script",
]
