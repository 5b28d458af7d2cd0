"""Rank the words that groups use differently."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control
from threadpoolctl import threadpool_limits

from ise_graph.comparison.chunks import in_chunks
from ise_graph.comparison.contexts import Term
from ise_graph.comparison.contrast import Contrast, Found
from ise_graph.comparison.evidence import Evidence, repeated
from ise_graph.comparison.inference import Difference, first_round, p_values
from ise_graph.comparison.measures import CHANGE, Measured, measure, shares
from ise_graph.identities.groups import FEWEST_UNITS
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, listing

DISCOVERY = 0.05
SHUFFLES_FOR_ONE_WORD = 19_999
_FEW_WORDS = 20
_UNITS = 5
_WORDS_PER_CHUNK = 100
_FIRST_COLUMNS = ["word", "effect", "low", "high", "p", "q", "permutations"]
_PAIR_COLUMNS = [
    *("mentions_a", "mentions_b", "documents_a", "documents_b", "log2_ratio"),
    *("contexts_a", "contexts_b", "quotes_a", "quotes_b"),
]

_Examined = tuple[int, dict[str, Any], tuple[int, float]]  # a term's number, its record and its first round


def compare_words(
    contrast: Contrast, *, min_count: int = 10, exclude: Collection[str] = (), seed: int = 1
) -> pd.DataFrame:
    """A row for each word that two of the groups use enough."""
    words, counts = contrast.contexts.words, contrast.counts[:, :-1]
    fewest = _UNITS if np.sort(contrast.groups.presence().sum(axis=0))[-2] >= 2 * _UNITS else FEWEST_UNITS
    common = np.flatnonzero((counts.sum(axis=0) >= 2 * min_count) & (np.sort(counts, axis=0)[-2] >= fewest))

    def enough(found: Found, difference: Difference) -> bool:
        # No shuffle changes these numbers. Asking for a side's actual mentions would favor
        # words that one of its documents repeats, and make their p-values too small.
        sizes = difference.sizes
        return sorted(sizes)[-2] >= max(fewest, min_count * sum(sizes) / len(found.positions))

    rows = [row for row in common.tolist() if words[row] not in exclude]
    table = _table(contrast, rows, contrast.contexts.term, enough, (6, 1), seed)
    if table.empty:
        raise InputError(
            f"No word has about {min_count} mentions, in {fewest} documents or clusters, in two of "
            f"{listing(contrast.groups.names, 5)}{_where_alike(contrast)}. Lower --min-count, or compare "
            f"larger groups."
        )
    return table


def compare_terms(
    contrast: Contrast, terms: Sequence[Term], *, family: int = 0, seed: int = 1
) -> pd.DataFrame:
    """A row for each term that can be tested, with more evidence. q is over ``family`` words, if more."""
    table = _table(contrast, range(len(terms)), terms.__getitem__, None, (15, 5), seed, family)
    tested = set() if table.empty else set(table["word"])
    if thin := [term.name for term in terms if term.name not in tested]:
        problem = (
            f"A comparison needs a word, with others around it, in {FEWEST_UNITS} documents or clusters "
            f"on each "
            f"side{_where_alike(contrast)}"
        )
        if tested:
            table.attrs["notes"].append(f"{problem}, so {listing(thin, 10)} got no row.")
        else:
            held = zip(contrast.documents(contrast.find(terms[0])), contrast.groups.names, strict=True)
            counts = " and ".join(f"{count:,} documents of {name!r}" for count, name in held)
            raise InputError(
                f"{thin[0]!r} occurs in {counts}. {problem}. `ise senses` describes a word without a test."
            )
    return table


def record_of(contrast: Contrast, evidence: Evidence, found: Found, measured: Measured) -> dict[str, Any]:
    """A term's row, but for its test."""
    record: dict[str, Any] = dict(zip(_FIRST_COLUMNS, (found.term.name, *measured.effect), strict=False))
    mentions, documents = np.bincount(found.sides, minlength=contrast.size), contrast.documents(found)
    if contrast.size == 2:
        record |= {"mentions_a": mentions[0], "mentions_b": mentions[1]}
        record |= {"documents_a": documents[0], "documents_b": documents[1]}
        record["log2_ratio"] = np.log2(np.divide(*(mentions / contrast.tokens)))
        a, b = evidence.of(found, 0, 1)
        record |= a.columns("_a", ("mentions_a", "mentions_b")) | b.columns(
            "_b", ("mentions_b", "mentions_a")
        )
    else:
        record |= {"mentions": mentions.sum(), "documents": sum(documents)}
        record["mentions_by_group"] = dict(zip(contrast.groups.names, mentions.tolist(), strict=True))
        record["farthest"] = contrast.groups.names[measured.farthest]
        record |= evidence.of(found, measured.farthest)[0].columns()
    record["shared"] = measured.shared
    sides = [0, 1] if contrast.size == 2 else [measured.farthest]
    record["repeated"] = max(repeated(contrast, found, side) for side in sides)
    if found.term.meanings:
        record |= meaning_names(found.term)
        parts = [shares(found, side) for side in range(contrast.size)]
        if contrast.size == 2:
            record["shares_a"], record["shares_b"] = parts
        else:
            record["shares"] = [
                dict(zip(contrast.groups.names, own, strict=True)) for own in zip(*parts, strict=True)
            ]
    return record


def meaning_names(term: Term) -> dict[str, list[Any]]:
    assert term.meanings
    numbers = sorted(term.meanings.names)
    return {"numbers": numbers, "meanings": [term.meanings.names[number] for number in numbers]}


def corrected(table: pd.DataFrame, family: int = 0) -> pd.DataFrame:
    """With q, and ``changed`` if meanings were compared. The rest of the ``family`` counts as p = 1."""
    p = table["p"].dropna().astype(float)
    q = (
        false_discovery_control(np.pad(p.to_numpy(), (0, max(family - len(p), 0)), constant_values=1))
        if len(p)
        else p
    )
    table = table.assign(q=pd.Series(q[: len(p)], p.index, float))
    if "meanings" in table:
        table["changed"] = (table["q"] <= DISCOVERY) & (table["effect"] > CHANGE)
    return table


def _table(
    contrast: Contrast,
    numbers: Sequence[int],
    term_of: Callable[[int], Term],
    enough: Callable[[Found, Difference], bool] | None,
    detail: tuple[int, int],
    seed: int,
    family: int = 0,
) -> pd.DataFrame:
    testable, few = contrast.groups.testable, not enough and max(len(numbers), family) <= _FEW_WORDS

    def examine(chunk: Sequence[int], random: np.random.Generator) -> list[_Examined]:
        evidence, examined = Evidence(contrast, *detail), []
        for number in chunk:
            measured = measure(contrast, found := contrast.find(term_of(number)))
            if measured and (not enough or enough(found, measured.difference)):
                record, test = record_of(contrast, evidence, found, measured), measured.difference
                if testable and few:  # a word's p does not depend on its company
                    shuffled = test.shuffled(SHUFFLES_FOR_ONE_WORD, np.random.default_rng(seed))
                    record |= {"p": test.p_value(shuffled), "permutations": len(shuffled)}
                examined.append((number, record, first_round(test, random) if testable else (0, 1.0)))
        return examined

    def test_of(number: int) -> Difference:
        measured = measure(contrast, contrast.find(term_of(number)))
        assert measured
        return measured.difference

    random = np.random.default_rng(seed)
    # The products are small: more threads for each would only wait for each other.
    with threadpool_limits(1, "blas"):
        with progress.task("Comparing words", total=len(numbers)) as task:
            examined = in_chunks(examine, numbers, _WORDS_PER_CHUNK, random, task)
        if not examined:
            return pd.DataFrame()
        rows, records, first = zip(*examined, strict=True)
        columns = dict.fromkeys([*_FIRST_COLUMNS, *_PAIR_COLUMNS * (contrast.size == 2), *records[0]])
        table = pd.DataFrame(list(records), columns=list(columns))
        if testable and not few:
            table["p"], table["permutations"] = p_values(rows, test_of, first, random, max(family, len(rows)))
    return _ranked(corrected(table, family), contrast)


def _ranked(table: pd.DataFrame, contrast: Contrast) -> pd.DataFrame:
    """By the effect, with discounts for luck, for what all words share, and for boilerplate."""
    cautious = ((table["effect"] + table["low"]) / 2).clip(lower=0)
    kept = (1 - table["q"].fillna(0)) * (1 - table["shared"]) * (1 - table["repeated"] ** 2)
    table["score"] = cautious * kept
    table = table.sort_values(["score", "effect", "word"], ascending=[False, False, True], ignore_index=True)
    if not contrast.groups.testable:
        table = table.assign(low=np.nan, high=np.nan, permutations=0)
    notes, names = list(contrast.groups.notes), contrast.groups.names
    if "meanings" not in table and (table["q"] <= DISCOVERY).sum() > max(len(table) / 2, 10):
        notes.append(
            "Most words differ, as they do when groups write on different subjects or in different styles. "
            "Go by the size of the effect, not by q."
        )
    table.attrs = {"a": names[0], "b": names[1]} if len(names) == 2 else {}
    table.attrs |= {"groups": list(names), "notes": notes}
    return table


def _where_alike(contrast: Contrast) -> str:
    return ", beyond what the controls use up" if contrast.design and contrast.design.described else ""
