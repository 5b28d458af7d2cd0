"""The difference between groups that is left when other columns are held constant, and its test.

With controls, units cannot trade groups, as each has its own place in the controls. The test flips the
sign of each unit's contribution to the difference instead: a standardized sign-flip score test.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ise_graph.comparison.design import Adjustment, Design, Floats, orthonormal, summing
from ise_graph.comparison.inference import MOST_SHIFT, Difference, Estimate, margin

_BUNDLES = 64
_FLIPS_AT_ONCE = 20_000
_NOTHING = 1e-7
_LEAST_FREEDOM = 2.5


class Cells(NamedTuple):
    """A cell is a document's mentions in one group: their mean point, and their weight."""

    means: NDArray[np.floating]
    weights: Floats
    documents: NDArray[np.integer]
    sides: NDArray[np.integer]
    units: NDArray[np.integer]


def group_offsets(cells: Cells, design: Design, groups: int) -> Floats:
    """Groups x dimensions: where each group lies when the controls are held constant."""
    fit = Adjustment(design, cells.documents, cells.weights)
    members = fit.rest(np.eye(groups)[cells.sides])
    return np.asarray(np.linalg.pinv(members.T @ members, 1e-9) @ ((members * fit.roots).T @ cells.means))


class Regression(Difference):
    """One word's cells, fitted to the groups and the controls. ``shift`` is `group_offsets` of all words."""

    def __init__(self, cells: Cells, design: Design, groups: int, shift: Floats | None = None) -> None:
        self._fit = fit = Adjustment(design, cells.documents, cells.weights)
        self._places = np.unique(cells.units, return_inverse=True)[1]
        self._by_unit = summing(self._places, np.ones(len(self._places)))
        members = fit.rest(np.eye(groups)[cells.sides])
        self._contrasts = orthonormal(members, cells.weights.sum())
        # A sum of squares between the groups, times this, is the mean squared distance between two of them.
        self._factor = 2 / max(float(np.vdot(members, members)), _NOTHING)
        self._rest = fit.rest(cells.means)
        self._shift = np.zeros_like(self._rest) if shift is None else members @ shift
        self._direction = (self._contrasts.T @ self._shift).ravel()
        # The multiple of the group-wide shift that fits this word's own difference best
        along = (self._contrasts.T @ self._rest).ravel() @ self._direction
        self._multiple = float(along / (self._direction @ self._direction + 1e-300))
        self._loads = np.asarray(self._by_unit @ (self._contrasts**2).sum(axis=1))
        # A unit whose group the controls give away, such as one alone in its stratum, tells nothing.
        telling = self._loads[self._places] > _NOTHING
        pairs = np.unique(self._places[telling] * groups + cells.sides[telling])
        self.sizes = np.bincount(pairs % groups, minlength=groups).tolist()
        if self._freedom < _LEAST_FREEDOM:
            self.sizes = [0] * groups

    @cached_property
    def distance(self) -> float:
        return self._factor * float(np.square(self._contrasts.T @ self._without_shift()).sum())

    @cached_property
    def estimate(self) -> Estimate:
        """The noise comes from each unit's residual, enlarged by the share of it that the fit absorbed."""
        rest = self._rest * self._factor**0.5
        gap = self._contrasts.T @ rest
        scales = np.sqrt(self._loads / np.maximum(self._free, _NOTHING)) * (self._free > _NOTHING)
        gaps = self._scores(rest - self._contrasts @ gap) * scales[:, None]
        changes, noise = 2 * (gaps @ gap.ravel()), float(np.vdot(gaps, gaps))
        covariance = gaps.T @ gaps if len(gaps) > gaps.shape[1] else gaps @ gaps.T
        freedom = min(self._freedom, max(self._loads.sum() ** 2 / (self._loads @ self._loads) - 1, 2))
        return Estimate(np.vdot(gap, gap) - noise, noise, margin(changes @ changes, covariance, freedom))

    @property
    def smallest_p(self) -> float:
        return 0.5 ** (min(int((self._loads > _NOTHING).sum()), _BUNDLES) - 1)

    def shuffled(self, count: int, random: np.random.Generator) -> Floats:
        """The distance after each of ``count`` flips, at the noise level of the real groups.

        Fitting the controls makes the units' residuals cancel each other, more under some signs than
        under others. Each flip's distance is divided by the size that this alone leads one to expect.
        """
        bundles = random.permutation(len(self._loads)) % _BUNDLES
        scores = summing(bundles, np.ones(len(bundles))) @ self._scores(self._without_shift())
        if 0 < self._multiple < MOST_SHIFT:  # nothing is left along the shift, so the flips get none either
            scores -= np.outer(
                scores @ self._direction, self._direction / (self._direction @ self._direction)
            )
        products, expected = scores @ scores.T, np.diag(np.bincount(bundles, self._loads))
        for contrast in self._contrasts.T:
            by_strata, by_others = self._fit.absorbed(contrast, bundles[self._places])
            expected -= by_strata @ by_strata.T + by_others @ by_others.T
        scales = np.sqrt(np.diag(products) / np.maximum(np.diag(expected), _NOTHING))
        expected *= np.outer(scales, scales)
        distances = []
        for done in range(0, count, _FLIPS_AT_ONCE):
            signs = (
                2.0 * random.integers(2, size=(min(_FLIPS_AT_ONCE, count - done), len(scores)), dtype=bool)
                - 1
            )
            noise = np.maximum(np.vecdot(signs @ expected, signs), _NOTHING * expected.sum() + 1e-300)
            distances.append(np.vecdot(signs @ products, signs) * (self._factor * expected.sum() / noise))
        return np.concatenate(distances)

    @cached_property
    def _free(self) -> Floats:
        """The part of each unit's load that stays in its residual once controls and groups are fitted."""
        free = self._loads.copy()
        for contrast in self._contrasts.T:
            by_groups = self._by_unit @ (self._contrasts * contrast[:, None])
            for part in (*self._fit.absorbed(contrast, self._places), by_groups):
                free -= (part * part).sum(axis=1)
        return free

    @property
    def _freedom(self) -> float:
        """About how many independent residuals the units have."""
        return float((self._free / np.maximum(self._loads, _NOTHING))[self._loads > _NOTHING].sum())

    def _without_shift(self) -> Floats:
        return self._rest - min(max(self._multiple, 0), MOST_SHIFT) * self._shift

    def _scores(self, residuals: Floats) -> Floats:
        """Each unit's contribution to the gap."""
        return np.hstack([self._by_unit @ (residuals * contrast[:, None]) for contrast in self._contrasts.T])
