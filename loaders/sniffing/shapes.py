"""What a column's values look like: prose, labels or neither."""

import re
from collections.abc import Sequence
from typing import Any

import regex

from ise_graph.corpus.tokens.segmenters import UNSPACED

from ..values import as_label, is_blank

_SAMPLE = 500
_LOOKED_AT = 5_000
# Two characters of Chinese, Japanese or Thai count as a word. Addresses and codes do not.
_WORD = regex.compile(
    rf"(?:{UNSPACED}\p{{M}}*){{1,2}}|(?<!\S)\p{{P}}*\p{{L}}[[\w'’-]--{UNSPACED}]*+\p{{P}}*+(?!\S)",
    regex.V1,
)
_NUMBER = re.compile(r"\s*[-+]?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?\s*")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d:\d\d")
_FRACTION = re.compile(r"-?\d*[.,]\d{2,}")


def sample(values: Sequence[Any]) -> list[Any]:
    """Filled cells from all over the column, which may be sorted."""
    filled = [value for value in values if value is not None and value != ""]
    return [value for value in filled[:: len(filled) // _SAMPLE + 1] if not is_blank(value)]


def word_count(value: Any) -> int:
    if isinstance(value, list):
        value = " ".join(item for item in value[:_LOOKED_AT] if isinstance(item, str))
    if not isinstance(value, str) or (len(value) < 40 and _DATE.search(value) and value[-1:].isdigit()):
        return 0
    return len(_WORD.findall(value[:_LOOKED_AT]))


def mean_words(values: Sequence[Any]) -> float:
    cells = sample(values)
    return sum(map(word_count, cells)) / max(len(cells), 1)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and bool(_NUMBER.fullmatch(value)))


def distinct_labels(values: Sequence[Any]) -> int:
    """How many labels the column would give, or 0 if it holds dates, measurements or long text."""
    cells = [
        as_label(item) for cell in sample(values) for item in (cell if isinstance(cell, list) else [cell])
    ]
    odd = sum(len(cell) > 80 or bool(_DATE.search(cell) or _FRACTION.fullmatch(cell)) for cell in cells)
    return 0 if odd > len(cells) / 2 else len({cell.casefold() for cell in cells})


def repeats(values: Sequence[Any]) -> bool:
    """Whether the column is made of a few values that come again and again."""
    cells = sample(values)
    count = sum(len(cell) if isinstance(cell, list) else 1 for cell in cells)
    return 0 < distinct_labels(cells) <= (count - 1 if count < 10 else 0.7 * count)
