"""Which language a corpus is in, and that language's stop words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import regex
import stopwordsiso

from ise_graph.corpus.tokens.kept_words import CONTENT_WORDS, NEGATIONS
from ise_graph.corpus.tokens.tokenizer import Tokenizer
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing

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
_VARIETIES = {"nb": "no", "nn": "no", "yue": "zh", "wuu": "zh", "ary": "ar", "arz": "ar", "sdh": "ku"}
_SURE = 0.8
_SHORT = 2_000
_COMMON_SHARE = 0.12
_MAIN_SHARE = 0.7


def language_code(language: str) -> str:
    """The ISO 639-1 code for "de", "German" or "de-AT"."""
    codes = {name.lower(): code for code, name in LANGUAGES.items()} | _VARIETIES
    given = regex.split("[-_]", str(language).strip().lower())[0]
    if given not in LANGUAGES and given not in codes:
        raise InputError(
            f"The language {language!r} is not known. Choose one of {listing(LANGUAGES, 100)}, or leave it "
            f"out and give your own {option('stop_words')}."
        )
    return codes.get(given, given)


def stop_list(language: str | None, keep_negations: bool) -> frozenset[str]:
    if language is None:
        return frozenset()
    if language in _SHORT_LISTS:
        from bm25s import stopwords  # which brings numba and scipy along

        name = "EN_PLUS" if language == "en" else LANGUAGES[language].upper()
        words = set(getattr(stopwords, f"STOPWORDS_{name}"))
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
    """The language that most of the texts are in, if that is clear and it is one of ours."""
    unspaced, share = unspaced_language(texts)
    if share > 0.3:  # one such character says as much as two or three letters
        return unspaced
    distinct = list(dict.fromkeys(texts))
    text = " ".join(distinct[:: sum(map(len, distinct)) // 20_000 + 1])[:40_000]
    language, chance = _classify(text)
    if language not in LANGUAGES:
        return None
    # A few lines of plain letters, or lists of keywords, are in a language only if they use its common words.
    words = Tokenizer()(text)
    common = set(words) & stopwordsiso.stopwords(language)
    uses_them = len(common) >= 3 and sum(word in common for word in words) >= _COMMON_SHARE * len(words)
    if not uses_them and (chance < _SURE or (text.isascii() and len(text) < _SHORT)):
        return None
    # Leaving out the stop words of one of two languages would make their speakers differ.
    guesses = (_classify(text[:500]) for text in distinct[:: len(distinct) // 100 + 1])
    each = Counter(code for code, chance in guesses if chance >= _SURE)
    return language if each[language] >= _MAIN_SHARE * each.total() else None


def _classify(text: str) -> tuple[str, float]:
    text = " ".join(word for word in text.split() if not any(map(str.isdigit, word)))
    chances: dict[str, float] = defaultdict(float)
    for code, chance in _identifier().rank(text)[:3] if any(map(str.isalpha, text)) else [("", 0.0)]:
        chances[_VARIETIES.get(code, code)] += chance
    return max(chances.items(), key=lambda item: item[1])


def _count(characters: str, text: str) -> int:
    return sum(map(len, regex.findall(f"[{characters}]+", text)))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
