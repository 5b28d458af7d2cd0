"""Which tokens are compared with which, and which documents a shuffle must keep together."""

import math
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.identities import NON_POLAR, UNLABELED
from ise_graph.runtime.errors import InputError, NotFoundError, listing, suggestion
from ise_graph.text.corpus import Corpus, LabeledCorpus

FEWEST_UNITS = 3
_RANGE = re.compile(r"(-?\d+(?:\.\d+)?)?\.\.(-?\d+(?:\.\d+)?)?")

Choice = str | float | Sequence[str | float]


@dataclass(frozen=True, eq=False)
class Groups:
    """``sides`` is 0 or 1 for each token of the two groups, and -1 for the other tokens.

    ``units`` numbers each token's unit: its document, or the cluster of its document. Units are taken
    to be independent of each other, and tokens never are.
    """

    names: tuple[str, str]
    sides: NDArray[np.int8]
    units: NDArray[np.int32]
    testable: bool = True
    notes: tuple[str, ...] = ()

    def presence(self) -> NDArray[np.bool_]:
        """Units x sides: whether the unit has a token there."""
        present = np.zeros((int(self.units.max(initial=0)) + 1, 2), bool)
        for side in (0, 1):
            present[self.units[self.sides == side], side] = True
        return present

    def shuffled(self, random: np.random.Generator) -> Self:
        """The placebo: units trade groups, and a unit that is in both swaps its halves at random."""
        present = self.presence()
        single, flips = present.sum(axis=1) == 1, random.random(len(present)) < 0.5
        flips[single] = present[single, 1] != random.permutation(present[single, 1])
        sides = np.where((self.sides >= 0) & flips[self.units], 1 - self.sides, self.sides)
        note = "Placebo: the groups were shuffled, so whatever differs here differs by chance."
        return replace(self, sides=sides, notes=(note, *self.notes))


class Grouping:
    """Divides a corpus by its identities, or by the column ``by``."""

    def __init__(
        self,
        labeled: LabeledCorpus,
        by: str | None = None,
        cluster: str | None = None,
        step: float | None = None,
    ) -> None:
        self._labeled, self._by, self._cluster = labeled, by, cluster
        corpus = labeled.corpus
        # The sentiment rule picks its polar words by their labels, so the labels are the groups.
        self._by_token = by is None and labeled.kind in ("topic", "tags")
        if self._by_token:
            values: list[tuple[str, ...]] = [(name,) for name in labeled.identities]
        elif by is None:
            values = [(UNLABELED if d.label is None else d.label,) for d in corpus.documents]
        else:
            values = _column(corpus, by)
        self._values = values if step is None else _binned(values, step, by or "label")
        self.names = sorted({name for row in self._values for name in row}, key=_natural_order)
        self.ordered = [name for name in self.names if name != UNLABELED]
        units, self._copies = _units(corpus, cluster)
        self._units = np.repeat(units, corpus.lengths)

    def split(self, a: Choice, b: Choice | None = None) -> Groups:
        """Two groups. Each is a value, several values, or a range such as "1900..1949"."""
        first = self.choose(a)
        second = set(self.ordered) - first if b is None else self.choose(b)
        names = (_title(a), "the rest" if b is None else _title(b))
        if shared := first & second:
            raise InputError(f"Both groups hold {listing(sorted(shared))}. Name two groups that differ.")
        inside = np.array([[not part.isdisjoint(row) for row in self._values] for part in (first, second)])
        sides = np.where(inside[0] == inside[1], -1, inside[1]).astype(np.int8)
        notes = (
            [f"Documents in both groups ({both:,}) were left out."] if (both := inside.all(0).sum()) else []
        )
        if self._by_token:
            sides = sides[self._labeled.token_identities]
        else:
            notes += self._cluster_advice(sides)
            sides = np.repeat(sides, self._labeled.corpus.lengths)
        topics = self._by_token and self._labeled.kind == "topic"
        return Groups(names, sides, self._units, not topics, (*self._caveats(), *notes))

    @property
    def unit(self) -> str:
        """What the units are, in the plural."""
        if self._cluster is not None:
            return f"{self._cluster!r} clusters"
        return "different documents" if self._copies else "documents"

    @property
    def numeric(self) -> bool:
        """Whether the groups are numbers, so that a range can name several."""
        return all(_RANGE.fullmatch(f"..{name}") for name in self.ordered)

    def choose(self, choice: Choice) -> set[str]:
        """The values that a group's description stands for."""
        if isinstance(choice, list | tuple | set | range):
            return {name for part in choice for name in self.choose(part)}
        name = _name(choice)
        if name in self.names:
            return {name}
        if bounds := _RANGE.fullmatch(name):
            low, high = float(bounds[1] or "-inf"), float(bounds[2] or "inf")
            if chosen := {known for known in self.names if low <= _number(known) <= high}:
                return chosen
        if name == NON_POLAR and self._by is None:
            problem = f"{NON_POLAR} is a set of words, not of documents, so it cannot be compared."
        elif self._by is None:
            problem = f"There is no group {name!r} (to compare by a column, add --by COLUMN)."
        else:
            problem = f"No document has {name!r} in {self._by!r}."
        raise NotFoundError(f"{problem} The groups are {listing(self.names)}.{suggestion(name, self.names)}")

    def _caveats(self) -> list[str]:
        notes = []
        if self._by_token and self._labeled.kind == "topic":
            notes.append(
                "Topics were inferred from these same contexts, so they differ by construction and get no "
                "p-values or intervals. To test groups that you know of, add --by COLUMN."
            )
        elif self._by_token:
            notes.append(
                "If the tags were assigned by reading the text, as parts of speech are, their contexts "
                "differ by construction, and a small p-value says no more than that."
            )
        if self._copies:
            notes.append(f"Documents that repeat another ({self._copies:,}) were shuffled together with it.")
        return notes

    def _cluster_advice(self, sides: NDArray[np.int8]) -> list[str]:
        """Point out a column whose values each belong to one group, as authors do to parties."""
        if self._cluster is not None:
            return []
        documents = [self._labeled.corpus.documents[row] for row in np.flatnonzero(sides >= 0).tolist()]
        sides = sides[sides >= 0]
        for column in dict.fromkeys(key for document in documents for key in document.metadata):
            values = [document.metadata.get(column) for document in documents]
            if column == self._by or not all(isinstance(value, str | int) for value in values):
                continue
            codes = pd.factorize(np.array(values, object))[0]
            a, b = (set(codes[sides == side].tolist()) for side in (0, 1))
            count = len(a | b)
            if (
                min(len(a), len(b)) >= FEWEST_UNITS
                and len(a & b) <= 0.1 * count
                and count <= len(documents) / 2
            ):
                return [
                    f"The groups are made of blocks of documents with one value of {column!r}. If a block's "
                    "documents resemble each other, the p-values are too small: rerun with "
                    f"--cluster {shlex.quote(column)}."
                ]
        return []


def require_enough_units(groups: Groups, unit: str) -> Groups:
    """Refuse groups that cannot be tested, and warn of those in which little can be found."""
    present = groups.presence()
    a, b = present.sum(axis=0).tolist()
    sizes = f"{groups.names[0]!r} has {a:,} {unit} and {groups.names[1]!r} has {b:,}"
    if min(a, b) < FEWEST_UNITS:
        raise InputError(
            f"{sizes}. With fewer than {FEWEST_UNITS} on a side, a difference between the groups cannot be "
            "told from one between their members. Compare larger groups. `ise senses` describes a word "
            "in each identity without a test."
        )
    if min(a, b) >= 10 or not groups.testable:
        return groups
    both = int(present.all(axis=1).sum())
    floor = smallest_p(a - both, b - both, both)
    note = f"{sizes}. So few can show only large differences, and the intervals are rough"
    note += f"; no p-value can be below {floor:.2g}." if floor >= 1e-4 else "."
    return replace(groups, notes=(*groups.notes, note))


def smallest_p(only_a: int, only_b: int, both: int) -> float:
    """One over the number of different ways to deal the units into two groups."""
    ways = math.lgamma(only_a + only_b + 1) - math.lgamma(only_a + 1) - math.lgamma(only_b + 1)
    # When the sides are as large, each deal has a mirror image with the same distance.
    return min(1.0, math.exp(-ways - (both - (only_a == only_b)) * math.log(2)))


def _column(corpus: Corpus, column: str) -> list[tuple[str, ...]]:
    """Each document's values, of which a list has several and a blank has none."""
    columns = list(dict.fromkeys(key for document in corpus.documents for key in document.metadata))
    if column in columns:
        values: list[Any] = [document.metadata.get(column) for document in corpus.documents]
    elif column == "label" or column in corpus.columns.get("label", ()):
        values = [document.labels for document in corpus.documents]
    else:
        known = listing(dict.fromkeys(["label", *columns]))
        raise NotFoundError(f"There is no column {column!r}. The columns are {known}.")
    rows = (value if isinstance(value, list | tuple) else [value] for value in values)
    return [tuple(_name(value) for value in row if not pd.isna(value) and value != "") for row in rows]


def _units(corpus: Corpus, cluster: str | None) -> tuple[NDArray[np.int32], int]:
    """Each document's unit, and how many documents joined a unit as a copy of its text."""
    if cluster is None:
        keys: list[Any] = [tokens.tobytes() for tokens in np.split(corpus.tokens, corpus.offsets[1:-1])]
    else:
        keys = _column(corpus, cluster)
        if any(len(key) > 1 for key in keys):
            raise InputError(f"Some documents have several values of {cluster!r}, and a cluster needs one.")
    numbers: dict[Any, int] = {}
    units = [numbers.setdefault(key or row, len(numbers)) for row, key in enumerate(keys)]
    return np.array(units, np.int32), len(units) - len(numbers) if cluster is None else 0


def _binned(values: list[tuple[str, ...]], step: float, column: str) -> list[tuple[str, ...]]:
    """Numbers rounded down to a multiple of ``step``. A date counts as its year."""
    if not 0 < step < math.inf:
        raise InputError(f"The step must be a number above 0, not {step!r}.")
    bins = {}
    for name in {name for row in values for name in row} - {UNLABELED}:
        number = _number(name[:4] if re.match(r"\d{4}-\d\d", name) else name)
        if not math.isfinite(number):
            raise InputError(f"--step needs numbers or ISO dates, and {column!r} holds {name!r}.")
        bins[name] = _name(round(math.floor(round(number / step, 9)) * float(step), 9))
    return [tuple(bins[name] for name in row if name in bins) for row in values]


def _name(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _title(choice: Choice) -> str:
    return "+".join(map(_name, choice)) if isinstance(choice, list | tuple | set | range) else _name(choice)


def _number(name: str) -> float:
    try:
        return float(name)
    except ValueError:
        return math.nan


def _natural_order(name: str) -> tuple[float, list[str]]:
    """Numbers by size, then text, in which "wave 2" comes before "wave 10"."""
    number = _number(name)
    parts = [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
    return math.inf if math.isnan(number) else number, parts
