"""Reading the relationships of senses, and creating them on connections that never wait for each other."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ise_graph.runtime.errors import StateError
from ise_graph.store.batches import LANES, in_lanes, read_in_parts, slices, weighted_slices
from ise_graph.store.model import ABSENT, Ids, as_amounts, of_type
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer

_EDGES_PER_BATCH = 15_000
_EDGES_PER_READ = 250_000
_PAIRS_PER_READ = 20_000
_COST_OF_A_SENSE = 10  # in edges


def read_edges(
    stored: StoredCorpus, type: str, senses: Ids, degrees: Ids
) -> Iterator[tuple[slice, Ids, Ids, list[Any]]]:
    """For ranges of ``senses``: each relationship's place in the range, its target's id and its weight.

    ``degrees`` is about how many each sense has.
    """

    def read(part: slice) -> tuple[slice, Ids, Ids, list[Any]]:
        [found] = stored.read("export/edges", ids=senses[part], **of_type(type))
        targets, places = np.divmod(np.array(found["pairs"], np.int64), part.stop - part.start)
        return part, places, targets, found["weights"]

    return read_in_parts(read, weighted_slices(degrees + _COST_OF_A_SENSE, _EDGES_PER_READ))


def find_edges(stored: StoredCorpus, type: str, sources: Ids, targets: Ids) -> pd.DataFrame:
    """A row for each relationship between these pairs of nodes: pair (its place), id and weight.

    Pairs of one source should be consecutive. A weight that cannot be used is NaN.
    """
    pairs = np.flatnonzero((sources != ABSENT) & (targets != ABSENT))

    def read(part: slice) -> dict[str, Any]:
        own, wanted = pairs[part], defaultdict[int, dict[str, int]](dict)
        for pair, source, target in np.column_stack([own, sources[own], targets[own]]).tolist():
            wanted[source][str(target)] = pair
        return stored.read(
            "changes/find_edges", sources=[*wanted], wanted=[*wanted.values()], **of_type(type)
        )[0]

    rows = list(read_in_parts(read, slices(len(pairs), _PAIRS_PER_READ)))
    places, ids, weights = (
        [each for row in rows for each in row[key]] for key in ("pairs", "ids", "weights")
    )
    found = {"pair": np.array(places, np.int64), "id": np.array(ids, np.int64), "weight": as_amounts(weights)}
    return pd.DataFrame(found).sort_values(["pair", "id"], ignore_index=True)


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
