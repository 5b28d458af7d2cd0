"""The kinds of node that a corpus has, and finding, reading and creating them.

Node ids are used within one command and never stored: Neo4j reuses those of deleted nodes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.runtime.progress import Task
from ise_graph.store.batches import read_in_parts, slices
from ise_graph.store.connection import Connection, Rows
from ise_graph.store.statements import statement
from ise_graph.store.writer import Writer

Ids = NDArray[np.int64]

# The ownership label comes first.
LABELS = {
    "senses": ("IseSense", "IdentityWord"),
    "words": ("IseWord", "Word"),
    "identities": ("IseIdentity", "Identity"),
    "documents": ("IseDocument", "Document"),
    "rare_words": ("IseRareWord",),
    "overrides": ("IseOverride",),
    "meanings": ("IseMeaning", "Meaning"),
    "runs": ("IseRun", "Run"),
    "changes": ("IseChange",),
    "chunks": ("IseChunk",),
}
EMBEDDED = ("senses", "words", "identities")  # the kinds that training gives vectors
_NODES_PER_BATCH = 20_000


def node_ids(connection: Connection, corpus: str, *kinds: str) -> Ids:
    """The ids of a corpus's nodes of these kinds, in ascending order, which is their order on disk."""
    scans = [statement("corpus/nodes").replace("<label>", LABELS[kind][0]) for kind in kinds]
    found = [connection.execute(scan, writes=False, corpus=corpus)[0]["ids"] for scan in scans]
    return np.sort(np.concatenate([np.array(ids, np.int64) for ids in found]))


def read_nodes(connection: Connection, corpus: str, kind: str, keys: Sequence[str]) -> pd.DataFrame:
    """Some properties of all nodes of a kind, as Python values, indexed by node id."""
    ids = node_ids(connection, corpus, kind)

    def read(rows: slice) -> Rows:
        return connection.read("export/properties", corpus=corpus, keys=list(keys), ids=ids[rows])

    found = [part[0] for part in read_in_parts(read, slices(len(ids), _NODES_PER_BATCH))]
    index = np.array([node for part in found for node in part["ids"]], np.int64)
    columns = {
        key: [value for part in found for value in part["columns"][place]] for place, key in enumerate(keys)
    }
    return pd.DataFrame(
        {key: pd.Series(values, index, dtype=object) for key, values in columns.items()}, index
    )


def create_nodes(writer: Writer, kind: str, properties: list[dict[str, Any]], task: Task) -> list[int]:
    """Returns their ids."""
    columns = {"properties": properties}
    rows = writer.write_rows("changes/create_nodes", columns, task=task, labels=list(LABELS[kind]))
    return [node for row in rows for node in row["ids"]]
