"""Row-wise arithmetic on matrices of vectors."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from ise_graph.vocabulary import Vocabulary

Matrix = NDArray[np.float32]

_WHITENING = 0.25  # 0.5 would whiten fully, and raise the weak directions, on which seeds disagree


def lengths(vectors: Matrix) -> Matrix:
    """Never zero, so that one can divide by them."""
    return np.maximum(np.sqrt(dots(vectors, vectors)), 1e-12)


def unit(vectors: Matrix) -> Matrix:
    """Rows of length 1. A row of zeros stays as it is."""
    return vectors / lengths(vectors)[:, None]


def dots(left: Matrix, right: Matrix) -> Matrix:
    return np.einsum("ij,ij->i", left, right)


def group_sums(
    vectors: Matrix, groups: NDArray[np.integer], weights: NDArray[np.number], count: int
) -> Matrix:
    members = (groups, np.arange(len(groups)))
    return csr_array((weights.astype(np.float32), members), shape=(count, len(groups))) @ vectors


def context_rates(vocabulary: Vocabulary) -> Matrix:
    """How often each word is expected as a context, flattened as in negative sampling."""
    weights = np.maximum(vocabulary.word_counts, 1) ** 0.75
    return (weights / weights.sum()).astype(np.float32)


def level_contexts(context_vectors: Matrix, vocabulary: Vocabulary) -> Matrix:
    """The context vectors, centered and with their strongest directions damped.

    The map is symmetric, so it does not turn the space: runs that were aligned stay aligned.
    """
    rates = context_rates(vocabulary)
    with threadpool_limits(1):  # the order of a threaded sum depends on the machine
        centered = context_vectors - rates @ context_vectors
        variances, axes = np.linalg.eigh((centered.T * rates) @ centered)
        scales = (np.abs(variances) + 1e-3 * np.abs(variances).mean() + 1e-20) ** -_WHITENING
        return centered @ ((axes * scales) @ axes.T)
