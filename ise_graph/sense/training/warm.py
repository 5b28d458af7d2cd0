"""Start from an earlier embedding, whose vocabulary may differ, and see what moved."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ise_graph.corpus.presets import get_preset
from ise_graph.runtime.errors import InputError, require_count
from ise_graph.runtime.kinds import require_kind
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.geometry import Matrix, dots, group_means, unit
from ise_graph.sense.network.vocabulary import NEIGHBOR_MIN_COUNT, Vocabulary, rows_among
from ise_graph.sense.training.state import State

_LEAST_SHARE = 0.25  # of a cold run's samples
_HELD_SHARE = 0.25


def warm_state(initial: Embedding, vocabulary: Vocabulary, seed: int) -> State:
    """Known rows keep their vectors, but refined senses and identities, being in another space, do not."""
    if not State(initial.vectors, initial.context_vectors, initial.identity_vectors).is_finite():
        raise InputError("The initial embedding holds NaN or infinite values. Train without a warm start.")
    old, state = initial.vocabulary, State.cold(vocabulary, initial.vector_size, seed)
    _copy_known(state.contexts, vocabulary.words, initial.context_vectors, old.words)
    if not _is_refined(initial):
        _copy_known(state.identities, vocabulary.identities, initial.identity_vectors, old.identities)
        _place_senses(state.senses, vocabulary, initial)
    return state


def sample_share(old: Vocabulary, vocabulary: Vocabulary) -> float:
    """How much of a cold run a warm one needs: a quarter, rising to all of it when half the text is new."""
    rows = vocabulary.rows_in(old)
    seen = np.minimum(vocabulary.sense_counts[rows >= 0], old.sense_counts[rows[rows >= 0]]).sum()
    return float(np.clip(2 * (1 - seen / max(vocabulary.sense_counts.sum(), 1)), _LEAST_SHARE, 1))


def held_share(initial: Embedding | None) -> float:
    """For how much of a run the contexts wait for senses that start anew, which would drag them along."""
    return _HELD_SHARE if initial is not None and _is_refined(initial) else 0.0


def moved(
    before: Embedding, after: Embedding, *, topn: int = 20, min_count: int = NEIGHBOR_MIN_COUNT
) -> pd.DataFrame:
    """The senses that moved most in a warm start: word, identity, count, count_before and movement.

    Movement is 1 minus the cosine of the two vectors. Rare senses move most by chance, so they are ranked by
    their movement over that of senses of their count. Senses that either embedding lacks, or has fewer than
    ``min_count`` times, are left out.
    """
    require_kind("moved", before, Embedding)
    require_kind("moved", after, Embedding)
    require_count("topn", topn)
    if before.vector_size != after.vector_size:
        raise InputError(f"Vectors of size {before.vector_size} and {after.vector_size} cannot be compared.")
    old = after.vocabulary.rows_in(before.vocabulary)
    counts = np.where(old >= 0, before.vocabulary.sense_counts[old], -1)
    rows = np.flatnonzero(np.minimum(counts, after.vocabulary.sense_counts) >= min_count)
    movement = np.maximum(1 - dots(unit(before.vectors[old[rows]]), unit(after.vectors[rows])), 0)
    # What a count alone gives is a smooth curve through all senses, on logarithmic scales.
    powers, seen = np.vander(np.log(counts[rows]), 3), np.log(movement.clip(1e-9))
    most = np.argsort(powers @ np.linalg.lstsq(powers, seen)[0] - seen, kind="stable")[:topn]
    return after.vocabulary.table(rows[most]).assign(
        count_before=counts[rows[most]], movement=movement[most].astype(float)
    )


def _is_refined(embedding: Embedding) -> bool:
    return get_preset(embedding.settings.preset).refined


def _copy_known(matrix: Matrix, names: Sequence[str], source: Matrix, source_names: Sequence[str]) -> None:
    rows = rows_among(names, source_names)
    matrix[rows >= 0] = source[rows[rows >= 0]]


def _place_senses(senses: Matrix, vocabulary: Vocabulary, initial: Embedding) -> None:
    """A new sense starts at its identity's center, plus what sets its word apart in other identities."""
    rows = vocabulary.rows_in(initial.vocabulary)
    known, new = np.flatnonzero(rows >= 0), np.flatnonzero(rows < 0)
    senses[known] = vectors = initial.vectors[rows[known]]
    identities, words = vocabulary.sense_identities, vocabulary.sense_words
    centers = group_means(vectors, identities[known], len(vocabulary.identities))
    offsets = group_means(vectors - centers[identities[known]], words[known], len(vocabulary.words))
    senses[new] += centers[identities[new]] + offsets[words[new]]
