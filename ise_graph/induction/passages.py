"""The stretch of text from which a mention's meaning is read.

A passage depends on the document alone, and most words of a sentence share one. So a passage is encoded
once however many of its words are asked for, and a quoted sentence gives the same passage as the original.
"""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import NamedTuple

import regex

from ise_graph.text.mentions import Mentions

_SHORTEST = 12  # units; a shorter sentence borrows from its neighbors
_LONGEST = 36  # a longer one is cut into even parts
_MARGIN = 6  # by which these parts overlap on each side
_REACH = 200  # characters in which a short sentence looks for what it borrows

_BOUNDARY = regex.compile(r"(?<=\w\w\w|[\d)\"”’]|\s)[.!?]+[\"”’)]*\s|[。！？]+|\n[ \t>]*\r?\n")
# A unit is about one piece for an encoder. Symbols that quote, rule or decorate are none.
_IDEOGRAPH = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_UNIT = regex.compile(
    rf"{_IDEOGRAPH}|[[\p{{L}}\p{{N}}\p{{M}}]--{_IDEOGRAPH}]{{1,16}}"
    r"|([[\p{P}\p{Sc}\p{Extended_Pictographic}]--[*_#\\]])\1*",
    regex.V1,
)


class Passage(NamedTuple):
    """A mention, ``text[start:end]``, in its surroundings."""

    text: str
    start: int
    end: int


def passages_of(mentions: Mentions) -> list[Passage]:
    places = zip(mentions.texts, mentions.starts.tolist(), mentions.ends.tolist(), strict=True)
    return [passage_at(*place) for place in places]


def passage_at(text: str, start: int, end: int) -> Passage:
    """The passage around ``text[start:end]``, on one line."""
    bounds = _boundaries(text)
    sentence = min(bisect_right(bounds, start), len(bounds) - 1)
    starts, ends = _units(text, bounds[sentence - 1], bounds[sentence])
    first, last = 0, len(starts)
    if last > _LONGEST:
        parts = -(-last // (_LONGEST - _MARGIN))
        part = min(bisect_right(ends, start), last - 1) * parts // last
        first, last = max(part * last // parts - _MARGIN, 0), (part + 1) * last // parts + _MARGIN
    starts, ends = starts[first:last], ends[first:last]
    low, high = bisect_right(ends, start), bisect_left(starts, end)
    if low >= high or starts[low] > start or ends[high - 1] < end:  # the mention is no run of these units
        starts, ends = [*starts[:low], start, *starts[high:]], [*ends[:low], end, *ends[high:]]
        high = low + 1
    line, moved = "", []
    for index, (left, right) in enumerate(zip(starts, ends, strict=True)):
        line += " " * (index > 0 and left > ends[index - 1])
        moved.append(len(line) - left)
        line += text[left:right] if text[left].isalnum() or low <= index < high else text[left]
    return Passage(line, start + moved[low], end + moved[high - 1])


@lru_cache(64)
def _boundaries(text: str) -> list[int]:
    return [0, *(match.end() for match in _BOUNDARY.finditer(text)), len(text)]


@lru_cache(64)
def _units(text: str, start: int, end: int) -> tuple[list[int], list[int]]:
    """The starts and ends of a sentence's units, and of those that it borrows."""
    spans = [match.span() for match in _UNIT.finditer(text, start, end)]
    if (lacking := _SHORTEST - len(spans)) > 0:
        before = [match.span() for match in _UNIT.finditer(text, max(start - _REACH, 0), start)]
        after = [match.span() for match in _UNIT.finditer(text, end, end + _REACH)]
        spans = before[-lacking:] + spans + after[:lacking]
    return [span[0] for span in spans], [span[1] for span in spans]
