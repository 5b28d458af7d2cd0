"""The mentions of some groups, and how far apart their points lie."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ise_graph.comparison import kernels
from ise_graph.comparison.contexts import Contexts, Term
from ise_graph.comparison.design import Design, Floats, controlled
from ise_graph.comparison.inference import Difference, Sample
from ise_graph.comparison.regression import Cells, Regression, group_offsets
from ise_graph.comparison.windows import add_all_windows, add_windows
from ise_graph.identities.groups import FEWEST_UNITS, Groups

_ALONE = np.ones(1, np.float32)


class Found(NamedTuple):
    """A term's mentions in the groups. ``chosen`` has their places among all its mentions."""

    term: Term
    chosen: NDArray[np.intp]
    positions: NDArray[np.int64]
    sides: NDArray[np.signedinteger]
    windows: NDArray[np.int32]

    def select(self, kept: NDArray[np.bool_]) -> "Found":
        return self if kept.all() else Found(self.term, *(values[kept] for values in self[1:]))  # type: ignore[arg-type]


class Points(NamedTuple):
    """The test of a term's points, and each group's mean point and weight."""

    difference: Difference
    means: Floats
    weights: Floats


class Contrast:
    """Without a ``design`` two groups' units are shuffled. With one, groups are compared by regression."""

    def __init__(
        self, contexts: Contexts, groups: Groups, design: Design | None = None, remove_shift: bool = True
    ) -> None:
        self.contexts, self.groups, self.design, self.remove_shift = contexts, groups, design, remove_shift
        self.size = len(groups.names)

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """Groups x words, with a last column for the rare ones."""
        rows, sides = self.contexts.rows, self.groups.sides
        return np.array(
            [np.bincount(rows[sides == side], minlength=self.contexts.blank + 1) for side in range(self.size)]
        )

    @cached_property
    def tokens(self) -> NDArray[np.int64]:
        return np.asarray(self.counts.sum(axis=1))

    def find(self, term: Term) -> Found:
        chosen = (self.groups.sides[term.positions] >= 0).nonzero()[0]
        positions = term.positions[chosen]
        windows = self.contexts.windows(positions, term.widths[chosen])
        return Found(term, chosen, positions, self.groups.sides[positions], windows)

    def documents(self, found: Found) -> list[int]:
        """How many documents of each group hold these mentions."""
        documents = self.contexts.documents[found.positions]
        parts = (documents[found.sides == side] for side in range(self.size))
        return [int(np.count_nonzero(part[1:] != part[:-1])) + (len(part) > 0) for part in parts]

    def of_contexts(self, found: Found) -> Points | None:
        """Each mention is the words around it. A repeated passage weighs as much as a single one."""
        found = found.select(found.windows.min(axis=1, initial=self.contexts.blank) < self.contexts.blank)
        weights = self.contexts.weights[found.positions]
        return self._points(found, self.contexts.decay, weights, self.contexts.vectors, self.remove_shift)

    def of_vectors(
        self, found: Found, rows: NDArray[np.integer], vectors: NDArray[np.floating]
    ) -> Points | None:
        """Each mention is one of the ``vectors``."""
        counted = np.c_[vectors, np.ones(len(vectors))].astype(np.float32, order="C")
        found = found._replace(windows=rows.astype(np.int32).reshape(-1, 1))
        return self._points(found, _ALONE, np.ones(len(rows), np.float32), counted, False)

    def _points(
        self,
        found: Found,
        decay: NDArray[np.float32],
        weights: NDArray[np.floating],
        vectors: NDArray[np.float32],
        shift: bool,
    ) -> Points | None:
        """None if there are not two groups with enough units."""
        if not len(found.positions):
            return None
        owners = (self.contexts.documents if self.design else self.groups.units)[found.positions]
        if self.design:
            keys, places = np.unique(owners.astype(np.int64) * self.size + found.sides, return_inverse=True)
        else:
            keys, places = np.unique(owners, return_inverse=True)
            places = 2 * places + found.sides
        sums = np.zeros((len(keys) * (1 if self.design else 2), vectors.shape[1]), np.float32)
        add_windows(found.windows, decay, weights, vectors, places, sums)
        if self.design:
            difference, totals = self._fit(keys, sums, shift)
        else:
            difference, totals = self._sample(keys, sums, shift, bool(found.term.widths.any()))
        if sorted(difference.sizes)[-2] < FEWEST_UNITS:
            return None
        return Points(difference, totals[:, :-1] / np.maximum(totals[:, -1:], 1e-9), totals[:, -1])

    def _sample(
        self, units: NDArray[np.int64], sums: NDArray[np.float32], shift: bool, is_token: bool
    ) -> tuple[Difference, Floats]:
        sums, width = sums.reshape(len(units), 2, -1), sums.shape[1]
        cells, base = np.empty((len(units), 2, 2 * width), np.float32), np.zeros((2, 2 * width))
        if shift and not is_token:  # a stop word's contexts are no part of the totals
            kernels.fill_cells(sums, self._totals[0][units] + sums, np.arange(len(units)), cells, base)
            base[:, width:] = self._totals[1]
        elif shift:
            kernels.fill_cells(sums, self._totals[0], units.astype(np.int64), cells, base)
            # The shift is that of the other words, or a word could explain itself away.
            base[:, width:] = self._totals[1] - base[:, :width]
        else:
            kernels.fill_cells(sums, sums, np.arange(len(units)), cells, base)
        return Sample(cells, base, shift), base[:, :width]

    def _fit(
        self, keys: NDArray[np.int64], sums: NDArray[np.float32], shift: bool
    ) -> tuple[Difference, Floats]:
        assert self.design
        cells = self._cells(keys, sums)
        fitted = Regression(cells, self.design, self.size, self._offsets if shift else None)
        return fitted, np.eye(self.size)[cells.sides].T @ sums

    def _cells(self, keys: NDArray[np.int64], sums: NDArray[np.float32]) -> Cells:
        documents, sides = np.divmod(keys, self.size)
        units = self.groups.units[self.contexts.corpus.offsets[documents]]
        return Cells(sums[:, :-1] / sums[:, -1:], sums[:, -1].astype(float), documents, sides, units)

    @cached_property
    def _totals(self) -> tuple[NDArray[np.float32], Floats]:
        """The summed contexts of all words: as units x sides x columns, and for each side."""
        units, sides = self.groups.units, self.groups.sides
        sums = self._all_contexts(
            np.where(sides >= 0, 2 * units.astype(np.int64) + sides, -1), 2 * int(units.max()) + 2
        )
        totals = sums.reshape(-1, 2, sums.shape[1])
        return totals, totals.sum(axis=0, dtype=np.float64)

    @cached_property
    def _offsets(self) -> Floats:
        assert self.design
        inside, targets = self.groups.sides >= 0, np.full(len(self.groups.sides), -1)
        cells = self.contexts.documents[inside].astype(np.int64) * self.size + self.groups.sides[inside]
        keys, targets[inside] = np.unique(cells, return_inverse=True)
        sums = self._all_contexts(targets, len(keys))
        used = sums[:, -1] > 0
        return group_offsets(self._cells(keys[used], sums[used]), self.design, self.size)

    def _all_contexts(self, targets: NDArray[np.int64], count: int) -> NDArray[np.float32]:
        text = self.contexts
        sums = np.zeros((count, text.vectors.shape[1]), np.float32)
        add_all_windows(
            text.rows, text.documents, text.steps, text.decay, text.weights, text.vectors, targets, sums
        )
        return sums


@dataclass(frozen=True)
class Study:
    """What the contrasts of one question share."""

    contexts: Contexts
    controls: Sequence[str] = ()
    remove_shift: bool = True
    seed: int = 1

    def contrast(self, groups: Groups) -> Contrast:
        return Contrast(
            self.contexts, *controlled(self.contexts.corpus, groups, self.controls), self.remove_shift
        )
