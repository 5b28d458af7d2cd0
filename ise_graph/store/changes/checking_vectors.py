"""Comparing the published vectors on the nodes with their run's snapshot."""

import shlex

import numpy as np

from ise_graph.runtime import progress
from ise_graph.runtime.errors import StateError
from ise_graph.store.changes.finding import KEYS, Finder
from ise_graph.store.changes.problems import NOUNS, Problems, quote
from ise_graph.store.changes.restoring import published_vectors
from ise_graph.store.nodes import read_nodes
from ise_graph.store.records import CorpusRecord
from ise_graph.store.snapshots import read_snapshot
from ise_graph.store.statements import statement

_TOLERANCE = 1e-4  # Neo4j sums in float32


def check_vectors(finder: Finder, record: CorpusRecord, problems: Problems) -> None:
    connection, name, run = finder.connection, finder.corpus, record["run"]
    advice, index = f"run `ise embed {shlex.quote(name)}`", f"ise_{record['uid']}_{record['slot']}"
    indexes = {row["name"]: row["state"] for row in connection.execute(statement("database/indexes"))}
    if indexes.get(index) != "ONLINE":
        problems.one("vector index is not online", f"{index}: {advice}")
    copied = record["copied_run"] == run
    if not copied:
        problems.one("a publish has not finished copying `embedding`", f"if it was cut short, {advice}")
    try:
        embedding = read_snapshot(connection, name, run)
    except StateError:
        problems.one("snapshot is damaged", f"run {run}: {advice}")
        return

    probe = np.random.default_rng(0).normal(size=embedding.vector_size) / embedding.vector_size**0.5
    for kind, (rows, vectors) in published_vectors(embedding).items():
        nodes = read_nodes(connection, name, kind, KEYS[kind]).map(str).sort_values(list(KEYS[kind]))
        keys = dict(zip(nodes.index, nodes.itertuples(index=False, name=None), strict=True))
        scores = 1 / (1 + np.square(vectors - probe.astype(np.float32)).sum(axis=1))
        cypher, slot = statement("changes/vectors_of"), str(record["slot"])
        with progress.task(f"Checking the vectors of {kind}"):
            for _, [found] in finder.each(cypher, "ids", list(keys), slot=slot, probe=probe.tolist()):
                for node, has_vector, score, same in found["rows"]:
                    key, row = keys[node], rows.get(keys[node])
                    if row is not None and not has_vector:
                        problems.one(f"{NOUNS[kind]} has lost its vector", quote(key))
                    elif has_vector and (row is None or abs(score / scores[row] - 1) > _TOLERANCE):
                        problems.one(f"{NOUNS[kind]}'s vector is not the published one", quote(key))
                    elif copied and not same:
                        problems.one(f"{NOUNS[kind]}'s `embedding` is not the published vector", quote(key))
