"""Which node has which of an embedding's vectors."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ise_graph.runtime.errors import StateError
from ise_graph.runtime.progress import Task, log
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network.vocabulary import Vocabulary, rows_among
from ise_graph.store.batches import slices
from ise_graph.store.chunks import MEANINGS, RUNS, delete_arrays
from ise_graph.store.connection import Transaction
from ise_graph.store.model import EMBEDDED, Ids, Mask
from ise_graph.store.runs import hide_names, read_snapshot
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer

_INDEXED_COUNT = 5  # part of the stored format: the shipped queries rely on it
_NUMBERS_PER_BATCH = 250_000


@dataclass(frozen=True)
class Match:
    """The nodes of one kind. Each has a row in ``vectors`` or -1, and may get that vector and be indexed."""

    nodes: Ids
    rows: NDArray[np.integer]
    filled: Mask
    indexed: Mask
    vectors: NDArray[np.float32]

    def write(self, writer: Writer, chosen: Mask, slot: str, copy: bool, task: Task | None = None) -> None:
        """Fill a slot of the chosen nodes, and with ``copy`` their `embedding` too."""
        nodes, rows = self.nodes[chosen & self.filled], self.rows[chosen & self.filled]

        def write(transaction: Transaction, part: slice) -> None:
            vectors = self.vectors[rows[part]]
            transaction.run("publish/vectors", ids=nodes[part], vectors=vectors, slot=slot, copy=copy)

        empty = {"ids": self.nodes[chosen & ~self.filled]}
        writer.write_rows("publish/clear", empty, task=task, slot=slot, copy=copy)
        batches = slices(len(nodes), max(1, _NUMBERS_PER_BATCH // self.vectors.shape[1]))
        writer.transact_rows(write, batches, "vectors", parallel=True, task=task)

    def label(self, writer: Writer, chosen: Mask, slot: str) -> None:
        """Put the chosen senses into a slot's index, or take them out of it, as is right for each."""
        columns = {"ids": self.nodes[chosen], "indexed": self.indexed[chosen]}
        writer.write_rows("publish/label", columns, parallel=True, label=f"Ise_{writer.record.uid}_{slot}")


def match(stored: StoredCorpus, embedding: Embedding) -> dict[str, Match]:
    """By kind."""
    names = embedding.vocabulary
    if stored.written and stored.written.vocabulary is names:
        ids = stored.written.ids
        rows: Sequence[NDArray[np.integer]] = [np.arange(len(ids[kind])) for kind in EMBEDDED]
    else:
        nodes = {kind: stored.nodes(kind).map(str) for kind in EMBEDDED}
        ids = {kind: own.index.to_numpy() for kind, own in nodes.items()}
        words = rows_among(nodes["senses"]["word"].tolist(), names.words)
        rows = [
            names.rows_of(words, rows_among(nodes["senses"]["identity"].tolist(), names.identities)),
            rows_among(nodes["words"]["text"].tolist(), names.words),
            rows_among(nodes["identities"]["name"].tolist(), names.identities),
        ]
    matches, matrices = {}, (embedding.vectors, embedding.context_vectors, embedding.identity_vectors)
    for kind, own, vectors in zip(EMBEDDED, rows, matrices, strict=True):
        # Neo4j's cosine throws on a zero vector.
        filled = (own >= 0) & (np.asarray(vectors.any(axis=1))[own] | (kind == "words"))
        indexed = filled & (kind == "senses" and names.sense_counts[own] >= _INDEXED_COUNT)
        matches[kind] = Match(ids[kind], own, filled, indexed, vectors)
    return matches


def published(stored: StoredCorpus) -> Embedding:
    """The published run, without the names of what has been removed from the corpus since.

    Its snapshot keeps their vectors, for documents that come back.
    """
    embedding = read_snapshot(stored, run := stored.record.require_run())
    if run > stored.record.deleted_after_run:
        return embedding
    names = embedding.vocabulary
    senses, contexts, _ = (np.unique(own.rows[own.rows >= 0]) for own in match(stored, embedding).values())
    words = np.union1d(contexts, names.sense_words[senses])
    identities = np.unique(names.sense_identities[senses])
    vocabulary = Vocabulary(
        [names.words[row] for row in words.tolist()],
        names.word_counts[words],
        [names.identities[row] for row in identities.tolist()],
        np.searchsorted(words, names.sense_words[senses]).astype(np.int32),
        np.searchsorted(identities, names.sense_identities[senses]).astype(np.int32),
        names.sense_counts[senses],
    )
    return replace(
        embedding,
        vocabulary=vocabulary,
        vectors=embedding.vectors[senses],
        context_vectors=embedding.context_vectors[words],
        identity_vectors=embedding.identity_vectors[identities],
    )


def follow_nodes(writer: Writer, nodes: Sequence[int]) -> None:
    """After a change that wrote these nodes, the snapshots name only what the graph has.

    Nodes that an earlier change had deleted get their published vectors again. Otherwise a remove and an
    add could leave holes in a run that `--if-changed` takes to be current.
    """
    record = writer.record
    # A command that was cut may have left a snapshot that nothing points to.
    delete_arrays(writer, MEANINGS, keep=[record.meanings_run])
    delete_arrays(writer, RUNS, keep=(kept := (record.run, record.previous_run)))
    if not (runs := [run for run in kept if run and run <= record.deleted_after_run]):
        return
    present = {str(name) for kind in EMBEDDED for name in writer.nodes(kind).to_numpy().flat}
    for run in runs:
        with suppress(StateError):  # a damaged snapshot must not hold up the change
            hide_names(writer, run, present)
    if not (bare := writer.read("changes/without_vector", ids=np.array(nodes), slot=record.slot)[0]["ids"]):
        return
    try:
        embedding = read_snapshot(writer, record.require_run())
    except StateError as error:  # `ise embed`, which mends it, finishes the change first
        log.warning(error)
        return
    for own in match(writer, embedding).values():
        chosen = own.filled & np.isin(own.nodes, bare)
        own.label(writer, chosen & own.indexed, record.slot)
        own.write(writer, chosen, record.slot, copy=True)  # last, as it tells a later attempt what is done
