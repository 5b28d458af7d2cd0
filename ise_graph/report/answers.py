"""Which words' meanings the report holds, and for each the answer to who uses which."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats.contingency import chi2_contingency, crosstab

from ise_graph.analysis.shares import share_table
from ise_graph.identities import UNLABELED
from ise_graph.meaning.lexicon import Lexicon
from ise_graph.meaning.meanings import WordMeanings
from ise_graph.report.divisions import Division
from ise_graph.report.layout import meaning_color
from ise_graph.report.quotes import Quote, quote_at
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.text.mentions import find_mentions, mentions_of_token

MOST_WORDS = 100

_MOST_GROUPS = 30
_QUOTES, _QUOTES_BEHIND = 4, 3  # of a meaning, and of one group's share of it
_LEAST_GAP = 0.1  # between two groups' intervals: chance opens a smaller one in some of many words
_EASY_MEANINGS = 3


def gather_answers(
    lexicon: Lexicon, divisions: Sequence[Division], words: Sequence[str], quotes: bool, seed: int
) -> dict[str, Any]:
    """The answers for ``words`` and for those whose meanings differ most by group, the clearest first."""
    # A column that the user named comes before the identities, and periods only if there is nothing else.
    main = min(divisions, key=lambda d: (len(d.names) < 2, d.time, d.by is None))
    known, groups, corpus = lexicon.all, main.token_groups(), lexicon.corpus

    def association(word: str) -> float:
        at = known.positions(word)
        counts = crosstab(known.numbers[at], groups[at]).count if len(known.words[word].names) > 1 else None
        return 0 if counts is None else chi2_contingency(counts).statistic / len(at) ** 0.5

    ranked = sorted((word for word, own in known.words.items() if own.names), key=association, reverse=True)
    chosen, answers = list(dict.fromkeys([*words, *ranked[:MOST_WORDS]])), []
    with progress.task("Counting meanings", total=len(chosen)) as task:
        for word in chosen:
            with suppress(NotFoundError):  # the texts may have lost it since they were trained on
                # A word of the vocabulary is its token alone, as it is in the rest of the page.
                found = lexicon.of(word, mentions_of_token(corpus, word) or find_mentions(corpus, word))
                answers += [_answer(found, divisions, quotes, seed)] if found.numbers.any() else []
            task.advance()
    answers.sort(key=lambda answer: -answer["striking"])
    return {
        "words": answers,
        "elsewhere": sorted(known.words.keys() - set(chosen)),
        "bound": f"This page has them for {len(answers):,} word{'s' * (len(answers) != 1)}: those asked for, "
        "and those whose meanings differ most between the groups.",
    }


def _answer(found: WordMeanings, divisions: Sequence[Division], quotes: bool, seed: int) -> dict[str, Any]:
    numbers, random = sorted(found.names), np.random.default_rng(seed)
    numbers = [number for number in numbers if (found.numbers == number).any()]
    shuffled = random.permutation(len(found.numbers))

    def examples(number: int) -> list[Quote]:
        return list(_sentences(found, [mention for mention, _ in found.examples(number, _QUOTES)]))

    shown, notes = [], []
    for division in divisions if len(numbers) > 1 else ():
        try:
            table = share_table(
                division.labeled, found, by=division.by, grouping=division.grouping, seed=seed
            )
        except InputError:  # no text with this word has a value in the column
            continue
        table = table[table["meaning"].isin(numbers)]
        if table["group"].nunique() > 1 or set(table["group"]) != {UNLABELED}:
            shown.append(_shares(found, division, table, shuffled if quotes else shuffled[:0]))
            notes += table.attrs["notes"]
    gap, contrast = _contrast(shown)
    return {
        "word": found.mentions.word,
        "encoder": found.encoder,
        "stored": found.stored,
        "mentions": len(found.numbers),
        "meanings": [
            {
                "number": number,
                "name": found.names[number],
                "color": meaning_color(number),
                "count": int((found.numbers == number).sum()),
                "contexts": found.inventory.contexts[number],
                "quotes": examples(number) if quotes else [],
            }
            for number in numbers
        ],
        "divisions": shown,
        "contrast": contrast,
        "striking": round(gap * min(1, _EASY_MEANINGS / len(numbers)), 4),
        "notes": list(dict.fromkeys(notes)),
    }


def _sentences(found: WordMeanings, which: Sequence[int]) -> Iterator[Quote]:
    mentions = found.mentions
    for at in which:
        yield quote_at(
            mentions.corpus, int(mentions.rows[at]), int(mentions.starts[at]), int(mentions.ends[at])
        )


def _shares(
    found: WordMeanings, division: Division, table: pd.DataFrame, order: NDArray[np.int64]
) -> dict[str, Any]:
    """Behind each share are its first mentions in ``order``, whatever they read like."""
    behind: dict[tuple[str, int], list[int]] = {}
    for at in order.tolist():
        for name in division.groups_of(found.mentions.rows[at], found.mentions.positions[at]):
            behind.setdefault((name, found.numbers[at]), []).append(at)

    def cell(name: str, row: Any) -> dict[str, Any]:
        quotes = list(islice(_sentences(found, behind.get((name, row.meaning), [])), _QUOTES_BEHIND))
        return {"count": row.count, "low": round(row.low, 4), "high": round(row.high, 4), "quotes": quotes}

    sizes = table.groupby("group", sort=False)["count"].sum()
    names = division.names if division.time else sizes.nlargest(_MOST_GROUPS).index
    unused = table.drop_duplicates("meaning").assign(count=0, low=0.0, high=1.0)
    groups = []
    for name in names:
        rows = table[table["group"] == name] if name in sizes else unused
        cells = [cell(name, row) for row in rows.itertuples()]
        groups.append({"name": division.title(name), "mentions": int(sizes.get(name, 0)), "cells": cells})
    if not division.time and not division.grouping.numeric:
        groups.sort(key=_favorite)
    total = len(groups) if division.time else len(sizes)
    return {"by": division.by, "time": division.time, "total": total, "groups": groups}


def _favorite(group: dict[str, Any]) -> tuple[int, float]:
    """The place of a group's commonest meaning, and then how little it leaves to the others."""
    counts = [cell["count"] for cell in group["cells"]]
    return int(np.argmax(counts)), 1 - max(counts) / max(group["mentions"], 1)


def _contrast(divisions: Sequence[dict[str, Any]]) -> tuple[float, dict[str, Any] | None]:
    """The two groups that most clearly favor different meanings, and the gap between their intervals."""
    for place, division in enumerate(divisions):
        groups, pairs = division["groups"], []
        named = [at for at, group in enumerate(groups) if group["name"] != UNLABELED]
        for a, b in combinations(named, 2):
            sides = [(at, _favorite(groups[at])[0]) for at in (a, b)]
            gaps = (
                groups[own]["cells"][meaning]["low"] - groups[other]["cells"][meaning]["high"]
                for (own, meaning), (other, _) in (sides, sides[::-1])
            )
            pairs.append((min(gaps), sides))
        gap, sides = max(pairs, default=(0, []))
        if gap >= _LEAST_GAP:
            return gap, {"division": place, "sides": sides}
    return 0, None
