"""Look through the texts for what the tokens cannot give: stop words, phrases, signs and wildcards."""

import html
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.locating import index_of, rows_at
from ise_graph.corpus.tokens.spelling import fold
from ise_graph.corpus.tokens.tokenizer import Span, Tokenizer

_STAR = "ǂ"  # a letter, so that a wildcard stays in its word
_SPACING = re.compile(r"\s*\n[\s>|]*|[\s_]+")  # a wrapped line may be quoted
_OPENING, _CLOSING = '"“„«([¿¡ ', '"“”»)].,;:!?。 '
_SYMBOL = re.compile(r"\+\+(?![^\W_])|(?<=(?<![^\W_])[A-Za-z])[#♯](?![^\W_])")  # as in C++ and F#


@dataclass(frozen=True)
class Query:
    """``words`` are spelled, with * for any letters. ``signs`` stand before, between and after them."""

    words: tuple[str, ...]
    signs: tuple[str, ...]

    @classmethod
    def of(cls, typed: str, tokenizer: Tokenizer) -> Self:
        typed = typed.replace("*", _STAR)
        spans: list[Span] = []
        for span in replace(tokenizer, phrases=frozenset(), lemmas=False)._all_spans(typed):
            if spans and spans[-1].end == span.start and _STAR in spans[-1].word + span.word:
                first = spans.pop()  # in a script without spaces
                span = Span(first.word + span.word, first.start, span.end)
            spans.append(span)
        if all(not span.word.strip(_STAR) for span in spans):
            return cls((), ())
        before, after = fold(typed[: spans[0].start].lstrip(_OPENING)), fold(typed[spans[-1].end :])
        after = after.rstrip(_CLOSING)
        if (before == "'" and after == "'") or tokenizer.lemmas:  # in quotes, or a possessive
            before, after = before.removeprefix("'"), after.removesuffix("'")
        between = (fold(typed[left.end : right.start]) for left, right in pairwise(spans))
        return cls(tuple(span.word.replace(_STAR, "*") for span in spans), (before, *between, after))

    @property
    def is_word(self) -> bool:
        """Whether it is one word, with no sign or wildcard."""
        return len(self.words) == 1 and not any(self.signs) and "*" not in self.words[0]

    def span(self, text: str, places: list[list[int]]) -> tuple[int, int] | None:
        """Given the start and end of each word in a text, those of the whole, if it has the signs too."""
        before, *between, after = self.signs
        start, end = places[0][0] - len(before), places[-1][1] + len(after)
        gaps = (fold(text[left[1] : right[0]]) for left, right in pairwise(places))
        if (
            start < 0
            or fold(text[start : places[0][0]]) != before
            or fold(text[places[-1][1] : end]) != after
            or not all(map(_alike, between, gaps))
            or goes_on(text, end)
            or (after == "+" and text[end : end + 1] == "+")
        ):
            return None
        return start, end


def goes_on(text: str, end: int) -> bool:
    """Whether signs make another name of the word that ends here."""
    return bool(_SYMBOL.match(text, end))


def _alike(typed: str, written: str) -> bool:
    """Spaces and hyphens part any words. The text may lack a comma, but not a sign that is in a name."""
    if typed == "'":
        return written == "'"
    optional = ".,;:!?/" if " " in typed else ""
    gaps = (typed, html.unescape(written))
    typed, written = (_SPACING.sub("", gap).replace("'", "").strip("-") for gap in gaps)
    return written in (typed, typed.strip(optional))


def tokens_for(corpus: Corpus, word: str) -> list[int] | None:
    """The places in ``corpus.words`` of a word's spellings, or None if some may be no tokens."""
    index = index_of(corpus)
    unsure = index.stop_words.fitting(word) or ("*" in word and corpus.tokenizer.lemmas)
    return None if unsure else index.vocabulary.fitting(word)


def search(corpus: Corpus, query: Query) -> NDArray[np.int64]:
    """A row a mention: its document's row, position, width, start and end."""
    index, rows = index_of(corpus), _candidates(corpus, query)
    if not len(rows):
        return np.empty((0, 5), np.int64)
    tables = [index.words(index.plain(row).text) for row in rows.tolist()]
    bounds = np.cumsum([0, *map(len, tables)])
    numbers = np.concatenate([table[:, 0] for table in tables])
    firsts = np.flatnonzero(np.isin(numbers, index.written.fitting(query.words[0])))
    for step, word in enumerate(query.words[1:], 1):
        firsts = firsts[firsts + step < bounds[np.searchsorted(bounds, firsts, "right")]]
        firsts = firsts[np.isin(numbers[firsts + step], index.written.fitting(word))]

    found, size = [], len(query.words)
    owners, cuts = np.unique(np.searchsorted(bounds, firsts, "right") - 1, return_index=True)
    for owner, own in zip(owners.tolist(), np.split(firsts, cuts[1:]), strict=False):
        row, table = int(rows[owner]), tables[owner]
        text = index.plain(row)
        places = (table[at : at + size, 2:].tolist() for at in (own - bounds[owner]).tolist())
        spans = np.array([span for at in places if (span := query.span(text.text, at))]).reshape(-1, 2)
        tokens = index.tokens(text.text)
        before = np.searchsorted(tokens[:, 1], spans[:, 0], "right")
        widths = np.searchsorted(tokens[:, 0], spans[:, 1]) - before
        positions = np.minimum(corpus.offsets[row] + before, corpus.offsets[row + 1] - 1).clip(0)
        for position, width, span in zip(positions.tolist(), widths.tolist(), spans.tolist(), strict=True):
            found.append((row, position, width, *text.as_written(*span)))
    return np.array(found, np.int64).reshape(-1, 5)


def _candidates(corpus: Corpus, query: Query) -> NDArray[np.int64]:
    """The documents that have those of the words that are tokens. A phrase's token would hide its words."""
    rows = np.arange(len(corpus) if query.words else 0)
    for word in () if corpus.tokenizer.phrases else query.words:
        if (tokens := tokens_for(corpus, word)) is not None:
            positions = np.flatnonzero(np.isin(corpus.tokens, tokens))
            rows = np.intersect1d(rows, rows_at(corpus, positions))
    return rows
