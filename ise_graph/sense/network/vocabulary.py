"""The labels of a network's and an embedding's rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from ise_graph.corpus.corpus import Corpus
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import NotFoundError, listing, suggestion

# Neighbor lists leave out senses rarer than this by default: their vectors are mostly noise.
NEIGHBOR_MIN_COUNT = 5
COLUMNS = ("word_counts", "sense_words", "sense_identities", "sense_counts")  # a vocabulary's arrays


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """Words, identities and senses, in an order that depends on nothing but their names.

    ``words`` and ``identities`` are sorted as Python sorts strings. Sense ``s`` is the pair
    ``(words[sense_words[s]], identities[sense_identities[s]])``, sorted by word and then identity.
    """

    words: Sequence[str]
    word_counts: NDArray[np.int64]
    identities: Sequence[str]
    sense_words: NDArray[np.int32]
    sense_identities: NDArray[np.int32]
    sense_counts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.sense_words)

    def __repr__(self) -> str:
        return (
            f"<Vocabulary: {len(self.words):,} words, {len(self.identities):,} identities, "
            f"{len(self):,} senses>"
        )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Vocabulary)
            and (list(self.words), list(self.identities)) == (list(other.words), list(other.identities))
            and all(np.array_equal(getattr(self, name), getattr(other, name)) for name in COLUMNS)
        )

    @cached_property
    def word_index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def sense_offsets(self) -> NDArray[np.int64]:
        """The senses of word ``w`` are rows ``sense_offsets[w]`` up to ``sense_offsets[w + 1]``."""
        return np.searchsorted(self.sense_words, np.arange(len(self.words) + 1))

    @property
    def identity_counts(self) -> NDArray[np.int64]:
        return np.bincount(self.sense_identities, self.sense_counts, len(self.identities)).astype(np.int64)

    def word_row(self, word: str) -> int:
        if word not in self.word_index:
            raise unknown_word(word, self.words)
        return self.word_index[word]

    def identity_row(self, identity: str) -> int:
        if identity not in self.identities:
            raise unknown_identity(identity, self.identities)
        return self.identities.index(identity)

    def sense_rows(self, word: str) -> NDArray[np.int64]:
        row = self.word_row(word)
        if self.sense_offsets[row] == self.sense_offsets[row + 1]:
            raise senseless_word(word)
        return np.arange(self.sense_offsets[row], self.sense_offsets[row + 1])

    def sense_row(self, word: str, identity: str) -> int:
        rows = self.sense_rows(word)
        names = [self.identities[row] for row in self.sense_identities[rows]]
        if identity not in names:
            raise unknown_sense(word, identity, names)
        return int(rows[names.index(identity)])

    def rows_in(self, other: "Vocabulary") -> NDArray[np.int64]:
        """For each sense here, its row in ``other``, or -1."""
        words = rows_among(self.words, other.words)[self.sense_words]
        return other.rows_of(words, rows_among(self.identities, other.identities)[self.sense_identities])

    def rows_of(self, words: NDArray[np.integer], identities: NDArray[np.integer]) -> NDArray[np.int64]:
        """The sense of each pair of a word's and an identity's row, or -1. Either may be -1 too."""
        wanted = words.astype(np.int64) * len(self.identities) + identities
        found = np.searchsorted(self._keys[:-1], wanted)
        return np.where((self._keys[found] == wanted) & (words >= 0) & (identities >= 0), found, -1)

    @cached_property
    def _keys(self) -> NDArray[np.int64]:
        """A rising number for each sense, and then -1 for a search that runs past the last."""
        return np.append(self.sense_words.astype(np.int64) * len(self.identities) + self.sense_identities, -1)

    def table(self, rows: NDArray[np.integer] | slice = slice(None)) -> pd.DataFrame:
        """The word, identity and count of the senses at ``rows``."""
        return pd.DataFrame(
            {
                "word": [self.words[row] for row in self.sense_words[rows].tolist()],
                "identity": [self.identities[row] for row in self.sense_identities[rows].tolist()],
                "count": self.sense_counts[rows],
            }
        )


def rows_among(names: Sequence[str], known: Sequence[str]) -> NDArray[np.int32]:
    """Each name's row in ``known``, or -1."""
    return pd.Index(known, dtype=object).get_indexer(pd.Index(names, dtype=object)).astype(np.int32)


def count_tokens(corpus: Corpus, columns: NDArray[np.integer], width: int) -> csr_matrix:
    """Documents x columns, given each token's column. Tokens of the column -1 are not counted."""
    known = columns >= 0
    documents = np.repeat(np.arange(len(corpus)), corpus.lengths)[known]
    return csr_matrix((np.ones(len(documents)), (documents, columns[known])), shape=(len(corpus), width))


def count_words(corpus: Corpus, words: Sequence[str]) -> csr_matrix:
    """Documents x ``words``."""
    return count_tokens(corpus, rows_among(corpus.words, words)[corpus.tokens], len(words))


def unknown_word(word: str, words: Sequence[str]) -> NotFoundError:
    phrases = f" Phrases are words only in a corpus that was loaded with {option('phrases')}."
    return NotFoundError(
        f"{word!r} is not in the vocabulary: it is absent, a stop word, or rarer than the minimum count."
        f"{phrases if '_' in word else ''}{suggestion(word, words)}"
    )


def senseless_word(word: str) -> NotFoundError:
    return NotFoundError(
        f"{word!r} has no senses: they were deleted from the graph. It is still a context of other words. "
        "Load the corpus again to get them back."
    )


def unknown_identity(identity: str, identities: Sequence[str]) -> NotFoundError:
    return NotFoundError(f"There is no identity {identity!r}. The identities are {listing(identities)}.")


def unknown_sense(word: str, identity: str, identities: Sequence[str]) -> NotFoundError:
    return NotFoundError(f"{word!r} has no sense in {identity!r}. It has senses in {listing(identities)}.")
