"""The ways in which the report divides the texts: by identity, by a column, and by period."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.identities import UNLABELED
from ise_graph.corpus.identities.columns import Column, Step
from ise_graph.corpus.identities.groups import Grouping
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

_MOST_PERIODS = 14
_YEARS = (1400, 2100)  # a column of whole numbers within these is taken for years
_DATE_STEPS: dict[Step, float] = {"day": 1 / 365, "week": 7 / 365, "month": 1 / 12, "quarter": 1 / 4}
_YEAR_STEPS = (1, 2, 5, 10, 20, 25, 50, 100)


@dataclass(frozen=True, eq=False)
class Division:
    """``by`` is a column, or None for the identities. ``time`` says whether the groups are periods."""

    labeled: LabeledCorpus
    grouping: Grouping
    by: str | None = None
    time: bool = False
    step: Step | None = None

    @property
    def by_token(self) -> bool:
        return self.by is None and self.labeled.kind in ("topic", "tags")

    @property
    def names(self) -> list[str]:
        return [name for name in self.grouping.names if name != UNLABELED]

    def title(self, name: str) -> str:
        """A period of several years is named by its first, which a reader would take for that year alone."""
        if isinstance(self.step, int) and self.step > 1 and name.isdigit():
            return f"{name}–{int(name) + self.step - 1}"
        return name

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.grouping.names)}

    @cached_property
    def sets(self) -> dict[tuple[str, ...], int]:
        """A number for each set of groups that a document or a token is in."""
        return {row: place for place, row in enumerate(dict.fromkeys(self.grouping.column.values))}

    def sets_at(self, rows: NDArray[np.integer], positions: NDArray[np.integer]) -> NDArray[np.int32]:
        """The sets of the tokens at ``positions``, which are in the documents at ``rows``."""
        codes = np.array([self.sets[row] for row in self.grouping.column.values], np.int32)
        return codes[self.labeled.token_identities[positions] if self.by_token else rows]

    def sizes(self) -> "pd.Series[int]":
        """Each group's number of tokens."""
        values, labeled = self.grouping.column.values, self.labeled
        tokens = np.bincount(labeled.token_identities, minlength=len(values))
        frame = pd.DataFrame({"name": values, "size": tokens if self.by_token else labeled.corpus.lengths})
        return frame.explode("name").groupby("name")["size"].sum().reindex(self.names)

    def described(self) -> dict[str, Any]:
        """As the page needs it."""
        grouping, scale = (
            self.grouping,
            self.time and Column.of(self.labeled.corpus, self.by or "label").scale,
        )
        counts = Counter(name for row in grouping.column.values for name in row)
        return {
            "by": self.by,
            "time": self.time,
            "ordered": grouping.numeric,
            "names": grouping.names,
            "titles": list(map(self.title, grouping.names)),
            "texts": None if self.by_token else [counts[name] for name in grouping.names],
            "unlabeled": self.places.get(UNLABELED),
            "span": scale and [end(scale.spans, key=scale.spans.__getitem__) for end in (min, max)],
            "sets": [[self.places[name] for name in row] for row in self.sets],
            "unit": grouping.units.name,
            "notes": [*grouping.notes, *grouping.units.notes],
        }


def divide(labeled: LabeledCorpus, by: str | None, time: str | None, cluster: str | None) -> list[Division]:
    """The identities come first. Without ``time``, the periods are of the first column of dates or years."""
    identities = Grouping(labeled, None, cluster)
    dated = labeled.kind == "category" and _is_time(identities.column)
    few = len(identities.names) <= _MOST_PERIODS
    divisions = [Division(labeled, identities, time=dated and few)]
    if time is None and not dated:
        time = _time_column(labeled)
    elif time is None and not few:
        time = "label"
    if by is not None and by != time:
        divisions.append(Division(labeled, Grouping(labeled, by, cluster), by))
    if time is not None:
        step = _step(Column.of(labeled.corpus, time))
        divisions.append(Division(labeled, Grouping(labeled, time, cluster, step), time, True, step))
    return divisions


def _time_column(labeled: LabeledCorpus) -> str | None:
    for name in dict.fromkeys(key for document in labeled.corpus.documents for key in document.metadata):
        column = Column.of(labeled.corpus, name)
        if column.scale and column.scale.doubt:
            log.warning(
                f"The dates in {name!r} can be read with the day or the month first, so nothing is shown "
                f"over time. Give {option('time', 'COLUMN')} as '{name}:dmy' or '{name}:mdy'."
            )
        elif _is_time(column):
            return name
    return None


def _is_time(column: Column) -> bool:
    scale = column.scale
    if scale is None or scale.doubt or len(scale.spans) < 2:
        return False
    starts = (span.start for span in scale.spans.values())
    return scale.kind == "date" or all(_YEARS[0] <= year <= _YEARS[1] and year % 1 == 0 for year in starts)


def _step(column: Column) -> Step | None:
    """The finest step that leaves few enough periods to draw."""
    column.require_order()
    if column.scale is None:
        raise InputError(
            f"{option('time')} needs a column of dates or numbers, which {column.name!r} is not."
        )
    if len(column.names) <= _MOST_PERIODS:
        return None
    extent = np.nanmax(column.numbers()) - np.nanmin(column.numbers())
    steps: dict[Step, float] = {step: step for step in _YEAR_STEPS}
    if column.scale.kind == "date":
        steps = _DATE_STEPS | steps
    fitting = (step for step, size in steps.items() if extent / size < _MOST_PERIODS - 1)
    return next(fitting, int(10 ** np.ceil(np.log10(max(extent, 1) / _MOST_PERIODS))))
