"""Estimate each sense again from all its edges and the trained context vectors, which stay as they are.

Sampling meets a rare sense a few times, so its trained vector is mostly the seed's. A refined vector starts
from the sense's profile, the mean direction of the contexts that mark it, and is the sum of two parts:

- what sets the profile apart within its identity, leaning on its word's where the sense is rare;
- what sets its identity apart, the more so the more of the word's uses are in that identity.

Nothing may be added to all of a word's senses alike by how frequent the word is. The distance between two of
them would then follow the word's count, and not how differently it is used.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.presets import get_preset
from ise_graph.runtime import progress
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.geometry import Matrix, context_rates, group_sums, lengths, level_words, unit
from ise_graph.sense.network.building import identity_edges
from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.sense.training.crew import Crew

_EVEN_COUNT = 10  # a sense seen this often owes half of its own part to its word
_LEAST_PULL, _MOST_PULL = 0.5, 3.0  # on a word that the identity hardly uses, and on one that it alone does


def refine(embedding: Embedding, edges: Crew) -> Embedding:
    """The embedding with unit vectors for senses and identities, if its preset asks for that."""
    names = embedding.vocabulary
    if not get_preset(embedding.settings.preset).refined:
        return embedding
    with progress.task("Refining"):
        space, profiles = _Space.of(embedding, edges)
        vectors = space.place(profiles, names, identity_edges(names))
    return replace(
        embedding,
        vectors=_unit_or(vectors, embedding.vectors),
        identity_vectors=_unit_or(space.offsets, embedding.identity_vectors),
    )


def refine_beside(embedding: Embedding, senses: Crew, meanings: Crew) -> Matrix:
    """Unit vectors for the rows of ``meanings``, among those that ``senses`` gave the embedding."""
    space = _Space.of(embedding, senses)[0]
    profiles = _profiles(meanings, space.contexts)
    return unit(space.place(profiles, meanings.vocabulary, meanings.sense_identity))


@dataclass(frozen=True, eq=False)
class _Space:
    """What refining learns from all senses together.

    ``offsets`` has what sets each identity apart. They keep their length, so identities that hardly differ
    hardly part a word's senses. ``centers`` has the mean profile in each identity, and ``words`` the mean
    direction from there to each word's senses.
    """

    contexts: Matrix
    centers: Matrix
    offsets: Matrix
    words: Matrix

    @classmethod
    def of(cls, embedding: Embedding, edges: Crew) -> tuple[Self, Matrix]:
        """The space, and the senses' profiles in it."""
        names = embedding.vocabulary
        trained = level_words(embedding.context_vectors, names)
        profiles = _profiles(edges, trained)
        centers, shares = _centers(profiles, names)
        # From this first round: the second blurs the rare contexts that tell identities apart.
        offsets = centers - np.einsum("i,ij->j", shares, centers)
        # A word's own profile rests on all its edges, and so is steadier than its trained direction.
        contexts = unit(level_words(_by_word(profiles, names), names)) * lengths(trained)[:, None]
        del profiles
        profiles = _profiles(edges, contexts)
        centers = _centers(profiles, names)[0]
        words = _by_word(_own(profiles, centers[names.sense_identities]), names)
        return cls(contexts, centers, offsets, words), profiles

    def place(self, profiles: Matrix, names: Vocabulary, uses: csr_array) -> Matrix:
        """A vector for each row of ``names``, given its profile and its ``uses`` in each identity."""
        cells, counts = uses.tocoo(), np.maximum(names.sense_counts, 1).astype(np.float32)
        shares = cells.data / counts[cells.row]
        totals = np.maximum(names.word_counts[names.sense_words[cells.row]], cells.data)
        pulls = _LEAST_PULL + (_MOST_PULL - _LEAST_PULL) * np.sqrt(cells.data / (totals + 1))

        def mixed(rows: Matrix, weights: NDArray[np.floating]) -> Matrix:
            return csr_array((weights.astype(np.float32), cells.coords), shape=cells.shape) @ rows

        vectors = _own(profiles, mixed(self.centers, shares))
        vectors *= (counts / _EVEN_COUNT)[:, None]
        vectors += self.words[names.sense_words]
        vectors /= lengths(vectors)[:, None]
        vectors += mixed(self.offsets, shares * pulls)
        return vectors


def _profiles(edges: Crew, contexts: Matrix) -> Matrix:
    return edges.map_rows(_block_profiles, contexts, context_rates(edges.vocabulary))


def _block_profiles(rows: NDArray[np.int64], block: csr_array, contexts: Matrix, rates: Matrix) -> Matrix:
    """The direction of each sense's contexts, each weighted by root count x log(1 + count / expected)."""
    weights = block.data.astype(np.float32)
    expected = np.repeat(block.sum(axis=1).astype(np.float32), np.diff(block.indptr)) * rates[block.indices]
    weights = np.sqrt(weights) * np.log1p(weights / np.maximum(expected, 1e-30))
    return unit(csr_array((weights, block.indices, block.indptr), shape=block.shape) @ contexts)


def _centers(profiles: Matrix, names: Vocabulary) -> tuple[Matrix, Matrix]:
    """The mean profile in each identity, and the identity's share of all votes. Counts vote by their root."""
    identities = names.sense_identities
    votes = np.sqrt(np.maximum(names.sense_counts, 1)) * profiles.any(axis=1)
    masses = np.maximum(np.bincount(identities, votes, len(names.identities)), 1).astype(np.float32)
    return group_sums(profiles, identities, votes / masses[identities], len(masses)), masses / masses.sum()


def _by_word(vectors: Matrix, names: Vocabulary) -> Matrix:
    weights = np.maximum(names.sense_counts, 1) ** 0.75
    return unit(group_sums(vectors, names.sense_words, weights, len(names.words)))


def _own(profiles: Matrix, centers: Matrix) -> Matrix:
    """The direction from each center to its profile, or zeros for a sense without edges."""
    own = profiles - centers
    own *= (profiles.any(axis=1) / lengths(own))[:, None]
    return own


def _unit_or(vectors: Matrix, trained: Matrix) -> Matrix:
    """A sense without edges, or a corpus's only identity, has no direction but the trained one."""
    empty = lengths(vectors) < 1e-6
    vectors[empty] = trained[empty]
    return unit(vectors)
