"""Reading a corpus back as a network, with whatever its user has edited."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.settings import Settings
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import StateError
from ise_graph.sense.network.building import Network, as_csr, as_weights
from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.store.batches import read_in_parts, weighted_slices
from ise_graph.store.compact import Recount
from ise_graph.store.connection import Connection
from ise_graph.store.content import TARGETS
from ise_graph.store.nodes import Ids, read_nodes
from ise_graph.store.records import CorpusRecord

_PAIRS_PER_BATCH = 250_000
_COST_OF_A_SENSE = 10  # in edges


@dataclass(frozen=True, eq=False, repr=False)
class EdgeReader:
    """Reads the edges of any senses. ``ids`` has the node ids of the vocabulary's rows, by kind.

    ``recount`` gives the edges that a compact corpus does not store.
    """

    connection: Connection
    corpus: str
    settings: Settings
    vocabulary: Vocabulary
    ids: dict[str, Ids]
    recount: Recount | None = None

    def sense_context(self, rows: NDArray[np.integer] | None = None) -> csr_array:
        """The context edges of the senses at ``rows`` (default: all), in that order."""
        rows = np.arange(len(self.vocabulary)) if rows is None else rows
        edges = self.stored_contexts(rows)
        if self.recount:
            return _stacked(self._completed(self.recount, rows, edges), edges.shape[1])
        edges.eliminate_zeros()
        return edges

    def stored_contexts(self, rows: NDArray[np.integer]) -> csr_array:
        """The relationships alone, with an entry also for those of weight 0."""
        pairs = 2 * self.settings.window * self.vocabulary.sense_counts[rows]
        pairs //= self.recount.heavy if self.recount else 1
        return self._edges("CO_OCCURS", rows, np.minimum(pairs, len(self.vocabulary.words)))

    def sense_identity(self) -> csr_array:
        senses = len(self.vocabulary)
        edges = self._edges("HAS_IDENTITY", np.arange(senses), np.ones(senses, int))
        edges.eliminate_zeros()
        return edges

    def portable(self) -> Callable[[NDArray[np.integer]], csr_array]:
        """``sense_context`` for another process or machine: it can be pickled, and connects by itself."""
        parts = (self.corpus, self.settings, self.vocabulary, self.ids, self.recount)
        return partial(_read_elsewhere, self.connection.opener(), parts)

    @cached_property
    def _columns(self) -> dict[str, pd.Index]:
        return {kind: pd.Index(self.ids[kind]) for kind in ("words", "identities")}

    def _completed(
        self, recount: Recount, rows: NDArray[np.integer], stored: csr_array
    ) -> Iterator[csr_array]:
        with progress.task("Counting the light edges", total=len(rows)) as task:
            for part, counted in recount.blocks(rows):
                yield stored[part] + recount.unstored(counted, stored[part])
                task.advance(counted.shape[0])

    def _edges(self, type: str, rows: NDArray[np.integer], degrees: NDArray[np.integer]) -> csr_array:
        batches = weighted_slices(degrees + _COST_OF_A_SENSE, _PAIRS_PER_BATCH)

        def blocks() -> Iterator[csr_array]:
            strays = 0
            with progress.task(f"Reading {type} edges", total=len(rows)) as task:
                for block, left_out in read_in_parts(lambda part: self._block(type, rows[part]), batches):
                    yield block
                    strays += left_out
                    task.advance(block.shape[0])
            if strays:
                progress.log.warning(
                    f"Left out {strays:,} {type} relationships that do not end at one of the "
                    f"{TARGETS[type]} of {self.corpus!r}."
                )

        return _stacked(blocks(), len(self.ids[TARGETS[type]]))

    def _block(self, type: str, rows: NDArray[np.integer]) -> tuple[csr_array, int]:
        """The edges of some senses, and how many lead elsewhere. Parallel edges add up."""
        [found] = self.connection.read(f"export/{type.lower()}", ids=self.ids["senses"][rows])
        known = self._columns[TARGETS[type]]
        targets, places = np.divmod(np.array(found["pairs"], np.int64), len(rows))
        columns, weights = known.get_indexer(targets), _numbers(found["weights"])
        ours = columns >= 0
        if len(bad := np.flatnonzero(ours & ~(np.isfinite(weights) & (weights >= 0)))):
            edge = bad[0]
            raise self._bad_weight(type, int(rows[places[edge]]), columns[edge], found["weights"][edge])
        block = csr_array((weights[ours], (places[ours], columns[ours])), shape=(len(rows), len(known)))
        return block, len(ours) - int(ours.sum())

    def _bad_weight(self, type: str, sense: int, column: int, weight: object) -> StateError:
        names = self.vocabulary
        word, identity = (
            names.words[names.sense_words[sense]],
            names.identities[names.sense_identities[sense]],
        )
        target = (names.words if type == "CO_OCCURS" else names.identities)[column]
        return StateError(
            f"In {self.corpus!r}, the {type} edge from {word!r} in {identity!r} to {target!r} has "
            f"{'no weight' if weight == 'missing' else f'the weight {weight!r}'}. "
            "Set it to a number of at least 0, or delete the edge."
        )


def open_reader(connection: Connection, record: CorpusRecord) -> EdgeReader:
    """Read the vocabulary. A sense whose word or identity was deleted is left out."""
    name = record["name"]
    with progress.task("Reading the vocabulary"):
        words = _checked(connection, name, "words", ["text"], counted=True).sort_values("text")
        identities = _checked(connection, name, "identities", ["name"], counted=False).sort_values("name")
        senses = _checked(connection, name, "senses", ["word", "identity"], counted=True)
    sense_words = pd.Index(words["text"], dtype=object).get_indexer(senses["word"])
    sense_identities = pd.Index(identities["name"], dtype=object).get_indexer(senses["identity"])
    whole = (sense_words >= 0) & (sense_identities >= 0)
    if not whole.any():
        raise StateError(
            f"{name!r} has no senses left. Add documents, or load it again with {option('replace', True)}."
        )
    if not whole.all():
        first = senses[~whole].iloc[0]
        progress.log.warning(
            f"Left out {(~whole).sum():,} senses whose Word or Identity node is gone, "
            f"such as {first['word']!r} in {first['identity']!r}."
        )
    order = np.lexsort((sense_identities, sense_words))
    order = order[whole[order]]
    vocabulary = Vocabulary(
        words["text"].tolist(),
        words["count"].to_numpy(np.int64),
        identities["name"].tolist(),
        sense_words[order].astype(np.int32),
        sense_identities[order].astype(np.int32),
        senses["count"].to_numpy(np.int64)[order],
    )
    ids = {"senses": senses.index[order], "words": words.index, "identities": identities.index}
    ids = {kind: index.to_numpy() for kind, index in ids.items()}
    recount = Recount.read(connection, record, vocabulary, record["compact"]) if record["compact"] else None
    return EdgeReader(connection, name, record.settings, vocabulary, ids, recount)


def export(connection: Connection, record: CorpusRecord, min_edge_weight: int) -> Network:
    reader = open_reader(connection, record)
    contexts, settings = reader.sense_context(), reader.settings
    if min_edge_weight > settings.min_edge_weight:
        _prune(contexts, min_edge_weight)
        settings = replace(settings, min_edge_weight=min_edge_weight)
    return Network(reader.vocabulary, contexts, reader.sense_identity(), settings)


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


def _read_elsewhere(
    connect: Callable[[], Connection], parts: tuple[Any, ...], rows: NDArray[np.integer]
) -> csr_array:
    with closing(connect()) as connection, progress.silenced():
        return EdgeReader(connection, *parts).sense_context(rows)


def _prune(contexts: csr_array, floor: int) -> None:
    edges, weight = contexts.nnz, contexts.data.sum(dtype=np.float64)
    contexts.data[contexts.data < floor] = 0
    contexts.eliminate_zeros()
    if contexts.nnz < edges:
        progress.log.warning(
            f"Left out {edges - contexts.nnz:,} of {edges:,} edges "
            f"({1 - contexts.data.sum(dtype=np.float64) / weight:.0%} of the weight) as lighter than {floor}."
        )


def _checked(connection: Connection, corpus: str, kind: str, keys: list[str], counted: bool) -> pd.DataFrame:
    table = read_nodes(connection, corpus, kind, [*keys, "count"] if counted else keys)
    for key in table:
        if key == "count":
            counts = _numbers(table[key].tolist())
            fine, needed = (
                (counts >= 1) & (counts < 2**63) & (counts == counts.round()),
                "a whole number of at least 1",
            )
        else:
            fine, needed = np.array([isinstance(value, str) for value in table[key].tolist()], bool), "text"
        if not fine.all():
            raise StateError(
                f"One of the {kind} of {corpus!r} was edited to {table[~fine].iloc[0].to_dict()}. "
                f"Set its {key} to {needed}, or delete the node."
            )
    return table


def _numbers(values: Sequence[Any]) -> NDArray[np.float64]:
    """NaN stands for whatever is not a number."""
    if set(map(type, values)) <= {int, float}:
        return np.array(values, np.float64)
    return np.array([value if type(value) in (int, float) else np.nan for value in values], np.float64)
