"""Words in scripts that put no spaces between them."""

from functools import cache
from importlib.util import find_spec
from typing import Any

import regex

from ise_graph.runtime.errors import import_extra

# Script extensions take in the marks that kana share, such as the long vowel; `&&` leaves out punctuation.
UNSPACED = r"[[\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{Nl}]]"
LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
_CHARACTER = regex.compile(r"\p{Katakana}[\p{Katakana}\p{M}ーｰﾞﾟ]*|\X")
_MODULES = {"jieba": "rjieba", "sudachi": "sudachidict_small", "icu": "icu4py"}
_SUDACHI_CHARACTERS = 5_000  # it refuses long input
_PURPOSE = "Splitting this corpus's text into words"


def is_installed(segmenter: str) -> bool:
    return find_spec(_MODULES[segmenter]) is not None


def segment(run: str, segmenter: str | None) -> list[str]:
    """Cut a run of letters into pieces that, joined, give the run again."""
    if segmenter == "jieba":
        return import_extra("rjieba", "cjk", _PURPOSE).cut(run)
    if segmenter == "sudachi":
        cuts = range(0, len(run), _SUDACHI_CHARACTERS)
        words = (word for at in cuts for word in _sudachi().tokenize(run[at : at + _SUDACHI_CHARACTERS]))
        return [word.raw_surface() for word in words]
    if segmenter == "icu":
        return list(import_extra("icu4py.breakers", "cjk", _PURPOSE).WordBreaker(run, "th"))
    return _CHARACTER.findall(run)


@cache
def _sudachi() -> Any:
    import_extra(_MODULES["sudachi"], "cjk", _PURPOSE)
    return import_extra("sudachipy", "cjk", _PURPOSE).Dictionary(dict="small").tokenizer()
