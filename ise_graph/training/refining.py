"""Estimate each sense again from its edges and the trained context vectors, which stay as they are.

Sampling meets a rare sense a few times, so its trained vector is mostly the seed's. A refined vector
uses all of the sense's edges. It is the sum of three parts:

- the contexts that set the sense apart within its identity, leaning on its word's where it is rare;
- its identity's direction, the more so the more of the word's uses are in that identity;
- for a word that all identities use alike, a direction shared by such words, which keeps them out of
  other words' neighbor lists.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.model.embedding import Embedding
from ise_graph.model.geometry import Matrix, context_rates, dots, group_sums, lengths, level_words, unit
from ise_graph.network import Network
from ise_graph.network.vocabulary import Vocabulary
from ise_graph.runtime import progress
from ise_graph.text.presets import get_preset
from ise_graph.training.edges import Edges

_EVEN_COUNT = 10  # a sense seen this often owes half of its first part to its word
_IDENTITY_BASE, _IDENTITY_GAIN = 1.2, 2.0
_COMMON_WEIGHT = 1.5
_FOCUSED = (0.6, 0.8)  # profile lengths; the common words of real text stay below the first
_SUBJECT_SHARE = (0.22, 0.3)  # of the senses' variance; the real corpora measured stay below the first
_COMMON_RATE = 5e-4  # a word is half common at this share of the corpus


def refine(embedding: Embedding, edges: Edges) -> Embedding:
    """The embedding with unit vectors for senses and identities, if its preset asks for that."""
    names = embedding.vocabulary
    if not get_preset(embedding.settings.preset).refined:
        return embedding
    with progress.task("Refining"):
        contexts = level_words(embedding.context_vectors, names)
        profiles = edges.map_rows(_profiles, contexts, context_rates(names))
        vectors, identities = _compose(profiles, names)
    return replace(
        embedding,
        vectors=_unit_or(vectors, embedding.vectors),
        identity_vectors=_unit_or(identities, embedding.identity_vectors),
    )


def refine_beside(embedding: Embedding, senses: Network, meanings: Network) -> Matrix:
    """Unit vectors for the rows of ``meanings``: their profiles, less that of the mean sense."""
    names, rows = embedding.vocabulary, np.zeros(0, np.int64)
    contexts, rates = level_words(embedding.context_vectors, names), context_rates(names)
    votes = np.sqrt(names.sense_counts, dtype=np.float32)
    middle = votes @ unit(_profiles(rows, senses.sense_context, contexts, rates)) / votes.sum()
    return unit(unit(_profiles(rows, meanings.sense_context, contexts, rates)) - middle)


def _profiles(rows: NDArray[np.int64], block: csr_array, contexts: Matrix, rates: Matrix) -> Matrix:
    """The mean of each sense's contexts, weighted by root count times positive mutual information.

    Its length is 1 if they all point the same way.
    """
    weights = block.data.astype(np.float32)
    expected = np.repeat(block.sum(axis=1).astype(np.float32), np.diff(block.indptr)) * rates[block.indices]
    weights = np.sqrt(weights) * np.log(np.maximum(weights / np.maximum(expected, 1e-30), 1))
    weighted = csr_array((weights, block.indices, block.indptr), shape=block.shape)
    return (weighted @ contexts) / np.maximum(weighted @ lengths(contexts), 1e-12)[:, None]


def _compose(profiles: Matrix, names: Vocabulary) -> tuple[Matrix, Matrix]:
    """The senses' and the identities' vectors. ``profiles`` is overwritten."""
    words, identities = names.sense_words, names.sense_identities
    counts = np.maximum(names.sense_counts, 1).astype(np.float32)
    seen, focus = profiles.any(axis=1), lengths(profiles)
    profiles /= np.maximum(focus, 1e-12)[:, None]
    votes = np.sqrt(counts) * seen
    masses = np.maximum(np.bincount(identities, votes, len(names.identities)), 1).astype(np.float32)
    centers = group_sums(profiles, identities, votes / masses[identities], len(masses))
    middle = np.einsum("i,ij->j", masses / masses.sum(), centers)

    own = profiles
    own -= centers[identities]
    own[~seen] = 0
    common = unit(np.einsum("i,ij->j", counts, own)[None])  # where frequent senses lean
    offsets = _without(centers - middle, np.broadcast_to(common, centers.shape))
    stylistic = _stylistic(own, np.broadcast_to(common, own.shape))
    own = _without(own, np.broadcast_to(common, own.shape), stylistic)
    directions = unit(offsets)[identities]
    own = unit(_without(own, directions, _stylistic(own, directions)))
    del directions
    shared = unit(group_sums(own, words, counts**0.75, len(names.words)))
    own *= (counts / _EVEN_COUNT)[:, None]
    own += shared[words]
    own /= lengths(own)[:, None]

    # Offsets keep their length, so identities that hardly differ hardly part a word's senses.
    totals = np.bincount(words, counts, len(names.words))
    pull = _IDENTITY_BASE + _IDENTITY_GAIN * np.sqrt(counts / (totals[words] + 1))
    own += pull.astype(np.float32)[:, None] * offsets[identities]
    # A word whose contexts keep to one subject in each identity is ambiguous, however evenly it is spread.
    diffuse = np.interp(
        np.bincount(words, counts * focus, len(totals)) / np.maximum(totals, 1), _FOCUSED, (1, 0)
    )
    own += (stylistic * _COMMON_WEIGHT * diffuse * _commonness(names, counts, totals)).astype(np.float32)[
        words, None
    ] * common
    return own, offsets


def _commonness(names: Vocabulary, counts: Matrix, totals: NDArray[np.number]) -> NDArray[np.float64]:
    """For each word, from 0 to 1: how evenly the identities use it.

    Where identities say little about words, as two parties do, subject words are spread evenly too,
    and only the most frequent count.
    """
    shares = counts / totals[names.sense_words]
    sizes = np.bincount(names.sense_identities, counts)[names.sense_identities] / totals.sum()
    divergence = np.bincount(names.sense_words, shares * np.log(shares / sizes), len(totals))
    rates = totals / totals.sum()
    telling = np.clip((rates * divergence).sum(), 0, 1) ** 2
    return np.exp(-2 * divergence) * (telling + (1 - telling) * rates / (rates + _COMMON_RATE))


def _stylistic(vectors: Matrix, directions: Matrix) -> float:
    """1 if the directions can be spared. 0 if they are a subject, as in a text of only a few."""
    share = np.square(dots(vectors, directions)).sum() / max(dots(vectors, vectors).sum(), 1e-12)
    return float(np.interp(share, _SUBJECT_SHARE, (1, 0)))


def _without(vectors: Matrix, directions: Matrix, part: float = 1) -> Matrix:
    vectors -= part * dots(vectors, directions)[:, None] * directions
    return vectors


def _unit_or(vectors: Matrix, trained: Matrix) -> Matrix:
    """A sense without edges, or a corpus's only identity, has no direction but the trained one."""
    empty = lengths(vectors) < 1e-6
    vectors[empty] = trained[empty]
    return unit(vectors)
