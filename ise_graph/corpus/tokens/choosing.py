"""Make the tokenizer that suits a corpus and the user's options."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.tokens.languages import (
    LANGUAGES,
    detect_language,
    language_code,
    stop_list,
    unspaced_language,
)
from ise_graph.corpus.tokens.lemmas import require_lemmas
from ise_graph.corpus.tokens.markup import RULES, Plain, drop_pattern, pattern
from ise_graph.corpus.tokens.phrases import learn_phrases
from ise_graph.corpus.tokens.segmenters import is_installed
from ise_graph.corpus.tokens.tokenizer import Tokenizer
from ise_graph.options.reading import TokenOptions
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

_LANGUAGE_CHARACTERS = 200_000
_PHRASE_CHARACTERS = 30_000_000
_SEGMENTED_SHARE = 0.02
_NOTICE_CHARACTERS = 2_000
_MARKUP_SHARE = 0.001  # of the tokens
_ESCAPE = re.compile(r"""\\+(?:[nrt'"/]|[uUx][0-9a-fA-F]{2})""")


def choose_tokenizer(
    texts: Sequence[str], options: TokenOptions, built_in: bool, own_words: list[str], phrases: list[str]
) -> Tokenizer:
    """The stop words are ``own_words``, and with ``built_in`` the language's too."""
    sample = _sample(texts, _LANGUAGE_CHARACTERS, 2_000)
    rules = _markup_rules(sample, options.markup, options.pretokenized)
    patterns = _drop_patterns(texts, options.drop)
    if rules or patterns:
        sample = [Plain(text, rules, patterns).text for text in sample]
    language = detect_language(sample) if options.language is None else language_code(options.language)
    if lemmas := bool(options.lemmas):
        require_lemmas(language)
    keep_negations = get_preset(options.preset).keep_negations
    if language is None and built_in and sum(map(len, sample)) >= _NOTICE_CHARACTERS:
        log.warning(
            f"The language is not clear, so its stop words stay in. Name it with {option('language')}."
        )
    plain = Tokenizer(language=language, pretokenized=options.pretokenized, markup=rules, drop=patterns)
    plain = plain if plain.pretokenized else replace(plain, segmenter=_segmenter(sample, language))
    own = set(map(plain.normalize, own_words))
    own |= set(map(replace(plain, lemmas=lemmas).normalize, own))
    stop_words = (stop_list(language, keep_negations) if built_in else frozenset()) | own
    tokenizer = replace(plain, stop_words=stop_words, lemmas=lemmas, possessives=lemmas)
    if options.phrases is True:
        # Function words make no phrases, even where the user keeps them.
        learner = replace(plain, stop_words=stop_words | stop_list(language, keep_negations))
        return replace(tokenizer, phrases=learn_phrases(_sample(texts, _PHRASE_CHARACTERS), learner))
    given = map(plain, phrases)
    return replace(tokenizer, phrases=frozenset(" ".join(words) for words in given if len(words) > 1))


def report_markup(texts: Sequence[str], tokenizer: Tokenizer) -> None:
    """Say so if texts hold markup that a tokenizer which was made for others reads as words."""
    found = {} if tokenizer.pretokenized else _markup_found(_sample(texts, _LANGUAGE_CHARACTERS, 2_000))
    if unread := [rule for rule in found if rule not in tokenizer.markup]:
        log.warning(
            f"The texts hold {_named(unread, found)}, whose pieces become words, as the corpus keeps the "
            f"rules that it was loaded with. To change them, load it anew with {option('markup', 'skip')}."
        )


def _markup_rules(sample: Sequence[str], markup: str, pretokenized: bool) -> frozenset[str]:
    if markup not in ("auto", "skip", "keep"):
        raise InputError(f"{option('markup')} is 'auto', 'skip' or 'keep', not {markup!r}.")
    if markup == "keep" or (markup == "auto" and pretokenized):
        return frozenset()
    if markup == "skip":
        return frozenset(_fitting_rules(sample))
    found = _markup_found(sample)
    pieces = sum(count for count, _ in found.values())
    if pieces > _MARKUP_SHARE * sum(len(text.split()) for text in sample):
        log.warning(
            f"The texts hold {_named(found, found)}, not read as words. To read them, use "
            f"{option('markup', 'keep')}."
        )
        return frozenset({"links", "html", *found})
    if pieces > 2:
        log.warning(
            f"A few texts hold {_named(found, found)}. To read no words in them, use "
            f"{option('markup', 'skip')}."
        )
    return frozenset()


def _fitting_rules(sample: Sequence[str]) -> list[str]:
    """In TeX and in paths, a backslash before an n is no line end."""
    text = " ".join(sample)
    escaping = len(_ESCAPE.findall(text)) >= 0.9 * len(re.findall(r"\\+", text))
    return [rule for rule in RULES if escaping or rule != "escapes"]


def _markup_found(sample: Sequence[str]) -> dict[str, tuple[int, str]]:
    """For each rule that would change the tokens: how many pieces of markup they hold, and an example."""
    found, split = {}, Tokenizer()
    for rule in _fitting_rules(sample):
        marked = (match[0] for text in sample for match in pattern(frozenset({rule})).finditer(text))
        if wordy := [
            code for code in marked if split(code) != split(Plain(code, frozenset({rule}), ()).text)
        ]:
            found[rule] = sum(len(split(code)) for code in wordy), wordy[0][:40]
    return found


def _named(rules: Iterable[str], found: dict[str, tuple[int, str]]) -> str:
    return " and ".join(f"{rule.replace('html', 'HTML')} (such as {found[rule][1]!r})" for rule in rules)


def _drop_patterns(texts: Sequence[str], drop: object) -> tuple[str, ...]:
    given = list(drop) if isinstance(drop, Iterable) and not isinstance(drop, str) else [drop]
    patterns = tuple(map(drop_pattern, given))
    for written, own in zip(given, patterns, strict=True):
        if not any(map(pattern(frozenset(), (own,)).search, texts)):
            log.warning(
                f"No text holds {written!r}, so {option('drop')} leaves nothing out for it. A pattern is "
                "taken literally, but for * as any text. A regular expression stands between slashes."
            )
    return patterns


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
