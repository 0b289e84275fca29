"""Prints a script in its one canonical form."""

from decimal import Decimal

from schedulingdsl.tree import (
    Always,
    And,
    Comparison,
    Condition,
    For,
    Line,
    Not,
    Or,
    Query,
    Script,
    Until,
)
from schedulingdsl.vocabulary import TRUE, Flag

# The operands that each operator puts in brackets: enough that nobody needs the precedence rules.
BRACKETED: dict[type, tuple[type, ...]] = {
    Or: (Or, And),
    And: (Or, And),
    Not: (Or, And, Comparison, Not, For, Until),
    For: (Or, And, Comparison, Not),
    Until: (Or, And, Comparison, Not),
    Line: (Or, And, Comparison, Not),
}


def format_script(script: Script) -> str:
    """One line of text for each line of the script, with no line break after the last."""
    return "\n".join(
        f"{_operand(line.condition, line)}.then({line.planner})" for line in script.lines
    )


def format_condition(condition: Condition) -> str:
    match condition:
        case Always():
            return TRUE
        case Flag():
            return condition.value
        case Comparison(query, relation, bound):
            if isinstance(bound, Query):
                return f"{format_query(query)} {relation} {format_query(bound)}"
            return f"{format_query(query)} {relation} {_number(bound)} {query.quantity.unit}"
        case Not(operand):
            return f"~{_operand(operand, condition)}"
        case And(operands):
            return " & ".join(_operand(operand, condition) for operand in operands)
        case Or(operands):
            return " | ".join(_operand(operand, condition) for operand in operands)
        case For(operand, seconds):
            return f"{_operand(operand, condition)}.for({_number(seconds)} s)"
        case Until(operand, goal):
            return f"{_operand(operand, condition)}.until({format_condition(goal)})"


def format_query(query: Query) -> str:
    return f"{query.quantity}({query.role})"


def _operand(operand: Condition, parent: Condition | Line) -> str:
    text = format_condition(operand)
    return f"({text})" if isinstance(operand, BRACKETED[type(parent)]) else text


def _number(value: float) -> str:
    """The fewest digits that read back as the same value, never with an exponent."""
    return f"{Decimal(str(value)).normalize():f}"
