"""Words over periods: each period against a baseline, or the gap between groups within each."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ise_graph.comparison.contexts import Term
from ise_graph.comparison.contrast import Contrast, Study
from ise_graph.comparison.evidence import Evidence
from ise_graph.comparison.measures import Measured, measure, shares
from ise_graph.comparison.ranking import corrected, meaning_names, record_of
from ise_graph.identities.groups import FEWEST_UNITS, Choice, Grouping, Groups
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, listing

PREVIOUS = "previous"
SHUFFLES = 4999
_MOST_GROUPS = 100
_BASELINE_MENTIONS = 100
_THIN_UNITS = 6
_TEST_COLUMNS = ["effect", "null_low", "null_high", "p", "q"]
_COLUMNS = ["group", "against", *_TEST_COLUMNS, "mentions", "documents", "per_million", "contexts", "quotes"]


def trace_word(
    study: Study, grouping: Grouping, term: Term, *, against: Choice | None = None
) -> pd.DataFrame:
    """A row a group, each compared with ``against``: a group, "previous", or by default the earliest.

    Groups with too few documents of the word are listed without a test, and are nobody's baseline.
    """
    names, records, units, notes, thin = periods_of(grouping), {}, {}, list[str](), []
    with progress.task("Tracing", total=2 * len(names)) as task:
        for name in names:
            groups = grouping.split(name, units=grouping.units)
            records[name], units[name] = _describe(Contrast(study.contexts, groups), term)
            task.advance()
        counts = {name: record["mentions"] for name, record in records.items()}
        for name, baseline in _baselines(grouping, units, counts, against).items():
            contrast = study.contrast(grouping.split(name, baseline, units=grouping.units))
            if measured := measure(contrast, contrast.find(term)):
                records[name] |= {
                    "against": contrast.groups.names[1],
                    **_test(contrast, measured, study.seed),
                }
                thin += [name] * (contrast.groups.testable and min(measured.difference.sizes) < _THIN_UNITS)
            notes += contrast.groups.notes
            task.advance()
    unit = grouping.units.name
    table = _frame([{"group": name, **record} for name, record in records.items()], _COLUMNS)
    if table["effect"].isna().all():
        raise InputError(
            f"No two groups both have {term.name!r} in {FEWEST_UNITS} {unit}, so there is "
            "nothing to test. Make the groups larger with --step, or choose another baseline with --against."
            + " With --cluster none, documents count."
            * unit.endswith("clusters")
        )
    if thin:
        notes.append(
            f"For {listing(thin, 5)}, one side has the word in fewer than {_THIN_UNITS} {unit}. "
            "Even a large change can stay inside such a band. A larger --step or a wider --against helps."
        )
    table = corrected(table)
    table.attrs = {"word": term.name, "notes": list(dict.fromkeys(notes)), "ordered": grouping.numeric}
    return table


def trace_gap(study: Study, groups: Groups, periods: Grouping, terms: Sequence[Term]) -> pd.DataFrame:
    """A row for each term in each period: how the groups differ within that period."""
    names, records = periods_of(periods), list[dict[str, Any]]()
    with progress.task("Comparing the groups in each period", total=len(names)) as task:
        for name in names:
            inside = replace(groups, sides=np.where(periods.members(name), groups.sides, np.int8(-1)))
            own: list[dict[str, Any]] = [{"word": term.name, "period": name} for term in terms]
            with suppress(InputError):  # the controls leave nothing to compare in this period
                contrast = study.contrast(inside)
                for record, term in zip(own, terms, strict=True):
                    if measured := measure(contrast, found := contrast.find(term)):
                        record |= record_of(contrast, Evidence(contrast, 6, 1), found, measured)
                        record |= _test(contrast, measured, study.seed)
            records += own
            task.advance()
    places = {term.name: place for place, term in enumerate(terms)}
    records.sort(key=lambda record: places[record["word"]])
    table = _frame(records, ["word", "period", "effect", "low", "high", *_TEST_COLUMNS[1:]])
    if table["effect"].isna().all():
        raise InputError(
            f"In no period do two groups each have {listing(places, 5)} in {FEWEST_UNITS} documents or "
            f"clusters. "
            "Make the periods longer with --step."
        )
    table = corrected(table)
    table.attrs = dict(zip("ab", groups.names, strict=False)) if len(groups.names) == 2 else {}
    table.attrs |= {"groups": list(groups.names), "notes": [*groups.notes, *periods.notes]}
    return table


def periods_of(grouping: Grouping) -> list[str]:
    if len(names := grouping.ordered) > _MOST_GROUPS:
        raise InputError(
            f"{len(names):,} groups are too many to trace. Merge them: --step 10 turns years into decades."
        )
    return names


def _earliest(grouping: Grouping, units: dict[str, int], counts: dict[str, int]) -> str:
    """The default baseline. A thin one would widen every band, so numbered groups are pooled."""
    spans = grouping.column.scale.spans if grouping.column.scale else {}
    if not (used := [name for name, count in counts.items() if count and name in spans]):
        return next(name for name in units if units[name] >= max(FEWEST_UNITS, max(units.values()) / 2))
    total, held = np.cumsum([[counts[name], units[name]] for name in used], axis=0).T
    enough = min(int(np.searchsorted(total, _BASELINE_MENTIONS)), len(used) // 3 - 1)
    last = min(max(enough, int(np.searchsorted(held, FEWEST_UNITS))), len(used) - 1)
    return f"{used[0]}..{used[last]}" if last else used[0]


def _baselines(
    grouping: Grouping, units: dict[str, int], counts: dict[str, int], against: Choice | None
) -> dict[str, Choice]:
    """What each group that can be tested is compared with."""
    names = [name for name, count in units.items() if count >= FEWEST_UNITS]
    if not names or (isinstance(against, str) and against == PREVIOUS and PREVIOUS not in units):
        return {name: before for before, name in pairwise(names)}
    if against is None:
        against = _earliest(grouping, units, counts)
    inside = grouping.choose(against)
    return {name: against for name in names if name not in inside}


def _describe(contrast: Contrast, term: Term) -> tuple[dict[str, Any], int]:
    """A word in one group, set against all the others, and how many of the group's units hold it."""
    found = contrast.find(term)
    own = found.positions[found.sides == 0]
    record: dict[str, Any] = {"mentions": len(own), "documents": contrast.documents(found)[0]}
    record["per_million"] = 1e6 * len(own) / max(contrast.tokens[0], 1)
    record |= Evidence(contrast, contexts=6, quotes=1).of(found, 0)[0].columns()
    if term.meanings:
        record |= meaning_names(term) | {"shares": shares(found, 0)}
    return record, len(np.unique(contrast.groups.units[own]))


def _test(contrast: Contrast, measured: Measured, seed: int) -> dict[str, Any]:
    if not contrast.groups.testable:
        return {"effect": measured.effect[0]}
    shuffled = measured.difference.shuffled(SHUFFLES, np.random.default_rng(seed))
    values = measured.effect[0], *measured.band(shuffled), measured.difference.p_value(shuffled)
    return dict(zip(_TEST_COLUMNS, values, strict=False))


def _frame(records: Sequence[dict[str, Any]], first: Sequence[str]) -> pd.DataFrame:
    columns = dict.fromkeys([*first, *(key for record in records for key in record)])
    return pd.DataFrame(records, columns=list(columns))
