"""Giving nodes that an earlier change deleted, and this one brings back, their published vectors."""

import numpy as np

from ise_graph.runtime.errors import StateError
from ise_graph.runtime.progress import log
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network.vocabulary import NEIGHBOR_MIN_COUNT
from ise_graph.store.changes.finding import Key
from ise_graph.store.changes.plan import Nodes, Plan
from ise_graph.store.nodes import EMBEDDED, Ids
from ise_graph.store.records import CorpusRecord
from ise_graph.store.schema import vector_label
from ise_graph.store.snapshots import read_snapshot
from ise_graph.store.writer import Writer

_NODES_PER_BATCH = 1_000


def restore_vectors(writer: Writer, record: CorpusRecord, plan: Plan, ids: dict[str, Ids]) -> None:
    """Otherwise a remove and an add could leave holes in a run that `--if-changed` takes to be current."""
    last, slot = record["deleted_after_run"], record["slot"]
    if last is None or min(record["run"], record["previous_run"] or record["run"]) > last:
        return
    bare = {kind: _without_vector(writer, plan.nodes[kind], ids[kind], slot) for kind in EMBEDDED}
    if not any(bare.values()):
        return
    try:
        embedding = read_snapshot(writer.connection, writer.corpus, record["run"])
    except StateError as error:  # it must not hold up the change, which `ise embed` finishes first
        log.warning(error)
        return
    for kind, (rows, vectors) in published_vectors(embedding).items():
        known = {node: rows[key] for node, key in bare[kind].items() if key in rows}
        nodes, own = list(known), np.array(list(known.values()), np.int64)
        # The vector comes last, as it is what tells a later attempt that the node is done.
        if kind == "senses":
            columns = {"ids": nodes, "indexed": embedding.vocabulary.sense_counts[own] >= NEIGHBOR_MIN_COUNT}
            writer.write_rows("publish/label", columns, label=vector_label(record["uid"], slot))
        columns = {"ids": nodes, "vectors": vectors[own]}
        writer.write_rows("publish/vectors", columns, size=_NODES_PER_BATCH, slot=slot, copy=True)


def _without_vector(writer: Writer, nodes: Nodes, ids: Ids, slot: str) -> dict[int, Key]:
    keys = {int(ids[row]): tuple(nodes.keys[row]) for row, _ in nodes.properties}
    [found] = writer.connection.read("changes/without_vector", ids=list(keys), slot=slot)
    return {node: keys[node] for node in found["ids"]}


def published_vectors(embedding: Embedding) -> dict[str, tuple[dict[Key, int], np.ndarray]]:
    """By kind: the row of each key whose node a publish gives a vector, and the vectors."""
    names = embedding.vocabulary
    senses = names.table()[["word", "identity"]].itertuples(index=False, name=None)
    published = {}
    for kind, keys, vectors in (
        ("senses", senses, embedding.vectors),
        ("words", zip(names.words), embedding.context_vectors),
        ("identities", zip(names.identities), embedding.identity_vectors),
    ):
        stored = (np.count_nonzero(vectors, axis=1) > 0) | (kind == "words")
        rows: dict[Key, int] = {key: row for row, key in enumerate(keys) if stored[row]}
        published[kind] = (rows, vectors)
    return published
