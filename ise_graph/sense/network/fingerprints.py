"""A hash of a network that can be put together from its rows, since on a cluster nobody holds them all."""

import hashlib
import json

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.sense.network.vocabulary import COLUMNS, Vocabulary

_EDGES_PER_HASH = 65_536


def fingerprint(vocabulary: Vocabulary, sense_identity: csr_array, context_hashes: NDArray[np.uint64]) -> str:
    """A network's fingerprint, given ``hash_rows`` of its sense-context edges, wherever those are held."""
    digest = hashlib.sha256(json.dumps([list(vocabulary.words), list(vocabulary.identities)]).encode())
    columns = (getattr(vocabulary, name) for name in COLUMNS)
    for array in (*columns, hash_rows(sense_identity), context_hashes):
        digest.update(array.astype("<u8").data)
    return digest.hexdigest()[:32]


def hash_rows(edges: csr_array) -> NDArray[np.uint64]:
    """For each row, the sum of a 64-bit hash of each of its edges."""
    sums, total = np.zeros(len(edges.indptr), np.uint64), np.zeros(1, np.uint64)
    for start in range(0, edges.nnz, _EDGES_PER_HASH):
        part = slice(start, start + _EDGES_PER_HASH)
        hashes = edges.data[part].astype(np.float64).view(np.uint64)
        hashes ^= (edges.indices[part].astype(np.uint64) + 1) * np.uint64(0x9E3779B97F4A7C15)
        for _ in range(2):
            hashes ^= hashes >> 32
            hashes *= np.uint64(0xD6E8FEB86659FD93)
        running = np.cumsum(hashes ^ (hashes >> 32)) + total
        first, last = np.searchsorted(
            edges.indptr, np.array([start, start + len(hashes)], edges.indptr.dtype), side="right"
        )
        sums[first:last], total = running[edges.indptr[first:last] - start - 1], running[-1:]
    return np.diff(sums)
