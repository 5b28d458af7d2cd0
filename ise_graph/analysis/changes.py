"""What new documents say that earlier ones did not: new words, new meanings, and shares that moved."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # which loads `stats` on first use; that takes a third of a second
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.copies import Copies
from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.locating import rows_at
from ise_graph.corpus.mentions import mentions_at
from ise_graph.corpus.sentences import flaws
from ise_graph.meaning.clustering import fewest
from ise_graph.meaning.meanings import ENOUGH, Meanings

COLUMNS = ["word", "meaning", "name", "kind", "before", "after", "q", "example"]
LEVEL = 0.01  # of q. At 0.05, a nightly job could raise a false alarm every three weeks
_SURGE = 4  # times its earlier rate, which a known word must pass: a day's subjects move all words a little

Mask = NDArray[np.bool_]


class Tally(NamedTuple):
    """The size of some documents, and for each word of the corpus how many of them have it."""

    documents: int
    tokens: int
    having: NDArray[np.int64]


def tally(corpus: Corpus, chosen: Mask) -> Tally:
    """Copies of a text count once."""
    some = corpus.select(np.flatnonzero(_without_copies(corpus, chosen)))
    ones = np.ones(len(some.tokens), bool)
    uses = csr_array((ones, some.tokens, some.offsets), (len(some), len(some.words)))
    uses.sum_duplicates()
    return Tally(len(some), len(some.tokens), np.bincount(uses.indices, minlength=len(some.words)))


def changes(known: Meanings, earlier: Mask, new: Mask, before: Tally) -> pd.DataFrame:
    """New meanings, and then the other changes by q. ``document`` is the id of the example's.

    ``before`` is of the ``earlier`` documents, and of those that have gone since. The tests count documents,
    as one text repeats its words. Both sides have today's meanings, so merging or finding again is no change.
    """
    corpus, earlier = known.corpus, _without_copies(known.corpus, earlier)
    new = new & _without_copies(corpus, new, earlier)
    parts = []
    if new.any() and before.documents:
        parts = [_of_words(before, tally(corpus, new)), _of_meanings(known, earlier, new)]
    rows = []
    for change in (row for part in parts for row in part[part["q"] <= LEVEL].to_dict("records")):
        word, number = corpus.words[change["token"]], change.get("meaning")
        if any(map(str.isalpha, word)):
            name = number and known.words[word].names[number]
            rows.append(change | {"word": word, "name": name} | _example(known, word, number, new, earlier))
    rows.sort(key=lambda row: (row["kind"] != "new meaning", row["q"], row["before"] - row["after"]))
    return as_table(rows, [*COLUMNS, "document"])


def as_table(rows: list[dict[str, object]], columns: list[str] = COLUMNS) -> pd.DataFrame:
    types = {"meaning": "Int64", "before": float, "after": float, "q": float}
    return pd.DataFrame(rows, columns=columns).astype(types)


def _without_copies(corpus: Corpus, chosen: Mask, known: Mask | None = None) -> Mask:
    units, rows = Copies.of_documents(corpus).numbers, np.flatnonzero(chosen)
    firsts = np.zeros(len(corpus), bool)
    firsts[rows[np.unique(units[rows], return_index=True)[1]]] = True
    return firsts if known is None else firsts & ~np.isin(units, units[known])


def _of_words(before: Tally, new: Tally) -> pd.DataFrame:
    """Of the documents that have a word, are too many new? Long ones are the likelier to have it."""
    odds = max(new.documents / before.documents, new.tokens / max(before.tokens, 1))
    odds *= np.where(before.having, _SURGE, 1)
    chances = scipy.stats.binom.sf(new.having - 1, new.having + before.having, odds / (1 + odds))
    return pd.DataFrame(
        {
            "token": np.arange(len(chances)),
            "kind": np.where(before.having, "grew", "new word"),
            "before": before.having / before.documents,
            "after": new.having / new.documents,
            "q": scipy.stats.false_discovery_control(chances.clip(0, 1)),
        }
    )


def _of_meanings(known: Meanings, earlier: Mask, new: Mask) -> pd.DataFrame:
    """Fisher's test. Each document that has a word votes for the meaning that it has most."""
    corpus = known.corpus
    several = known.tokens_of(word for word, own in known.words.items() if len(own.names) > 1)
    at = np.flatnonzero(several & (known.numbers > 0) & np.repeat(earlier | new, corpus.lengths))
    rows = rows_at(corpus, at)
    uses = pd.DataFrame({"token": corpus.tokens[at], "row": rows, "meaning": known.numbers[at].astype(int)})
    votes = uses.groupby([*uses], sort=False).size().sort_values(ascending=False, kind="stable").reset_index()
    votes = votes.drop_duplicates(["token", "row"])
    votes = votes.assign(old=earlier[votes["row"]], new=new[votes["row"]])
    counts = votes.groupby(["token", "meaning"])[["old", "new"]].sum()
    totals = counts.groupby("token").transform("sum")
    counts, totals = (table[(totals > 0).all(axis=1)] for table in (counts, totals))
    (old, now), (all_old, all_now) = counts.to_numpy().T, totals.to_numpy().T
    draw = scipy.stats.hypergeom(all_old + all_now, old + now, all_now)
    grew = now * all_old > old * all_now
    return counts.index.to_frame(index=False).assign(
        kind=[
            "shrank" if not up else "grew" if own >= fewest(every) else "new meaning"
            for up, own, every in zip(grew, old, all_old, strict=True)
        ],
        before=old / all_old,
        after=now / all_now,
        q=scipy.stats.false_discovery_control(
            (2 * np.where(grew, draw.sf(now - 1), draw.cdf(now))).clip(0, 1)
        ),
    )


def _example(known: Meanings, word: str, number: int | None, new: Mask, earlier: Mask) -> dict[str, str]:
    """The plainest of the surest sentences, from the new documents if they have one."""
    corpus, at = known.corpus, known.positions(word)
    at = at[known.numbers[at] == number] if number else at
    rows = rows_at(corpus, at)
    at = at[new[rows] if new[rows].any() else earlier[rows]]
    surest = mentions_at(corpus, word, np.sort(at[np.argsort(~known.confidence[at], kind="stable")[:ENOUGH]]))
    sentence, row = min(zip(surest.sentences, surest.rows, strict=True), key=lambda each: flaws(each[0]))
    return {"example": sentence, "document": corpus.documents[row].id}
