"""How far apart two groups' contexts of a word are, and how often chance does as much."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ise_graph.comparison import kernels
from ise_graph.comparison.chunks import in_chunks
from ise_graph.identities.groups import smallest_p
from ise_graph.runtime import progress

MOST_SHIFT = 2.0
_BUNDLES = 64
_NO_DISTANCE = 1e-9
_TIE = 1 - 1e-4  # float32 sums of the same units in another order
_FIRST_ROUND = 199
_FEWEST_FOR_A_DISCOVERY = 999
_ENOUGH_HITS = 20
_SETTLED_Q = 0.01  # for a few words, until they have had plenty of shuffles
_PLENTY = 500_000
_SHUFFLES_PER_CHUNK = 30_000

Floats = NDArray[np.floating]


class Estimate(NamedTuple):
    """A squared distance less the ``noise`` that sampling adds to it, and half its 95% interval."""

    value: float
    noise: float
    margin: float


class Difference(ABC):
    """How one word's points differ between groups. ``sizes`` counts each group's units that tell of it."""

    sizes: list[int]

    @property
    @abstractmethod
    def distance(self) -> float:
        """What is tested: the squared distance between the groups' means, which sampling noise inflates."""

    @property
    @abstractmethod
    def estimate(self) -> Estimate:
        """The whole distance. Only the test discounts the shift, along which meanings differ too."""

    @property
    @abstractmethod
    def smallest_p(self) -> float: ...

    @abstractmethod
    def shuffled(self, count: int, random: np.random.Generator) -> Floats: ...

    def hits(self, shuffled: Floats) -> int:
        """How many shuffles put the groups at least as far apart as they are."""
        if self.distance < _NO_DISTANCE:
            return len(shuffled)
        return int(np.count_nonzero(shuffled >= _TIE * self.distance))

    def p_value(self, shuffled: Floats) -> float:
        return max((self.hits(shuffled) + 1) / (len(shuffled) + 1), self.smallest_p)


def margin(variance: float, noise: Floats, freedom: float) -> float:
    """Half a 95% interval. ``noise`` is the covariance of the gap between the means.

    When the means happen to coincide, the units show less ``variance`` than noise alone has.
    """
    return float(stdtrit(freedom, 0.975) * np.sqrt(max(variance, 2 * float(np.vdot(noise, noise)))))


class Sample(Difference):
    """One word's contexts, as the ``cells`` and ``base`` of `kernels`."""

    def __init__(self, cells: NDArray[np.float32], base: NDArray[np.float64], remove_shift: bool) -> None:
        self._cells, self._base, self._most = cells, base, MOST_SHIFT * remove_shift
        self._dimensions = cells.shape[2] // 2 - 1
        self._present = cells[:, :, self._dimensions] > 0
        a, b = self._present.T
        self._kinds = [kind.nonzero()[0] for kind in (a & ~b, b & ~a, a & b)]
        self.sizes = [len(kind) + len(self._kinds[2]) for kind in self._kinds[:2]]

    @cached_property
    def distance(self) -> float:
        return float(self._left_out(self._cells[:1], self._most)[1][-1])

    @cached_property
    def estimate(self) -> Estimate:
        """By leaving out one unit at a time."""
        gaps, distances = self._left_out(self._cells, 0.0)
        gaps, changes = gaps[:-1] - gaps[-1], distances[:-1] - distances[-1]
        weights = np.empty(len(changes))
        for kind, size in zip(self._kinds, (*self.sizes, min(self.sizes)), strict=True):
            weights[kind] = 1 - 1 / size
        noise, variance = float(weights @ changes), weights @ (changes - changes.mean()) ** 2
        covariance = weights.mean() * (gaps.T @ gaps)
        return Estimate(distances[-1] - noise, noise, margin(variance, covariance, min(self.sizes) - 1))

    @property
    def smallest_p(self) -> float:
        return smallest_p(*map(len, self._kinds))

    def shuffled(self, count: int, random: np.random.Generator) -> Floats:
        """The distance after each of ``count`` shuffles, at the noise level of the real groups.

        Only units that hold the word trade groups, so each group keeps its number of them, and a
        difference in frequency counts for nothing. Each distance is standardized by its own shuffle's
        noise, which keeps the test fair when one group's documents are longer or more varied.
        """
        kinds = [*sorted(self._kinds[:2], key=len), self._kinds[2]]
        # A common word's units move in random bundles of one size, and the few left over stay put.
        # The test stays exact, and its cost stops growing with the corpus.
        if (size := max(1, len(kinds[0]) // _BUNDLES)) > 1:
            kinds = [random.permutation(kind)[: len(kind) // size * size] for kind in kinds]
        bundles, smaller, larger = (
            np.concatenate(kinds).reshape(-1, size),
            *(len(k) // size for k in kinds[:2]),
        )
        (terms, shared), distances = self._noise_terms(), np.empty(count)
        seed = random.bit_generator.random_raw(1)
        kernels.shuffle(
            self._cells,
            terms,
            bundles,
            smaller,
            smaller + larger,
            self._base,
            shared,
            self._most,
            seed,
            distances,
        )
        return distances

    def _left_out(self, cells: NDArray[np.float32], most: float) -> tuple[Floats, Floats]:
        gaps, distances = np.empty((len(cells) + 1, self._dimensions), np.float32), np.empty(len(cells) + 1)
        kernels.leave_one_out(cells, self._base, most, gaps, distances)
        return gaps, distances

    def _noise_terms(self) -> tuple[Floats, float]:
        """Units x sides x the terms of a shuffle's noise, and the covariance of the sides within units."""
        rows = self._present.ravel().nonzero()[0]
        residuals, drifts = np.empty((2, len(rows), self._dimensions), np.float32)
        kernels.fill_residuals(self._cells, self._base, rows, residuals, drifts)
        # Noise that a unit shares with its other words goes when the shift does.
        drifts *= min(max(np.vdot(drifts, residuals) / max(np.vdot(drifts, drifts), 1e-20), 0), self._most)
        residuals -= drifts
        squares = np.vecdot(residuals, residuals).astype(float)
        overlaps = np.maximum(np.vecdot(residuals @ (residuals.T @ residuals), residuals) - squares**2, 0)
        terms = np.zeros((self._present.size, 3))
        terms[rows, 0], terms[rows, 1], terms[rows, 2] = squares, overlaps, overlaps**2
        halves = np.searchsorted(rows, 2 * self._kinds[2])
        return terms.reshape(-1, 2, 3), float(np.vdot(residuals[halves], residuals[halves + 1]))


def p_values(
    rows: Sequence[int],
    sample_of: Callable[[int], Difference],
    first: Sequence[tuple[int, float]],
    random: np.random.Generator,
    family: int,
) -> tuple[Floats, NDArray[np.int64]]:
    """Each word's p-value and number of shuffles, given its `first_round`. q will be over ``family`` words.

    A word is shuffled until chance has matched it 20 times (Besag and Clifford's sequential test), or
    until all the words still running are discoveries. So no discovery is lost for want of shuffles.
    """
    hits, floors = np.array([hit for hit, _ in first], np.int64), np.array([floor for _, floor in first])
    shuffles, done = np.full(len(rows), _FIRST_ROUND), _FIRST_ROUND

    def shuffle(times: int, places: Sequence[int], random: np.random.Generator) -> list[int]:
        samples = (sample_of(rows[place]) for place in places)
        return [sample.hits(sample.shuffled(times, random)) for sample in samples]

    with progress.task("Refining small p-values") as task:
        while len(running := np.flatnonzero((hits < _ENOUGH_HITS) & (shuffles == done))):
            worst_q = (hits[running].max() + 1) / (done + 1) * family / len(running)
            settled = worst_q <= (0.05 if len(running) >= 10 or done >= _PLENTY else _SETTLED_Q)
            if settled and done >= _FEWEST_FOR_A_DISCOVERY:
                break
            more = (done + 1) * (4 if done < _FEWEST_FOR_A_DISCOVERY else 2)
            chunk = max(1, _SHUFFLES_PER_CHUNK // more)
            hits[running] += in_chunks(partial(shuffle, more), running.tolist(), chunk, random, task)
            shuffles[running] = done = done + more
    return np.maximum((hits + 1) / (shuffles + 1), floors), shuffles


def first_round(sample: Difference, random: np.random.Generator) -> tuple[int, float]:
    return sample.hits(sample.shuffled(_FIRST_ROUND, random)), sample.smallest_p
