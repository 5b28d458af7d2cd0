"""Weigh several models' class scores into calibrated probabilities, on documents that none has seen."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

Scores = NDArray[np.float64]

_FOLDS = 5
_ENOUGH = 2_000  # held-out documents, for fitting three weights
_UNTESTED_WEIGHT = 3.0  # about what an SVM's scores need
_STANDARD_ERRORS = 2


def held_out_folds(classes: NDArray[np.intp], seed: int) -> Iterator[NDArray[np.bool_]]:
    """Stratified folds, until enough documents were held out. A class's only document never is."""
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    folds = np.empty(len(classes), np.int64)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % _FOLDS
    folds[np.bincount(classes)[classes] == 1] = _FOLDS
    for fold in np.unique(folds[folds < _FOLDS]):
        if (folds < fold).sum() < _ENOUGH:
            yield folds == fold


def blend_weights(scores: Scores, classes: NDArray[np.intp]) -> Scores:
    """A weight for each model in ``scores``, which is models x documents x classes.

    The last model counts only if it clearly lowers the others' log loss, so that where it is weak it
    cannot do harm by chance.
    """
    if len(classes) < 2:
        return np.eye(len(scores))[0] * _UNTESTED_WEIGHT
    without, together = np.append(_fit(scores[:-1], classes), 0), _fit(scores, classes)
    rows = np.arange(len(classes))
    gains = (log_probabilities(scores, together) - log_probabilities(scores, without))[rows, classes]
    return together if gains.mean() > _STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)) else without


def log_probabilities(scores: Scores, weights: Scores) -> Scores:
    return log_softmax(np.einsum("m,mdc->dc", weights, scores), axis=1)


def _fit(scores: Scores, classes: NDArray[np.intp]) -> Scores:
    documents, width = scores.shape[1:]
    # Platt's smoothing: without it, a few documents that are all right would mean certainty.
    targets = (documents * np.eye(width)[classes] + 2 / width) / (documents + 2)

    def loss(weights: Scores) -> tuple[float, Scores]:
        logs = log_probabilities(scores, weights)
        slopes = np.einsum("mdc,dc->m", scores, np.exp(logs) - targets)
        return -(targets * logs).sum() / documents, slopes / documents

    # The first model always counts a little, so that there is a prediction even if nothing held up.
    bounds = [(0.01, None), *[(0, None)] * (len(scores) - 1)]
    return minimize(loss, np.ones(len(scores)), jac=True, bounds=bounds, method="L-BFGS-B").x
