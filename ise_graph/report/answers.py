"""Each word's meanings, and every group's share of them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ise_graph.analysis.shares import share_table
from ise_graph.corpus.locating import locate
from ise_graph.corpus.mentions import find_mentions, mentions_of_token
from ise_graph.meaning.meanings import WordMeanings
from ise_graph.report.divisions import Division
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.study import Study

MOST_GROUPS = 30  # whose shares of one word are shown
_CONTEXTS = 6


def meanings_by_word(study: Study, asked: Sequence[str]) -> dict[str, WordMeanings]:
    """Of the words that were asked for and of all that have any, the commonest first."""
    known, corpus = study.all, study.corpus
    locate(corpus, np.arange(len(corpus.tokens)))  # all at once is far quicker than word by word
    found = {word: known.of(mentions_of_token(corpus, word)) for word in sorted(known.words)}
    for word in asked:
        with suppress(NotFoundError):  # the texts may have lost it since they were trained on
            # A word of the vocabulary is its token alone, as it is in the rest of the page.
            found[word] = study.word(word, mentions_of_token(corpus, word) or find_mentions(corpus, word))
    order = sorted(found, key=lambda word: -len(found[word].numbers))
    return {word: found[word] for word in order if found[word].numbers.any()}


def answer(found: WordMeanings, divisions: Sequence[Division], seed: int) -> dict[str, Any]:
    """A meaning is ``[number, name, count, contexts]``. Only a word with several has shares."""
    counts = np.bincount(found.numbers).tolist()
    numbers = [number for number, count in enumerate(counts) if number and count]
    contexts = found.inventory.contexts
    return {
        "mentions": len(found.numbers),
        "meanings": [[n, found.names[n], counts[n], contexts[n][:_CONTEXTS]] for n in numbers],
        "few": found.inventory.status == "too few mentions",
        "encoder": found.encoder,
        "shares": [_shares(found, numbers, division, seed) for division in divisions if len(numbers) > 1],
    }


def _shares(found: WordMeanings, numbers: list[int], division: Division, seed: int) -> list[list[int]]:
    """A row a group: its place and its mentions, and for each meaning a count and its bounds in percent."""
    try:
        table = share_table(division.labeled, found, division.grouping, division.by, seed)
    except InputError:  # no text with this word has a value in the column
        return []
    kept = np.isin(table["meaning"].to_numpy(), numbers)
    names, totals = (table[column].to_numpy()[kept][:: len(numbers)] for column in ("group", "total"))
    cells = np.column_stack([table["count"], 100 * table["low"].to_numpy(), 100 * table["high"].to_numpy()])
    cells = cells[kept].round().astype(int).reshape(len(names), -1)
    rows = [
        [division.places[name], total, *own]
        for name, total, own in zip(names, totals.tolist(), cells.tolist(), strict=True)
    ]
    return sorted(rows, key=lambda row: -row[1])[:MOST_GROUPS]
