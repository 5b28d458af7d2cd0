"""A word over periods: each period against a baseline, or the gap between groups within each."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ise_graph.comparison.contrast import Contrast, contrasts
from ise_graph.comparison.difference import Difference
from ise_graph.comparison.evidence import Side
from ise_graph.comparison.ranking import DISCOVERY, Record, clearest, corrected, meaning_names, record_of
from ise_graph.comparison.uses import Reader, Uses
from ise_graph.corpus.identities.groups import FEWEST_UNITS, Choice, Grouping, Groups
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing

PREVIOUS = "previous"
_MOST_GROUPS = 100
_BASELINE_MENTIONS = 100
_THIN_UNITS = 6
_LEAST_TREND = 0.1  # of a word's mentions, that a meaning must gain or lose
_TEST_COLUMNS = ["effect", "null_low", "null_high", "p", "q", "changed"]


def trace_word(reader: Reader, grouping: Grouping, uses: Uses) -> tuple[pd.DataFrame, list[str]]:
    """A row a group, each compared with its baseline, and caveats.

    Groups with too few documents of the word are listed without a test, and are nobody's baseline.
    """
    records, units, notes, thin, testable = dict[str, Record](), dict[str, int](), list[str](), [], True

    def between(a: Choice, b: Choice) -> Contrast:
        return contrasts(reader, grouping.split(a, b, units=grouping.units))[0]

    for name in periods_of(grouping):
        records[name], units[name] = _describe(reader, grouping, uses, name)
    counts = {name: record["mentions"] for name, record in records.items()}
    baselines = _baselines(grouping, units, counts, reader.options.against)
    with progress.task("Tracing", total=len(baselines)) as task:
        for name, baseline in baselines.items():
            contrast = between(name, baseline)
            if found := contrast.measure(uses):
                records[name] |= {"against": contrast.names[1], **_test(found)}
                testable = contrast.groups.testable
                thin += [name] * (testable and min(found.sizes) < _THIN_UNITS)
            notes += contrast.groups.notes
            task.advance()
    unit, word = grouping.units.name, uses.mentions.word
    table = _frame(
        [{"group": name, **own} for name, own in records.items()], ["group", "against", *_TEST_COLUMNS]
    )
    if table["effect"].isna().all():
        raise InputError(
            f"No two groups both have {word!r} in {FEWEST_UNITS} {unit}, so there is nothing to test. Make "
            f"the groups larger with {option('step')}, or choose another baseline with {option('against')}."
            + f" With {option('cluster', 'none')}, documents count."
            * unit.endswith("clusters")
        )
    if thin:
        notes.append(
            f"For {listing(thin, 5)}, one side has the word in fewer than {_THIN_UNITS} {unit}. Even a large "
            f"change can stay inside such a band. A larger {option('step')} or a wider {option('against')} "
            "helps."
        )
    if uses.names is not None:
        used = [name for name in records if counts[name] and testable and grouping.numeric]
        trends = [_trends(between, uses, number, records, used) for number in sorted(uses.names)]
        table["trends"] = [[own.get(name, "") for own in trends] for name in records]
        table["summary"] = [
            "; ".join(
                f"{name} {trend}, {share:.0%}" for name, trend, share in zip(*row, strict=True) if trend
            )
            for row in zip(table["meanings"], table["trends"], table["shares"], strict=True)
        ]
    return corrected(table, testable, reader), list(dict.fromkeys(notes))


def trace_gap(reader: Reader, groups: Groups, periods: Grouping, named: Sequence[Uses]) -> pd.DataFrame:
    """A row for each word in each period: how the groups differ within that period."""
    names = periods_of(periods)
    records: dict[tuple[Uses, str], Record] = {
        (uses, name): {"word": uses.mentions.word, "period": name} for uses in named for name in names
    }
    with progress.task("Comparing the groups in each period", total=len(names)) as task:
        for name in names:
            inside = replace(groups, sides=np.where(periods.members(name), groups.sides, np.int8(-1)))
            with suppress(InputError):  # the controls leave nothing to compare in this period
                sides = contrasts(reader, inside)
                for uses in named:
                    if best := clearest(sides, uses):
                        contrast, found, p = best
                        records[uses, name] |= (
                            record_of(contrast, uses, found, False) | _test(found) | {"p": p}
                        )
            task.advance()
    table = _frame(list(records.values()), ["word", "period", "effect", "low", "high", *_TEST_COLUMNS[1:]])
    if table["effect"].isna().all():
        raise InputError(
            f"In no period do two groups each have {listing(table['word'].unique(), 5)} in {FEWEST_UNITS} "
            f"documents or clusters. Make the periods longer with {option('step')}."
        )
    return corrected(table, groups.testable, reader)


def periods_of(grouping: Grouping) -> list[str]:
    if len(names := grouping.ordered) > _MOST_GROUPS:
        raise InputError(
            f"{len(names):,} groups are too many to trace. Merge them: {option('step', 10)} turns years into "
            "decades."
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


def _describe(reader: Reader, grouping: Grouping, uses: Uses, name: str) -> tuple[Record, int]:
    """A word in one group, set against all the others, and how many of the group's units hold it."""
    own = grouping.holds(name, uses.mentions)
    side, documents = Side(reader, uses, own, ~own), uses.mentions.rows[own]
    record: Record = {"mentions": len(documents), "documents": len(np.unique(documents))}
    record["per_million"] = 1e6 * len(documents) / max(grouping.members(name).sum(), 1)
    record |= side.columns("", ("mentions", "elsewhere"))
    if uses.names is not None:
        record |= meaning_names(uses) | {"shares": side.shares}
    return record, len(np.unique(grouping.units.numbers[documents]))


def _trends(
    between: Callable[[Choice, Choice], Contrast],
    uses: Uses,
    number: int,
    records: dict[str, Record],
    names: list[str],
) -> dict[str, str]:
    """When a meaning appears, rises or falls. A period is set against all since the meaning last moved."""
    has = replace(uses, vectors=(uses.numbers == number).astype(np.float32)[:, None], names=None)
    place, trends, first = sorted(uses.names or ()).index(number), {}, 0
    shares = np.array([records[name]["shares"][place] for name in names])
    counts = np.array([records[name]["mentions"] for name in names])
    for now in range(1, len(names)):
        before = np.average(shares[first:now], weights=counts[first:now])
        if abs(shares[now] - before) < _LEAST_TREND:
            continue
        with suppress(InputError):  # the controls tell these periods apart
            found = between(names[now], names[first:now]).measure(has, whole=True)
            if found and found.p <= DISCOVERY / (len(names) - 1):
                trends[names[now]], first = "rises" if shares[now] > before else "falls", now
    # A stray mention is no appearance, and the share may have grown for a while before the test could tell.
    seen = int((shares >= _LEAST_TREND / 2).argmax()) if len(names) else 0
    if seen and next(iter(trends.values()), "") == "rises":
        trends[names[seen]] = "appears"
    return trends


def _test(found: Difference) -> Record:
    return {
        "effect": found.effect,
        "null_low": found.by_chance(0.95),
        "null_high": found.by_chance(0.05),
        "p": found.p,
    }


def _frame(records: Sequence[Record], first: Sequence[str]) -> pd.DataFrame:
    columns = dict.fromkeys([*first, *(key for record in records for key in record)])
    return pd.DataFrame(records, columns=list(columns))
