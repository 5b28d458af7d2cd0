"""The mentions of the words that a question is about, each with its vector and its meaning."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import regex
import stopwordsiso
from numpy.typing import NDArray

from ise_graph.comparison.difference import Floats, damped
from ise_graph.corpus.copies import Copies
from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.identities.filters import meeting
from ise_graph.corpus.identities.groups import FEWEST_UNITS, Groups
from ise_graph.corpus.mentions import Mentions, find_mentions, mentions_at, typed_forms
from ise_graph.corpus.settings import Settings
from ise_graph.corpus.tokens.kept_words import CONTENT_WORDS
from ise_graph.meaning.encoders.choosing import Encoder, successor
from ise_graph.meaning.encoders.model import SIZE
from ise_graph.meaning.reading import read
from ise_graph.options.questions import Comparing, Wanted
from ise_graph.runtime import progress
from ise_graph.runtime.errors import NotFoundError
from ise_graph.sense.model.geometry import unit
from ise_graph.study import Study

# What makes a token a piece of "self-rule", "cs.utah.edu" or "max_iter". After a full stop, a capital
# is rather a sentence that lacks its space.
_JOINED_BEFORE = regex.compile(r"(?<=\w[-‐‑_@])|(?<=\w\.)\p{Ll}")
_JOINED_AFTER = regex.compile(r"[-‐‑_@]\w|\.\p{Ll}")
_TRUSTED = 100  # mentions, among which the marks of meanings have half their weight
_RAREST = 0.02  # a share below which a meaning's mark grows no more
_SAMPLE, _STRETCH = 5_000, 10  # tokens that stand for all of a side's, and that are taken in a row


@dataclass(frozen=True, eq=False)
class Uses:
    """One word's mentions. ``numbers`` has their meanings, and ``names`` is None if contexts are compared.

    ``readable`` is false for a mention that has no vector, or is a piece of a compound.
    """

    mentions: Mentions
    vectors: NDArray[np.float32]
    readable: NDArray[np.bool_]
    numbers: NDArray[np.uint16]
    names: Mapping[int, str] | None
    window: int

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """All copies of a mention together weigh as much as one."""
        return self.readable / Copies.of_mentions(self.mentions).sizes

    def points(self, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        """What is compared of these mentions: each one's vector, and beside it a mark for its meaning.

        The vectors show a shift inside a meaning, but hardly a meaning that few mentions have. So, as in a
        chi-squared test, a mark is the larger the rarer its meaning. Few mentions cluster badly, and
        their marks count little.
        """
        if len(self.names or ()) < 2:
            return self.vectors[rows]
        numbers, weights = self.numbers[rows], self.weights[rows]
        shares, trust = (
            np.bincount(numbers, weights) / weights.sum(),
            1 / (1 + (_TRUSTED / weights.sum()) ** 2),
        )
        marks = np.diag(np.sqrt(trust / 2 / (shares + _RAREST))).astype(np.float32)
        return np.hstack([self.vectors[rows], marks[numbers]])

    @cached_property
    def surroundings(self) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp], Floats]:
        """Mentions x the tokens around them; the different ones; each one's place among those; weights."""
        around, steps = self.mentions.neighbors(self.window), np.arange(1, self.window + 1)
        around[around == self.mentions.corpus.tokens[self.mentions.positions, None]] = -1
        kinds, words = pd.factorize(around.ravel())
        pulls = damped(self.weights, self.mentions.rows)[:, None] / np.r_[steps[::-1], steps]
        return around, words, kinds, pulls * (around >= 0)


class _Room(NamedTuple):
    """For each token: its vector, whether it is a piece of a compound, and whether those have been read."""

    vectors: NDArray[np.int8]
    pieces: NDArray[np.bool_]
    done: NDArray[np.bool_]


_rooms: WeakKeyDictionary[Corpus, dict[Encoder, _Room]] = WeakKeyDictionary()


class Reader:
    """Reads the documents that ``options.where`` keeps, each token once. Meanings are found in them all."""

    def __init__(self, study: Study, options: Comparing) -> None:
        self.options, self._study, self._whole = options, study, study.corpus
        self._kept, self.notes = meeting(self._whole, options.where)
        self.labeled = study.labeled if self._kept.all() else study.labeled.select(np.flatnonzero(self._kept))
        self.corpus = self.labeled.corpus
        window = Settings.of(study.labeled, options.window or study.window).window
        self._window = min(window, int(self.corpus.lengths.max(initial=1)))
        normalize = self.corpus.tokenizer.normalize
        self._excluded = {normalize(form) for entry in options.exclude or () for form in typed_forms(entry)}

    @cached_property
    def encoder(self) -> Encoder:
        return self._study.recipe.encoder if self.options.meanings else Encoder()

    @cached_property
    def _room(self) -> _Room:
        """Kept for the corpus's next comparison. It takes memory only where it is written."""
        size = len(self.corpus.tokens)
        empty = _Room(np.zeros((size, SIZE), np.int8), np.zeros(size, bool), np.zeros(size, bool))
        return _rooms.setdefault(self.corpus, {}).setdefault(self.encoder, empty)

    @cached_property
    def telling(self) -> NDArray[np.bool_]:
        """For each word, whether it can be a finding or a context, as numerals and function words cannot."""
        language, idle = self.corpus.tokenizer.language, set[str]()
        # A tokenizer's list may be short. The long one for English has "interest", "right" and "state".
        if language and language != "en" and self.corpus.tokenizer.stop_words:
            idle = set(map(self.corpus.tokenizer.normalize, stopwordsiso.stopwords(language)))
            idle -= set(CONTENT_WORDS.get(language, "").split())
        return np.array(
            [
                not (word[:1].isdigit() or (len(word) < 2 and word.isascii()) or word in idle)
                for word in self.corpus.words
            ],
            bool,
        )

    @cached_property
    def rates(self) -> NDArray[np.float64]:
        """Each word's share of the tokens."""
        return np.bincount(self.corpus.tokens, minlength=len(self.corpus.words)) / len(self.corpus.tokens)

    def frequent(self, groups: Groups) -> Iterator[Uses]:
        """The words of which the groups may have enough, with their mentions in the groups."""
        corpus, inside = self.corpus, groups.sides >= 0
        counts = np.array(
            [
                np.bincount(corpus.tokens[groups.sides == side], minlength=len(corpus.words))
                for side in range(len(groups.names))
            ]
        )
        total = counts.sum(axis=0)
        enough = (total >= 2 * self.options.min_count) & (total - counts.max(axis=0) >= FEWEST_UNITS)
        words = [
            word for word in np.flatnonzero(enough & self.telling) if corpus.words[word] not in self._excluded
        ]
        if not words:
            return
        known = self._study.all if self.options.meanings else None
        numbers = known.numbers[np.repeat(self._kept, self._whole.lengths)] if known else 0 * corpus.tokens
        # These words are in nearly every passage, so the other tokens come free, for the next question.
        mentions = self._read(np.flatnonzero(inside))
        mentions = mentions.select(np.isin(corpus.tokens[mentions.positions], words))
        order, (vectors, pieces, _) = np.argsort(corpus.tokens[mentions.positions], kind="stable"), self._room
        with progress.task("Comparing words", total=len(words)) as task:
            for word, rows in zip(words, np.split(order, np.cumsum(total[words])[:-1]), strict=True):
                own, text = mentions.select(rows), corpus.words[word]
                at, inventory = own.positions, known.words.get(text) if known else None
                names = inventory.names if inventory else {} if known else None
                yield self._uses(replace(own, word=text), vectors[at], pieces[at], numbers[at], names)
                task.advance()

    def named(self, wanted: Sequence[Wanted]) -> tuple[list[Uses], list[str]]:
        """Each once, and a note on those that the corpus lacks. It is an error if it lacks them all."""
        found, absent = dict[str, tuple[Wanted, Mentions]](), []
        for forms in wanted:
            try:
                mentions = find_mentions(self.corpus, forms)
            except NotFoundError as error:
                absent.append(error)
            else:
                found[mentions.word] = forms, mentions
        if absent and not found:
            raise absent[0]
        told = " ".join(map(str, absent[:5]))
        notes = [f"{len(absent):,} of the words were left out. {told}"] if absent else []
        return [self._named(*own) for word, own in found.items() if word not in self._excluded], notes

    def any_word(self, *sides: NDArray[np.bool_]) -> Uses:
        """Tokens of all words from each side, in short stretches, as whole passages have to be read."""
        stretches = []
        for own in map(np.flatnonzero, sides):
            steps = np.arange(len(own))
            stretches.append(own[steps // _STRETCH % (len(own) // _SAMPLE + 1) == 0])
        at, (vectors, pieces, _) = np.sort(np.concatenate(stretches)), self._room
        return self._uses(self._read(at), vectors[at], pieces[at], np.zeros_like(at), None)

    def _uses(
        self,
        mentions: Mentions,
        vectors: NDArray[np.int8],
        pieces: NDArray[np.bool_],
        numbers: NDArray[np.integer],
        names: Mapping[int, str] | None,
    ) -> Uses:
        readable = vectors.any(axis=1) & ~pieces
        return Uses(mentions, unit(vectors), readable, numbers.astype(np.uint16), names, self._window)

    def _read(self, positions: NDArray[np.int64]) -> Mentions:
        mentions, (vectors, pieces, done) = mentions_at(self.corpus, "", positions), self._room
        if len(new := mentions.select(~done[positions])):
            vectors[new.positions] = read(new, self.encoder)
            pieces[new.positions], done[new.positions] = _pieces(new), True
        return mentions

    def _named(self, forms: Wanted, mentions: Mentions) -> Uses:
        numbers, names, encoder = np.zeros(len(mentions), np.uint16), None, Encoder()
        if self.options.meanings:
            found = self._study.word(forms, mentions if self._kept.all() else None)
            numbers, names = found.numbers[self._kept[found.mentions.rows]], found.names
            encoder = successor(found.inventory.recipe.encoder)
        mentions, numbers = mentions.select(mentions.among_tokens), numbers[mentions.among_tokens]
        pieces = _pieces(mentions)
        # Whoever names "self" or "non" means the piece.
        return self._uses(
            mentions, read(mentions, encoder), pieces & (2 * pieces.sum() < len(pieces)), numbers, names
        )


def _pieces(mentions: Mentions) -> NDArray[np.bool_]:
    texts = (mentions.corpus.documents[row].text for row in mentions.rows.tolist())
    places = zip(texts, mentions.starts.tolist(), mentions.ends.tolist(), strict=True)
    joined = (
        _JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, end) for text, start, end in places
    )
    return np.fromiter(map(bool, joined), bool, len(mentions))
