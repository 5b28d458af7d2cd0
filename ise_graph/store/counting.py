"""The relationships that documents give. Loads, changes, checks, estimates and compact exports count here."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.settings import Settings
from ise_graph.sense.network.building import context_blocks, index_senses
from ise_graph.sense.network.vocabulary import Vocabulary, rows_among
from ise_graph.store.model import Ids, Mask

HEAVY = 10  # the weight from which a compact corpus stores an edge; each corpus keeps its own


@dataclass(frozen=True, eq=False, repr=False)
class Tokens:
    """Each token's sense and word, as rows of a vocabulary from which any nodes may be gone.

    A rare token has -1 for both. One whose sense is gone is still a context. One whose word is gone only
    takes up room in windows, as the word after the last.
    """

    vocabulary: Vocabulary
    settings: Settings
    senses: NDArray[np.int32]
    words: NDArray[np.int32]
    offsets: Ids

    @classmethod
    def of(cls, labeled: LabeledCorpus, settings: Settings) -> Self:
        """In the vocabulary that the documents give."""
        names, senses = index_senses(labeled, settings.min_count)
        words = np.where(senses < 0, -1, names.sense_words[senses])
        return cls(names, settings, senses, words, labeled.corpus.offsets)

    @classmethod
    def over(
        cls, names: Vocabulary, rare: Collection[str], labeled: LabeledCorpus, settings: Settings
    ) -> Self:
        corpus = labeled.corpus
        is_rare = np.array([word in rare for word in corpus.words], bool)
        words = np.where(is_rare, -1, rows_among(corpus.words, names.words))
        identities = rows_among(labeled.identities, names.identities)[labeled.token_identities]
        senses = names.rows_of(words[corpus.tokens], identities).astype(np.int32)
        words[(words < 0) & ~is_rare] = len(names.words)
        return cls(names, settings, senses, words[corpus.tokens], corpus.offsets)

    def within(self, documents: Mask) -> Self:
        kept = np.repeat(documents, np.diff(self.offsets))
        return replace(self, senses=np.where(kept, self.senses, -1), words=np.where(kept, self.words, -1))

    def of_senses(self, rows: NDArray[np.integer]) -> Self:
        """With only the senses at ``rows``, in that order. The other tokens are mere contexts."""
        numbers = np.full(len(self.vocabulary) + 1, -1, np.int32)
        numbers[rows] = np.arange(len(rows))
        names = replace(self.vocabulary, sense_words=self.vocabulary.sense_words[rows])
        return replace(self, vocabulary=names, senses=numbers[self.senses])

    def contexts(self, *, notice: bool = False) -> Iterator[tuple[slice, csr_array]]:
        """Senses by words, a range of senses at a time. ``notice`` says what was left out as too light."""
        first, window, floor = 0, self.settings.window, self.settings.min_edge_weight
        for block in context_blocks(
            self.vocabulary, self.senses, self.offsets, window, floor if notice else 1, self.words
        ):
            yield slice(first, first := first + block.shape[0]), at_least(block, floor)

    def mentions(self) -> csr_array:
        """Senses by documents."""
        kept, count = self.senses >= 0, len(self.offsets) - 1
        documents = np.repeat(np.arange(count, dtype=np.int32), np.diff(self.offsets))[kept]
        ones = np.ones(len(documents), np.int32)
        return csr_array((ones, (self.senses[kept], documents)), shape=(len(self.vocabulary), count))


def at_least(weights: csr_array, floor: int) -> csr_array:
    return weights.multiply(weights >= floor) if floor > 1 else weights
