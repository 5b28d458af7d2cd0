"""Publishing: fill the idle slot, build its index, and only then move the pointer."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, NotFoundError, TrainingError
from ise_graph.sense.model.embedding import Embedding
from ise_graph.store import schema
from ise_graph.store.connection import Rows, Transaction
from ise_graph.store.dropping import delete_snapshots
from ise_graph.store.nodes import EMBEDDED, Ids, node_ids, read_nodes
from ise_graph.store.records import CorpusRecord, get_corpus
from ise_graph.store.runs import new_run, read_runs
from ise_graph.store.snapshots import read_snapshot, write_snapshot
from ise_graph.store.writer import Writer

_INDEXED_COUNT = 5  # part of the stored format: the shipped queries rely on it
_MOST_DIMENSIONS = 4096
_NUMBERS_PER_BATCH = 250_000
_GRACE_SECONDS = 0.5  # for a query that has read the old pointer to open its index


@dataclass(frozen=True)
class _Match:
    """The nodes of one kind, and for each its row in ``vectors`` or -1, and whether it gets that vector."""

    nodes: Ids
    rows: NDArray[np.int64]
    filled: NDArray[np.bool_]
    vectors: NDArray[np.float32]


def publish(writer: Writer, embedding: Embedding, before_switch: Callable[[int], Rows | None]) -> int:
    """Returns the new run's id. ``before_switch`` is given that, and returns its changes, if known."""
    connection, name, started = writer.connection, writer.corpus, time.monotonic()
    record = get_corpus(connection, name)
    record.require_ready()
    _check_vectors(embedding)
    matches = _match(writer, embedding)
    _check_senses(record, embedding, matches["senses"])

    kept = [run for run in (record["run"], record["previous_run"]) if run is not None]
    run = 1 + max([0, *kept, *(run["id"] for run in read_runs(connection, name))])
    delete_snapshots(writer, keep=kept)
    slot = _fill_idle_slot(writer, record, embedding, matches)
    write_snapshot(writer, run, embedding)
    schema.await_vector_index(connection, record["uid"], slot)
    changes = before_switch(run)

    pointer = {"run": run, "slot": slot, "previous_run": record["run"]}
    properties = new_run(run, embedding, connection.version, time.monotonic() - started)
    if changes is not None:
        properties |= {"since": record["run"], "changes": len(changes)}

    def switch(transaction: Transaction) -> None:
        transaction.run("runs/create", corpus=name, properties=properties, changes=changes or [])
        transaction.run("corpus/update", corpus=name, properties={**pointer, "copied_run": None})

    writer.transact(switch)
    finish_switch(writer, copied=record["run"] is None)
    return run


def rollback(writer: Writer, before_switch: Callable[[Embedding], None]) -> int:
    """Returns the id of the run that is published afterwards."""
    connection, name = writer.connection, writer.corpus
    record = get_corpus(connection, name)
    record.require_ready()
    record.require_run()
    run = record["previous_run"]
    if run is None:
        undone = any(later["id"] > record["run"] for later in read_runs(connection, name))
        if undone and record["copied_run"] is None:  # a rollback that was cut short
            finish_switch(writer)
            return record["run"]
        raise NotFoundError(
            f"{name!r} has no run to go back to: run {record['run']} is published, and "
            f"{'only one step back is kept' if undone else 'it is the first'}."
        )
    embedding = read_snapshot(connection, name, run)
    slot = _fill_idle_slot(writer, record, embedding, _match(writer, embedding))
    schema.await_vector_index(connection, record["uid"], slot)
    before_switch(embedding)
    writer.update(run=run, slot=slot, previous_run=None, copied_run=None)
    finish_switch(writer)
    return run


def finish_switch(writer: Writer, copied: bool = False) -> None:
    """Do what follows a move of the pointer, unless it has been done.

    ``copied`` says that senses, words and identities have their `embedding` already.
    """
    record = get_corpus(writer.connection, writer.corpus)
    if record["run"] in (None, record["copied_run"]):
        return
    if not copied:
        # Whoever wrote down the old index's name must get an error, not the last run's neighbors.
        time.sleep(_GRACE_SECONDS)
        schema.drop_vector_indexes(writer.connection, record["uid"], (record.idle_slot,))
    ids = node_ids(writer.connection, writer.corpus, "meanings", *(() if copied else EMBEDDED))
    with progress.task("Copying vectors to `embedding`", total=len(ids)) as task:
        writer.write_rows(
            "publish/copy", {"ids": ids}, size=2_500, parallel=True, task=task, slot=record["slot"]
        )
    delete_snapshots(writer, keep=[run for run in (record["run"], record["previous_run"]) if run is not None])
    writer.update(copied_run=record["run"])


def check_vector_size(size: int) -> None:
    if size > _MOST_DIMENSIONS:
        raise InputError(
            f"Neo4j indexes up to {_MOST_DIMENSIONS} dimensions, not {size}. Choose a smaller "
            f"{option('vector_size')}."
        )


def _fill_idle_slot(
    writer: Writer, record: CorpusRecord, embedding: Embedding, matches: dict[str, _Match]
) -> str:
    """Returns the slot. Its index may still be building."""
    slot, uid = record.idle_slot, record["uid"]
    writer.update()  # a new revision, so that whoever reads that slot starts again
    # Writing under a live index is several times slower than building a new one.
    schema.drop_vector_indexes(writer.connection, uid, (slot,))
    # Before the first run, `embedding` has nothing to protect, and is written in the same pass.
    options: dict[str, Any] = {"slot": slot, "copy": record["run"] is None}
    size = max(1, _NUMBERS_PER_BATCH // embedding.vector_size)

    def write(match: _Match, chosen: NDArray[np.bool_]) -> None:
        filled, empty = chosen & match.filled, chosen & ~match.filled
        writer.write_rows("publish/clear", {"ids": match.nodes[empty]}, task=task, **options)
        columns = {"ids": match.nodes[filled], "vectors": _Rows(match.vectors, match.rows[filled])}
        writer.write_rows("publish/vectors", columns, size=size, parallel=True, task=task, **options)

    senses = matches["senses"]
    indexed = senses.filled & (embedding.vocabulary.sense_counts[senses.rows] >= _INDEXED_COUNT)
    with progress.task("Writing vectors", total=sum(len(match.nodes) for match in matches.values())) as task:
        # The index is built on one core, so its senses go first and the rest is written meanwhile.
        write(senses, indexed)
        wrong = indexed != np.isin(senses.nodes, schema.labeled_senses(writer.connection, uid, slot))
        columns = {"ids": senses.nodes[wrong], "indexed": indexed[wrong]}
        writer.write_rows("publish/label", columns, parallel=True, label=schema.vector_label(uid, slot))
        schema.create_vector_index(writer.connection, uid, slot, embedding.vector_size)
        for match in matches.values():
            write(match, ~indexed if match is senses else np.ones(len(match.nodes), bool))
    return slot


@dataclass(frozen=True)
class _Rows:
    """``matrix[rows]``, copied only a slice at a time."""

    matrix: NDArray[np.float32]
    rows: NDArray[np.int64]

    def __getitem__(self, part: slice) -> NDArray[np.float32]:
        return self.matrix[self.rows[part]]


def _match(writer: Writer, embedding: Embedding) -> dict[str, _Match]:
    names = embedding.vocabulary
    words, identities = pd.Index(names.words, dtype=object), pd.Index(names.identities, dtype=object)
    senses = list(zip(words[names.sense_words], identities[names.sense_identities], strict=True))
    matches = {}
    for kind, keys, known, vectors in (
        ("senses", ["word", "identity"], senses, embedding.vectors),
        ("words", ["text"], zip(names.words), embedding.context_vectors),
        ("identities", ["name"], zip(names.identities), embedding.identity_vectors),
    ):
        nodes = read_nodes(writer.connection, writer.corpus, kind, keys)
        rows = {key: row for row, key in enumerate(known)}
        stored = zip(*(map(str, nodes[key].tolist()) for key in keys), strict=True)
        found = np.array([rows.get(key, -1) for key in stored], np.int64)
        # Neo4j's cosine throws on a zero vector.
        filled = (found >= 0) & (np.asarray(vectors.any(axis=1))[found] | (kind == "words"))
        matches[kind] = _Match(nodes.index.to_numpy(), found, filled, vectors)
    return matches


def _check_vectors(embedding: Embedding) -> None:
    if not isinstance(embedding, Embedding):
        raise InputError(f"publish needs what ise.train returns, not {type(embedding).__name__}.")
    names, size = embedding.vocabulary, embedding.vector_size
    matrices = (embedding.vectors, embedding.context_vectors, embedding.identity_vectors)
    shapes = [(rows, size) for rows in (len(names), len(names.words), len(names.identities))]
    if [matrix.shape for matrix in matrices] != shapes:
        raise InputError(f"The embedding's matrices do not fit its vocabulary, which needs shapes {shapes}.")
    check_vector_size(size)
    if not all(np.isfinite(matrix).all() for matrix in matrices):
        raise TrainingError(
            "The vectors hold NaN or infinity, so nothing was published. Train with a lower learning rate."
        )


def _check_senses(record: CorpusRecord, embedding: Embedding, senses: _Match) -> None:
    missing = np.setdiff1d(np.arange(len(embedding.vocabulary)), senses.rows)
    if len(missing):
        word, identity, _ = embedding.vocabulary.table(missing[:1]).iloc[0]
        raise InputError(
            f"This embedding is not of {record['name']!r} as it is now: {len(missing):,} of its senses, such "
            f"as {word!r} in {identity!r}, are not in the graph. Train on graph.export()."
        )
    if without := int((senses.rows < 0).sum()):
        progress.log.warning(
            f"{without:,} senses of {record['name']!r} are not in this embedding and get no vector."
        )
