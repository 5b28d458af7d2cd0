"""How far apart two sides' mentions of a word lie, and how often chance does as much.

The squared distance between the sides' mean vectors is estimated from the products of different units
alone, so that sampling noise, and with it the word's frequency, adds nothing. Its distribution over all
deals of the units has known moments, so the test draws no random numbers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array
from scipy.special import gammaincc, gammainccinv, stdtrit

from ise_graph.corpus.identities.groups import FEWEST_UNITS, smallest_p
from ise_graph.meaning.encoders.model import SIZE

Floats = NDArray[np.floating]

_MOST_SHIFT = 2.0  # a faint shift must not erase a strong difference that points its way
_MOST_DEALS = 10**12
_SINGLES, _BUNDLES = 32, 12  # a side's further units share a few rows, which bounds a common word's cost
_VAGUENESS = 0.1  # keeps a word whose mentions could be any word's from dividing by almost nothing
_NOTHING = 1e-9


class Difference(NamedTuple):
    """``squared`` is the distance and ``bounds`` its interval; by chance it has ``spread`` and ``skew``.

    ``overlap`` is the product of the sides' mean vectors, ``gap`` their difference, and ``shared`` the
    part of the distance that was taken off as the shift. ``sizes`` counts the units that tell of each side.
    """

    squared: float
    bounds: tuple[float, float]
    spread: float
    skew: float
    overlap: float
    gap: Floats
    shared: float
    sizes: tuple[int, int]
    deals: int

    def _scaled(self, squared: float) -> float:
        return float(scaled(squared, self.overlap))

    @property
    def effect(self) -> float:
        return self._scaled(self.squared)

    @property
    def interval(self) -> tuple[float, float]:
        return self._scaled(self.bounds[0]), self._scaled(self.bounds[1])

    @property
    def z(self) -> float:
        return self.squared / self.spread

    @property
    def p(self) -> float:
        """From the gamma distribution with those moments, and no lower than the number of deals allows."""
        shape = 4 / self.skew**2
        return max(float(gammaincc(shape, max(shape + self.z * shape**0.5, 0))), 1 / self.deals)

    def by_chance(self, p: float) -> float:
        """The effect that has this p-value."""
        shape = 4 / self.skew**2
        return self._scaled(float(gammainccinv(shape, p) - shape) / shape**0.5 * self.spread)


def difference(
    vectors: Floats,
    weights: Floats,
    in_a: NDArray[np.bool_],
    units: NDArray[np.integer],
    controls: Floats,
    shift: Floats | None = None,
) -> Difference | None:
    """Each argument has a row a mention, and ``controls`` spans a constant. None if units are too few.

    The multiple of ``shift`` that fits the gap best is taken off it.
    """
    units = np.unique(units, return_inverse=True)[1]
    weights = damped(weights, units)
    roots = np.sqrt(weights)
    # What each mention adds to the gap, as in a regression on the sides and the controls.
    pulls = weights * (in_a - controls @ np.linalg.lstsq(controls * roots[:, None], in_a * roots, 1e-7)[0])
    pulls *= np.abs(pulls) > 1e-6 * weights  # nothing, if the controls give its side away
    a, b = (np.bincount(units, (pulls != 0) & side) > 0 for side in (in_a, ~in_a))
    if min(sizes := (int(a.sum()), int(b.sum()))) < FEWEST_UNITS:
        return None
    centered = vectors - vectors.mean(axis=0)
    gather, loads = _rows(pulls / (pulls @ in_a), units, _likeness(centered, units), controls.shape[1])
    rows, signal = (gather.astype(np.float32) @ centered).astype(float), gather @ in_a
    gap, removed = loads @ rows, 0.0
    if shift is not None:
        taken = np.clip(gap @ shift / (shift @ shift), 0, _MOST_SHIFT) * shift
        rows, removed, gap = rows - np.outer(signal, taken), float(taken @ (2 * gap - taken)), gap - taken

    axes, strengths, _ = np.linalg.svd(gather @ controls, full_matrices=False)
    axes = axes[:, strengths > 1e-6]
    rest, free = np.eye(len(loads)) - axes @ axes.T, len(loads) - axes.shape[1]
    rows, signal = rest @ rows, rest @ signal
    (design, products), freedom = _between_units(rest, loads[:, None], rows)
    if free < 2 * FEWEST_UNITS - 1 or freedom < 1 or (scale := signal @ design @ signal) < 1e-6:
        return None
    squared = np.vdot(design, products) / scale
    noise = np.vdot(design, design) * np.vdot(products, products) / scale**2

    # The interval's variance is that of the products once the gap is fitted, or of the rows along the gap.
    along = 2 * loads * ((rows - np.outer(signal, gap)) @ gap)
    variance = max((noise - squared**2) / freedom, along @ along * len(loads) / (free - 1))
    # A few units that all agree show no variance, yet the next might be like the other side's.
    variance += (2 * squared) ** 2 * sum(size**-2 for size in sizes)
    means = np.array([weights * side / (weights @ side) for side in (in_a, ~in_a)], np.float32) @ vectors
    means = means[:, :SIZE]  # without the marks, whose common meaning would drown a shift inside it
    floor = smallest_p(int((a & ~b).sum()), int((b & ~a).sum()), int((a & b).sum()))
    return Difference(
        squared=float(squared),
        bounds=_bounds(squared, variance, noise / freedom, min(sizes) - 1),
        spread=max(float(np.sqrt(noise / freedom)), 1e-6),
        skew=max(_skew(design, products, free + 1), 0.01),
        overlap=float(means[0] @ means[1]),
        gap=gap,
        shared=removed / (removed + max(squared, _NOTHING)),
        sizes=sizes,
        deals=round(1 / max(floor, 1 / _MOST_DEALS)),
    )


def _bounds(squared: float, variance: float, by_chance: float, freedom: int) -> tuple[float, float]:
    """A smaller distance would vary less, so the lower bound has the variance at itself, as Wilson's has."""
    reach, least = stdtrit(freedom, 0.975) ** 2, min(variance, by_chance)
    slope = reach * (variance - least) / max(squared, _NOTHING)
    down = max(np.sqrt(slope**2 / 4 + reach * variance) - slope / 2, np.sqrt(reach * least))
    return float(squared - down), float(squared + np.sqrt(reach * variance))


def scaled(squared: Floats | float, overlap: Floats | float) -> Floats:
    """A distance as a share of the means' squared lengths, which makes it about 1 less their cosine."""
    return np.asarray(squared / (np.abs(squared) + 2 * np.maximum(overlap, 0) + _VAGUENESS))


def damped(weights: Floats, units: NDArray[np.integer]) -> Floats:
    """A unit's mentions count as their root, so that one text's refrain does not speak for its group."""
    return weights / np.sqrt(np.bincount(units, weights).clip(1))[units]


def summing(places: NDArray[np.integer], weights: Floats, size: int | None = None) -> csc_array:
    """The matrix that adds each row of another, weighted, to the row that ``places`` gives it."""
    return csc_array((weights, places, np.arange(len(places) + 1)), (size or places.max() + 1, len(places)))


def _likeness(centered: Floats, units: NDArray[np.integer]) -> float:
    """The correlation of two mentions in one unit. The directions of most variance matter most."""
    counts, scatter = np.bincount(units), centered.T @ centered
    if counts.max() == 1 or not (own := np.vdot(scatter, scatter)):
        return 0.0
    sums = summing(units, np.ones(len(units), np.float32)) @ centered
    excess = np.vdot(sums @ scatter, sums) / own - 1
    return float(np.clip(excess * len(units) / (counts @ (counts - 1)), 0, 0.99))


def _rows(pulls: Floats, units: NDArray[np.integer], likeness: float, spare: int) -> tuple[csc_array, Floats]:
    """A matrix that sums mentions into independent rows of equal noise, and each row's load in the gap."""
    leans = np.bincount(units, pulls)
    variances = (1 - likeness) * np.bincount(units, pulls**2) + likeness * leans**2
    places, singles = np.zeros(len(leans), np.int64), _SINGLES + spare
    for side, own in enumerate(np.flatnonzero(part & (variances > 0)) for part in (leans >= 0, leans < 0)):
        # The golden ratio spreads the singles over the corpus, which may be in order of time.
        ranks = np.argsort(np.argsort(np.arange(len(own)) * 0.6180339887 % 1))
        places[own] = 2 * np.where(ranks < singles, ranks, singles + ranks % _BUNDLES) + side
    kinds, places[variances > 0] = np.unique(places[variances > 0], return_inverse=True)
    loads = np.sqrt(np.bincount(places, variances)) * (1 - 2 * (kinds % 2))
    return summing(places[units], pulls / loads[places[units]]), loads


def _between_units(rest: Floats, *tables: Floats) -> tuple[list[Floats], float]:
    """The products of each table's rows, without a row's with itself and what the controls explain.

    Without controls this is U-centering. The second result counts the products that are free to vary.
    """
    inverse, free = np.linalg.inv(rest**2 + _NOTHING * np.eye(len(rest))), round(np.trace(rest))
    parts = [(rows @ rows.T) - (rest * (inverse @ np.vecdot(rows, rows))) @ rest for rows in tables]
    return parts, free * (free + 1) / 2 - len(rest) + _NOTHING * np.trace(inverse)


def _skew(first: Floats, second: Floats, n: int) -> float:
    """Of the sum of two U-centered matrices' products, over all orders of one's rows and columns."""
    ways = np.cumprod(n - np.arange(6.0))[1:]  # to choose 2, 3 ... 6 rows in order
    # Three pairs of rows can overlap in eight patterns, whose sums follow from the cubes and the triangles.
    counts, rows = np.array([4, 24, 8, 6, 8, 24, 12, 1]), [0, 1, 1, 2, 2, 2, 3, 4]
    patterns = np.array([[1, -1, 0, 2, 2, 1, -4, 16], [0, 0, 1, 0, 0, -1, 2, -8]])
    a, b = ([np.vdot(m * m, m), np.vdot(m @ m, m)] @ patterns for m in (first, second))
    variance = 2 * np.vdot(first, first) * np.vdot(second, second) / (n * (n - 3))
    return float((counts * a * b / ways[rows]).sum() / max(variance**1.5, 1e-300))
