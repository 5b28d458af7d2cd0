"""Deleting a corpus, and nothing else."""

from collections import defaultdict

import numpy as np

from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import ExistsError
from ise_graph.store.batches import in_lanes, slices
from ise_graph.store.connection import Connection
from ise_graph.store.nodes import LABELS, Ids, node_ids
from ise_graph.store.records import find_corpus
from ise_graph.store.schema import drop_vector_indexes
from ise_graph.store.writer import Writer

_NODES_PER_BATCH = 2_500
_SENSES_PER_BATCH = 2_000
_RELATIONSHIPS_PER_BATCH = 50_000
_CHUNKS_PER_BATCH = 8


def delete_corpus(writer: Writer) -> None:
    """Delete whatever is stored under the writer's name. The Corpus node goes last."""
    connection, name = writer.connection, writer.corpus
    if record := find_corpus(connection, name):
        writer.update(state="dropping")
        drop_vector_indexes(connection, record["uid"])
        delete_snapshots(writer, keep=[])
    senses, nodes = node_ids(connection, name, "senses", "meanings"), node_ids(connection, name, *LABELS)
    with progress.task("Deleting edges", total=len(senses)) as task:
        for rows in slices(len(senses), _SENSES_PER_BATCH):
            writer.repeat("drop/relationships", limit=_RELATIONSHIPS_PER_BATCH, ids=senses[rows])
            task.advance(rows.stop - rows.start)
    with progress.task("Deleting nodes", total=len(nodes)) as task:
        writer.write_rows("drop/nodes", {"ids": nodes}, size=_NODES_PER_BATCH, parallel=True, task=task)
    if record:
        writer.write("corpus/delete")


def delete_snapshots(writer: Writer, keep: list[int]) -> None:
    writer.repeat("runs/delete_chunks", limit=_CHUNKS_PER_BATCH, keep=keep)


def refuse_attached(connection: Connection, name: str, nodes: Ids | None = None) -> None:
    """Refuse to delete nodes, by default all of a corpus, that the user's own relationships touch."""
    if nodes is None:
        own = np.array([row["id"] for row in connection.read("drop/corpus_id", corpus=name)], np.int64)
        nodes = np.concatenate([node_ids(connection, name, *LABELS), own])
    found: defaultdict[str, set[int]] = defaultdict(set)
    batches = [nodes[rows] for rows in slices(len(nodes), _NODES_PER_BATCH)]
    with progress.task("Looking for your own relationships"):
        for rows in in_lanes(lambda ids: connection.read("drop/foreign", corpus=name, ids=ids), batches):
            for row in rows:
                found[row["type"]].update(row["relationships"])
    if found:
        kinds = ", ".join(f"{len(ids):,} of type {type!r}" for type, ids in sorted(found.items()))
        raise ExistsError(
            f"Relationships of your own are attached to nodes of {name!r} that would be deleted: {kinds}. "
            f"Move or delete them, or use {option('detach', True)} to delete them too. Your own nodes stay "
            "either way."
        )
