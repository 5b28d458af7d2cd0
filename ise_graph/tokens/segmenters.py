"""Words in scripts that put no spaces between them."""

from importlib.util import find_spec

import regex

from ise_graph.errors import import_extra

# Script extensions take in the marks that kana share, such as the long vowel; `&&` leaves out punctuation.
UNSPACED = r"[[\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{Nl}]]"
_CHARACTER = regex.compile(r"\p{Katakana}[\p{Katakana}\p{M}ーｰﾞﾟ]*|\X")
_MODULES = {"jieba": "rjieba", "icu": "icu4py"}
_PURPOSE = "Splitting this corpus's text into words"


def is_installed(segmenter: str) -> bool:
    return find_spec(_MODULES[segmenter]) is not None


def segment(run: str, segmenter: str | None) -> list[str]:
    """Cut a run of letters into pieces that, joined, give the run again."""
    if segmenter == "jieba":
        return import_extra("rjieba", "cjk", _PURPOSE).cut(run)
    if segmenter == "icu":
        return list(import_extra("icu4py.breakers", "cjk", _PURPOSE).WordBreaker(run, "ja"))
    return _CHARACTER.findall(run)
