"""Reads a script's text, and explains it when the text does not fit the grammar."""

import re
from importlib.resources import files

from lark import Lark, UnexpectedCharacters, UnexpectedToken

from schedulingdsl.checker import check
from schedulingdsl.errors import ScriptError, one_of, quote, split_lines, unknown
from schedulingdsl.tree import Script
from schedulingdsl.vocabulary import Relation

MAX_CHARACTERS = 4000  # The densest script of this size still parses within a control tick.
GRAMMAR = files("schedulingdsl").joinpath("grammar.lark").read_text(encoding="utf-8")

# Built on import, so that no control tick pays for it.
_PARSER = Lark(GRAMMAR, start="script", parser="lalr")
_COMMENT_OR_FENCE = re.compile(r"#.*|^[^\S\n]*`{3,} ?[\w-]*[^\S\n]*$|`", re.MULTILINE)
_METHOD = re.compile(r"\.(?![0-9])\w*")
_METHODS = (".for", ".until", ".then")
_ENDS = ("_NEWLINE", "$END")

# What would fit, by a terminal that the parser can take next. The first match is the most telling.
_EXPECTED = {
    "_NOT": "a condition",
    "_THEN": "&, |, .for, .until or the closing .then(Planner)",
    "_NEWLINE": "the end of the line after .then(Planner)",
    "RPAR": "')'",
    "NUMBER": "a number with its unit",
    "RELATION": one_of(tuple(Relation)),
    "LPAR": "'('",
    "NAME": "a name",
}


def parse(text: str) -> Script:
    """Raises ScriptError, and nothing else, if the text is not a valid script."""
    if len(text) > MAX_CHARACTERS:
        cause = f"a script has at most {MAX_CHARACTERS} characters; shorten it"
        raise ScriptError.at(text, MAX_CHARACTERS, cause)
    # Blanks in place of comments keep every line and column where it was.
    code = _COMMENT_OR_FENCE.sub(lambda found: " " * len(found[0]), "\n".join(split_lines(text)))
    if not code.strip():
        raise ScriptError(1, 1, "the script is empty; write a line such as true.then(Cruise)")
    try:
        return check(_PARSER.parse(code))
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise _explain(code, error) from None


def _explain(code: str, error: UnexpectedCharacters | UnexpectedToken) -> ScriptError:
    offset = error.pos_in_stream
    for method in _METHOD.finditer(code):
        if method.start() <= offset < method.end() and method[0].lower() not in _METHODS:
            return ScriptError.at(code, method.start(), unknown("operator", method[0], _METHODS))
    if isinstance(error, UnexpectedCharacters):
        return ScriptError.at(code, offset, _stray(code[offset]))
    token = error.token  # type: ignore[attr-defined]  # ROS installs Lark 0.12's stubs.
    expected = next(phrase for name, phrase in _EXPECTED.items() if name in error.accepts)
    if token.type not in _ENDS:
        return ScriptError.at(code, offset, f"expected {expected}, not {quote(token)}")
    written = code[:offset] if token.type == "_NEWLINE" else code
    return ScriptError.at(code, len(written.rstrip()), f"the line ends early; expected {expected}")


def _stray(character: str) -> str:
    remedies = {
        "=": f"compare with {one_of(tuple(Relation))}",
        ",": "write decimals with a point, and join conditions with & or |",
    }
    return f"unexpected {character!r}; {remedies.get(character, 'remove it')}"
