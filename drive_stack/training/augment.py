"""Varies the corpus in ways whose effect on the label is known."""

from __future__ import annotations

import re
import string
from collections.abc import Sequence
from random import Random

from drive_stack.corpus.utterances import Utterance
from drive_stack.model.labels import NONE, UNCLEAR
from drive_stack.model.prompts import clean
from drive_stack.training.amounts import swap_amounts
from drive_stack.training.compose import Composer
from drive_stack.world.side import Side

COMPOSED_SHARE = 0.12

_SIDE = re.compile(r"(?<![a-z])(left|right)(?=(?:wards?|most|hand)?\b)")
# "Right" and "left" in their other senses, and sides named by other words.
_UNSAFE_TO_MIRROR = re.compile(
    r"(?<!the )(?<!turn )(?<!go )(?<!a )\bright (now|away|here|there|after|up|down|past|back)\b"
    r"|^right[,.] |, right\?|\b(all|that's|thats|you're|be) right\b|\b(i|we|he|she|they|'ve) left\b"
    r"|\b(port|starboard|nearside|offside|louie|ralph|clock|l|r|lt|rt|lft|lef|rite|write|rigth)\b"
    r"|\b(undertake|driver'?s side|passenger'?s? side|fast|slow|kerb|curb)\b"
)
_SYNONYMS = [
    ("truck", "lorry", "van", "bus", "semi", "coach", "tanker", "pickup", "suv", "minivan", "taxi"),
    ("junction", "intersection", "crossroads"),
    ("motorway", "highway", "freeway"),
    ("kerb", "curb"),
    ("increase", "raise", "boost"),
    ("decrease", "reduce", "lessen"),
    ("could you", "can you", "would you", "will you"),
    ("could we", "can we", "shall we"),
    ("i'd like", "i would like", "i want"),
]
_SYNONYMS_OF = {word: group for group in _SYNONYMS for word in group}
_SYNONYM = re.compile(rf"\b({'|'.join(_SYNONYMS_OF)})\b")


def augmented(utterances: Sequence[Utterance], random: Random) -> list[Utterance]:
    """A fresh variant of every utterance, and some composed of several."""
    plain = list(dict.fromkeys(Utterance(label, clean(text)) for label, text in utterances))
    composer = Composer(plain, random)
    composed = [composer.compose() for _ in range(round(len(plain) * COMPOSED_SHARE))]
    return [vary(utterance, random) for utterance in plain + composed]


def vary(utterance: Utterance, random: Random) -> Utterance:
    if random.random() < 0.8:
        utterance = swap_amounts(utterance, random)
    if random.random() < 0.5:
        utterance = mirror(utterance)
    label, text = utterance
    if random.random() < 0.4:
        text = _SYNONYM.sub(lambda word: random.choice(_SYNONYMS_OF[word[0]]), text)
    if random.random() < 0.15:
        text = _mistype(text, random)
    # Where a sentence breaks off can be all that makes it unclear.
    return Utterance(label, text if label == UNCLEAR else _repunctuate(text, random))


def mirror(utterance: Utterance) -> Utterance:
    """Swaps left and right, if the plan has a side and the words can only mean sides."""
    label, text = utterance
    if label == NONE or not all(map(_SIDE.search, utterance)) or _UNSAFE_TO_MIRROR.search(text):
        return utterance
    return Utterance(_SIDE.sub(_other_side, label), _SIDE.sub(_other_side, text))


def _other_side(side: re.Match[str]) -> str:
    return Side(side[0]).other


def _repunctuate(text: str, random: Random) -> str:
    """Speech recognition gives no punctuation, and typists any."""
    bare = text.rstrip(".!?")
    spoken = re.sub(r"[,;:!?\"]|\.(?!\d)", "", text)
    ending = "?" if text.endswith("?") else random.choice("..!")
    return random.choice([text, text, bare + ending, bare, spoken, spoken.replace("'", "")]) or text


def _mistype(text: str, random: Random) -> str:
    """One slip inside one word that is long enough to survive it."""
    words = list(re.finditer(r"[a-z]{5,}", text))
    if not words:
        return text
    word = random.choice(words)
    at = random.randrange(word.start() + 1, word.end() - 1)
    first, second = text[at], text[at + 1]
    wrong = random.choice(string.ascii_lowercase)
    slip = random.choice([second, second + first, first + first + second, wrong + second])
    return text[:at] + slip + text[at + 2 :]
