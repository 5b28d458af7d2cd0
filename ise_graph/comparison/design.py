"""What a comparison holds constant: the controlled columns, as a row of numbers for each document."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.identities.columns import Column
from ise_graph.corpus.identities.groups import Groups
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing

Floats = NDArray[np.float64]

_DEGREES_OF_FREEDOM = 4
_MOST_COLUMNS = 300
_MOST_STRATA = 200  # in which one word is tested; the time grows with their cube
_NOTHING = 1e-6
_LITTLE = 0.1


@dataclass(frozen=True, eq=False)
class Design:
    """``strata`` numbers the values of the category that has the most. ``columns`` holds the other controls.

    ``described`` names the controls.
    """

    strata: NDArray[np.intp]
    columns: Floats
    described: tuple[str, ...] = ()

    def of(self, documents: NDArray[np.integer], in_a: NDArray[np.bool_]) -> tuple[NDArray[np.intp], Floats]:
        """The mentions that can be compared within a stratum, and their controls, which span a constant."""
        if not self.described:
            return np.arange(len(documents)), np.ones((len(documents), 1))
        strata = self.strata[documents]
        mixed = np.intersect1d(strata[in_a], strata[~in_a])
        mixed = mixed[:: len(mixed) // _MOST_STRATA + 1]
        (kept,) = np.nonzero(np.isin(strata, mixed))
        return kept, np.hstack([strata[kept, None] == mixed, self.columns[documents[kept]]])


def controlled(corpus: Corpus, groups: Groups, names: Sequence[str]) -> tuple[Groups, Design]:
    """The groups without the documents that lack a control's value, and the design that they need."""
    if not names:
        return groups, Design(np.zeros(len(corpus), np.intp), np.zeros((len(corpus), 0)))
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
            f"{option('cluster')}."
        )
    parts += [codes[:, None] == np.arange(1, codes.max(initial=0) + 1) for codes in others]
    design = Design(
        np.zeros(len(used), np.intp), np.zeros((len(used), sum(p.shape[1] for p in parts))), tuple(described)
    )
    design.strata[used], design.columns[used] = largest, np.hstack(parts)
    return design


def _spline(numbers: Floats, levels: Floats) -> Floats:
    from scipy.interpolate import BSpline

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
    both = pd.DataFrame(np.hstack([members, design.columns[owners]]))
    rest, others = np.hsplit(
        (both - both.groupby(design.strata[owners]).transform("mean")).to_numpy(), [count]
    )
    rest = rest - others @ np.linalg.lstsq(others, rest, _NOTHING)[0]
    left = (rest**2).sum() / max(members.var(axis=0).sum() * len(members), _NOTHING)
    if left < _NOTHING or any(_apart(trend[owners], sides) for trend in trends):
        raise InputError(
            f"Controlling for {listing(names)} leaves nothing to compare: it tells "
            f"{listing(groups.names, 5)} apart by itself, so no documents that are alike in it lie in "
            "different groups. Drop the control. If the column names authors or speakers, use it as "
            f"{option('cluster')}."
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
