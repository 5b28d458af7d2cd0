"""Which groups speak alike: the effect of a comparison, pooled over the words that two groups share."""

from collections import defaultdict
from heapq import nlargest

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from ise_graph.comparison.difference import Floats, damped, scaled, summing
from ise_graph.comparison.ranking import CHANGE
from ise_graph.comparison.uses import Reader, Uses
from ise_graph.corpus.identities.groups import FEWEST_UNITS, Groups
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing

_FOLDS = 10  # into which the units are dealt. Products are taken between folds, and each is left out in turn
_WORDS = 10


def distance_table(reader: Reader, groups: Groups) -> tuple[pd.DataFrame, list[str]]:
    """A row a pair, and the groups in an order in which alike ones are neighbors.

    A word weighs as the product of its rates, so the rare words that only large groups share change little.
    """
    size, present = len(groups.names), groups.presence()
    folds = np.empty(len(present), np.int64)
    order = np.lexsort(
        (np.random.default_rng(reader.options.seed).random(len(folds)), present.argmax(axis=1))
    )
    folds[order] = np.arange(len(order)) % _FOLDS
    sums, shared = np.zeros((3, _FOLDS + 1, size, size)), np.zeros((size, size), np.int64)
    marks = defaultdict[tuple[int, ...], list[tuple[float, str]]](list)
    for uses in reader.frequent(groups):
        if len((found := _products(uses, groups, folds))[0]) < 2:
            continue
        places, overlaps, mass = found
        lengths = np.einsum("fgg->fg", overlaps)
        squared = lengths[:, :, None] + lengths[:, None] - 2 * overlaps
        weights = np.outer(mass, mass)
        sums[:, :, places[:, None], places] += np.array([squared, overlaps, 1 + 0 * squared]) * weights
        shared[places[:, None], places] += 1
        effect, margin = _jackknife(scaled(squared, overlaps))
        least = np.minimum.outer(mass, mass)  # the interval of a few mentions is itself unsure
        clear = (effect - margin) * least / (least + reader.options.min_count)
        for a, b in np.argwhere(np.triu(effect - margin > CHANGE, 1)):
            marks[places[a], places[b]].append((clear[a, b], uses.mentions.word))
    if not shared.any():
        raise InputError(
            f"No two of {listing(groups.names, 5)} share a word with about {reader.options.min_count} "
            f"mentions a group. Lower {option('min_count')}, or take larger groups."
        )
    distance, margin = _jackknife(scaled(*sums[:2] / np.where(shared, sums[2], np.nan)))
    low, high = (distance + sign * margin if groups.testable else np.nan * margin for sign in (-1, 1))
    rows = [
        {"a": groups.names[a], "b": groups.names[b], "distance": distance[a, b], "low": low[a, b]}
        | {"high": high[a, b], "words": [word for _, word in nlargest(_WORDS, marks[a, b])]}
        | {"shared_words": shared[a, b]}
        for a, b in zip(*np.triu_indices(size, 1), strict=True)
    ]
    table = pd.DataFrame(rows).sort_values("distance", kind="stable", ignore_index=True)
    return table, [groups.names[place] for place in _side_by_side(distance)]


def _products(
    uses: Uses, groups: Groups, folds: NDArray[np.int64]
) -> tuple[NDArray[np.intp], Floats, Floats]:
    """The groups with enough of a word, the mean products of their mentions, and their weights.

    The products are groups x groups, without each fold in turn and then with them all.
    """
    at = uses.mentions.positions
    sides, units = groups.sides[at].astype(np.int64), groups.units[at]
    weights = damped(uses.weights, np.unique(units * len(groups.names) + sides, return_inverse=True)[1])
    gather = summing(sides * _FOLDS + folds[units], weights, len(groups.names) * _FOLDS)
    mass = gather.sum(axis=1).reshape(-1, _FOLDS)
    (places,) = np.nonzero((mass > 0).sum(axis=1) >= FEWEST_UNITS)
    sums, mass = (gather @ uses.vectors).reshape(len(mass), _FOLDS, -1)[places], mass[places]

    def between_folds(values: Floats) -> Floats:
        whole = values.sum(axis=1)
        left = np.vstack([whole - values.swapaxes(0, 1), whole[None]])
        within = values.swapaxes(0, 1) @ values.transpose(1, 2, 0)
        return left @ left.swapaxes(1, 2) - (within.sum(axis=0) - np.vstack([within, 0 * within[:1]]))

    return places, between_folds(sums) / between_folds(mass[..., None]), mass.sum(axis=1)


def _jackknife(values: Floats) -> tuple[Floats, Floats]:
    """The last of the values, and half its 95% interval from the others."""
    return values[-1], stdtrit(_FOLDS - 1, 0.975) * np.sqrt((_FOLDS - 1) * values[:-1].var(axis=0))


def _side_by_side(distance: Floats) -> list[int]:
    from scipy.cluster.hierarchy import leaves_list, linkage

    pairs = np.nan_to_num(distance[np.triu_indices(len(distance), 1)], nan=1).clip(0)
    return list(leaves_list(linkage(pairs, "average", optimal_ordering=True)))
