"""A compact corpus stores only its heavy context edges. The others are counted again from its documents.

A pair's weight is that of its relationships, if it has any, so edits are honored. Otherwise it is the
documents' count if that is light, and 0 if it is heavy: that relationship was deleted.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.settings import Settings
from ise_graph.sense.network.building import context_blocks
from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.store.connection import Connection
from ise_graph.store.documents import read_labeled
from ise_graph.store.nodes import read_nodes
from ise_graph.store.records import CorpusRecord

HEAVY = 10  # for new corpora; each keeps its own


def compact_properties(settings: Settings, heavy: int) -> dict[str, Any]:
    """What marks a Corpus node as compact. The two settings are for queries, which cannot read JSON."""
    counting = {"window": int(settings.window), "min_edge_weight": int(settings.min_edge_weight)}
    return {"compact": heavy, **counting}


@dataclass(frozen=True, eq=False, repr=False)
class Recount:
    """The stored documents' tokens, as rows of the stored vocabulary, from which any nodes may be gone.

    A rare token is -1. One whose sense is gone is still a context, so it is ``len(vocabulary)`` plus its
    word's row. One whose word is gone only takes up room in windows, as the word after the last.
    """

    vocabulary: Vocabulary
    settings: Settings
    heavy: int
    tokens: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @classmethod
    def read(cls, connection: Connection, record: CorpusRecord, names: Vocabulary, heavy: int) -> Self:
        labeled = read_labeled(connection, record)
        corpus, width = labeled.corpus, len(names.identities)
        words = pd.Index(names.words, dtype=object).get_indexer(corpus.words)[corpus.tokens]
        identities = pd.Index(names.identities, dtype=object).get_indexer(labeled.identities)
        identities = identities[labeled.token_identities]
        senses = pd.Index(names.sense_words.astype(np.int64) * width + names.sense_identities).get_indexer(
            np.where(identities < 0, -1, words * width + identities)
        )
        tokens = np.where(senses >= 0, senses, len(names) + np.where(words < 0, len(names.words), words))
        rare = read_nodes(connection, record["name"], "rare_words", ["text"])["text"]
        tokens[pd.Index(corpus.words, dtype=object).isin(rare)[corpus.tokens] & (words < 0)] = -1
        return cls(names, record.settings, heavy, tokens.astype(np.int32), corpus.offsets)

    def blocks(self, rows: NDArray[np.integer]) -> Iterator[tuple[slice, csr_array]]:
        """What the documents give for the senses at ``rows``, a range of them at a time."""
        names, settings, width = self.vocabulary, self.settings, len(self.vocabulary.words)
        # These senses are numbered first, and every other token as a mere word after them.
        words = np.arange(width + 1, dtype=np.int32)
        numbers = np.concatenate([len(rows) + names.sense_words, len(rows) + words, [-1]]).astype(np.int32)
        numbers[rows] = np.arange(len(rows))
        renumbered = replace(
            names, words=[*names.words, ""], sense_words=np.concatenate([names.sense_words[rows], words])
        )
        first = 0
        for block in context_blocks(renumbered, numbers[self.tokens], self.offsets, settings.window):
            own = block[: len(rows) - first, :width]
            yield slice(first, first + own.shape[0]), own.multiply(own >= settings.min_edge_weight)
            if (first := first + block.shape[0]) >= len(rows):
                return

    def unstored(self, counted: csr_array, stored: csr_array) -> csr_array:
        """The light edges of ``counted`` for which ``stored`` has no entry, not even a zero."""
        present = csr_array((np.ones(stored.nnz, bool), stored.indices, stored.indptr), stored.shape)
        return counted - counted.multiply((counted >= self.heavy) + present)
