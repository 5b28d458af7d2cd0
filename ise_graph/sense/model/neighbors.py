"""The exact search for nearest neighbors by cosine."""

import numpy as np
from numpy.typing import NDArray

from ise_graph.sense.model.geometry import Matrix, unit

_COSINES_PER_BLOCK = 4_000_000
_FEW = 256  # up to this many, taking the largest again and again is quicker than sorting


def nearest(
    queries: Matrix,
    candidates: Matrix,
    topn: int,
    words: tuple[NDArray[np.integer], NDArray[np.integer]] | None = None,
) -> tuple[NDArray[np.int64], Matrix]:
    """For each query, the rows of its ``topn`` nearest candidates and their cosines, nearest first.

    Of two that tie, the earlier comes first. ``words`` holds the queries' and the candidates' words, and
    a query then passes over those of its own. If that leaves too few, its list ends in rows of -1.
    """
    topn, targets = min(topn, len(candidates)), unit(candidates).T
    rows, cosines = np.empty((len(queries), topn), np.int64), np.empty((len(queries), topn), np.float32)
    size = _COSINES_PER_BLOCK // max(len(candidates), 1) + 1
    for start in range(0, len(queries), size):
        part = slice(start, start + size)
        block = unit(queries[part]) @ targets
        if words is not None:
            block[words[0][part, None] == words[1]] = -np.inf
        if topn > _FEW:
            rows[part] = np.argsort(-block, axis=1, kind="stable")[:, :topn]
            cosines[part] = np.take_along_axis(block, rows[part], axis=1)
            continue
        each = np.arange(len(block))
        for rank in range(topn):
            best = rows[part, rank] = block.argmax(axis=1)
            cosines[part, rank], block[each, best] = block[each, best], -np.inf
    return np.where(np.isfinite(cosines), rows, -1), cosines
