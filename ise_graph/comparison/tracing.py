"""One word over ordered groups, such as decades."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from ise_graph.comparison.evidence import Evidence
from ise_graph.comparison.mentions import Contrast, Mentions
from ise_graph.identities.groups import FEWEST_UNITS, Choice, Grouping, Groups
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, listing

PREVIOUS = "previous"
_SHUFFLES = 4999
_MOST_GROUPS = 100
_BASELINE_MENTIONS = 100
_THIN_UNITS = 6
_COLUMNS = [
    *("group", "against", "effect", "null_low", "null_high", "p", "q"),
    *("mentions", "documents", "per_million", "contexts", "quotes"),
]


def trace_word(
    mentions: Mentions,
    grouping: Grouping,
    word: str,
    *,
    against: Choice | None = None,
    remove_shift: bool = True,
    seed: int = 1,
) -> pd.DataFrame:
    """A row a group, each compared with ``against``: a group, "previous", or by default the earliest.

    Groups with too few documents of the word are listed without a test, and are nobody's baseline.
    """
    row, names = mentions.row(word), grouping.ordered
    if len(names) > _MOST_GROUPS:
        raise InputError(
            f"{len(names):,} groups are too many to trace. Merge them: --step 10 turns years into decades."
        )
    records, units, notes, random = {}, {}, list[str](), np.random.default_rng(seed)
    with progress.task("Tracing", total=2 * len(names)) as task:
        for name in names:
            records[name], units[name] = _describe(Contrast(mentions, grouping.split(name)), row)
            task.advance()
        counts = {name: record["mentions"] for name, record in records.items()}
        for name, baseline in _baselines(grouping, units, counts, against).items():
            groups = grouping.split(name, baseline)
            records[name] |= _test(Contrast(mentions, groups, remove_shift), groups, row, random)
            notes += groups.notes
            task.advance()
    table = pd.DataFrame([{"group": name, **record} for name, record in records.items()], columns=_COLUMNS)
    if table["effect"].isna().all():
        raise InputError(
            f"No two groups both have {mentions.words[row]!r} in {FEWEST_UNITS} {grouping.unit}, so there is "
            "nothing to test. Make the groups larger with --step, or choose another baseline with --against."
        )
    tested = table["p"].notna()
    table.loc[tested, "q"] = false_discovery_control(table.loc[tested, "p"].to_numpy())
    if thin := [name for name in table.loc[tested, "group"] if records[name]["units"] < _THIN_UNITS]:
        notes.append(
            f"For {listing(thin, 5)}, one side has the word in fewer than {_THIN_UNITS} {grouping.unit}. "
            "Even a large change can stay inside such a band. A larger --step or a wider --against helps."
        )
    table.attrs = {"word": mentions.words[row], "notes": list(dict.fromkeys(notes))}
    return table


def _earliest(grouping: Grouping, units: dict[str, int], counts: dict[str, int]) -> str:
    """The default baseline. A thin one would widen every band, so numbered groups are pooled."""
    if not grouping.numeric:
        return next(name for name in units if units[name] >= max(FEWEST_UNITS, max(units.values()) / 2))
    used = [name for name, count in counts.items() if count]
    total, held = np.cumsum([[counts[name], units[name]] for name in used], axis=0).T
    enough = min(int(np.searchsorted(total, _BASELINE_MENTIONS)), len(used) // 3 - 1)
    last = max(enough, int(np.searchsorted(held, FEWEST_UNITS)))
    return f"{used[0]}..{used[last]}" if last else used[0]


def _baselines(
    grouping: Grouping, units: dict[str, int], counts: dict[str, int], against: Choice | None
) -> dict[str, Choice]:
    """What each group that can be tested is compared with."""
    names = [name for name, count in units.items() if count >= FEWEST_UNITS]
    if not names or (against == PREVIOUS and PREVIOUS not in units):
        return {name: before for before, name in pairwise(names)}
    if against is None:
        against = _earliest(grouping, units, counts)
    inside = grouping.choose(against)
    return {name: against for name in names if name not in inside}


def _describe(contrast: Contrast, row: int) -> tuple[dict[str, Any], int]:
    """A word in one group, set against all the others, and how many of the group's units hold it."""
    found, windows = contrast.of(row)
    own = found[contrast.sides[found] == 0]
    contexts, quotes = (
        Evidence(contrast, contexts=6, quotes=1).of(found, windows)[0] if len(own) else ([], [])
    )
    count = contrast.counts[0, row]
    record = {
        "mentions": count,
        "documents": contrast.documents(row)[0],
        "contexts": contexts,
        "quotes": quotes,
    }
    return record | {"per_million": 1e6 * count / max(contrast.tokens[0], 1)}, len(
        np.unique(contrast.units[own])
    )


def _test(contrast: Contrast, groups: Groups, row: int, random: np.random.Generator) -> dict[str, Any]:
    sample = contrast.sample(*contrast.of(row))
    if min(sample.sizes) < FEWEST_UNITS:
        return {}
    record = {"against": groups.names[1], "effect": sample.effect[0], "units": min(sample.sizes)}
    if not groups.testable:
        return record
    shuffled = sample.shuffled(_SHUFFLES, random)
    # The same bias comes off the band as off the effect, so an effect above the band has p <= 0.05.
    low, high = np.quantile(shuffled, [0.05, 0.95]) - (sample.distance - sample.effect[0])
    return record | {"null_low": low, "null_high": high, "p": sample.p_value(shuffled)}
