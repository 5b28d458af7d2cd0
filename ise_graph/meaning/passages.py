"""Cut a text into the passages that an encoder reads, each once for all of its words."""

from itertools import pairwise

import numpy as np
import regex
from numpy.typing import NDArray

SHORTEST = 80  # characters; a shorter sentence says too little alone, and joins the next in its paragraph
LONGEST = 400  # attention costs the square of the length, and words further off add little
_LEAST_PLAIN = 1 / 3  # of its characters; prose that is thick with numbers or formulas has about half

_PARAGRAPH = regex.compile(r"\n[ \t\r]*\n")
_SENTENCE = regex.compile(r"[.!?](?<=(?:\w\w\w|[\d)\"”’\s]).)[\"”’)]*\s|[。！？।؟]")
# What an encoder would spend most of its pieces on, and learn nothing from: marks that quote, rule or
# decorate; emoji, which make the word that they touch unknown; addresses, paths and encoded data.
_NOISE = regex.compile(
    r"(?<![!-~])[!-~]{40,}+|[[\p{S}\p{C}\p{Variation_Selector}*\\]--[\p{Sc}+=\s]]+|([\p{P}=+])\1{2,}",
    regex.V1,
)
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_PLAIN = regex.compile(
    rf"(?<!\S)[\p{{Ps}}\p{{Pi}}\"']?[\p{{L}}\p{{M}}][\p{{L}}\p{{M}}'’-]*+[\p{{P}}--[(\[]]{{0,2}}(?!\S)|[{UNSPACED}]+",
    regex.V1,
)
_IS_INK = ~np.strings.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))  # the last space is U+3000


def inked(text: str) -> NDArray[np.intp]:
    """For each place in a text, the number of characters before it that are no spaces."""
    return _IS_INK.take(np.frombuffer(f" {text}".encode("utf-32-le"), np.uint32), mode="clip").cumsum()


def clean(text: str) -> str:
    """The text at its own length, with spaces for noise."""
    return _NOISE.sub(lambda match: " " * len(match[0]), text)


def cut(text: str) -> list[int]:
    """The bounds of its passages: sentences, of which short ones are joined and long ones parted."""
    bounds = [0]
    for low, high in pairwise([0, *(match.end() for match in _PARAGRAPH.finditer(text)), len(text)]):
        ends = [match.end() for match in _SENTENCE.finditer(text, low, high)]
        for end in [*(end for end in ends if high - end >= SHORTEST // 2), high]:
            start = bounds[-1]
            if end - start >= SHORTEST or end == high > start:
                parts = -(-(end - start) // LONGEST)
                for part in range(1, parts):
                    even = start + (end - start) * part // parts
                    bounds.append(max(text.find(" ", even, even + SHORTEST // 2), even))
                bounds.append(end)
    return bounds


def is_language(passage: str) -> bool:
    """Whether enough of it is ordinary words. Code, tables and encoded data are not worth encoding."""
    return sum(map(len, _PLAIN.findall(passage))) > _LEAST_PLAIN * (len(passage) - passage.count(" "))
