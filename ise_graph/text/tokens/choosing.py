"""Make the tokenizer that suits a corpus and the user's options."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ise_graph.runtime.progress import log
from ise_graph.text.tokens.languages import (
    LANGUAGES,
    detect_language,
    language_code,
    stop_list,
    unspaced_language,
)
from ise_graph.text.tokens.phrases import learn_phrases
from ise_graph.text.tokens.segmenters import is_installed
from ise_graph.text.tokens.tokenizer import Tokenizer

_LANGUAGE_CHARACTERS = 200_000
_PHRASE_CHARACTERS = 30_000_000
_SEGMENTED_SHARE = 0.02
_NOTICE_CHARACTERS = 2_000


def choose_tokenizer(
    texts: Sequence[str],
    *,
    language: str | None,
    built_in_stop_words: bool,
    own_stop_words: Iterable[str],
    keep_negations: bool,
    phrases: bool | Iterable[str],
    pretokenized: bool,
) -> Tokenizer:
    sample = _sample(texts, _LANGUAGE_CHARACTERS, 2_000)
    language = detect_language(sample) if language is None else language_code(language)
    if language is None and built_in_stop_words and sum(map(len, sample)) >= _NOTICE_CHARACTERS:
        log.warning("The language is not clear, so its stop words stay in. Name it with --language.")
    segmenter = None if pretokenized else _segmenter(sample, language)
    plain = Tokenizer(language=language, segmenter=segmenter, pretokenized=pretokenized)
    stop_words = stop_list(language, keep_negations) if built_in_stop_words else frozenset()
    tokenizer = replace(plain, stop_words=stop_words | set(map(plain.normalize, own_stop_words)))
    if phrases is True:
        # Function words make no phrases, even where the user keeps them.
        learner = replace(plain, stop_words=tokenizer.stop_words | stop_list(language, keep_negations))
        return replace(tokenizer, phrases=learn_phrases(_sample(texts, _PHRASE_CHARACTERS), learner))
    given = (plain(phrase) for phrase in phrases or ())
    return replace(tokenizer, phrases=frozenset(" ".join(words) for words in given if len(words) > 1))


def _sample(texts: Sequence[str], budget: int, longest: int | None = None) -> list[str]:
    """About ``budget`` characters from all over the corpus, which may be sorted by anything."""
    longest = max(longest or budget, budget // max(len(texts), 1))
    step = sum(min(len(text), longest) for text in texts) // budget + 1
    return [text[:longest] for text in texts[::step]]


def _segmenter(sample: Sequence[str], language: str | None) -> str | None:
    found, share = unspaced_language(sample)
    if language in ("zh", "ja", "th", "lo", "km", "my"):
        found = language
    elif found is None or share < _SEGMENTED_SHARE:
        return None
    segmenter = {"zh": "jieba", "ja": "sudachi"}.get(str(found), "icu")
    if is_installed(segmenter):
        return segmenter
    log.warning(
        f"{LANGUAGES[str(found)]} text is cut into single characters. For words, install the 'cjk' extra: "
        'in your clone of ise-graph, run `uv sync --extra cjk` or `pip install ".[cjk]"`.'
    )
    return None
