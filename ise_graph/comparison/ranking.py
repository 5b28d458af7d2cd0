"""Rank the words that two groups use differently."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import false_discovery_control
from threadpoolctl import threadpool_limits

from ise_graph.comparison.chunks import in_chunks
from ise_graph.comparison.evidence import Evidence
from ise_graph.comparison.inference import Sample, first_round, p_values
from ise_graph.comparison.mentions import Contrast, Mentions
from ise_graph.identities.groups import FEWEST_UNITS, Groups
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError

SHUFFLES_FOR_ONE_WORD = 19_999
_UNITS = 5
_WORDS_PER_CHUNK = 200
_COLUMNS = [
    *("word", "effect", "low", "high", "p", "q", "permutations"),
    *("mentions_a", "mentions_b", "documents_a", "documents_b", "log2_ratio"),
    *("contexts_a", "contexts_b", "quotes_a", "quotes_b"),
]

_Examined = tuple[int, dict[str, Any], tuple[int, float]]  # a row, its record and its first round


def compare_words(
    mentions: Mentions, groups: Groups, *, remove_shift: bool = True, min_count: int = 10, seed: int = 1
) -> pd.DataFrame:
    """A row for each word that both groups use enough, discoveries first."""
    contrast = Contrast(mentions, groups, remove_shift)
    fewest = _UNITS if groups.presence().sum(axis=0).min() >= 2 * _UNITS else FEWEST_UNITS
    totals = contrast.counts.sum(axis=0)
    candidates = np.flatnonzero((totals >= 2 * min_count) & (contrast.counts.min(axis=0) >= fewest)).tolist()

    def examine(chunk: Sequence[int], random: np.random.Generator) -> list[_Examined]:
        evidence, examined = Evidence(contrast, contexts=6, quotes=1), []
        for row in chunk:
            found, windows = contrast.of(row)
            sample = contrast.sample(found, windows)
            # No shuffle changes these numbers. Asking for a side's actual mentions would favor
            # words that one of its documents repeats, and make their p-values too small.
            if min(sample.sizes) >= max(fewest, min_count * sum(sample.sizes) / totals[row]):
                record = _record(contrast, evidence, row, found, windows, sample)
                examined.append((row, record, first_round(sample, random) if groups.testable else (0, 1.0)))
        return examined

    random = np.random.default_rng(seed)
    # The products are small: more threads for each would only wait for each other.
    with threadpool_limits(1, "blas"):
        with progress.task("Comparing words", total=len(candidates)) as task:
            examined = in_chunks(examine, candidates, _WORDS_PER_CHUNK, random, task)
        if not examined:
            raise InputError(
                f"No word has about {min_count} mentions, in {fewest} documents or clusters, in both "
                f"{groups.names[0]!r} and {groups.names[1]!r}. Lower --min-count, or compare larger groups."
            )
        rows, records, first = zip(*examined, strict=True)
        table = pd.DataFrame(list(records), columns=_COLUMNS)
        if groups.testable:
            table["p"], table["permutations"] = p_values(
                rows, lambda row: contrast.sample(*contrast.of(row)), first, random
            )
    return _finished(table, groups)


def compare_word(
    mentions: Mentions, groups: Groups, word: str, *, remove_shift: bool = True, seed: int = 1
) -> pd.DataFrame:
    """One word's row, with more shuffles, contexts and quotations."""
    row, contrast = mentions.row(word), Contrast(mentions, groups, remove_shift)
    found, windows = contrast.of(row)
    sample = contrast.sample(found, windows)
    if min(sample.sizes) < FEWEST_UNITS:
        a, b = sample.sizes
        raise InputError(
            f"{mentions.words[row]!r} occurs, with other words around it, in {a:,} documents or clusters of "
            f"{groups.names[0]!r} and {b:,} of {groups.names[1]!r}. A comparison needs {FEWEST_UNITS} on "
            "each side. `ise senses` describes a word without a test."
        )
    record = _record(contrast, Evidence(contrast, contexts=15, quotes=5), row, found, windows, sample)
    if groups.testable:
        shuffled = sample.shuffled(SHUFFLES_FOR_ONE_WORD, np.random.default_rng(seed))
        record |= {"p": sample.p_value(shuffled), "permutations": len(shuffled)}
    return _finished(pd.DataFrame([record], columns=_COLUMNS), groups)


def _record(
    contrast: Contrast,
    evidence: Evidence,
    row: int,
    found: NDArray[np.int64],
    windows: NDArray[np.int32],
    sample: Sample,
) -> dict[str, Any]:
    record: dict[str, Any] = dict(zip(("effect", "low", "high"), sample.effect, strict=True))
    rates, documents = contrast.counts[:, row] / contrast.tokens, contrast.documents(row)
    record |= {"word": contrast.mentions.words[row], "log2_ratio": np.log2(rates[0] / rates[1])}
    for side, (contexts, quotes) in enumerate(evidence.of(found, windows)):
        letter = "ab"[side]
        record[f"mentions_{letter}"] = contrast.counts[side, row]
        record[f"documents_{letter}"] = documents[side]
        record[f"contexts_{letter}"], record[f"quotes_{letter}"] = contexts, quotes
    return record


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    """Discoveries by the lower bound of their effect, and then the other words by p.

    Below 0, that bound would put the commonest words first, for their narrow intervals alone.
    """
    doubt = table["p"].where(table["q"] > 0.05, 0.0)
    ranked = table.assign(doubt=doubt).sort_values(["doubt", "low", "word"], ascending=[True, False, True])
    return ranked.drop(columns="doubt").reset_index(drop=True)


def _finished(table: pd.DataFrame, groups: Groups) -> pd.DataFrame:
    if groups.testable:
        table = _ranked(table.assign(q=false_discovery_control(table["p"].to_numpy())))
    else:
        table = _ranked(table).assign(low=np.nan, high=np.nan, permutations=0)
    notes, found = list(groups.notes), (table["q"] <= 0.05).sum()
    if found > max(len(table) / 2, 10):
        notes.append(
            "Most words differ, as they do when groups write on different subjects or in different styles. "
            "Go by the size of the effect, not by q."
        )
    table.attrs = {"a": groups.names[0], "b": groups.names[1], "notes": notes}
    return table
