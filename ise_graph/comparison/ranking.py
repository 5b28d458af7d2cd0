"""A row a word: the effect and its test, and the evidence on each side."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ise_graph.comparison.contrast import REST, Contrast
from ise_graph.comparison.difference import Difference
from ise_graph.comparison.evidence import FULL, SLIGHT, USUAL, Side, kind_of
from ise_graph.comparison.uses import Reader, Uses
from ise_graph.corpus.identities.groups import FEWEST_UNITS
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing

DISCOVERY = 0.05
CHANGE = 0.05  # the smallest effect that counts as a finding
_OWN = 3 * CHANGE  # an effect that is a word's own, however much more it shares with all words
_UNITS = 5

Record = dict[str, Any]


def rank(contrasts: Sequence[Contrast], named: Sequence[Uses] | None) -> tuple[pd.DataFrame, list[str]]:
    """The ``named`` words, or all that are used enough, each by its clearest contrast; and caveats."""
    first, records = contrasts[0], []
    groups, min_count = first.groups, first.reader.options.min_count
    fewest = _UNITS if np.sort(groups.presence().sum(axis=0))[-2] >= 2 * _UNITS else FEWEST_UNITS
    for uses in first.reader.frequent(groups) if named is None else named:
        tried = [c for c in contrasts if named or _enough(c, uses, fewest, min_count)]
        if best := clearest(tried, uses):
            contrast, found, p = best
            records.append(record_of(contrast, uses, found, bool(named)) | {"p": p})
    notes, tested = list(groups.notes), {record["word"] for record in records}
    beyond = ", beyond what the controls use up" * bool(first.design.described)
    problem = (
        f"A comparison needs a word, in running text, in {FEWEST_UNITS} {groups.unit} on each side{beyond}"
    )
    if named and not records:
        held = zip((_documents(named[0], side) for side in first.sides(named[0])), first.names, strict=True)
        counts = " and ".join(f"{count:,} documents of {name!r}" for count, name in held)
        raise InputError(
            f"{named[0].mentions.word!r} occurs in {counts}. {problem}. `ise senses` describes a word "
            "without a test."
        )
    if not records:
        raise InputError(
            f"No word has about {min_count} mentions, in {fewest} {groups.unit}, in two of "
            f"{listing(groups.names, 5)}{beyond}. Lower {option('min_count')}, or compare larger groups."
        )
    if thin := [uses.mentions.word for uses in named or () if uses.mentions.word not in tested]:
        notes.append(f"{problem}, so {listing(thin, 10)} got no row.")
    return _ordered(corrected(pd.DataFrame(records), groups.testable, first.reader)), notes


def clearest(contrasts: Sequence[Contrast], uses: Uses) -> tuple[Contrast, Difference, float] | None:
    """The contrast with the smallest p, and that p with Simes's correction for having chosen it."""
    if not (found := [(contrast, own) for contrast in contrasts if (own := contrast.measure(uses))]):
        return None
    return *min(found, key=lambda pair: (pair[1].p, -pair[1].z)), _adjusted([own.p for _, own in found]).min()


def record_of(contrast: Contrast, uses: Uses, found: Difference, detailed: bool) -> Record:
    in_a, in_b = contrast.sides(uses)
    detail = FULL if detailed else USUAL if found.p <= DISCOVERY and found.effect > CHANGE else SLIGHT
    a, b = (Side(contrast.reader, uses, *sides, detail) for sides in ((in_a, in_b), (in_b, in_a)))
    shared, (low, high) = contrast.shared(found), found.interval
    kind = kind_of(uses, a, b, colored=shared >= 0.5 and (1 - shared) * found.effect < _OWN)
    names, groups = contrast.names, contrast.groups
    record: Record = {"word": uses.mentions.word, "kind": kind, "effect": found.effect, "low": low}
    record |= {"high": high, "p": found.p, "q": np.nan, "changed": False}
    if names[0] not in groups.names:  # a cut in time
        record["since"], names = names[1], (names[0], f"from {names[1]}")
    record["summary"] = f"{names[0]}: {a.sentence(kind)}; {names[1]}: {b.sentence(kind)}"
    if len(groups.names) > 2 and names[1] == REST:
        places = groups.sides[uses.mentions.positions]
        counts = np.bincount(places + 1, minlength=len(groups.names) + 1)[1:].tolist()
        record |= {"mentions": sum(counts), "documents": _documents(uses, in_a | in_b), "farthest": names[0]}
        record["mentions_by_group"] = dict(zip(groups.names, counts, strict=True))
        record |= a.columns("", ("mentions", "elsewhere"))
        record |= b.columns("_rest", ("elsewhere", "mentions"))
        each = (Side(contrast.reader, uses, places == place, in_b).shares for place in range(len(counts)))
        shares: Record = {
            "shares": [dict(zip(groups.names, own, strict=True)) for own in zip(*each, strict=True)]
        }
    else:
        record |= {"mentions_a": int(in_a.sum()), "mentions_b": int(in_b.sum())}
        record |= {"documents_a": _documents(uses, in_a), "documents_b": _documents(uses, in_b)}
        record["log2_ratio"] = np.log2(in_a.sum() / in_b.sum() * contrast.tokens[1] / contrast.tokens[0])
        record |= a.columns("_a", ("mentions_a", "mentions_b"))
        record |= b.columns("_b", ("mentions_b", "mentions_a"))
        shares = {"shares_a": a.shares, "shares_b": b.shares}
    if uses.names is not None:
        record |= meaning_names(uses) | shares
    return record | {
        "shared": shared,
        "repeated": max(a.repeated, b.repeated),
        "permutations": found.deals - 1,
    }


def meaning_names(uses: Uses) -> Record:
    names = sorted((uses.names or {}).items())
    return {"numbers": [number for number, _ in names], "meanings": [name for _, name in names]}


def corrected(table: pd.DataFrame, testable: bool, reader: Reader) -> pd.DataFrame:
    """With q and ``changed``. Groups that were inferred from the text keep their effects alone."""
    if not testable:
        blank = dict.fromkeys(["low", "high", "null_low", "null_high", "p"], np.nan) | {"permutations": 0}
        table = table.assign(**{column: value for column, value in blank.items() if column in table})
    p = table["p"].dropna()
    table = table.assign(q=pd.Series(_adjusted(p), p.index, float))
    # What every word shows between two subjects is no finding about one. Contexts have it off their effects.
    shared = table["shared"] if reader.options.meanings and "shared" in table else 0
    return table.assign(changed=(table["q"] <= DISCOVERY) & (table["effect"] * (1 - shared) > CHANGE))


def _adjusted(p: ArrayLike | Iterable[float]) -> NDArray[np.float64]:
    """Benjamini and Hochberg's q. Importing scipy.stats for it would take a second."""
    p = np.asarray(p, float)
    order, q = np.argsort(-p, kind="stable"), np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


def _enough(contrast: Contrast, uses: Uses, fewest: int, min_count: int) -> bool:
    """A unit counts at the word's average. Actual counts would favor words that one document repeats."""
    units = contrast.groups.units[uses.mentions.positions]
    sides = [side & uses.readable for side in contrast.sides(uses)]
    sizes = [len(set(units[side].tolist())) for side in sides]
    return min(sizes) >= fewest and min(sizes) * int(np.sum(sides)) >= min_count * sum(sizes)


def _documents(uses: Uses, chosen: NDArray[np.bool_]) -> int:
    return len(set(uses.mentions.rows[chosen].tolist()))


def _ordered(table: pd.DataFrame) -> pd.DataFrame:
    """Findings of meaning, then of subject, then the others, each by effect; then the rest, by p.

    Among the rest, the largest effects are those of rare words, by luck.
    """
    steps = table["kind"].map({"meaning": 3, "subject": 2, "name": 1, "formula": 1})
    shown = table["changed"] | table["q"].isna()
    table["score"] = (steps + table["effect"].clip(lower=0)).where(shown, 1 - table["p"]) / 4
    return table.sort_values(["score", "effect", "word"], ascending=[False, False, True], ignore_index=True)
