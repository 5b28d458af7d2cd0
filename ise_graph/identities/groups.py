"""Which tokens are compared with which, and which documents a shuffle must keep together."""

import math
import shlex
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.identities import NON_POLAR, UNLABELED
from ise_graph.identities.columns import Choice, Column, Step, parts_of, title
from ise_graph.identities.filters import Where, filtered
from ise_graph.runtime.errors import InputError, NotFoundError, listing
from ise_graph.text.corpus import Corpus, LabeledCorpus

__all__ = ["FEWEST_UNITS", "Choice", "Grouping", "Groups", "Step", "Where", "filtered"]

FEWEST_UNITS = 3
_MOST_GROUPS = 100


@dataclass(frozen=True, eq=False)
class Groups:
    """``sides`` has each token's group, as a place in ``names``, and -1 for the tokens of no group.

    ``units`` numbers each token's unit: its document, or the cluster of its document. Units are taken
    to be independent of each other, and tokens never are.
    """

    names: tuple[str, ...]
    sides: NDArray[np.int8]
    units: NDArray[np.int32]
    testable: bool = True
    notes: tuple[str, ...] = ()

    def presence(self) -> NDArray[np.bool_]:
        """Units x sides: whether the unit has a token there."""
        present = np.zeros((int(self.units.max(initial=0)) + 1, len(self.names) + 1), bool)
        present[self.units, self.sides] = True
        return present[:, :-1]

    def shuffled(self, random: np.random.Generator) -> Self:
        """The placebo: units trade groups, and a unit that is in several renames its parts at random."""
        present = self.presence()
        moves = random.permuted(np.tile(np.arange(len(self.names), dtype=np.int8), (len(present), 1)), axis=1)
        single = present.sum(axis=1) == 1
        moves[single] = random.permutation(present[single].argmax(axis=1))[:, None]
        sides = np.where(self.sides >= 0, moves[self.units, self.sides], self.sides)
        note = "Placebo: the groups were shuffled, so whatever differs here differs by chance."
        return replace(self, sides=sides, notes=(note, *self.notes))


class Grouping:
    """Divides a corpus by its identities, or by the column ``by``, which ``step`` gathers into periods."""

    def __init__(
        self,
        labeled: LabeledCorpus,
        by: str | None = None,
        cluster: str | None = None,
        step: Step | None = None,
    ) -> None:
        self._labeled, self._by, self._cluster = labeled, by, cluster
        corpus = labeled.corpus
        if not len(corpus):
            raise InputError("The corpus has no documents, so there are no groups. `ise add` adds some.")
        # The sentiment rule picks its polar words by their labels, so the labels are the groups.
        self._by_token = by is None and labeled.kind in ("topic", "tags")
        if self._by_token:
            column = Column("identity", [(name,) for name in labeled.identities])
        elif by is None:
            column = Column("label", [d.labels[:1] or (UNLABELED,) for d in corpus.documents])
        else:
            column = Column.of(corpus, by).united()
        self.column = column if step is None else column.binned(step)
        self.names = self.column.names
        units, self._copies = _units(corpus, cluster)
        self.units = np.repeat(units, corpus.lengths)

    @property
    def ordered(self) -> list[str]:
        """The groups in order of size or time. Dates that can be read in two ways are an error."""
        self.column.require_order()
        return self._named()

    @property
    def numeric(self) -> bool:
        """Whether the groups are numbers or dates, so that a range can name several."""
        return self.column.scale is not None

    @property
    def unit(self) -> str:
        """What the units are, in the plural."""
        if self._cluster is not None:
            return f"{self._cluster!r} clusters"
        return "different documents" if self._copies else "documents"

    @property
    def notes(self) -> list[str]:
        """Which spellings were merged, and how many documents are in no group."""
        blank = sum(not row for row in self.column.values)
        left = [f"Documents without a usable value of {self.column.name!r} ({blank:,}) were left out."]
        return self.column.notes + left * bool(blank)

    def members(self, choice: Choice) -> NDArray[np.bool_]:
        """For each token, whether it is in this group."""
        return self._for_tokens(self.column.having(self.choose(choice)))

    def split(self, a: Choice | None = None, b: Choice | None = None, *more: Choice) -> Groups:
        """Groups, each a value, several values, or a range. One is set against the rest, and none is all."""
        choices = [choice for choice in (a, b, *more) if choice is not None] or self._all()
        names, parts = [title(choice) for choice in choices], [self.choose(choice) for choice in choices]
        if len(parts) == 1:
            names, parts = [*names, "the rest"], [*parts, set(self._named()) - parts[0]]
        if shared := sorted(name for name in set().union(*parts) if sum(name in part for part in parts) > 1):
            raise InputError(f"Both groups hold {listing(shared)}. Name groups that differ.")
        inside = np.array([self.column.having(part) for part in parts])
        sides = np.where(inside.sum(axis=0) == 1, inside.argmax(axis=0), -1).astype(np.int8)
        notes = self._caveats()
        if both := (inside.sum(axis=0) > 1).sum():
            notes.append(
                f"Documents in {'both' if len(parts) == 2 else 'several'} groups ({both:,}) were left out."
            )
        notes += self.notes
        if not self._by_token:
            notes += self._cluster_advice(sides)
        topics = self._by_token and self._labeled.kind == "topic"
        return Groups(tuple(names), self._for_tokens(sides), self.units, not topics, tuple(notes))

    def choose(self, choice: Choice) -> set[str]:
        """The values that a group's description stands for."""
        for part in parts_of(choice) if self._by is None else ():
            if self.column.find(part):
                continue
            if part == NON_POLAR:
                problem = f"{NON_POLAR} is a set of words, not of documents, so it cannot be compared."
            else:
                problem = f"There is no group {title(part)!r} (to compare by a column, add --by COLUMN)."
            raise NotFoundError(f"{problem} {self.column.offer(part)}")
        return self.column.choose(choice)

    def _named(self) -> list[str]:
        return [name for name in self.names if name != UNLABELED]

    def _all(self) -> list[Choice]:
        if not 2 <= len(names := self._named()) <= _MOST_GROUPS:
            raise InputError(
                f"A test over all groups takes 2 to {_MOST_GROUPS}, and there are {len(names):,}. Name the "
                "groups, choose another column with --by, or gather numbers and dates with --step."
            )
        return list(names)

    def _for_tokens(self, values: NDArray[Any]) -> NDArray[Any]:
        if self._by_token:
            return values[self._labeled.token_identities]
        return np.repeat(values, self._labeled.corpus.lengths)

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
        if self._cluster is not None or sides.max() != 1:
            return []
        documents = [self._labeled.corpus.documents[row] for row in np.flatnonzero(sides >= 0).tolist()]
        sides = sides[sides >= 0]
        for column in dict.fromkeys(key for document in documents for key in document.metadata):
            values = [document.metadata.get(column) for document in documents]
            if column == self.column.name or not all(isinstance(value, str | int) for value in values):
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
    counts = present.sum(axis=0)
    (a, first), (b, second) = ((int(counts[s]), groups.names[s]) for s in sorted(np.argsort(counts)[:2]))
    sizes = f"{first!r} has {a:,} {unit} and {second!r} has {b:,}"
    if min(a, b) < FEWEST_UNITS:
        raise InputError(
            f"{sizes}. With fewer than {FEWEST_UNITS} on a side, a difference between the groups cannot be "
            "told from one between their members. Compare larger groups. `ise senses` describes a word "
            "in each identity without a test."
        )
    if min(a, b) >= 10 or not groups.testable:
        return groups
    both = int(present.all(axis=1).sum())
    floor = smallest_p(a - both, b - both, both) if len(counts) == 2 else 0
    note = f"{sizes}. So few can show only large differences, and the intervals are rough"
    note += f"; no p-value can be below {floor:.2g}." if floor >= 1e-4 else "."
    return replace(groups, notes=(*groups.notes, note))


def smallest_p(only_a: int, only_b: int, both: int) -> float:
    """One over the number of different ways to deal the units into two groups."""
    ways = math.lgamma(only_a + only_b + 1) - math.lgamma(only_a + 1) - math.lgamma(only_b + 1)
    # When the sides are as large, each deal has a mirror image with the same distance.
    return min(1.0, math.exp(-ways - (both - (only_a == only_b)) * math.log(2)))


def _units(corpus: Corpus, cluster: str | None) -> tuple[NDArray[np.int32], int]:
    """Each document's unit, and how many documents joined a unit as a copy of its text."""
    if cluster is None:
        keys: list[Any] = [tokens.tobytes() for tokens in np.split(corpus.tokens, corpus.offsets[1:-1])]
    else:
        keys = list(Column.of(corpus, cluster).values)
        if any(len(key) > 1 for key in keys):
            raise InputError(f"Some documents have several values of {cluster!r}, and a cluster needs one.")
    numbers: dict[Any, int] = {}
    units = [numbers.setdefault(key or row, len(numbers)) for row, key in enumerate(keys)]
    return np.array(units, np.int32), len(units) - len(numbers) if cluster is None else 0
