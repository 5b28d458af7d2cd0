"""A vector for each context word, made without knowledge of the groups."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from ise_graph.model.geometry import spread_out

VECTOR_SIZE = 64
_ADDED_VARIANCE = 0.5  # of the mean direction's, so that whitening does not blow up empty directions
_SMOOTHING = 0.75  # as in negative sampling, lest rare contexts get the highest association
_OWN = 0.5


def context_vectors(pairs: csr_array, counts: NDArray[np.int64], seed: int) -> NDArray[np.float64]:
    """Words x dimensions, centered on the mean token, from how often each two words are near each other.

    They are the leading singular vectors of the positive pointwise mutual information.
    """
    totals = np.maximum(pairs.sum(axis=1), 1).astype(np.float32)
    rates = totals**_SMOOTHING / (totals**_SMOOTHING).sum()
    ratios = pairs.data / (np.repeat(totals, np.diff(pairs.indptr)) * rates[pairs.indices])
    association = csr_array(
        (np.log(np.maximum(ratios, 1, dtype=np.float32)), pairs.indices, pairs.indptr), pairs.shape, copy=True
    )
    association.eliminate_zeros()
    with threadpool_limits(1):  # the order of a threaded sum depends on the machine
        axes, sizes, _ = randomized_svd(
            association,
            min(VECTOR_SIZE, len(counts)),
            n_iter=2,
            power_iteration_normalizer="LU",  # without one, rounding decides the weak directions
            random_state=np.random.RandomState(seed % 2**32),
        )
        vectors = _whitened(spread_out(axes * np.sqrt(sizes), counts), counts)
    # So few dimensions blur words together. A random part keeps each word apart from its like.
    own = np.random.default_rng(seed).normal(size=vectors.shape)
    vectors += own * _OWN * np.sqrt(np.average(vectors**2, axis=0, weights=counts).mean())
    return np.asarray(vectors - np.average(vectors, axis=0, weights=counts))


def _whitened(vectors: NDArray[np.float32], counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Even out the directions in which tokens vary. Otherwise the noise in a few drowns the others.

    The space is not turned, as the signs of its axes are the linear algebra library's choice.
    """
    variances, axes = np.linalg.eigh((vectors.T * (counts / counts.sum())) @ vectors)
    spreads = np.sqrt(np.abs(variances) + _ADDED_VARIANCE * variances.mean() + 1e-12)
    return np.asarray(vectors @ ((axes / spreads) @ axes.T))
