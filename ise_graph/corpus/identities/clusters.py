"""Which documents a test or an interval must keep together: an author's, or the copies of one text."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.copies import Copies
from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.identities.columns import Column
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError

FEWEST_UNITS = 3
NONE = "none"

_SOURCE = re.compile(
    r"author|autor|auteur|speaker|sprecher|writer|user|sender|person|participant|respondent|interviewee"
    r"|reviewer|customer|account|president|member|(?<![a-z])(?:id|name|from)(?![a-z])",
    re.IGNORECASE,
)
_MANY = 20  # clusters, of which keeping each together costs little
_NESTED, _LEANING = 0.5, 0.1  # the agreement that any column needs, and one that is named as a source is
_SHARED = 0.1  # of the documents must have their value in common with an earlier one
_READ, _READ_EACH = 1_500, 25  # documents whose words are compared, in all and of one cluster
_BEYOND_CHANCE = 3.5  # standard errors
_TESTABLE = 2 / 3  # of the documents must be in groups with enough clusters


class Units(NamedTuple):
    """``numbers`` has each document's unit, and ``name`` says what they are, in the plural."""

    numbers: NDArray[np.int32]
    name: str
    notes: tuple[str, ...] = ()


class Clusters:
    """``cluster`` is a column, "none", or None for whichever column shows clusters, other than ``by``."""

    def __init__(self, corpus: Corpus, cluster: str | None, by: str) -> None:
        self._corpus, self._by, self._given = corpus, by, None
        if isinstance(cluster, str) and cluster.casefold() == NONE:
            self._given = self.documents
        elif cluster is not None:
            column = Column.of(corpus, cluster)
            if any(len(row) > 1 for row in column.values):
                raise InputError(
                    f"Some documents have several values of {cluster!r}, and a cluster needs one."
                )
            self._given = self._of(column)

    @cached_property
    def documents(self) -> Units:
        """Each document is a unit, with its copies."""
        numbers = Copies.of_documents(self._corpus).numbers
        if copies := len(numbers) - 1 - int(numbers.max()):
            note = f"Documents that repeat another ({copies:,}) count as one with it in tests and intervals."
            return Units(numbers, "different documents", (note,))
        return Units(numbers, "documents")

    def units(self, groups: NDArray[np.integer]) -> Units:
        """The units that suit these groups of the documents, in which -1 is no group."""
        if self._given:
            return self._given
        shown = sorted(self._shown(groups), key=lambda found: found[0], reverse=True)
        for _, column, units, testable in shown:
            if testable:
                note = (
                    f"Documents with one value of {column.name!r} are not independent, so tests and "
                    "intervals keep them together. To take each by itself, give "
                    f"{option('cluster', 'none')}."
                )
                return units._replace(notes=(note,))
        notes = [
            f"The groups have too few values of {column.name!r} for a test between those. P-values and "
            "intervals take documents as independent, and hold for these few alone, not for others like them."
            for (source, _), column, *_ in shown
            if source
        ]
        return self.documents._replace(notes=(*self.documents.notes, *notes[:1]))

    def _shown(self, groups: NDArray[np.integer]) -> Iterator[tuple[tuple[bool, float], Column, Units, bool]]:
        """The columns whose values keep to one group, as authors do to parties, each after its rank.

        Unless its name says that it holds sources, a column's clusters must show in the texts too.
        """
        inside = groups >= 0
        for column, units in self._candidates:
            filled = inside & np.array([bool(row) for row in column.values])
            numbers, source = units.numbers[filled], bool(_SOURCE.search(column.name))
            count = len(np.unique(numbers))
            # A few numbers are more likely a rating or a year than somebody's id.
            if count >= (1 - _SHARED) * len(numbers) or (count < _MANY and column.scale and not source):
                continue
            agreement = _agreement(numbers, groups[filled])
            if agreement < (_LEANING if source else _NESTED) and not (source and count >= _MANY):
                continue
            cells = np.unique(np.column_stack([groups, units.numbers])[inside], axis=0)
            held, sizes = np.bincount(cells[:, 0]), np.bincount(groups[inside])
            if held.max() == 1:  # it only names the groups
                continue
            if source or _resemble(self._corpus, np.flatnonzero(filled), numbers, groups[filled]):
                enough = held >= FEWEST_UNITS
                testable = enough.sum() > 1 and sizes[enough].sum() >= _TESTABLE * sizes.sum()
                yield (source, agreement * len(numbers) / count), column, units, bool(testable)

    @cached_property
    def _candidates(self) -> list[tuple[Column, Units]]:
        names = dict.fromkeys(key for document in self._corpus.documents for key in document.metadata)
        columns = (Column.of(self._corpus, name) for name in names | {"label": None} if name != self._by)
        return [(c, self._of(c)) for c in columns if len(set(c.values)) < len(c.values)]

    def _of(self, column: Column) -> Units:
        """A document without a value stands alone, with its copies."""
        pairs = zip(column.values, self.documents.numbers.tolist(), strict=True)
        return Units(Copies.of(row or own for row, own in pairs).numbers, f"{column.name!r} clusters")


def _agreement(units: NDArray[np.integer], groups: NDArray[np.integer]) -> float:
    """How often two documents of a unit are in one group: 0 is as any two are, and 1 is always."""

    def pairs(*keys: NDArray[np.integer]) -> float:
        sizes = np.unique(np.column_stack(keys), axis=0, return_counts=True)[1]
        return float(sizes @ (sizes - 1.0))

    chance = pairs(groups) / (len(groups) * (len(groups) - 1))
    return (pairs(units, groups) / pairs(units) - chance) / (1 - chance) if chance < 1 else 0.0


def _resemble(
    corpus: Corpus, rows: NDArray[np.intp], units: NDArray[np.integer], groups: NDArray[np.integer]
) -> bool:
    """Whether documents of one unit share more of their words than other documents of their group do."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"row": rows, "unit": random.permutation(units.max() + 1)[units], "group": groups})
    frame = frame[frame.duplicated("unit", keep=False)].sample(frac=1, random_state=random)
    frame = frame.groupby("unit").head(_READ_EACH).sort_values("unit", kind="stable").head(_READ)
    rows, units, groups = frame.to_numpy().T
    places = np.repeat(np.arange(len(rows)), corpus.lengths[rows]), corpus.tokens[corpus.positions(rows)]
    words = csr_array((np.ones(len(places[0])), places), (len(rows), len(corpus.words))).sqrt()
    sizes = np.sqrt(corpus.lengths[rows].clip(1))
    cosines = (words @ words.T).toarray() / np.outer(sizes, sizes)
    excess, variance = 0.0, 0.0
    for group in np.unique(groups):
        if (size := int((own := groups == group).sum())) < 4:
            continue
        # Without each document's general likeness to others, the pairs are nearly uncorrelated.
        others = ~np.eye(size, dtype=bool)
        pairs = cosines[np.ix_(own, own)] * others
        general = pairs.sum(axis=0) / (size - 2)
        pairs += general.sum() / (size - 1) - general - general[:, None]
        together = others & (units[own] == units[own, None])
        excess += pairs[together].sum() / 2
        variance += pairs[others].var() * together.sum() / 2 * (1 - together.sum() / others.sum())
    return bool(excess > _BEYOND_CHANCE * np.sqrt(variance) + 1e-9)
