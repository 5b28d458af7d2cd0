"""Each meaning's share of a word's mentions in each group, with intervals that resample documents."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.identities.groups import Grouping
from ise_graph.meaning.meanings import WordMeanings
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError

SHARE_COLUMNS = ["group", "count", "share", "low", "high", "total", "unassigned", "documents"]
_DRAWS = 2_000
_TAIL = 0.025


def share_table(
    labeled: LabeledCorpus, found: WordMeanings, grouping: Grouping, by: str | None, seed: int = 1
) -> pd.DataFrame:
    """A row for each meaning in each group that has the word. ``found`` is of ``labeled``'s corpus.

    ``total`` counts the group's mentions of the word, ``unassigned`` those of them that fit no meaning, and
    ``documents`` the units that hold them: the different documents, or the clusters.
    ``low`` and ``high`` bound a 95% interval of ``share``.
    """
    numbers = np.array([0, *sorted(found.names)])
    names = grouping.ordered if by is not None else grouping.names
    mentions, groups = _memberships(labeled, found, grouping, names, by)
    if not len(mentions):
        raise InputError(f"No document that has {found.mentions.word!r} has a value of {by!r}.")
    units = grouping.units.numbers[found.mentions.rows[mentions]]
    cells, cell_of = np.unique(np.column_stack([groups, units]), axis=0, return_inverse=True)
    counts = np.zeros((len(cells), len(numbers)), np.int64)
    np.add.at(counts, (cell_of.ravel(), np.searchsorted(numbers, found.numbers[mentions])), 1)

    used, firsts, documents = np.unique(cells[:, 0], return_index=True, return_counts=True)
    sums = np.add.reduceat(counts, firsts)
    totals, size = sums.sum(axis=1), len(numbers)
    bounds = _intervals(np.split(counts, firsts[1:]), seed)
    table = pd.DataFrame(
        {
            "group": np.repeat(np.array(names, object)[used], size),
            "meaning": np.tile(numbers, len(used)),
            "name": list(map(found.names.get, numbers.tolist())) * len(used),
            "count": sums.ravel(),
            "share": (sums / totals[:, None]).ravel(),
            "low": bounds[:, 0].ravel(),
            "high": bounds[:, 1].ravel(),
            "total": np.repeat(totals, size),
            "unassigned": np.repeat(sums[:, 0], size),
            "documents": np.repeat(documents, size),
        }
    )
    table = table[table["meaning"] > 0].reset_index(drop=True)
    notes = [*grouping.notes, *grouping.units.notes]
    if by is None and labeled.kind == "topic":
        notes.append("Topics were inferred from these same contexts, so they differ in meanings by design.")
    word, ordered, unit = found.mentions.word, bool(grouping.numeric and by is not None), grouping.units.name
    return About(notes=notes, word=word, by=by or "", ordered=ordered, unit=unit, encoder=found.encoder).on(
        table
    )


def meaning_shares(meanings: pd.DataFrame) -> pd.DataFrame:
    """The column ``shares`` of what ``ise.meanings`` returns, as a row for each group and meaning."""
    if not isinstance(meanings, pd.DataFrame) or not {"meaning", "name", "shares"} <= set(meanings):
        raise InputError(
            "The shares of meanings come from the table that ise.meanings or graph.meanings returns. "
            "For shares over time, give that call by= and step=."
        )
    rows = [
        {"meaning": number, "name": name, **share}
        for shares in zip(*meanings["shares"], strict=True)
        for number, name, share in zip(meanings["meaning"], meanings["name"], shares, strict=True)
    ]
    return About.of(meanings).on(pd.DataFrame(rows, columns=["group", "meaning", "name", *SHARE_COLUMNS[1:]]))


def _memberships(
    labeled: LabeledCorpus, found: WordMeanings, grouping: Grouping, names: list[str], by: str | None
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Pairs of a mention and a group that it is in. A blank cell gives none, and a list several."""
    by_token = by is None and labeled.kind in ("topic", "tags")
    owners = labeled.token_identities[found.mentions.positions] if by_token else found.mentions.rows
    known = found.mentions.among_tokens | (not by_token)
    values, places = grouping.column.values, {name: place for place, name in enumerate(names)}
    pairs = [
        (mention, places[name])
        for mention, owner in enumerate(owners.tolist())
        for name in dict.fromkeys(values[owner])
        if name in places and known[mention]
    ]
    mentions, groups = np.array(pairs, np.int64).reshape(-1, 2).T
    return mentions, groups


def _intervals(groups: list[NDArray[np.int64]], seed: int) -> NDArray[np.float64]:
    """Groups x (low, high) x meanings, from each group's counts of units x meanings."""
    known: dict[bytes, NDArray[np.float64]] = {}  # among thousands of small groups, most are alike
    bounds = []
    for counts in groups:
        kinds, repeats = np.unique(counts, axis=0, return_counts=True)
        if (key := kinds.tobytes() + repeats.tobytes()) not in known:
            known[key] = _interval(kinds, repeats, np.random.default_rng(seed))
        bounds.append(known[key])
    return np.array(bounds)


def _interval(
    kinds: NDArray[np.int64], repeats: NDArray[np.int64], random: np.random.Generator
) -> NDArray[np.float64]:
    """The Bayesian bootstrap over units, with one more unit that goes against the bound being sought.

    A plain bootstrap gives a group of one document, or one that never has a meaning, an interval of no
    width. With one mention a unit, this is the interval of Clopper and Pearson.
    """
    if kinds.shape[1] == 1:
        return np.ones((2, 1))
    sizes, seen = kinds.sum(axis=1), repeats @ kinds
    drawn = random.standard_gamma(repeats, (_DRAWS, len(repeats))) @ kinds
    # The unseen unit is as large as the unit of an average mention.
    unseen = random.standard_exponential((_DRAWS, 1)) * (repeats @ sizes**2) / (repeats @ sizes)
    totals = drawn.sum(axis=1, keepdims=True) + unseen
    low = np.quantile(drawn / totals, _TAIL, axis=0)
    high = np.quantile((drawn + unseen) / totals, 1 - _TAIL, axis=0)
    return np.array([low, np.where(seen == seen.sum(), 1.0, high)])
