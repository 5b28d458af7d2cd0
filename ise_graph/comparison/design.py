"""What a comparison holds constant: the controlled columns, as a row of numbers for each document."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import BSpline
from scipy.sparse import csc_array

from ise_graph.identities.columns import Column
from ise_graph.identities.groups import Groups
from ise_graph.runtime.errors import InputError, listing
from ise_graph.text.corpus import Corpus

Floats = NDArray[np.float64]
Matrix = Any  # dense or sparse

_DEGREES_OF_FREEDOM = 4
_MOST_COLUMNS = 300
_NOTHING = 1e-6
_LITTLE = 0.1
_SMALL = 20_000  # entries, below which making a sparse matrix takes longer than using a dense one


@dataclass(frozen=True, eq=False)
class Design:
    """``strata`` numbers the values of the category that has the most. ``columns`` holds the other controls.

    A category of thousands of values then costs no more than one of two. ``described`` names the controls.
    """

    strata: NDArray[np.intp]
    columns: Floats
    described: tuple[str, ...] = ()

    @classmethod
    def without_controls(cls, corpus: Corpus) -> "Design":
        return cls(np.zeros(len(corpus), np.intp), np.zeros((len(corpus), 0)))


class Adjustment:
    """The weighted least squares fit of the controls to cells, each of which lies in one document."""

    def __init__(self, design: Design, documents: NDArray[np.integer], weights: Floats) -> None:
        self.roots = np.sqrt(weights)[:, None]
        self.strata = np.unique(design.strata[documents], return_inverse=True)[1]
        # Orthonormal columns, one for each stratum and then those of ``basis``, span the controls.
        self.shares = self.roots[:, 0] / np.sqrt(np.bincount(self.strata, weights))[self.strata]
        self._members = summing(self.strata, self.shares)
        self.basis = np.zeros((len(weights), 0))
        if design.columns.shape[1]:
            self.basis = orthonormal(self.rest(design.columns[documents]), weights.sum())

    def rest(self, values: NDArray[np.number]) -> Floats:
        """What the controls do not explain, times the root of each cell's weight."""
        rest = values * self.roots
        rest -= self.shares[:, None] * (self._members @ rest)[self.strata]
        return np.asarray(rest - self.basis @ (self.basis.T @ rest))

    def absorbed(self, values: Floats, parts: NDArray[np.intp]) -> tuple[Matrix, Floats]:
        """For each part's values alone, their coordinates along the strata and along the other controls."""
        by_part = summing(parts, values)
        return by_part @ self._members.T, by_part @ self.basis


def summing(places: NDArray[np.intp], weights: NDArray[np.floating]) -> Matrix:
    """The matrix that adds each row of another, weighted, to the row that ``places`` gives it."""
    shape = (places.max() + 1, len(places))
    if shape[0] * shape[1] > _SMALL:
        return csc_array((weights, places, np.arange(len(places) + 1)), shape)
    matrix = np.zeros(shape)
    matrix[places, np.arange(len(places))] = weights
    return matrix


def orthonormal(columns: Floats, weight: float) -> Floats:
    """A basis for the columns, without the directions that are nothing beside the total ``weight``."""
    sizes, axes = np.linalg.eigh(columns.T @ columns)
    kept = sizes > _NOTHING * weight
    return np.asarray(columns @ (axes[:, kept] / np.sqrt(sizes[kept])))


def controlled(corpus: Corpus, groups: Groups, names: Sequence[str]) -> tuple[Groups, Design | None]:
    """The groups without the documents that lack a control's value, and the design that they need."""
    if not names:
        return groups, None if len(groups.names) == 2 else Design.without_controls(corpus)
    documents = np.repeat(np.arange(len(corpus)), corpus.lengths)
    used = np.bincount(documents[groups.sides >= 0], minlength=len(corpus)) > 0
    columns = [Column.of(corpus, name).united() for name in names]
    values, notes = [_values(column) for column in columns], [n for column in columns for n in column.notes]
    for column, own in zip(columns, values, strict=True):
        if not (used & ~np.isnan(own)).any():
            raise InputError(f"No document of these groups has a value of {column.name!r} to control for.")
        if blank := (used & np.isnan(own)).sum():
            notes.append(f"Documents without a usable value of {column.name!r} ({blank:,}) were left out.")
        used &= ~np.isnan(own)
    design = _design(columns, values, used)
    groups = replace(groups, sides=np.where(used[documents], groups.sides, np.int8(-1)))
    trends = [own for column, own in zip(columns, values, strict=True) if _is_number(column)]
    notes += _overlap(design, groups, documents, trends, [column.name for column in columns])
    return replace(groups, notes=tuple(dict.fromkeys([*groups.notes, *notes]))), design


def _is_number(column: Column) -> bool:
    numeric = column.scale is not None and column.scale.kind != "month"
    if column.reading == "linear" and not numeric:
        raise InputError(f"{column.name!r} holds no numbers or dates, so it has no linear trend.")
    return numeric and column.reading != "category"


def _values(column: Column) -> Floats:
    """Each document's number, or the number of its category. NaN is none."""
    if any(len(row) > 1 for row in column.values):
        raise InputError(f"Some documents have several values of {column.name!r}, and a control needs one.")
    if _is_number(column):
        return column.numbers()
    codes = {name: code for code, name in enumerate(column.names)}
    return np.array([codes[row[0]] if row else np.nan for row in column.values], float)


def _design(columns: Sequence[Column], values: Sequence[Floats], used: NDArray[np.bool_]) -> Design:
    parts, categories, described = [np.zeros((used.sum(), 0))], [np.zeros(used.sum(), np.intp)], []
    for column, own in zip(columns, values, strict=True):
        levels, codes = np.unique(own[used], return_inverse=True)
        if column.reading == "linear":
            parts.append((own[used, None] - levels[0]) / (np.ptp(levels) or 1))
            described.append(f"a linear trend in {column.name}")
        elif _is_number(column) and len(levels) > _DEGREES_OF_FREEDOM + 1:
            parts.append(_spline(own[used], levels))
            described.append(
                f"a smooth trend in {column.name} (a cubic spline with {_DEGREES_OF_FREEDOM} degrees of "
                f"freedom)"
            )
        else:
            categories.append(codes)
            described.append(f"{column.name} ({len(levels):,} categories)")
    largest, *others = sorted(categories, key=lambda codes: -codes.max(initial=0))
    if sum(codes.max(initial=0) for codes in others) > _MOST_COLUMNS:
        raise InputError(
            f"Only one controlled column may have over {_MOST_COLUMNS} values. Drop one, or make it a "
            f"--cluster."
        )
    parts += [codes[:, None] == np.arange(1, codes.max(initial=0) + 1) for codes in others]
    design = Design(
        np.zeros(len(used), np.intp), np.zeros((len(used), sum(p.shape[1] for p in parts))), tuple(described)
    )
    design.strata[used], design.columns[used] = largest, np.hstack(parts)
    return design


def _spline(numbers: Floats, levels: Floats) -> Floats:
    inner = np.quantile(levels, np.linspace(0, 1, _DEGREES_OF_FREEDOM - 1))
    knots = np.concatenate([[levels[0]] * 3, inner, [levels[-1]] * 3])
    return np.asarray(BSpline.design_matrix(numbers, knots, 3).toarray()[:, 1:])


def _overlap(
    design: Design, groups: Groups, documents: NDArray[np.int64], trends: list[Floats], names: list[str]
) -> list[str]:
    """Refuse controls that tell the groups apart, and warn of those that nearly do."""
    inside, count = groups.sides >= 0, len(groups.names)
    owners, sides = np.divmod(np.unique(documents[inside] * count + groups.sides[inside]), count)
    members = np.eye(count)[sides]
    rest = Adjustment(design, owners, np.ones(len(owners))).rest(members)
    left = (rest**2).sum() / max(members.var(axis=0).sum() * len(members), _NOTHING)
    if left < _NOTHING or any(_apart(trend[owners], sides) for trend in trends):
        raise InputError(
            f"Controlling for {listing(names)} leaves nothing to compare: it tells "
            f"{listing(groups.names, 5)} "
            "apart by itself, so no documents that are alike in it lie in different groups. Drop the "
            "control. "
            "If the column names authors or speakers, use it as --cluster."
        )
    if left >= _LITTLE:
        return []
    return [
        f"Controlling for {listing(names)} leaves little to compare: it accounts for {1 - left:.0%} of which "
        "group a document is in. The results rest on the few documents where the groups overlap."
    ]


def _apart(numbers: Floats, sides: NDArray[np.int64]) -> bool:
    """Whether each group ends before the next begins. A trend fitted across the gaps would be a guess."""
    reaches = sorted(
        (numbers[sides == side].min(), numbers[sides == side].max()) for side in np.unique(sides)
    )
    return all(earlier[1] < later[0] for earlier, later in pairwise(reaches))
