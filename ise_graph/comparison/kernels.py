"""The loops that run for every unit and shuffle of a comparison.

A *cell* holds the contexts of one unit on one side: the sum of the word's context vectors and their
weight, and then the same two for all other words. ``cells`` is units x sides x cell, and ``base`` is
sides x cell for the whole corpus. ``most`` is the largest multiple of the shift that is removed.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ise_graph.runtime.compiling import compiled

Array = Any  # numba infers the types from the first call

_TINY = 1e-9
_inlined = register_jitable(fastmath={"reassoc", "contract"}, error_model="numpy")


@compiled
def fill_cells(sums: Array, totals: Array, units: Array, cells: Array, base: Array) -> None:
    """Set the word's ``sums`` beside the rest of ``totals``, which holds the contexts of all words."""
    width = sums.shape[2]
    for place in range(len(units)):
        for side in range(2):
            own, cell, total, whole = (
                sums[place, side],
                cells[place, side],
                totals[units[place], side],
                base[side],
            )
            for column in range(width):
                cell[column] = own[column]
            for column in range(width):
                cell[width + column] = total[column] - own[column]
            if own[width - 1]:
                _add(whole, own)


@compiled
def leave_one_out(cells: Array, base: Array, most: float, gaps: Array, distances: Array) -> None:
    """The gap between the sides' means, and its distance, without each unit. The last row has them all."""
    for unit in range(len(cells)):
        distances[unit] = _distance(base, cells[unit], -1.0, most, gaps[unit])
    distances[-1] = _distance(base, cells[0], 0.0, most, gaps[-1])


@compiled
def shuffle(
    cells: Array,
    terms: Array,
    bundles: Array,
    smaller: int,
    dealt: int,
    base: Array,
    shared: float,
    most: float,
    seed: Array,
    distances: Array,
) -> None:
    """Fill ``distances`` as `Sample.shuffled` describes.

    The first ``dealt`` bundles are on one side, and the first ``smaller`` of them on the smaller one.
    The other bundles are on both.
    """
    length = cells.shape[2]
    count = length // 2 - 1
    # What side A gains, and side B loses, when a bundle changes sides.
    moves, term_moves = np.zeros((len(bundles), length), np.float32), np.zeros((len(bundles), 3))
    for bundle in range(len(bundles)):
        for unit in bundles[bundle]:
            _add_difference(moves[bundle], cells[unit, 1], cells[unit, 0])
            _add_difference(term_moves[bundle], terms[unit, 1], terms[unit, 0])
    # A deal starts with the smaller side emptied, and draws its bundles.
    emptied, term_emptied, term = np.zeros(length, np.float32), np.zeros(3), np.zeros((2, 3))
    for bundle in range(smaller):
        _add(emptied, moves[bundle])
        _add(term_emptied, term_moves[bundle])
        _scale(moves[bundle], moves[bundle], -1.0)
        _scale(term_moves[bundle], term_moves[bundle], -1.0)
    for unit in range(len(terms)):
        _add(term[0], terms[unit, 0])
        _add(term[1], terms[unit, 1])

    moved, term_moved, gap = np.zeros((2, length), np.float32), np.zeros(3), np.zeros(count, np.float32)
    mean, spread = _noise(term, term_moved, shared, base[0, count], base[1, count])
    order, gained = np.arange(len(bundles)), moved[0]
    for deal in range(len(distances)):
        _scale(gained, emptied, 1.0)
        _scale(term_moved, term_emptied, 1.0)
        for place in range(smaller + len(bundles) - dealt):
            if place < smaller:
                other = place + _below(dealt - place, seed)
                order[place], order[other] = order[other], order[place]
                bundle = order[place]
            elif _below(2, seed):
                bundle = dealt + place - smaller
            else:
                continue
            _add(gained, moves[bundle])
            for column in range(3):
                term_moved[column] += term_moves[bundle, column]
        _scale(moved[1], gained, -1.0)
        in_a, in_b = base[0, count] + gained[count], base[1, count] - gained[count]
        own_mean, own_spread = _noise(term, term_moved, shared, in_a, in_b)
        distances[deal] = mean + (_distance(base, moved, 1.0, most, gap) - own_mean) * (spread / own_spread)


@compiled
def fill_residuals(cells: Array, base: Array, rows: Array, residuals: Array, drifts: Array) -> None:
    """For the cells at ``rows``, the sums around the word's mean, and what the unit's other words predict."""
    count = residuals.shape[1]
    flat, means = cells.reshape(-1, cells.shape[2]), np.zeros(cells.shape[2])
    for column in range(len(means)):
        counted = count if column <= count else -1
        means[column] = (base[0, column] + base[1, column]) / max(base[0, counted] + base[1, counted], _TINY)
    for place in range(len(rows)):
        cell = flat[rows[place]]
        share = cell[count] / max(cell[-1], cell[count])
        for column in range(count):
            residuals[place, column] = cell[column] - cell[count] * means[column]
        for column in range(count):
            drifts[place, column] = share * cell[count + 1 + column] - cell[count] * means[count + 1 + column]


@_inlined
def _distance(base: Array, change: Array, times: float, most: float, gap: Array) -> float:
    """The squared gap between the sides' means, less the part that follows the group-wide shift.

    Words follow the shift to different degrees, so each loses the multiple that fits it best. The
    multiple is bounded: a faint shift must not erase a strong difference that points its way.
    """
    count = len(gap)
    a, b, change_a, change_b = base[0], base[1], change[0], change[1]
    own_a, own_b = (
        1 / max(a[count] + times * change_a[count], _TINY),
        1 / max(b[count] + times * change_b[count], _TINY),
    )
    all_a, all_b = 1 / max(a[-1] + times * change_a[-1], 1), 1 / max(b[-1] + times * change_b[-1], 1)
    rest_a, rest_b = a[count + 1 :], b[count + 1 :]
    rest_change_a, rest_change_b = change_a[count + 1 :], change_b[count + 1 :]
    squared = along = length = 0.0
    for column in range(count):
        own = (a[column] + times * change_a[column]) * own_a - (b[column] + times * change_b[column]) * own_b
        shift = (rest_a[column] + times * rest_change_a[column]) * all_a
        shift -= (rest_b[column] + times * rest_change_b[column]) * all_b
        gap[column] = own
        squared += own * own
        along += own * shift
        length += shift * shift
    multiple = min(max(along / max(length, 1e-20), 0.0), most)
    return squared - multiple * (2 * along - multiple * length)


@_inlined
def _noise(term: Array, moved: Array, shared: float, in_a: float, in_b: float) -> tuple[float, float]:
    """The mean of the distance if the groups were alike, and its spread but for a constant factor.

    As in Chen and Qin's test, the spread comes from the squared products of pairs of units. Each is
    taken as the product of the two units' overlaps with all others, so a shuffle needs only sums.
    """
    a, b = 1 / in_a**2, 1 / in_b**2
    mean = (term[0, 0] + moved[0]) * a + (term[1, 0] - moved[0]) * b - 2 * shared / (in_a * in_b)
    overlap = (term[0, 1] + moved[1]) * a + (term[1, 1] - moved[1]) * b
    pairs = overlap**2 - (term[0, 2] + moved[2]) * a**2 - (term[1, 2] - moved[2]) * b**2
    return mean, np.sqrt(max(pairs, 1e-9 * overlap**2, 1e-300))


@_inlined
def _below(limit: int, seed: Array) -> Any:
    """A random whole number, by splitmix64."""
    seed[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (seed[0] ^ (seed[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(((bits >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))


@_inlined
def _add(target: Array, source: Array) -> None:
    for column in range(len(source)):
        target[column] += source[column]


@_inlined
def _add_difference(target: Array, more: Array, less: Array) -> None:
    for column in range(len(target)):
        target[column] += more[column] - less[column]


@_inlined
def _scale(target: Array, source: Array, factor: float) -> None:
    for column in range(len(target)):
        target[column] = factor * source[column]
