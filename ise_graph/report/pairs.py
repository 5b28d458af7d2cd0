"""The pairs of groups that the report compares, and their tables as the page needs them."""

import json
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ise_graph.comparison.ranking import DISCOVERY
from ise_graph.identities import NON_POLAR
from ise_graph.identities.groups import Grouping
from ise_graph.report.divisions import Division
from ise_graph.report.quotes import Quote
from ise_graph.runtime.errors import InputError
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.tokens import Tokenizer

Pair = tuple[str, str]

FIRST_ROWS, OTHER_ROWS = 1_000, 200  # of the first pair, and of each other one
MIN_COUNT = 10  # mentions that a word needs in each group, roughly
_MOST_GROUPS, _MOST_TOKENS = 6, 2_500_000  # the tokens are summed over the pairs
_SHOWN = [
    *("word", "score", "effect", "low", "high", "p", "q", "log2_ratio"),
    *(f"{column}_{side}" for column in ("mentions", "documents", "contexts", "quotes") for side in "ab"),
]


def choose_pairs(labeled: LabeledCorpus, named: Pair | bool, by: str | None) -> list[Pair]:
    """The named pair or else the two largest groups, and then the other pairs among the largest."""
    if not isinstance(named, bool) and (not isinstance(named, tuple | list) or len(named) != 2):
        raise InputError(f"compare takes the names of two groups, not {named!r}.")
    first = [] if isinstance(named, bool) else [(named[0], named[1])]
    if by:
        if not first:
            raise InputError(f"Say which two values of {by!r} to compare, with --compare A B.")
        return first
    division = Division(labeled, Grouping(labeled))
    sizes = pd.Series(
        np.bincount(division.token_groups(), minlength=len(division.names) + 1)[:-1], division.names
    )
    sizes = sizes.drop(NON_POLAR, errors="ignore").nlargest(_MOST_GROUPS)
    count = max(2, int((sizes.cumsum() * np.arange(len(sizes)) <= _MOST_TOKENS).sum()))
    pairs = [(min(pair), max(pair)) for pair in combinations(sizes.index[:count], 2)]
    if not first and not pairs:
        raise InputError("The corpus has fewer than two groups. Name two with --by COLUMN --compare A B.")
    return [*first, *(pair for pair in pairs if not first or pair not in (first[0], first[0][::-1]))]


def pack_pair(
    table: pd.DataFrame, size: int, identities: Sequence[str], tokenizer: Tokenizer | None
) -> dict[str, Any]:
    """The first ``size`` rows, and the names of the other words. Without a tokenizer, there are no quotes."""
    rows = json.loads(table.head(size)[_SHOWN].to_json(orient="records", double_precision=8))
    for row in rows:
        for column in ("quotes_a", "quotes_b"):
            row[column] = [_quote(quote, row["word"], tokenizer) for quote in row[column] if tokenizer]
    return {
        **{key: table.attrs[key] for key in ("a", "b", "notes")},
        "scale": table.attrs["scale"],
        "identities": table.attrs["a"] in identities and table.attrs["b"] in identities,
        "tested": len(table),
        "found": int((table["q"] <= DISCOVERY).sum()) if table["q"].notna().any() else None,
        "rows": rows,
        "beyond": table["word"][size:].tolist(),
    }


def _quote(quote: Mapping[str, str], word: str, tokenizer: Tokenizer) -> Quote:
    text = quote["text"]
    start, end = next((span[1:] for span in tokenizer.spans(text) if span.word == word), (0, 0))
    return Quote(quote["document"], text, start, end)
