"""How far apart two groups' contexts of a word are, and how often chance does as much."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ise_graph import progress
from ise_graph.analysis.groups import smallest_p

_MOST_SHIFT = 2.0
_BUNDLES = 100
_KEYS_PER_BATCH = 250_000
_TIE = 1 - 1e-4  # float32 sums of the same units in another order
_FIRST_ROUND = 199
_FEWEST_FOR_A_DISCOVERY = 999
_ENOUGH_HITS = 20
_SETTLED_Q = 0.01

Floats = NDArray[np.floating]


class Sample:
    """One word's contexts. ``sums`` is units x sides x columns, and its last column counts.

    ``others`` holds the same for all other words in those units, and ``total`` for all other words in
    all units. With them, the group-wide shift is removed.
    """

    def __init__(self, sums: Floats, others: Floats | None = None, total: Floats | None = None) -> None:
        self._present = sums[:, :, -1] > 0
        self.sizes: list[int] = self._present.sum(axis=0).tolist()
        self._mixed = self._present[:, 0] & self._present[:, 1]
        pooled = sums.sum(axis=(0, 1))
        pooled[:-1] /= max(pooled[-1], 1)
        pooled[-1] = 0
        self._sums, self._others = sums - sums[:, :, -1:] * pooled, others
        self._sum = self._sums.sum(axis=0)
        self._total = None if total is None else total.astype(np.float32)

    @cached_property
    def distance(self) -> float:
        """The squared distance between the groups' mean contexts, which sampling noise inflates."""
        return float(_distances(_gap(self._sum), self._total))

    @cached_property
    def effect(self) -> tuple[float, float, float]:
        """The distance less its bias, and a 95% interval, by leaving out one unit at a time."""
        total = None if self._total is None or self._others is None else self._total - self._others
        gaps = _gap(self._sum - self._sums)
        changes = _distances(gaps, total).astype(float) - self.distance
        weights = 1 - 1 / np.where(self._present, self.sizes, np.inf).min(axis=1)
        effect = self.distance - weights @ changes
        # When the means happen to coincide, leaving units out shows less spread than noise alone has.
        gaps -= _gap(self._sum)
        variance = max(
            weights @ (changes - changes.mean()) ** 2, 2 * weights.mean() ** 2 * ((gaps.T @ gaps) ** 2).sum()
        )
        margin = stdtrit(min(self.sizes) - 1, 0.975) * np.sqrt(variance)
        return float(effect), float(effect - margin), float(effect + margin)

    @property
    def smallest_p(self) -> float:
        both = int(self._mixed.sum())
        return smallest_p(self.sizes[0] - both, self.sizes[1] - both, both)

    def shuffled(self, count: int, random: np.random.Generator) -> Floats:
        """The distance after each of ``count`` shuffles, at the noise level of the real groups.

        Only units that hold the word trade groups, so each group keeps its number of them, and a
        difference in frequency counts for nothing. Each distance is standardized by its own shuffle's
        noise, which keeps the test fair when one group's documents are longer or more varied.
        """
        terms, shared = self._noise_terms()
        parts = [self._sums] + ([] if self._others is None else [self._others])
        rows, sizes = self._bundles(random)
        moves = np.concatenate([part[:, 1] - part[:, 0] for part in parts], axis=1)[rows].sum(axis=1)
        term_moves, term = (terms[:, 1] - terms[:, 0])[rows].sum(axis=1), terms.sum(axis=0)
        width, sign = self._sum.shape[1], np.array([[1], [-1]], np.float32)
        mean, spread = _noise(term, shared, self._sum[:, -1])
        distances, batch = [], max(1, _KEYS_PER_BATCH // max(moves.shape))
        for done in range(0, count, batch):
            flips = _flips(sizes, min(batch, count - done), random)
            moved = (flips @ moves)[:, None]
            sums = self._sum + sign * moved[:, :, :width]
            total = None if self._total is None else self._total + sign * moved[:, :, width:]
            own_mean, own_spread = _noise(term + sign * (flips @ term_moves)[:, None], shared, sums[:, :, -1])
            distances.append(mean + (_distances(_gap(sums), total) - own_mean) * (spread / own_spread))
        return np.concatenate(distances)

    def hits(self, shuffled: Floats) -> int:
        """How many shuffles put the groups at least as far apart as they are."""
        return int((shuffled >= _TIE * self.distance - 1e-9).sum())

    def p_value(self, shuffled: Floats) -> float:
        return max((self.hits(shuffled) + 1) / (len(shuffled) + 1), self.smallest_p)

    def _noise_terms(self) -> tuple[Floats, float]:
        """Units x sides x what `_noise` sums, and the covariance of the two sides within units."""
        cells = self._sums[self._present]
        cells, counts = cells[:, :-1].astype(float), cells[:, -1:]
        if self._others is not None and self._total is not None:
            # Noise that a unit shares with its other words goes when the shift does.
            others, total = self._others[self._present], self._total.sum(axis=0)
            drift = counts * (others[:, :-1] / np.maximum(others[:, -1:], 1) - total[:-1] / max(total[-1], 1))
            cells -= (
                np.clip(np.vdot(drift, cells) / max(np.vdot(drift, drift), 1e-20), 0, _MOST_SHIFT) * drift
            )
        squares = np.einsum("cd,cd->c", cells, cells)
        overlaps = np.maximum(np.einsum("cd,cd->c", cells @ (cells.T @ cells), cells) - squares**2, 0)
        terms = np.zeros((*self._present.shape, 3))
        terms[self._present] = np.transpose([squares, overlaps, overlaps**2])
        halves = cells[self._mixed.repeat(1 + self._mixed)]
        return terms, float(np.vdot(halves[::2], halves[1::2]))

    def _bundles(self, random: np.random.Generator) -> tuple[NDArray[np.int64], list[int]]:
        """Rows of units that move together: those only in A, only in B, and in both; and how many of each.

        A common word's units move in random bundles of one size, and the few left over stay put.
        The test stays exact, and its cost stops growing with the corpus.
        """
        kinds = [np.flatnonzero(kind) for kind in (*(self._present & ~self._mixed[:, None]).T, self._mixed)]
        size = max(1, min(len(kind) for kind in kinds[:2]) // _BUNDLES)
        rows = [random.permutation(kind)[: len(kind) // size * size].reshape(-1, size) for kind in kinds]
        return np.concatenate(rows), [len(part) for part in rows]


def p_values(
    rows: Sequence[int], sample_of: Callable[[int], Sample], first: Sequence[tuple[int, float]], seed: int
) -> tuple[Floats, NDArray[np.int64]]:
    """Each word's p-value and number of shuffles, given its `first_round`.

    A word is shuffled until chance has matched it 20 times (Besag and Clifford's sequential test), or
    until all the words still running are discoveries. So no discovery is lost for want of shuffles.
    """
    hits, floors = np.array([hit for hit, _ in first], np.int64), np.array([floor for _, floor in first])
    shuffles, done = np.full(len(rows), _FIRST_ROUND), _FIRST_ROUND
    with progress.task("Refining small p-values") as task:
        while len(running := np.flatnonzero((hits < _ENOUGH_HITS) & (shuffles == done))):
            worst_q = (hits[running].max() + 1) / (done + 1) * len(rows) / len(running)
            settled = worst_q <= (0.05 if len(running) >= 10 else _SETTLED_Q)
            if settled and done >= _FEWEST_FOR_A_DISCOVERY:
                break
            more = (done + 1) * (4 if done < _FEWEST_FOR_A_DISCOVERY else 2)
            for index in running.tolist():
                sample = sample_of(rows[index])
                hits[index] += sample.hits(sample.shuffled(more, generator(seed, rows[index], done)))
                task.advance()
            shuffles[running] = done = done + more
    return np.maximum((hits + 1) / (shuffles + 1), floors), shuffles


def first_round(sample: Sample, row: int, seed: int) -> tuple[int, float]:
    return sample.hits(sample.shuffled(_FIRST_ROUND, generator(seed, row))), sample.smallest_p


def generator(seed: int, row: int, done: int = 0) -> np.random.Generator:
    """Each word has its own random numbers, whichever others are tested."""
    return np.random.default_rng([seed, row, done])


def _distances(gap: Floats, total: Floats | None) -> Floats:
    """Squared distances between the two sides' means, less the part that follows the group-wide shift.

    Words follow the shift to different degrees, so each loses the multiple that fits it best. The
    multiple is bounded: a faint shift must not erase a strong difference that points its way.
    """
    squared = np.einsum("...d,...d->...", gap, gap)
    if total is None:
        return squared
    shift = _gap(total)
    along, length = np.einsum("...d,...d->...", gap, shift), np.einsum("...d,...d->...", shift, shift)
    multiple = np.clip(along / np.maximum(length, 1e-20), 0, _MOST_SHIFT)
    return squared - multiple * (2 * along - multiple * length)


def _gap(sums: Floats) -> Floats:
    means = sums[..., :-1] / np.maximum(sums[..., -1:], 1)
    return means[..., 0, :] - means[..., 1, :]


def _noise(terms: Floats, shared: float, counts: Floats) -> tuple[Floats, Floats]:
    """The mean of the squared distance if the groups were alike, and its spread but for a constant factor.

    As in Chen and Qin's test, the spread comes from the squared products of pairs of units. Each is
    taken as the product of the two units' overlaps with all others, so a shuffle needs only sums.
    """
    weights = 1 / counts.astype(float) ** 2
    mean = (terms[..., 0] * weights).sum(axis=-1) - 2 * shared / counts.prod(axis=-1)
    pairs = (terms[..., 1] * weights).sum(axis=-1) ** 2 - (terms[..., 2] * weights**2).sum(axis=-1)
    return mean, np.sqrt(np.maximum(pairs, 1e-300))


def _flips(sizes: Sequence[int], count: int, random: np.random.Generator) -> NDArray[np.float32]:
    """Shuffles x units: 1 where the unit changes sides."""
    a, b, both = sizes
    flips = np.empty((count, a + b + both), np.float32)
    flips[:, a + b :] = random.integers(2, size=(count, both))
    if a and b:
        keys = random.random((count, a + b))
        cut = np.partition(keys, a - 1, axis=1)[:, a - 1 : a]
        flips[:, :a], flips[:, a : a + b] = keys[:, :a] > cut, keys[:, a:] <= cut
    else:
        flips[:, : a + b] = 0
    return flips
