"""Row-wise arithmetic on matrices of vectors."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from ise_graph.sense.network.vocabulary import Vocabulary

Matrix = NDArray[np.float32]

_WHITENING = 0.25  # 0.5 would whiten fully, and raise the weak directions, on which seeds disagree


def lengths(vectors: Matrix) -> Matrix:
    """Never zero, so that one can divide by them."""
    return np.maximum(np.sqrt(dots(vectors, vectors)), 1e-12)


def unit(vectors: NDArray[np.number]) -> Matrix:
    """Rows of length 1. A row of zeros stays as it is."""
    rows: Matrix = np.asarray(vectors, np.result_type(vectors, np.float32))  # 8 or 16 bits would overflow
    return rows / lengths(rows)[:, None]


def dots(left: Matrix, right: Matrix) -> Matrix:
    return np.einsum("ij,ij->i", left, right)


def group_sums(
    vectors: Matrix, groups: NDArray[np.integer], weights: NDArray[np.number], count: int
) -> Matrix:
    members = (groups, np.arange(len(groups)))
    return csr_array((weights.astype(np.float32), members), shape=(count, len(groups))) @ vectors


def group_means(vectors: Matrix, groups: NDArray[np.integer], count: int) -> Matrix:
    """Each group's mean, or zeros for an empty one."""
    return group_sums(vectors, groups, 1 / np.bincount(groups)[groups].astype(np.float32), count)


def context_rates(vocabulary: Vocabulary) -> Matrix:
    """How often each word is expected as a context, flattened as in negative sampling."""
    weights = np.maximum(vocabulary.word_counts, 1) ** 0.75
    return (weights / weights.sum()).astype(np.float32)


def leveling(vectors: Matrix, shares: Matrix) -> tuple[Matrix, Matrix]:
    """The weighted mean of vectors, and a matrix that damps their strongest directions around it.

    The matrix is symmetric, so it does not turn the space: runs that were aligned stay aligned.
    """
    with threadpool_limits(1):  # the order of a threaded sum depends on the machine
        mean = shares @ vectors
        centered = vectors - mean
        variances, axes = np.linalg.eigh((centered.T * shares) @ centered)
        scales = (np.abs(variances) + 1e-3 * np.abs(variances).mean() + 1e-20) ** -_WHITENING
        return mean, (axes * scales) @ axes.T


def level_words(vectors: Matrix, vocabulary: Vocabulary) -> Matrix:
    """A vector for each word, centered and damped by ``leveling``."""
    mean, damping = leveling(vectors, context_rates(vocabulary))
    with threadpool_limits(1):
        return (vectors - mean) @ damping
