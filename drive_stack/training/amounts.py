"""Says the same thing with another number and unit."""

from __future__ import annotations

import re
from random import Random

from drive_stack.corpus.utterances import Utterance
from drive_stack.world.plan import DISTANCE_UNITS, SPEED_UNITS, TIME_UNITS

_ONES = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_METRES, _KILOMETRES = ("meters", "metres"), ("kilometers", "kilometres")
_HOURLY = ("per hour", "an hour")
SPELLINGS = {
    "m/s": ["m/s", "m/s", "m/sec", *(f"{m} {per} second" for m in _METRES for per in ("per", "a"))],
    "km/h": ["km/h", "kph", "kmh", "km/hr", "kmph"]
    + [f"{km} {hourly}" for km in (*_KILOMETRES, "km") for hourly in _HOURLY],
    "mph": ["mph", "mph", *(f"miles {hourly}" for hourly in _HOURLY)],
    "m": ["m", *_METRES],
    "km": ["km", *_KILOMETRES],
    "ft": ["ft", "feet", "feet"],
    "yd": ["yds", "yards", "yards"],
    "mi": ["mi", "miles", "miles"],
    "s": ["s", "sec", "secs", "seconds", "seconds", "seconds"],
    "min": ["min", "mins", "minutes", "minutes"],
}
_LARGEST = {"m/s": 40, "km/h": 140, "mph": 90, "m": 120, "ft": 300, "yd": 120, "s": 90}
_LARGEST_OF_A_LONG_UNIT = 10
_AMOUNT = re.compile(r"(\w+)\([+-]?([\d.]+) ([a-z/]+)\)")
_ANY_NUMBER = re.compile(rf"\d|\b(?:{'|'.join([*_ONES[2:], *_TENS])}|hundred|thousand|half)\b")


def in_words(number: str, hundred_and: bool = False) -> str:
    """For numbers under 10,000: "125.5" is "one hundred twenty-five point five"."""
    whole, _, decimals = number.partition(".")
    if decimals:
        digits = " ".join(_ONES[int(digit)] for digit in decimals)
        return f"{in_words(whole, hundred_and)} point {digits}"
    value = int(whole)
    if value < 20:
        return _ONES[value]
    if value < 100:
        return _TENS[value // 10 - 2] + (f"-{_ONES[value % 10]}" if value % 10 else "")
    size, name = (100, "hundred") if value < 1000 else (1000, "thousand")
    rest = f" {'and ' * hundred_and}{in_words(str(value % size))}" if value % size else ""
    return f"{_ONES[value // size]} {name}{rest}"


def swap_amounts(utterance: Utterance, random: Random) -> Utterance:
    """Unchanged unless each amount is plainly said once, and no other number bears on them."""
    label, text = utterance
    amounts = list(_AMOUNT.finditer(label))
    found = [list(re.finditer(_spoken(amount[2], amount[3]), text)) for amount in amounts]
    spans = [matches[0].span() for matches in found if len(matches) == 1]
    if len(set(spans)) != len(amounts) or _ANY_NUMBER.search(
        _replace(text, dict.fromkeys(spans, " "))
    ):
        return utterance
    drawn = [_draw(amount[1], amount[3], random) for amount in amounts]
    written = {(a.start(2), a.end(3)): " ".join(new) for a, new in zip(amounts, drawn, strict=True)}
    said = {span: say_amount(*new, random) for span, new in zip(spans, drawn, strict=True)}
    return Utterance(_replace(label, written), _replace(text, said))


def draw_wait(random: Random) -> tuple[str, str]:
    return _draw("wait", random.choice(["s", "s", "m"]), random)


def say_amount(number: str, unit: str, random: Random) -> str:
    spelling = random.choice(SPELLINGS[unit])
    if number == "1":
        spelling = re.sub(r"(?<=\w\w)s\b", "", spelling).replace("feet", "foot")
    if random.random() < 0.6 or len(spelling) == 1:
        return number + ("" if len(spelling) <= 4 and random.random() < 0.25 else " ") + spelling
    words = in_words(number, hundred_and=random.random() < 0.5)
    if random.random() < 0.5:
        words = words.replace("one hundred", "a hundred").replace(" point five", " and a half")
    return f"{words.replace('-', random.choice('- '))} {spelling}"


def _spoken(number: str, unit: str) -> str:
    words = in_words(number).replace("-", "[- ]").replace("hundred ", "hundred (?:and )?")
    words = words.replace("one hundred", "(?:a|one) hundred")
    spellings = "|".join(sorted(SPELLINGS[unit], key=len, reverse=True))
    return rf"(?<![\w.-])(?:{re.escape(number)}|{words}) ?(?:{spellings})(?![\w/'])"


def _draw(step: str, unit: str, random: Random) -> tuple[str, str]:
    """A number and a unit of the same kind."""
    if random.random() < 0.5:
        kind = next(units for units in (SPEED_UNITS, DISTANCE_UNITS, TIME_UNITS) if unit in units)
        unit = random.choice([each for each in kind if each in _LARGEST or step == "wait"])
    largest = _LARGEST.get(unit, _LARGEST_OF_A_LONG_UNIT)
    if step in ("faster", "slower"):
        largest //= 2
    value = random.randint(1, largest)
    if step == "wait" and unit in ("m", "ft", "yd") and random.random() < 0.5:
        value = 50 * random.randint(1, 30)
    decimals = random.choice([".5", f".{random.randint(1, 9)}"]) if random.random() < 0.08 else ""
    return f"{value}{decimals}", unit


def _replace(text: str, replacements: dict[tuple[int, int], str]) -> str:
    for (start, end), replacement in sorted(replacements.items(), reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
