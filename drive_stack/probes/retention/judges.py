"""Marks answers from 0 to 1: by their words, or by asking another model."""

from __future__ import annotations

import re
from typing import Protocol

from drive_stack.probes.agents.asking import answers_of
from drive_stack.probes.agents.catalog import load_agent
from drive_stack.probes.answer import THINK
from drive_stack.probes.query import Priors, Query

_SYNONYMS = {
    "vehicle": "car truck lorry van bus suv sedan automobile",
    "pedestrian": "person people man men woman women child children walker",
    "bicycle": "bike cyclist",
    "road": "highway motorway freeway street roadway",
    "light": "signal",
    "amber": "yellow",
}
_MEANINGS = {word: meaning for meaning, words in _SYNONYMS.items() for word in words.split()}
_FILLERS = frozenset(
    {"a", "an", "the", "and", "or", "of", "in", "on", "at", "to", "by", "with", "is", "are", "it"}
)
_DENIAL = re.compile(r"(\b(no|not|without)|n['\u2019]t)\b.*?(?=\b(but|just|only)\b|[.;:\n]|$)")
_SCALE = re.compile(r"\b0 to 100\b|(/|\bout of) ?100\b")
_YES_OR_NO = re.compile(r"\b(yes|no)\b")


class Judge(Protocol):
    """None is no verdict."""

    def description(self, answer: str, truth: str) -> float | None: ...

    def reply(self, question: str, answer: str, truth: str) -> float | None: ...

    def mention(self, answer: str, thing: str) -> float | None: ...


class Matching:
    def description(self, answer: str, truth: str) -> float | None:
        wanted = set(_affirmed(truth))
        return len(wanted.intersection(_affirmed(answer))) / len(wanted) if wanted else None

    def reply(self, question: str, answer: str, truth: str) -> float | None:
        if (wanted := truth.lower().strip(" .")) in ("yes", "no"):
            return float(_YES_OR_NO.findall(answer.lower())[:1] == [wanted])
        return self.mention(answer, truth)

    def mention(self, answer: str, thing: str) -> float | None:
        wanted, said = (" ".join(_affirmed(text)) for text in (thing, answer))
        return float(f" {wanted} " in f" {said} ") if wanted else None


class Referee:
    def __init__(self, name: str) -> None:
        self._name, self._agent = name, load_agent(name)
        self.mention("A road.", "road")  # So that a judge out of reach is found before the work.

    def description(self, answer: str, truth: str) -> float | None:
        verdict = self._ask(
            f"A driving scene is truly this: {truth}\nSomeone described it so: {answer}\n"
            "How accurate and complete is that, from 0 to 100? Reply with the number alone."
        )
        match re.findall(r"\d+", _SCALE.sub("", verdict)):
            case [mark] if float(mark) <= 100:
                return float(mark) / 100
        return None

    def reply(self, question: str, answer: str, truth: str) -> float | None:
        return self._agrees(
            f"Question: {question}\nTrue answer: {truth}\nGiven answer: {answer}\n"
            "Does the given answer agree with the true one?"
        )

    def mention(self, answer: str, thing: str) -> float | None:
        return self._agrees(f"Text: {answer}\nDoes that say or imply that this is there: {thing}?")

    def _agrees(self, question: str) -> float | None:
        word = _YES_OR_NO.search(self._ask(f"{question} Reply yes or no.").lower())
        return float(word[0] == "yes") if word else None

    def _ask(self, question: str) -> str:
        [text] = answers_of(self._name, self._agent, [Query(None, Priors(), question=question)])
        return THINK.sub("", text)


def _affirmed(text: str) -> list[str]:
    """The words that carry meaning, outside any denial, each in one form."""
    words = [w for w in re.findall(r"\w+", _DENIAL.sub("", text.lower())) if w not in _FILLERS]
    singular = (w if w in _MEANINGS else re.sub(r"(?<=bus)es$|(?<!s)s$", "", w) for w in words)
    return [_MEANINGS.get(word, word) for word in singular]
