"""A column of the documents as people type it, and the ways to name some of its values."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.labels import label_key, spellings, tidy_label
from ise_graph.corpus.names import key, says_date, says_day, says_no_date
from ise_graph.corpus.scales import PERIODS, Scale, Span, find_digit_dates, find_scale, period_of
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, NotFoundError, listing, suggestion

Choice = str | float | date | Sequence[str | float | date]
Step = float | str

_READINGS = ("dmy", "mdy", "category", "linear")
_SEVERAL = (list, tuple, set, frozenset, range, np.ndarray, pd.Series, pd.Index)
_DATED = re.compile(r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![\d,])|[./](?:19|20)\d\d$")  # holds a year
_RANGES = [re.compile(rf"(.*?)\s*{mark}\s*(.*)") for mark in (r"\.\.(?!\.)", r"(?:\sto\s|–)", r"(?<=\w)-")]


class Column:
    """``values`` has a tuple for each document: empty for a blank, and several for a list."""

    def __init__(self, name: str, values: Sequence[tuple[str, ...]], reading: str | None = None) -> None:
        self.name, self.values, self.reading = name, values, reading
        self.notes: list[str] = []

    @classmethod
    def of(cls, corpus: Corpus, column: str) -> Self:
        """A metadata column or "label". A suffix, as in "date:dmy", says how to read it."""
        if not isinstance(column, str):
            raise InputError(f"A column is given by its name, such as 'year', not as {column!r:.60}.")
        columns = list(dict.fromkeys(name for document in corpus.documents for name in document.metadata))
        labels = corpus.columns.get("label") or ()
        known = list(dict.fromkeys(["label", *columns, *([labels] if isinstance(labels, str) else labels)]))
        name, _, reading = column.rpartition(":")
        if column in known or reading not in _READINGS:
            name, reading = column, ""
        if name not in known:
            name = next((other for other in known if key(other) == key(name)), name)
        if name not in known:
            raise NotFoundError(
                f"There is no column {name!r}. The columns are {listing(known)}.{suggestion(name, known)}"
            )
        cells = (d.metadata.get(name) if name in columns else d.labels for d in corpus.documents)
        rows = (cell if isinstance(cell, list | tuple) else [cell] for cell in cells)
        values = [tuple(filter(None, (_label(v) for v in row if not pd.isna(v)))) for row in rows]
        read = cls(name, values, reading or None)
        return read._merged(spellings(value for row in values for value in row))

    @cached_property
    def scale(self) -> Scale | None:
        """Where the values lie, if most of them are numbers or dates."""
        dated = says_date(self.name) or self._day_first is not None
        return (dated and self._digit_dates) or find_scale(list(self._counts), self._day_first)

    @cached_property
    def _digit_dates(self) -> Scale | None:
        serial = says_day(self.name) or self._day_first is not None
        return find_digit_dates(list(self._counts), self._day_first, serial)

    @property
    def _day_first(self) -> bool | None:
        return {"dmy": True, "mdy": False}.get(self.reading or "")

    def _as_dates(self) -> Self | None:
        """Numbers that could be dates, for a question that makes sense only if they are."""
        if not self.scale or self.scale.kind != "number" or says_no_date(self.name):
            return None
        if not self._digit_dates:
            least = min(span.start for span in self.scale.spans.values())
            if says_date(self.name) and least >= (1e4 if says_day(self.name) else 1e8):
                raise InputError(
                    f"{self.name!r} holds {self.names[0]!r}, which is no known date. Write it as YYYY-MM-DD."
                )
            return None
        dated = type(self)(self.name, self.values, self.reading)
        dated.scale, dated.notes = self._digit_dates, self.notes
        return dated

    @cached_property
    def names(self) -> list[str]:
        """The values: numbers and dates by size, and then text, in which "wave 2" is before "wave 10"."""
        spans = self.scale.spans if self.scale else {}

        def order(name: str) -> tuple[float, list[str]]:
            parts = [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
            return spans[name].start if name in spans else math.inf, parts

        return sorted(self._counts, key=order)

    def require_order(self) -> None:
        """Refuse to go by the order of dates that can be read in two ways."""
        if self.scale and self.scale.doubt:
            raise InputError(
                f"The dates in {self.name!r} are ambiguous: {self.scale.doubt!r} can be read with the day or "
                f"the month first, and the others do not settle it. Name the column as '{self.name}:dmy' "
                f"(day first) or '{self.name}:mdy' (month first), or write the dates as YYYY-MM-DD."
            )

    def united(self) -> Self:
        """With one name for each date or number, however many ways it was written."""
        if not self.scale or self.scale.doubt:
            return self
        # 1.1 and 1.10 may be two versions or sections.
        spans = {n: s[:2] for n, s in self.scale.spans.items() if s.moment or not re.search(r"\.\d*0$", n)}
        first = {span: name for name, span in reversed(spans.items())}
        return self._merged({name: first[span] for name, span in spans.items()})

    def binned(self, step: Step) -> Self:
        """Numbers rounded down to a multiple of ``step``, in which a date is its year; or dates by period."""
        size = {"decade": 10, "year": 1}.get(step, step) if isinstance(step, str) else step
        if size not in PERIODS and (not isinstance(size, Real) or not 0 < float(size) < math.inf):
            raise InputError(f"The step must be a number above 0 or one of {listing(PERIODS)}, not {step!r}.")
        if not self._counts:
            return self
        if isinstance(step, str) and (dated := self._as_dates()):
            return dated.binned(step)
        if not self.scale or self.scale.kind not in (("date",) if size in PERIODS else ("date", "number")):
            needs = (
                f"{option('step')} {step} needs dates"
                if size in PERIODS
                else f"{option('step')} needs numbers or dates"
            )
            raise InputError(f"{needs}, and {self.name!r} holds {self.names[-1]!r}.")
        if isinstance(size, str):
            self.require_order()
            bins = {name: period_of(s.moment, size) for name, s in self.scale.spans.items() if s.moment}
        else:
            numbers = {name: s.moment.year if s.moment else s.start for name, s in self.scale.spans.items()}
            bins = {
                name: _label(round(math.floor(round(number / size, 9)) * float(size), 9))
                for name, number in numbers.items()
            }
        values = [tuple(dict.fromkeys(bins[name] for name in row if name in bins)) for row in self.values]
        binned = type(self)(self.name, values)
        binned.notes = self.notes
        return binned

    def numbers(self) -> NDArray[np.float64]:
        """Each document's place on the scale, or NaN."""
        self.require_order()
        spans = self.scale.spans if self.scale else {}
        places = [spans[row[0]].start if row and row[0] in spans else np.nan for row in self.values]
        return np.array(places, np.float64)

    def having(self, names: set[str]) -> NDArray[np.bool_]:
        return np.array([not names.isdisjoint(row) for row in self.values], bool)

    def find(self, choice: Choice) -> set[str]:
        """The values that one value, a range such as "1900..1949", or a list with commas stands for."""
        if not isinstance(choice, str | Real | date | np.generic):
            raise InputError(
                f"A group is a value, a list of values, or a range such as '1900..1949', not {choice!r:.60}."
            )
        name = title(choice)
        if name in self._counts:
            return {name}
        if same := {known for known in self._counts if label_key(known) == label_key(name)}:
            return same
        ranges = (match.groups() for pattern in _RANGES if (match := pattern.fullmatch(name)))
        for low, high in ((name, name), *ranges):
            if name and (inside := self.between(low, high)):
                return inside
        parts = [self.find(part) for part in name.split(",")] if "," in name else []
        return set().union(*parts) if all(parts) else set()

    def choose(self, choice: Choice) -> set[str]:
        """As `find`, for a list too, and an error if a part names no value."""
        chosen: set[str] = set()
        for part in parts_of(choice):
            if not (found := self.find(part)):
                raise NotFoundError(f"No document has {title(part)!r} in {self.name!r}. {self.offer(part)}")
            chosen |= found
        return chosen

    def offer(self, choice: Choice) -> str:
        if not self.names:
            return "No document has any value there."
        return f"The groups are {listing(self.names)}.{suggestion(title(choice), self.names)}"

    def between(self, low: str, high: str) -> set[str]:
        """The values from ``low`` to the end of ``high``. An empty bound is open."""
        if not self.scale:
            return set()
        if any(map(_DATED.search, (low, high))) and (dated := self._as_dates()):
            return dated.between(low, high)
        first, last = (self._bound(text) if text else Span(-math.inf, math.inf) for text in (low, high))
        if first is None or last is None:
            return set()
        if any(text and not (text.isdigit() and len(text) <= 4) for text in (low, high)):
            self.require_order()
        return {name for name, span in self.scale.spans.items() if first.start <= span.start <= last.end}

    def _bound(self, text: str) -> Span | None:
        """A bound is read as the column's values are, or else in any way that gives the same kind."""
        assert self.scale
        if span := self.scale.read(text):
            return span
        alone = (self.scale.kind == "date" and find_digit_dates([text])) or find_scale([text])
        if alone and alone.kind == "number" and self.scale.kind == "date":
            return Span(alone.spans[text].start, alone.spans[text].end + 1 - 1e-9)
        return alone.spans[text] if alone and alone.kind == self.scale.kind and not alone.doubt else None

    @cached_property
    def _counts(self) -> Mapping[str, int]:
        return dict(Counter(name for row in self.values for name in row).most_common())

    def _merged(self, spelled: Mapping[str, str]) -> Self:
        changed = sorted((old, new) for old, new in spelled.items() if old != new)
        if not changed:
            return self
        values = [tuple(dict.fromkeys(spelled.get(name, name) for name in row)) for row in self.values]
        merged = type(self)(self.name, values, self.reading)
        examples = ", ".join(f"{old[:40]!r} as {new[:40]!r}" for old, new in changed[:5])
        merged.notes = [*self.notes, f"In {self.name!r}, spellings of one value are merged: {examples}."]
        return merged


def parts_of(choice: Any) -> Iterable[Any]:
    return [one for part in choice for one in parts_of(part)] if isinstance(choice, _SEVERAL) else [choice]


def title(choice: Choice) -> str:
    """A choice as it is shown."""
    return "+".join(map(_label, parts_of(choice)))


def _label(value: object) -> str:
    return value.isoformat().removesuffix("T00:00:00") if isinstance(value, date) else tidy_label(str(value))
