"""Where a word, a set of its forms or a phrase occurs in a corpus: among the tokens, and in the text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ise_graph.runtime.errors import InputError, NotFoundError, suggestion
from ise_graph.text.corpus import Corpus
from ise_graph.text.locating import locate as locate
from ise_graph.text.locating import numbers_of, positions_of
from ise_graph.text.sentences import one_line, sentence_around
from ise_graph.text.tokens.tokenizer import Span, Tokenizer

_BETWEEN_WORDS = re.compile(r"\s*\n[\s>|]*|[\s_]*|\s*-\s*")  # a wrapped line may be quoted
_PHRASE_MARGIN = 40  # characters to look through for each word of a phrase


@dataclass(frozen=True, eq=False, repr=False)
class Mentions:
    """Mention ``m`` is the token at ``positions[m]``, in the document at ``rows[m]``, in corpus order.

    It was written as ``text[starts[m]:ends[m]]``. A phrase stands at its first word that is no stop
    word, and covers ``widths[m]`` tokens. ``word`` is what was sought, spelled as the vocabulary would.
    """

    corpus: Corpus
    word: str
    rows: NDArray[np.int64]
    positions: NDArray[np.int64]
    widths: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Mentions: {len(self):,} of {self.word!r}>"

    def select(self, which: NDArray[Any] | Sequence[int] | slice) -> Self:
        """Some of the mentions, by a mask, their numbers or a slice."""
        names = ("rows", "positions", "widths", "starts", "ends")
        return replace(self, **{name: getattr(self, name)[which] for name in names})

    @cached_property
    def texts(self) -> list[str]:
        """The text of each mention's document."""
        return [self.corpus.documents[row].text for row in self.rows.tolist()]

    @cached_property
    def sentence_spans(self) -> NDArray[np.int64]:
        """For each mention, where its sentence starts and ends in the text."""
        language = self.corpus.tokenizer.language
        places = zip(self.texts, self.starts.tolist(), self.ends.tolist(), strict=True)
        return np.array([sentence_around(*place, language) for place in places], np.int64).reshape(-1, 2)

    @property
    def sentences(self) -> list[str]:
        """Each mention's sentence, on one line."""
        spans = zip(self.texts, self.sentence_spans.tolist(), strict=True)
        return [one_line(text[start:end]) for text, (start, end) in spans]


def find_mentions(corpus: Corpus, word: str | Iterable[str]) -> Mentions:
    """The mentions of a word or phrase, or of any in a list. It is an error if there are none."""
    forms = typed_forms(word)
    found = np.concatenate([_mentions_of(corpus, form) for form in forms])
    if not len(found):
        raise NotFoundError(_absence(corpus, forms))
    found = found[np.lexsort((-found[:, 2], found[:, 1]))]
    # Of "tax" and "tax cut" in one place, the longer stays.
    found = found[np.diff(found[:, 1], prepend=-1) > 0]
    name = ", ".join(dict.fromkeys(map(corpus.tokenizer.normalize, forms)))
    return Mentions(corpus, name, *np.ascontiguousarray(found.T))


def mentions_at(corpus: Corpus, word: str, positions: NDArray[np.int64]) -> Mentions:
    """The mentions that single tokens are. ``word`` is spelled as in the vocabulary."""
    rows = np.searchsorted(corpus.offsets, positions, side="right") - 1
    return Mentions(corpus, word, rows, positions, np.ones_like(rows), *locate(corpus, positions).T)


def mentions_of_token(corpus: Corpus, word: str) -> Mentions:
    """All mentions, possibly none, of a word that is already spelled as in the vocabulary."""
    known = numbers_of(corpus, [word])
    return mentions_at(corpus, word, positions_of(corpus, known[0]) if known else np.empty(0, np.int64))


def typed_forms(word: object) -> list[str]:
    """A word, or a list of its forms, as a list."""
    forms: list[object]
    forms = list(word) if isinstance(word, Iterable) and not isinstance(word, str | bytes) else [word]
    forms = [str(form) if type(form) is int else form for form in forms]  # such as the word 1984
    if not forms or not all(isinstance(form, str) and form.strip() for form in forms):
        raise InputError(f"Give a word, a phrase or a list of them, as text, not {word!r}.")
    return [str(form) for form in forms]


def _mentions_of(corpus: Corpus, form: str) -> NDArray[np.int64]:
    """A row a mention: its document's row, position, width, start and end."""
    tokenizer = corpus.tokenizer
    whole = numbers_of(corpus, [tokenizer.normalize(form)])
    wanted = whole or numbers_of(corpus, tokenizer(form.replace("_", " ")))
    positions = positions_of(corpus, wanted[0]) if wanted else np.empty(0, np.int64)
    rows = np.searchsorted(corpus.offsets, positions, side="right") - 1
    for step, token in enumerate(wanted[1:], 1):
        fits = positions + step < corpus.offsets[rows + 1]
        fits[fits] = corpus.tokens[positions[fits] + step] == token
        rows, positions = rows[fits], positions[fits]
    found = np.column_stack([rows, positions, np.full(len(rows), len(wanted)), locate(corpus, positions)])
    return found if whole or not wanted else _spelled_out(corpus, found, form.replace("_", " "))


def _spelled_out(corpus: Corpus, found: NDArray[np.int64], phrase: str) -> NDArray[np.int64]:
    """Those mentions where the text has the phrase's stop words too, and no punctuation that it lacks."""
    bare = replace(corpus.tokenizer, stop_words=frozenset(), phrases=frozenset())
    wanted = bare.spans(phrase)
    first = corpus.tokenizer.spans(phrase)[0].start
    leading, margin, kept = sum(span.start < first for span in wanted), _PHRASE_MARGIN * len(wanted), []
    for row, position, width, start, _ in found.tolist():
        offset = max(0, start - margin)
        text = corpus.documents[row].text[offset : start + margin]
        before, after = (
            bare.spans(text[: start - offset]) if leading else [],
            _from(bare, text, start - offset),
        )
        spans = before[max(0, len(before) - leading) :] + after[: len(wanted) - leading]
        if [span.word for span in spans] == [span.word for span in wanted] and all(
            _BETWEEN_WORDS.fullmatch(gap) or gap.strip() == typed.strip()
            for gap, typed in zip(_gaps(text, spans), _gaps(phrase, wanted), strict=True)
        ):
            kept.append((row, position, width, offset + spans[0].start, offset + spans[-1].end))
    return np.array(kept, np.int64).reshape(-1, 5)


def _from(tokenizer: Tokenizer, text: str, start: int) -> list[Span]:
    return [Span(span.word, start + span.start, start + span.end) for span in tokenizer.spans(text[start:])]


def _gaps(text: str, spans: Sequence[Span]) -> list[str]:
    return [text[left.end : right.start] for left, right in pairwise(spans)]


def _absence(corpus: Corpus, forms: Sequence[str]) -> str:
    tokenizer, named = corpus.tokenizer, " or ".join(map(repr, forms))
    if all(not tokenizer(form) and replace(tokenizer, stop_words=frozenset())(form) for form in forms):
        return f"{named} is left out as a stop word. To keep stop words, load with --stop-words none."
    return f"{named} does not occur in the corpus.{suggestion(tokenizer.normalize(forms[0]), corpus.words)}"
