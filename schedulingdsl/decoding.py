"""Narrows the parser's grammar to one that a language model can decode under, with llguidance.

The operator rules of grammar.lark are copied once for each level of nesting, which removes their
recursion. Their tokens take the canonical spelling, their operands the formatter's brackets, and
the open names and numbers become the choices that the checker allows.

The result is regular, but stays a set of rules: as one terminal it would use up llguidance's lexer
states on a matcher that is kept for many scripts.
"""

import re
from collections.abc import Iterable, Mapping

from schedulingdsl.checker import MAX_LINES
from schedulingdsl.formatter import BRACKETED, format_query
from schedulingdsl.parser import GRAMMAR
from schedulingdsl.tree import And, Comparison, For, Line, Not, Or, Query, Until
from schedulingdsl.vocabulary import TRUE, Flag, Planner, Quantity, Relation, Unit

DEPTH = 3
OPERANDS = 6

_NUMBER = r"/(0|[1-9][0-9]{0,2})(\.[0-9]?[1-9])?/"
_OPERATORS = {"any_of": Or, "all_of": And, "negation": Not, "held": For, "until": Until}
_SPACED = ("_OR", "_AND")

_RULES = dict(re.findall(r"^([a-z_]+): (.*)$", GRAMMAR, re.MULTILINE))
_OPERAND_RULES = re.findall(r"^\?(\w+): .*\|", GRAMMAR, re.MULTILINE)
_TOKENS = {
    name: f'" {text} "' if name in _SPACED else f'"{text}"'
    for name, text in re.findall(r'^(_[A-Z]+): "(.+?)"', GRAMMAR, re.MULTILINE)
}


def decoding_grammar(planners: Iterable[Planner] = Planner, max_lines: int = 6) -> str:
    """Admits only canonical scripts that select these planners: valid ones, unless too long."""
    names = sorted(set(planners))
    if not names or not 1 <= max_lines <= MAX_LINES:
        raise ValueError(f"a grammar needs a planner, and from 1 to {MAX_LINES} lines")
    script = _copy("script", {"line": "line"}).replace(")*", f"){{0,{max_lines - 1}}}")
    line = _copy("line", {"condition": _operand(DEPTH, BRACKETED[Line]), "planner": "PLANNER"})
    rules = {
        "start": script if max_lines > 1 else "line",
        "line": line,
        **{
            f"{rule}_{depth}": _operator(rule, depth)
            for depth in range(DEPTH, 0, -1)
            for rule in _OPERATORS
        },
        "COMPARISON": " | ".join(map(_comparison, Unit)),
        "PREDICATE": _choice([TRUE, *Flag]),
        "PLANNER": _choice(names),
    }
    return "".join(f"{name}: {body}\n" for name, body in rules.items())


def _copy(rule: str, symbols: Mapping[str, str]) -> str:
    """The body of one of the parser's rules, with every symbol in it replaced."""
    replacements = {**_TOKENS, **symbols}
    return re.sub(r"\w+", lambda symbol: replacements[symbol[0]], _RULES[rule])


def _operator(rule: str, depth: int) -> str:
    symbols = dict.fromkeys(_OPERAND_RULES, _operand(depth - 1, BRACKETED[_OPERATORS[rule]]))
    symbols |= {"goal": _operand(depth - 1, ()), "duration": _amount(Unit.SECONDS)}
    return _copy(rule, symbols).replace(")+", f"){{1,{OPERANDS - 1}}}")


def _operand(depth: int, bracketed: tuple[type, ...]) -> str:
    """Any condition whose operators nest at most `depth` deep."""
    forms: dict[str, type] = {"PREDICATE": Flag, "COMPARISON": Comparison}
    if depth:
        forms |= {f"{rule}_{depth}": node for rule, node in _OPERATORS.items()}
    choices = (f'"(" {name} ")"' if node in bracketed else name for name, node in forms.items())
    return f"({' | '.join(choices)})"


def _comparison(unit: Unit) -> str:
    quantities = [quantity for quantity in Quantity if quantity.unit is unit]
    query = _choice(format_query(Query(each, role)) for each in quantities for role in each.roles)
    relation = _choice(f" {relation} " for relation in Relation)
    return _copy("comparison", {"value": "{}", "RELATION": relation}).format(
        query, f"({query} | {_amount(unit)})"
    )


def _amount(unit: Unit) -> str:
    return f'{_NUMBER} " {unit}"'


def _choice(texts: Iterable[str]) -> str:
    quoted = (f'"{text}"' for text in texts)
    return f"({' | '.join(quoted)})"
