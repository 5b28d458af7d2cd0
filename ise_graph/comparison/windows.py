"""The loops over the words around mentions. ``decay`` has the weight of each place in a window."""

from typing import Any

import numpy as np

from ise_graph.runtime.compiling import compiled

Array = Any  # numba infers the types from the first call


@compiled
def fill_windows(
    rows: Array, documents: Array, positions: Array, widths: Array, steps: Array, blank: int, windows: Array
) -> None:
    """The words at ``steps`` from each mention's ends, within its document, but for the mentions' own."""
    own = np.zeros(blank + 1, np.bool_)
    for mention in range(len(positions)):
        for position in range(positions[mention], positions[mention] + widths[mention]):
            own[rows[position]] = True
    for mention in range(len(positions)):
        start = positions[mention]
        for place in range(len(steps)):
            at = start + steps[place] + (widths[mention] - 1 if steps[place] > 0 else 0)
            inside = 0 <= at < len(rows) and documents[at] == documents[start]
            windows[mention, place] = rows[at] if inside and not own[rows[at]] else blank


@compiled
def add_windows(
    windows: Array, decay: Array, weights: Array, vectors: Array, targets: Array, sums: Array
) -> None:
    """Add the vectors of each mention's window to the row of ``sums`` that ``targets`` gives it."""
    for mention in range(len(windows)):
        total = sums[targets[mention]]
        for place in range(len(decay)):
            vector, weight = vectors[windows[mention, place]], weights[mention] * decay[place]
            for column in range(len(vector)):
                total[column] += weight * vector[column]


@compiled
def add_all_windows(
    rows: Array,
    documents: Array,
    steps: Array,
    decay: Array,
    weights: Array,
    vectors: Array,
    targets: Array,
    sums: Array,
) -> None:
    """`add_windows` for every token whose target is not -1, with one addition for most context words."""
    for position in range(len(rows)):
        vector, target, weight = vectors[rows[position]], -1, np.float32(0)
        for place in range(len(steps) + 1):
            last = place == len(steps)
            at = position if last else position + steps[place]
            if not last and not (0 <= at < len(rows) and documents[at] == documents[position]):
                continue
            if last or targets[at] != target:
                if target >= 0:
                    total = sums[target]
                    for column in range(len(vector)):
                        total[column] += weight * vector[column]
                target, weight = targets[at], np.float32(0)
            if not last:
                weight += weights[at] * decay[place]


@compiled
def count_contexts(
    windows: Array,
    decay: Array,
    weights: Array,
    sides: Array,
    documents: Array,
    slots: Array,
    words: Array,
    seen: Array,
) -> int:
    """List the words of these windows, and return how many there are. ``slots`` is -1 before and after.

    ``seen`` gets each word's weight, mentions and documents, on each of the two sides.
    """
    found, last = 0, np.zeros((len(words), 2, 2), np.int32)
    for mention in range(len(windows)):
        side, document = sides[mention], documents[mention] + 1
        for place in range(len(decay)):
            word = windows[mention, place]
            if decay[place] == 0 or word == len(slots) - 1:
                continue
            if slots[word] < 0:
                slots[word], words[found] = found, word
                found += 1
            slot = slots[word]
            seen[0, side, slot] += weights[mention] * decay[place]
            seen[1, side, slot] += last[slot, side, 0] != mention + 1
            seen[2, side, slot] += last[slot, side, 1] != document
            last[slot, side, 0], last[slot, side, 1] = mention + 1, document
    for place in range(found):
        slots[words[place]] = -1
    return found
