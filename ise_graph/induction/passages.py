"""The stretch of text from which a mention's meaning is read.

A passage depends on the document alone, and most words of a sentence share one. So a passage is encoded
once however many of its words are asked for, and a quoted sentence gives the same passage as the original.
The sentences that users see are found with more care, around one mention at a time, which is far slower.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from ise_graph.text.corpus import Corpus
from ise_graph.text.mentions import Mentions, locate

_SHORTEST = 12  # units; a shorter sentence borrows from its neighbors in the paragraph
_LONGEST = 36  # a longer one is cut into even parts
_MARGIN = 6  # by which these parts overlap on each side
_FEWEST = 5  # ordinary words in what is no fragment
_REACH = 200  # characters in which a short sentence looks for what it borrows

# A blank line ends a paragraph, and a label such as "Subject: Re:" is one of its own.
_PARAGRAPH = re.compile(r"\n(?:[ \t>]*\r?(?=\n)|(?:[A-Z][\w-]*: +)+)")
_SENTENCE = regex.compile(r"[.!?](?<=(?:\w\w\w|[\d)\"”’\s]).)[.!?]*[\"”’)]*\s|[。！？]+")
# A unit is about one piece for an encoder. Symbols that quote, rule or decorate are none.
_IDEOGRAPH = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_UNIT = regex.compile(
    rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_IDEOGRAPH}]{{1,16}}|{_IDEOGRAPH}"
    r"|([[\p{P}\p{Sc}\p{Extended_Pictographic}]--[*_#\\]])\1*",
    regex.V1,
)
_ORDINARY = regex.compile(r"(?<!\S)\p{Ll}\p{L}+(?![\w@]|\.\w)|\p{Lo}{2}")


class Passage(NamedTuple):
    """A mention, ``text[start:end]``, in its surroundings."""

    text: str
    start: int
    end: int

    @property
    def is_fragment(self) -> bool:
        """Whether it has too few ordinary words for a sentence, as a title or an address has."""
        return len(_ORDINARY.findall(self.text)) < _FEWEST

    @property
    def opens_sentence(self) -> bool:
        before = self.text[: self.start].rstrip(" \"'“„«(")
        return self.text[self.start : self.end].istitle() and before[-1:] in ".!?:–—"


def passages_of(mentions: Mentions) -> list[Passage]:
    """All forms of a word are written as the first, or the singular and the plural would be two meanings."""
    passages = map(passage_at, mentions.texts, mentions.starts.tolist(), mentions.ends.tolist())
    form = mentions.word.partition(", ")[0]
    return [_written_as(passage, form) for passage in passages] if form.isalpha() else list(passages)


def _written_as(passage: Passage, form: str) -> Passage:
    text, start, end = passage
    if text[start:end].lower() == form:
        return passage
    form = form.capitalize() if text[start].isupper() else form
    return Passage(text[:start] + form + text[end:], start, start + len(form))


def passages_at(corpus: Corpus, positions: NDArray[np.integer]) -> list[Passage]:
    """The passages of any tokens."""
    rows = np.searchsorted(corpus.offsets, positions, side="right") - 1
    places = zip(rows.tolist(), locate(corpus, positions).tolist(), strict=True)
    return [passage_at(corpus.documents[row].text, *span) for row, span in places]


def by_text(passages: Sequence[Passage]) -> dict[str, list[int]]:
    """For each distinct text, the rows of the mentions in it."""
    rows = defaultdict(list)
    for row, passage in enumerate(passages):
        rows[passage.text].append(row)
    return rows


def sentence_at(text: str, start: int) -> tuple[int, int, int, int]:
    """The start and end of the sentence that has the character at ``start``, then of its paragraph."""
    low, high = _between(_paragraphs(text), start)
    return *_between(_sentences(text, low, high), start), low, high


def passage_at(text: str, start: int, end: int) -> Passage:
    """The passage around ``text[start:end]``, on one line."""
    starts, ends = _units(text, *sentence_at(text, start))
    if (count := len(starts)) > _LONGEST:
        parts = -(-count // (_LONGEST - _MARGIN))
        part = min(bisect_right(ends, start), count - 1) * parts // count
        kept = slice(max(part * count // parts - _MARGIN, 0), (part + 1) * count // parts + _MARGIN)
        starts, ends = starts[kept], ends[kept]
    low, high = bisect_right(ends, start), bisect_left(starts, end)
    if low >= high or starts[low] > start or ends[high - 1] < end:  # the mention is no run of these units
        starts, ends, high = [*starts[:low], start, *starts[high:]], [*ends[:low], end, *ends[high:]], low + 1
    units = [
        " " * (left > before) + text[left : right if text[left].isalnum() else left + 1]
        for left, right, before in zip(starts, ends, [starts[0], *ends], strict=False)
    ]
    before = "".join(units[:low]) + " " * units[low].startswith(" ") + text[starts[low] : start]
    mention = " ".join(text[start:end].split())
    after = text[end : ends[high - 1]] + "".join(units[high:])
    line = (before + mention + after).encode(errors="replace").decode()  # half a surrogate pair is "?"
    return Passage(line, len(before), len(before) + len(mention))


def _between(bounds: list[int], place: int) -> tuple[int, int]:
    after = min(bisect_right(bounds, place), len(bounds) - 1)
    return bounds[after - 1], bounds[after]


@lru_cache(16384)
def _paragraphs(text: str) -> list[int]:
    breaks = _PARAGRAPH.finditer("\n" + text)  # a pattern that starts with a plain character is far quicker
    return [0, *(max(bound - 1, 0) for match in breaks for bound in match.span()), len(text)]


@lru_cache(64)
def _sentences(text: str, low: int, high: int) -> list[int]:
    return [low, *(match.end() for match in _SENTENCE.finditer(text, low, high)), high]


@lru_cache(64)
def _units(text: str, start: int, end: int, low: int, high: int) -> tuple[list[int], list[int]]:
    """The starts and ends of a sentence's units, and of those that it borrows."""
    spans = [match.span() for match in _UNIT.finditer(text, start, end)]
    if (lacking := _SHORTEST - len(spans)) > 0:
        before = [match.span() for match in _UNIT.finditer(text, max(start - _REACH, low), start)]
        after = [match.span() for match in _UNIT.finditer(text, end, min(end + _REACH, high))]
        spans = before[-lacking:] + spans + after[:lacking]
    return [span[0] for span in spans], [span[1] for span in spans]
