"""The vectors between two rounds, from which training can always go on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ise_graph.training.layout import Matrix
from ise_graph.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class State:
    """``losses`` has, for each finished round, the summed loss of its scored samples and their number."""

    senses: Matrix
    contexts: Matrix
    identities: Matrix
    losses: Sequence[Sequence[float]] = ()

    @classmethod
    def cold(cls, vocabulary: Vocabulary, vector_size: int, seed: int) -> Self:
        """Small random senses and zeros for the rest, as in word2vec and LINE."""
        senses = np.random.default_rng(seed).random((len(vocabulary), vector_size), np.float32)
        senses -= 0.5
        senses /= vector_size
        contexts = np.zeros((len(vocabulary.words), vector_size), np.float32)
        return cls(senses, contexts, np.zeros((len(vocabulary.identities), vector_size), np.float32))

    def is_finite(self) -> bool:
        return all(np.isfinite(matrix).all() for matrix in (self.senses, self.contexts, self.identities))
