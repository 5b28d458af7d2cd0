"""Which language a corpus is in, and that language's stop words."""

import runpy
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import regex
import stopwordsiso

from ise_graph.runtime.errors import InputError, listing
from ise_graph.text.tokens.kept_words import CONTENT_WORDS, NEGATIONS
from ise_graph.text.tokens.tokenizer import Tokenizer

_NAMES = """
af Afrikaans ar Arabic az Azerbaijani bg Bulgarian bn Bengali br Breton ca Catalan cs Czech da Danish
de German el Greek en English eo Esperanto es Spanish et Estonian eu Basque fa Persian fi Finnish fr French
ga Irish gl Galician gu Gujarati ha Hausa he Hebrew hi Hindi hr Croatian hu Hungarian hy Armenian
id Indonesian it Italian ja Japanese km Khmer ko Korean ku Kurdish la Latin lo Lao lt Lithuanian lv Latvian
mr Marathi ms Malay my Burmese nl Dutch no Norwegian pl Polish pt Portuguese ro Romanian ru Russian sk Slovak
sl Slovenian so Somali st Sotho sv Swedish sw Swahili th Thai tl Tagalog tr Turkish uk Ukrainian ur Urdu
vi Vietnamese yo Yoruba zh Chinese zu Zulu"""
LANGUAGES: dict[str, str] = dict(regex.findall(r"(\w+) (\w+)", _NAMES))

# The lists in bm25s hold function words alone. Those of stopwords-iso also hold content words ("good",
# "computer"), so they serve only where there is no other.
_SHORT_LISTS = ("da", "de", "en", "es", "fr", "it", "nl", "no", "pt", "ru", "sv")
_PRONOUNS = "i you he she it we they that there here what who where how"
_SCRIPTS = {"ja": r"\p{Hiragana}\p{Katakana}", "zh": r"\p{Han}", "th": r"\p{Thai}", "lo": r"\p{Lao}"}
_SCRIPTS |= {"km": r"\p{Khmer}", "my": r"\p{Myanmar}"}
_OWN_SCRIPTS = {"ko": "Hangul", "he": "Hebrew", "el": "Greek", "hy": "Armenian", "gu": "Gujarati"}
# Letters of neighboring languages, which share many short words and have a short list or none.
_FOREIGN_LETTERS = {"bg": "іїєјљњћђџўыэ", "ru": "іїєјљњћђџў", "tr": "ə"}
_MIN_COVERAGE = 0.12


def language_code(language: str) -> str:
    """The ISO 639-1 code for "de", "German" or "de-AT"."""
    codes = {name.lower(): code for code, name in LANGUAGES.items()} | {"nb": "no", "nn": "no"}
    given = regex.split("[-_]", str(language).strip().lower())[0]
    if given not in LANGUAGES and given not in codes:
        raise InputError(
            f"The language {language!r} is not known. Choose one of {listing(LANGUAGES, 100)}, "
            "or leave it out and give your own --stop-words."
        )
    return codes.get(given, given)


def stop_list(language: str | None, keep_negations: bool) -> frozenset[str]:
    if language is None:
        return frozenset()
    if language in _SHORT_LISTS:
        words = set(
            _short_lists()["STOPWORDS_" + ("EN_PLUS" if language == "en" else LANGUAGES[language].upper())]
        )
    else:
        words = set(stopwordsiso.stopwords(language))
    if language == "en":
        words |= {f"{word}'{end}" for word in _PRONOUNS.split() for end in ("s", "d", "ll")}
        words |= {"i'm", "i've", "we've", "they've", "we're", "they're", "can't", "cannot", "n't"}
    if language == "ja":
        words |= {"まし", "ませ", "でし"}  # polite endings, as the segmenter cuts them
    words = set(map(Tokenizer(language=language).normalize, words)) - set(
        CONTENT_WORDS.get(language, "").split()
    )
    if keep_negations and language in NEGATIONS:
        negation = regex.compile("|".join(NEGATIONS[language].split()))
        words = {word for word in words if not negation.fullmatch(word)}
    return frozenset(words)


def unspaced_language(texts: Sequence[str]) -> tuple[str | None, float]:
    """The main language among those written without spaces, and its share of all letters."""
    text = " ".join(texts)
    if text.isascii():
        return None, 0.0
    counts = {code: _count(script, text) for code, script in _SCRIPTS.items()}
    if counts["ja"] > 0.1 * counts["zh"]:
        counts["ja"] += counts.pop("zh")
    best = max(counts, key=counts.__getitem__)
    return (best, counts[best] / max(_count(r"\p{L}\p{M}", text), 1)) if counts[best] else (None, 0.0)


def detect_language(texts: Sequence[str]) -> str | None:
    """The language whose common words cover the texts far better than any other's, if there is one."""
    unspaced, share = unspaced_language(texts)
    if share > 0.3:  # one such character says as much as two or three letters
        return unspaced
    text = " ".join(texts)
    letters = _count(r"\p{L}\p{M}", text)
    for code, script in _OWN_SCRIPTS.items():
        if _count(rf"\p{{{script}}}", text) > letters / 2:
            return code
    excluded = {code for code, foreign in _FOREIGN_LETTERS.items() if _count(foreign, text) > letters / 100}
    tokenizer, counts = Tokenizer(), Counter[str]()
    for chunk, count in Counter(text.split()).most_common(5000):
        for word in tokenizer(chunk):
            if not (word.isascii() and (len(word) == 1 or word.isdigit())):
                counts[word] += count
    hits = {code: words & counts.keys() for code, words in _common_words().items() if code not in excluded}

    def weight(words: frozenset[str] | set[str]) -> int:
        return sum(counts[word] for word in words)

    best, *others = sorted(hits, key=lambda code: (-weight(hits[code]), code))
    if len(hits[best]) < 3 or weight(hits[best]) < _MIN_COVERAGE * counts.total():
        return None
    # English words in Tamil text, for which there is no list, do not make it English.
    if any(map(str.isascii, hits[best])) and _count(r"\p{Latin}", text) < letters / 2:
        return None
    clear = all(weight(hits[best] - hits[code]) >= 1.5 * weight(hits[code] - hits[best]) for code in others)
    return best if clear else None


def _count(characters: str, text: str) -> int:
    return sum(map(len, regex.findall(f"[{characters}]+", text)))


@cache
def _common_words() -> dict[str, frozenset[str]]:
    return {code: frozenset(stopwordsiso.stopwords(code)) for code in LANGUAGES}


@cache
def _short_lists() -> dict[str, tuple[str, ...]]:
    # Importing bm25s.stopwords would import the package, and with it numba and scipy: a second's wait.
    package = find_spec("bm25s")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'bm25s'")
    return runpy.run_path(str(Path(package.origin).with_name("stopwords.py")))
