"""Giving nodes that an earlier change deleted, and this one brings back, their published vectors."""

import numpy as np

from ise_graph.embedding import Embedding
from ise_graph.store.changes.finding import Key
from ise_graph.store.changes.plan import Plan
from ise_graph.store.nodes import Ids
from ise_graph.store.records import CorpusRecord
from ise_graph.store.schema import vector_label
from ise_graph.store.snapshots import read_snapshot
from ise_graph.store.writer import Writer
from ise_graph.vocabulary import NEIGHBOR_MIN_COUNT

_NODES_PER_BATCH = 1_000


def restore_vectors(writer: Writer, record: CorpusRecord, plan: Plan, ids: dict[str, Ids]) -> None:
    """Otherwise a remove and an add could leave holes in a run that `--if-changed` takes to be current."""
    last = record["deleted_after_run"]
    if last is None:
        return
    if record["previous_slot"] is not None and record["previous_run"] <= last:
        writer.update(previous_slot=None)  # a rollback then fills the slot from its snapshot
    if record["run"] > last:
        return
    embedding, slot = read_snapshot(writer.connection, writer.corpus, record["run"]), record["slot"]
    for kind, (rows, vectors) in published_vectors(embedding).items():
        keys = plan.nodes[kind].keys
        places = [place for place, _ in plan.nodes[kind].properties if tuple(keys[place]) in rows]
        nodes, own = ids[kind][places], np.array([rows[tuple(keys[place])] for place in places], np.int64)
        [found] = writer.connection.read("changes/without_vector", ids=nodes, slot=slot)
        bare = np.isin(nodes, found["ids"])
        nodes, own = nodes[bare], own[bare]
        # The vector comes last, as it is what tells a later attempt that the node is done.
        if kind == "senses":
            columns = {"ids": nodes, "indexed": embedding.vocabulary.sense_counts[own] >= NEIGHBOR_MIN_COUNT}
            writer.write_rows("publish/label", columns, label=vector_label(record["uid"], slot))
        for name in ("embedding", slot):
            columns = {"ids": nodes, "vectors": vectors[own]}
            writer.write_rows("publish/vectors", columns, size=_NODES_PER_BATCH, slot=name)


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
        stored = vectors.any(axis=1) | (kind == "words")
        rows: dict[Key, int] = {key: row for row, key in enumerate(keys) if stored[row]}
        published[kind] = (rows, vectors)
    return published
