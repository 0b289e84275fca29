"""SchedulingDSL: short scripts that say when to ask for which motion planner."""

from schedulingdsl.vocabulary import Facts, Flag, Planner, Quantity, Role, Unit

__all__ = ["Facts", "Flag", "Planner", "Quantity", "Role", "Unit"]
