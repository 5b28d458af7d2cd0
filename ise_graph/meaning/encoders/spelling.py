"""A word in the spelling that a model knows best, wherever it stands.

A cased model cuts "Künftig" at a sentence's start, or "Firmen" in "Tech-Firmen", into other pieces than it
does elsewhere, and those mentions would make a meaning of their own.
"""

from functools import lru_cache
from typing import Any

import regex

from ise_graph.meaning.passages import UNSPACED

_GLUED = regex.compile(rf"(?<=\p{{P}})(?=[\p{{L}}--[{UNSPACED}]]{{2}})", regex.V1)
_CAPITALIZED = regex.compile(r"(?<=(?:^|[.!?:–—\"„“«»])[\p{P}\s]*)\p{Lu}\p{Ll}+|\b\p{Lu}{4,}\b")


def respelled(passage: str, tokenizer: Any) -> str:
    """Only spaces and the case of letters change, so a piece's place among the other characters stays."""
    return _CAPITALIZED.sub(lambda word: _best_known(word[0], tokenizer), _GLUED.sub(" ", passage))


@lru_cache(1 << 16)
def _best_known(word: str, tokenizer: Any) -> str:
    """The case that takes the fewest pieces, which keeps the capital of a name or a German noun."""
    cases = (case for case in (word, word.lower(), word.capitalize()) if len(case) == len(word))
    return min(cases, key=lambda case: len(tokenizer.encode(f" {case}")))
