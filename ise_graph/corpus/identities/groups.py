"""Which tokens are compared with which, and which documents a shuffle must keep together."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.identities import NON_POLAR, UNLABELED
from ise_graph.corpus.identities.clusters import FEWEST_UNITS, Clusters, Units
from ise_graph.corpus.identities.columns import Choice, Column, Step, parts_of, title
from ise_graph.corpus.mentions import Mentions
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, NotFoundError, listing

__all__ = ["FEWEST_UNITS", "Choice", "Grouping", "Groups", "Step"]

_MOST_GROUPS = 100


@dataclass(frozen=True, eq=False)
class Groups:
    """``sides`` has each token's group, as a place in ``names``, and -1 for the tokens of no group.

    ``units`` numbers each token's unit: its document, or the cluster of its document. Units are taken
    to be independent of each other, and tokens never are. ``unit`` says what they are, in the plural.
    """

    names: tuple[str, ...]
    sides: NDArray[np.signedinteger]
    units: NDArray[np.int32]
    testable: bool = True
    notes: tuple[str, ...] = ()
    unit: str = "documents"

    def presence(self) -> NDArray[np.bool_]:
        """Units x sides: whether the unit has a token there."""
        present = np.zeros((int(self.units.max(initial=0)) + 1, len(self.names) + 1), bool)
        present[self.units, self.sides] = True
        return present[:, :-1]

    def shuffled(self, random: np.random.Generator) -> Self:
        """The placebo: units trade groups, and a unit that is in several renames its parts at random."""
        present = self.presence()
        places = np.arange(len(self.names)).astype(self.sides.dtype)
        moves = random.permuted(np.tile(places, (len(present), 1)), axis=1)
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
        self._labeled, self._by = labeled, by
        corpus = labeled.corpus
        if not len(corpus):
            raise InputError("The corpus has no documents, so there are no groups. `ise add` adds some.")
        # The sentiment rule picks its polar words by their labels, so the labels are the groups.
        self._by_token = by is None and labeled.kind in ("topic", "tags")
        if self._by_token:
            column = Column("identity", [(name,) for name in labeled.identities])
        elif by is None:
            column = Column("label", [d.labels or (UNLABELED,) for d in corpus.documents])
        else:
            column = Column.of(corpus, by).united()
        self.column = column if step is None else column.binned(step)
        self.names = self.column.names
        self._clusters = Clusters(corpus, cluster, column.name)

    @cached_property
    def units(self) -> Units:
        """The units that suit all the groups at once."""
        return self._units(self._places())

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
    def notes(self) -> list[str]:
        """Which spellings were merged, and how many documents are in no group."""
        blank = sum(not row for row in self.column.values)
        left = [f"Documents without a usable value of {self.column.name!r} ({blank:,}) were left out."]
        return self.column.notes + left * bool(blank)

    def members(self, choice: Choice) -> NDArray[np.bool_]:
        """For each token, whether it is in this group."""
        return self._for_tokens(self.column.having(self.choose(choice)))

    def holds(self, choice: Choice, mentions: Mentions) -> NDArray[np.bool_]:
        """For each mention, whether it is in this group."""
        if self._by_token:
            return self.members(choice)[mentions.positions] & mentions.among_tokens
        return self.column.having(self.choose(choice))[mentions.rows]

    def split(
        self,
        a: Choice | None = None,
        b: Choice | None = None,
        *more: Choice,
        units: Units | None = None,
        periods: Self | None = None,
    ) -> Groups:
        """Groups, each a value, several values, or a range. One is set against the rest, and none is all.

        Unless ``units`` are given, they are those that suit these groups, within each of the ``periods``.
        """
        choices = [choice for choice in (a, b, *more) if choice is not None] or self._all()
        names, parts = [title(choice) for choice in choices], [self.choose(choice) for choice in choices]
        if len(parts) == 1:
            names, parts = [*names, "the rest"], [*parts, set(self._named()) - parts[0]]
        if shared := sorted(name for name in set().union(*parts) if sum(name in part for part in parts) > 1):
            raise InputError(f"Both groups hold {listing(shared)}. Name groups that differ.")
        inside = np.array([self.column.having(part) for part in parts])
        if len(choices) == 1:
            inside[1] &= ~inside[0]
        sides = np.where(inside.sum(axis=0) == 1, inside.argmax(axis=0), -1)
        units = units or self._units(sides, periods)
        notes = [*self._caveats(), *units.notes]
        if both := (inside.sum(axis=0) > 1).sum():
            notes.append(
                f"Documents in {'both' if len(parts) == 2 else 'several'} groups ({both:,}) were left out."
            )
        notes += self.notes
        topics = self._by_token and self._labeled.kind == "topic"
        sides = self._for_tokens(sides.astype(np.min_scalar_type(-len(names))))
        numbers = np.repeat(units.numbers, self._labeled.corpus.lengths)
        return Groups(tuple(names), sides, numbers, not topics, tuple(notes), units.name)

    def choose(self, choice: Choice) -> set[str]:
        """The values that a group's description stands for."""
        for part in parts_of(choice) if self._by is None else ():
            if self.column.find(part):
                continue
            if part == NON_POLAR:
                problem = f"{NON_POLAR} is a set of words, not of documents, so it cannot be compared."
            else:
                problem = (
                    f"There is no group {title(part)!r} (to compare by a column, add "
                    f"{option('by', 'COLUMN')})."
                )
            raise NotFoundError(f"{problem} {self.column.offer(part)}")
        return self.column.choose(choice)

    def _named(self) -> list[str]:
        return [name for name in self.names if name != UNLABELED]

    def _all(self) -> list[Choice]:
        if not 2 <= len(names := self._named()) <= _MOST_GROUPS:
            raise InputError(
                f"A test over all groups takes 2 to {_MOST_GROUPS}, and there are {len(names):,}. Name the "
                f"groups, choose another column with {option('by')}, or gather numbers and dates with "
                f"{option('step')}."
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
                f"p-values or intervals. To test groups that you know of, add {option('by', 'COLUMN')}."
            )
        elif self._by_token:
            notes.append(
                "If the tags were assigned by reading the text, as parts of speech are, their contexts "
                "differ by construction, and a small p-value says no more than that."
            )
        return notes

    def _places(self) -> NDArray[np.int64]:
        """Each document's group, or -1 if it is in none or in several."""
        places = {name: place for place, name in enumerate(self._named())}
        return np.array([places.get(row[0], -1) if len(row) == 1 else -1 for row in self.column.values])

    def _units(self, sides: NDArray[np.integer], periods: Self | None = None) -> Units:
        if self._by_token:  # no document is in one group
            return self._clusters.units(np.full(len(self._labeled), -1))
        if periods:
            own = periods._places()
            sides = np.where((sides >= 0) & (own >= 0), own * (sides.max() + 1) + sides, -1)
        return self._clusters.units(sides)


def require_enough_units(groups: Groups) -> Groups:
    """Refuse groups that cannot be tested, and warn of those in which little can be found."""
    present = groups.presence()
    counts = present.sum(axis=0)
    (a, first), (b, second) = ((int(counts[s]), groups.names[s]) for s in sorted(np.argsort(counts)[:2]))
    sizes = f"{first!r} has {a:,} {groups.unit} and {second!r} has {b:,}"
    if min(a, b) < FEWEST_UNITS:
        raise InputError(
            f"{sizes}. With fewer than {FEWEST_UNITS} on a side, a difference between the groups cannot be "
            "told from one between their members. Compare larger groups. `ise senses` describes a word "
            "in each identity without a test."
            + f" With {option('cluster', 'none')}, the test is of these few alone."
            * groups.unit.endswith("clusters")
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
