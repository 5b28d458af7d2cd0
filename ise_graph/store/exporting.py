"""Reading a corpus back as a network, with whatever its user has edited."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ise_graph.corpus.settings import Settings
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import StateError
from ise_graph.sense.network.building import Network, as_csr, as_weights
from ise_graph.sense.network.vocabulary import Vocabulary, rows_among
from ise_graph.store.connection import Connection
from ise_graph.store.counting import Tokens
from ise_graph.store.documents import read_labeled
from ise_graph.store.edges import read_edges
from ise_graph.store.model import KEYS, TARGETS, Ids, as_amounts, quote
from ise_graph.store.stored import StoredCorpus


def export(stored: StoredCorpus, min_edge_weight: int = 1) -> Network:
    reader = EdgeReader.open(stored)
    contexts, settings = reader.sense_context(stored, np.arange(len(reader.vocabulary))), reader.settings
    if min_edge_weight > settings.min_edge_weight:
        _prune(contexts, min_edge_weight)
        settings = replace(settings, min_edge_weight=min_edge_weight)
    return Network(reader.vocabulary, contexts, reader.sense_identity(stored), settings)


@dataclass(frozen=True, eq=False, repr=False)
class EdgeReader:
    """Reads the edges of any senses. ``ids`` has the node ids of the vocabulary's rows, by kind.

    In a compact corpus, ``tokens`` gives the edges that are lighter than ``heavy``.
    """

    settings: Settings
    vocabulary: Vocabulary
    ids: dict[str, Ids]
    heavy: int
    tokens: Tokens | None = None

    @classmethod
    def open(cls, stored: StoredCorpus) -> Self:
        stored.record.require_ready()
        with progress.task("Reading the vocabulary"):
            reader = cls(stored.record.settings, *_read_vocabulary(stored), stored.record.compact)
        return replace(reader, tokens=reader.read_tokens(stored)) if reader.heavy else reader

    def read_tokens(self, stored: StoredCorpus) -> Tokens:
        rare = set(map(str, stored.nodes("rare_words")["text"])).difference(self.vocabulary.words)
        return Tokens.over(self.vocabulary, rare, read_labeled(stored), self.settings)

    def sense_context(self, stored: StoredCorpus, rows: Ids) -> csr_array:
        """The context edges of the senses at ``rows``, in that order."""
        edges = self.stored_contexts(stored, rows)
        if self.tokens:
            with progress.task("Counting the light edges"):
                blocks = ((edges[part], own) for part, own in self.tokens.of_senses(rows).contexts())
                return _stacked((e + unstored(own, e, self.heavy) for e, own in blocks), edges.shape[1])
        edges.eliminate_zeros()
        return edges

    def stored_contexts(self, stored: StoredCorpus, rows: Ids) -> csr_array:
        """The relationships alone, with an entry also for those of weight 0."""
        pairs = 2 * self.settings.window * self.vocabulary.sense_counts[rows] // (self.heavy or 1)
        width = len(self.vocabulary.words)
        return _stacked(self._blocks(stored, "CO_OCCURS", rows, np.minimum(pairs, width)), width)

    def sense_identity(self, stored: StoredCorpus) -> csr_array:
        rows = np.arange(len(self.vocabulary))
        blocks = self._blocks(stored, "HAS_IDENTITY", rows, np.ones_like(rows))
        edges = _stacked(blocks, len(self.vocabulary.identities))
        edges.eliminate_zeros()
        return edges

    def portable(self, stored: StoredCorpus) -> Callable[[Any], csr_array]:
        """``sense_context`` for another process or machine: it can be pickled, and connects by itself."""
        return partial(self._read_elsewhere, stored.connection.opener(), stored.name)

    def _read_elsewhere(self, connect: Callable[[], Connection], name: str, rows: Ids) -> csr_array:
        with closing(connect()) as connection, progress.silenced():
            return self.sense_context(StoredCorpus(connection, name), rows)

    def _blocks(self, stored: StoredCorpus, type: str, rows: Ids, degrees: Ids) -> Iterator[csr_array]:
        """Parallel edges add up."""
        names, known, strays = self.vocabulary, pd.Index(self.ids[TARGETS[type]]), 0
        with progress.task(f"Reading {type} edges", total=len(rows)) as task:
            for part, places, targets, values in read_edges(stored, type, self.ids["senses"][rows], degrees):
                columns, weights = known.get_indexer(targets), as_amounts(values)
                ours, count = columns >= 0, part.stop - part.start
                for edge in np.flatnonzero(ours & np.isnan(weights)):
                    word, identity, _ = names.table(rows[part][[places[edge]]]).iloc[0]
                    target = (names.words if type == "CO_OCCURS" else names.identities)[columns[edge]]
                    weight = "no weight" if values[edge] == "missing" else f"the weight {values[edge]!r}"
                    raise StateError(
                        f"In {stored.name!r}, the {type} edge from {quote([word, identity])} to {target!r} "
                        f"has {weight}. Set it to a number of at least 0, or delete the edge."
                    )
                yield csr_array((weights[ours], (places[ours], columns[ours])), shape=(count, len(known)))
                strays += int((~ours).sum())
                task.advance(count)
        if strays:
            progress.log.warning(
                f"Left out {strays:,} {type} relationships that do not end at one of the "
                f"{TARGETS[type]} of {stored.name!r}."
            )


def unstored(counted: csr_array, stored: csr_array, heavy: int) -> csr_array:
    """The light edges of ``counted`` for which ``stored`` has no entry, not even a zero."""
    present = csr_array((np.ones(stored.nnz, bool), stored.indices, stored.indptr), stored.shape)
    return counted - counted.multiply((counted >= heavy) + present)


def _read_vocabulary(stored: StoredCorpus) -> tuple[Vocabulary, dict[str, Ids]]:
    """With its node ids. A sense whose word or identity was deleted is left out."""
    words = _checked(stored, "words", ["count"]).sort_values("text")
    identities = _checked(stored, "identities", []).sort_values("name")
    senses = _checked(stored, "senses", ["count"])
    texts, names = words["text"].tolist(), identities["name"].tolist()
    sense_words = rows_among(senses["word"].tolist(), texts)
    sense_identities = rows_among(senses["identity"].tolist(), names)
    whole = (sense_words >= 0) & (sense_identities >= 0)
    if not whole.any():
        raise StateError(
            f"{stored.name!r} has no senses left. Add documents, or load it again with "
            f"{option('replace', True)}."
        )
    if not whole.all():
        progress.log.warning(
            f"Left out {(~whole).sum():,} senses whose Word or Identity node is gone, "
            f"such as {quote(senses[~whole].iloc[0, :2])}."
        )
    order = np.lexsort((sense_identities, sense_words))
    order = order[whole[order]]
    counts = senses["count"].to_numpy(np.int64)[order]
    vocabulary = Vocabulary(
        texts, words["count"].to_numpy(np.int64), names, sense_words[order], sense_identities[order], counts
    )
    ids = {"senses": senses.index[order], "words": words.index, "identities": identities.index}
    return vocabulary, {kind: index.to_numpy() for kind, index in ids.items()}


def _checked(stored: StoredCorpus, kind: str, counts: list[str]) -> pd.DataFrame:
    table = stored.nodes(kind, counts)
    for key in table:
        if key in KEYS[kind]:
            fine, needed = np.array([isinstance(value, str) for value in table[key].tolist()], bool), "text"
        else:
            own, needed = as_amounts(table[key].tolist()), "a whole number of at least 1"
            fine = (own >= 1) & (own < 2**63) & (own == own.round())
        if not fine.all():
            raise StateError(
                f"One of the {kind} of {stored.name!r} was edited to {table[~fine].iloc[0].to_dict()}. "
                f"Set its {key} to {needed}, or delete the node."
            )
    return table


def _stacked(blocks: Iterable[csr_array], width: int) -> csr_array:
    # These grow in place. Blocks that were kept to be joined would stay with the process once freed.
    columns, weights, lengths = array("i"), array("f"), [np.zeros(1, np.int64)]
    for block in blocks:
        lengths.append(np.diff(block.indptr))
        columns.frombytes(block.indices.astype(np.int32).tobytes())
        values = as_weights(block.data)
        if values.itemsize > weights.itemsize:
            weights = array("d", weights)
        weights.frombytes(values.astype(weights.typecode).tobytes())
    return as_csr(np.asarray(weights), np.asarray(columns), np.cumsum(np.concatenate(lengths)), width)


def _prune(contexts: csr_array, floor: int) -> None:
    edges, weight = contexts.nnz, contexts.data.sum(dtype=np.float64)
    contexts.data[contexts.data < floor] = 0
    contexts.eliminate_zeros()
    if contexts.nnz < edges:
        progress.log.warning(
            f"Left out {edges - contexts.nnz:,} of {edges:,} edges "
            f"({1 - contexts.data.sum(dtype=np.float64) / weight:.0%} of the weight) as lighter than {floor}."
        )
