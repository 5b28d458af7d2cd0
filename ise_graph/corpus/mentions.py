"""Where a word, a set of its forms or a phrase occurs in a corpus: among the tokens, and in the text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.locating import locate, numbers_of, positions_of, rows_at
from ise_graph.corpus.searching import Query, goes_on, search, tokens_for
from ise_graph.corpus.sentences import one_line, sentence_around
from ise_graph.corpus.tokens.markup import Plain
from ise_graph.corpus.tokens.spelling import APOSTROPHES
from ise_graph.runtime.errors import InputError, NotFoundError, suggestion

_APOSTROPHE = re.compile(rf"(?<=\w)[{APOSTROPHES}](?=\w)")


@dataclass(frozen=True, eq=False, repr=False)
class Mentions:
    """Mention ``m`` is the token at ``positions[m]``, in the document at ``rows[m]``, in corpus order.

    It was written as ``text[starts[m]:ends[m]]``. A phrase stands at its first word that is no stop
    word, and covers ``widths[m]`` tokens. ``word`` is what was sought, spelled as the vocabulary would.

    A stop word covers no token, and stands at the next one of its document, or else at the last. Its
    document may have none: see ``among_tokens``.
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

    @property
    def among_tokens(self) -> NDArray[np.bool_]:
        """Whether each mention's document has a token. If not, its position says nothing."""
        return np.asarray(self.corpus.lengths[self.rows] > 0)

    def neighbors(self, width: int) -> NDArray[np.int32]:
        """A row a mention: the ``width`` tokens before it, and after it, with -1 outside its document."""
        corpus, steps = self.corpus, np.arange(width)
        first, after = self.positions[:, None], (self.positions + self.widths)[:, None]
        places = np.hstack([first - width + steps, after + steps])
        lows, highs = corpus.offsets[self.rows, None], corpus.offsets[self.rows + 1, None]
        return np.where((places >= lows) & (places < highs), corpus.tokens.take(places, mode="clip"), -1)

    @cached_property
    def texts(self) -> list[str]:
        """The text of each mention's document, with a mark for what was dropped."""
        return [self.corpus.tokenizer.quotable(self.corpus.documents[row].text) for row in self.rows.tolist()]

    @cached_property
    def sentence_spans(self) -> NDArray[np.int64]:
        """For each mention, where its sentence starts and ends in the text."""
        language = self.corpus.tokenizer.language
        written = (self.corpus.documents[row].text for row in self.rows.tolist())
        places = zip(written, self.starts.tolist(), self.ends.tolist(), strict=True)
        return np.array([sentence_around(*place, language) for place in places], np.int64).reshape(-1, 2)

    @property
    def sentences(self) -> list[str]:
        """Each mention's sentence, on one line."""
        spans = zip(self.texts, self.sentence_spans.tolist(), strict=True)
        return [one_line(text[start:end]) for text, (start, end) in spans]


def find_mentions(corpus: Corpus, word: str | Iterable[str]) -> Mentions:
    """The mentions of a word or phrase, or of any in a list. It is an error if there are none.

    Any word of the text is found, in all its spellings, and * stands for any letters. If a word of the
    vocabulary is found as other tokens too, ``word`` lists their spellings after it.
    """
    forms, normalize = typed_forms(word), corpus.tokenizer.normalize
    found = np.concatenate([_mentions_of(corpus, form) for form in forms])
    if not len(found):
        named, near = " or ".join(map(repr, forms)), suggestion(normalize(forms[0]), corpus.words)
        signs = "" if any(map(str.isalnum, named)) else " as a word. Signs are sought only beside one"
        raise NotFoundError(f"{named} does not occur in the corpus{signs}.{near}")
    found = found[np.lexsort((-found[:, 4], found[:, 3], found[:, 0]))]
    # Of "tax" and "tax cut" in one place, the longer stays.
    reach = np.maximum.accumulate((found[:, 0] << 32) + found[:, 4])
    found = found[np.diff(reach, prepend=-1) > 0]
    names = list(dict.fromkeys(map(normalize, forms)))
    if len(names) == 1 and (known := numbers_of(corpus, names)):
        others = found[(found[:, 2] != 1) | (corpus.tokens[found[:, 1]] != known[0])].tolist()
        written = (corpus.documents[row].text[start:end] for row, _, _, start, end in others)
        names += sorted({normalize(" ".join(form.split())) for form in written} - {*names})
    return Mentions(corpus, ", ".join(names), *np.ascontiguousarray(found.T))


def mentions_at(corpus: Corpus, word: str, positions: NDArray[np.int64]) -> Mentions:
    """The mentions that single tokens are. ``word`` is spelled as in the vocabulary."""
    rows = rows_at(corpus, positions)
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
    rules, name = corpus.tokenizer, corpus.tokenizer.normalize(form)
    form = Plain(form, rules.markup - {"links"}, ()).text.strip()
    whole = numbers_of(corpus, [name])
    if whole and len(form.split()) == 1 and not Query.of(form, rules).is_word:
        return _tokens(corpus, whole)  # an emoji, or a token that was given with its signs
    if "_" in name and not whole:
        form = form.replace("_", " ")
    query = Query.of(form, rules)
    tokens = tokens_for(corpus, query.words[0]) if query.is_word else None
    found = [_tokens(corpus, tokens) if tokens else search(corpus, query)]
    if rules.phrases and whole and not query.is_word:
        found.append(_tokens(corpus, whole))
    if rules.lemmas and len(query.words) > 1 and query.words[-1] in rules.stop_words:
        found.append(search(corpus, Query.of(f"{form}'s", rules)))  # as in "AT&T's", which has no lemma
    # Some apostrophes join a word, and at the others the tokenizer parts it.
    if _APOSTROPHE.search(form):
        found += [search(corpus, Query.of(_APOSTROPHE.sub(mark, form), rules)) for mark in "'‘"]
    return np.concatenate(found)


def _tokens(corpus: Corpus, numbers: list[int]) -> NDArray[np.int64]:
    own = mentions_at(corpus, "", np.concatenate([positions_of(corpus, number) for number in numbers]))
    places = zip(own.rows.tolist(), own.ends.tolist(), strict=True)
    alone = [not goes_on(corpus.documents[row].text, end) for row, end in places]
    return np.column_stack([own.rows, own.positions, own.widths, own.starts, own.ends])[np.array(alone, bool)]
