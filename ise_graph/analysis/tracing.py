"""One word over ordered groups, such as decades."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from ise_graph import progress
from ise_graph.analysis.evidence import Evidence
from ise_graph.analysis.groups import FEWEST_UNITS, Choice, Grouping, Groups
from ise_graph.analysis.inference import generator
from ise_graph.analysis.mentions import Contrast, Mentions
from ise_graph.errors import InputError

PREVIOUS = "previous"
_SHUFFLES = 4999
_MOST_GROUPS = 100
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
    """A row a group, each compared with ``against``: a group, "previous", or by default the first.

    Groups with too few documents of the word are listed without a test, and are nobody's baseline.
    """
    row, names = mentions.row(word), grouping.ordered
    if len(names) > _MOST_GROUPS:
        raise InputError(f"{len(names):,} groups are too many to trace. Merge them, as --step 10 does years.")
    positions = mentions.positions[mentions.of(row)]
    rolling = against == PREVIOUS and PREVIOUS not in names
    baseline = None if rolling else against
    inside_baseline = set() if baseline is None else grouping.choose(baseline)
    records, notes = [], list[str]()
    with progress.task("Tracing", total=len(names)) as task:
        for name in names:
            inside = grouping.tokens(name)
            found = positions[inside[positions]]
            record: dict[str, Any] = {
                "group": name,
                "mentions": len(found),
                "documents": len(np.unique(np.searchsorted(mentions.corpus.offsets, found, side="right"))),
                "per_million": 1e6 * len(found) / max(int(inside.sum()), 1),
                "contexts": [],
                "quotes": [],
            }
            if len(np.unique(grouping.units[found])) >= FEWEST_UNITS and name not in inside_baseline:
                if baseline is not None:
                    groups = grouping.split(name, baseline)
                    record |= _test(Contrast(mentions, groups, remove_shift), groups, row, seed)
                    notes += groups.notes
                if baseline is None or rolling:
                    baseline = name
            records.append(record)
            task.advance()
    table = pd.DataFrame(records, columns=_COLUMNS)
    if table["effect"].isna().all():
        raise InputError(
            f"No two groups both have {mentions.words[row]!r} in {FEWEST_UNITS} {grouping.unit}, so there is "
            "nothing to test. Make the groups larger with --step, or choose another baseline with --against."
        )
    tested = table["p"].notna()
    table.loc[tested, "q"] = false_discovery_control(table.loc[tested, "p"].to_numpy())
    table.attrs = {"word": mentions.words[row], "notes": list(dict.fromkeys(notes))}
    return table


def _test(contrast: Contrast, groups: Groups, row: int, seed: int) -> dict[str, Any]:
    found, windows = contrast.of(row)
    sample = contrast.sample(found, windows)
    if min(sample.sizes) < FEWEST_UNITS:
        return {}
    contexts, quotes = Evidence(contrast, contexts=6, quotes=1).of(found, windows)[0]
    record = {"against": groups.names[1], "effect": sample.effect[0], "contexts": contexts, "quotes": quotes}
    if not groups.testable:
        return record
    shuffled = sample.shuffled(_SHUFFLES, generator(seed, row))
    # The same bias comes off the band as off the effect, so an effect above the band has p <= 0.05.
    low, high = np.quantile(shuffled, [0.05, 0.95]) - (sample.distance - sample.effect[0])
    return record | {"null_low": low, "null_high": high, "p": sample.p_value(shuffled)}
