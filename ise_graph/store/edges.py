"""Creating relationships on several connections that never wait for each other."""

import math
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from ise_graph.runtime.errors import StateError
from ise_graph.store.batches import LANES, in_lanes
from ise_graph.store.nodes import Ids
from ise_graph.store.writer import Writer

_EDGES_PER_BATCH = 15_000


def create_edges(
    writer: Writer,
    type: str,
    weights: csr_array,
    sources: Ids,
    targets: Ids,
    advance: Callable[[int], None] = lambda edges: None,
) -> None:
    """Create a relationship for each entry of ``weights``, whose rows and columns have these node ids.

    Neo4j locks and rewrites both ends of a new relationship. So the matrix is cut into square tiles,
    which have the fewest ends for their edges, and the tiles of one diagonal, which share none, go together.
    """
    parts = math.ceil(math.sqrt(weights.nnz / _EDGES_PER_BATCH) / LANES) * LANES
    if weights.nnz < _EDGES_PER_BATCH // 4:
        parts = 1
    rows = np.repeat(np.arange(weights.shape[0], dtype=np.int32), np.diff(weights.indptr))
    row_parts = _equal_parts(np.diff(weights.indptr), parts)
    column_parts = _equal_parts(np.bincount(weights.indices, minlength=weights.shape[1]), parts)
    tiles = row_parts[rows] * parts + column_parts[weights.indices]
    order = np.argsort(tiles, kind="stable")
    starts = np.concatenate([[0], np.cumsum(np.bincount(tiles, minlength=parts * parts))])

    def write_tile(tile: int) -> int:
        edges = order[starts[tile] : starts[tile + 1]]
        senses, source_places = np.unique(sources[rows[edges]], return_inverse=True)
        others, target_places = np.unique(targets[weights.indices[edges]], return_inverse=True)
        columns = {
            "sources": source_places,
            "targets": target_places,
            "weights": weights.data[edges].astype(np.int64),
        }
        done = writer.write_rows(
            f"load/{type.lower()}", columns, size=2 * _EDGES_PER_BATCH, senses=senses, others=others
        )
        if sum(row["created"] for row in done) != len(edges):
            raise StateError("Nodes of this corpus were deleted while it was being written. Load it again.")
        return len(edges)

    for shift in range(parts):
        for edges in in_lanes(write_tile, [part * parts + (part + shift) % parts for part in range(parts)]):
            advance(edges)


def _equal_parts(degrees: Ids, parts: int) -> Ids:
    """For each node, its part: consecutive nodes, which lie together on disk, with about equal edges."""
    before = np.cumsum(degrees) - degrees
    return np.minimum(before * parts // max(int(degrees.sum()), 1), parts - 1).astype(np.int32)
