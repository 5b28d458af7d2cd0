"""The questions that the report asks of `comparison`, and their tables as the page needs them."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from ise_graph.comparison.questions import Comparison
from ise_graph.corpus.quoting import Quote
from ise_graph.options.questions import Comparing
from ise_graph.options.reporting import Reporting
from ise_graph.report.divisions import Division
from ise_graph.runtime.about import About
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.study import Study

Pair = tuple[str, str]

_ROWS, _ROWS_A_GROUP = 200, 50  # of one table, with their evidence
_MOST_GROUPS, _MOST_TOKENS = 6, 2_500_000  # the tokens are summed over the pairs
_FEW_GROUPS = 3  # more are tested only on the words with several meanings, in a quarter of the time
_QUOTED = itemgetter("document", "text", "start", "end")
_FIGURES = ["word", "kind", "effect", "low", "high", "q", "changed"]


def choose_pairs(division: Division, named: Pair | bool) -> list[Pair]:
    """The named pair or else the two largest groups, and then the other pairs among the largest."""
    if not isinstance(named, bool) and (not isinstance(named, tuple | list) or len(named) != 2):
        raise InputError(f"compare takes the names of two groups, not {named!r}.")
    first = [] if isinstance(named, bool) else [(named[0], named[1])]
    sizes = division.sizes().nlargest(_MOST_GROUPS)
    count = max(2, int((sizes.cumsum() * np.arange(len(sizes)) <= _MOST_TOKENS).sum()))
    pairs = [(min(pair), max(pair)) for pair in combinations(sizes.index[:count], 2)]
    if not first and not pairs:
        raise InputError(f"The corpus has fewer than two groups. Name a column with {option('by')}.")
    return [*first, *(pair for pair in pairs if not first or pair not in (first[0], first[0][::-1]))]


def ask(divisions: Sequence[Division], study: Study, asked: Reporting, window: int) -> dict[str, Any]:
    """All groups at once, some pairs, the distances and the changes. ``problems`` says what has no answer."""
    named, quotes = asked.compare, asked.quotes
    options = Comparing(
        by=asked.by, cluster=asked.cluster, meanings=asked.meanings, window=window, seed=asked.seed
    )
    main = next(division for division in divisions if division.by == options.by)
    problems: dict[str, str] = {}

    def attempt(part: str, question: Callable[..., Any], *about: Any) -> Any:
        try:
            return question(*about)
        except InputError as error:
            problems.setdefault(part, str(error))
            return None

    def comparison(division: Division, **more: Any) -> Comparison:
        return Comparison(study, replace(options, by=division.by, step=division.step, **more))

    full = comparison(main)
    if named is True:
        pairs, tables = attempt("comparisons", choose_pairs, main, named) or [], []
    else:  # what was asked for by name must not fail in silence
        first, *pairs = choose_pairs(main, named)
        # A range of years must not be rounded to periods.
        tables = [(Comparison(study, options) if main.step else full).compare(*first)]
    whole, brief = np.inf, full
    if options.meanings and len(main.names) > _FEW_GROUPS:  # the choice is blind to the groups, so q holds
        single = [word for word, own in study.all.words.items() if len(own.names) < 2]
        whole, brief = len(tables), comparison(main, exclude=single)
    questions = [()] * (len(main.names) > 2) + pairs
    tables += [attempt("comparisons", brief.compare, *groups) for groups in questions]
    distances = attempt("distances", full.distances) if len(main.names) > 2 else None
    time = next((division for division in divisions if division.time), None)
    changes = time and attempt("changes", (full if time is main else comparison(time)).trace)
    return {
        "comparisons": [
            _ranking(t, quotes) | {"brief": at >= whole} for at, t in enumerate(tables) if t is not None
        ],
        "distances": None if distances is None else distances.attrs | {"rows": _records(distances)},
        "changes": None if changes is None else _ranking(changes, quotes),
        "problems": problems,
        "compared": divisions.index(main),
    }


def _ranking(table: pd.DataFrame, quotes: bool) -> dict[str, Any]:
    """The first findings in full, and of each other word its effect, its q and whether it is a finding."""
    testable = bool(table["q"].notna().any())
    size = max(_ROWS, _ROWS_A_GROUP * len(About.of(table).groups))
    listed = (table[table["changed"]] if testable else table).head(size)
    rows = zip(_records(listed[_FIGURES]), listed.to_dict("records"), strict=True)
    others = table.drop(listed.index)[["word", "effect", "q", "changed"]]
    return table.attrs | {
        "tested": len(table),
        "found": int(table["changed"].sum()) if testable else None,
        "rows": [figures | _sides(row, About.of(table).groups, quotes) for figures, row in rows],
        "others": json.loads(others.to_json(orient="values", double_precision=3)),
    }


def _sides(row: Mapping[Any, Any], groups: Sequence[str], quotes: bool) -> dict[str, Any]:
    """Two groups, a group and the rest, or the times before and after, all in one shape."""
    if "farthest" in row:
        names, suffixes, sizes = [row["farthest"], "the rest"], ("", "_rest"), row["mentions_by_group"]
        inside = np.array(list(sizes)) == names[0]
        weights = np.array([inside, ~inside]) * list(sizes.values())
        each = np.nan_to_num([list(own.values()) for own in row.get("shares", ())]).reshape(-1, len(sizes))
        mentions = weights.sum(axis=1)
        shares: Iterable[Any] = weights @ each.T / mentions[:, None]
    else:
        names = [f"before {row['since']}", f"from {row['since']}"] if "since" in row else list(groups)
        suffixes, mentions = ("_a", "_b"), np.array([row["mentions_a"], row["mentions_b"]])
        shares = [row.get("shares_a", []), row.get("shares_b", [])]
    says = row["summary"].removeprefix(f"{names[0]}: ").partition(f"; {names[1]}: ")[::2]
    sides = [
        {"name": name, "says": said, "mentions": int(count), "shares": np.round(own, 6).tolist()}
        | {"quotes": [Quote(*_QUOTED(quote)) for quote in row[f"quotes{suffix}"] if quotes]}
        for name, said, count, own, suffix in zip(names, says, mentions, shares, suffixes, strict=True)
    ]
    if not quotes and row["kind"] == "formula":  # its sentence would quote the phrase
        sides = [side | {"says": ""} for side in sides]
    return {"sides": sides, "numbers": row.get("numbers", [])}


def _records(table: pd.DataFrame) -> Any:
    return json.loads(table.to_json(orient="records", double_precision=4))
