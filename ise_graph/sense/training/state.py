"""The vectors between two rounds, from which training can always go on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.sense.training.layout import Matrix


@dataclass(frozen=True, eq=False)
class State:
    """``losses`` has the mean loss of a sample in each finished round, or NaN if none was scored."""

    senses: Matrix
    contexts: Matrix
    identities: Matrix
    losses: Sequence[float] = ()

    @classmethod
    def cold(cls, vocabulary: Vocabulary, vector_size: int, seed: int) -> Self:
        """Small random senses and zero contexts, as in word2vec and LINE, and identities of about length 1.

        From zero, each partition's copy of an identity would grow in a direction of its own.
        """
        random = np.random.default_rng(seed)
        senses, identities = (
            random.random((count, vector_size), np.float32)
            for count in (len(vocabulary), len(vocabulary.identities))
        )
        senses -= 0.5
        senses /= vector_size
        identities = (identities - 0.5) * np.float32(np.sqrt(12 / vector_size))
        return cls(senses, np.zeros((len(vocabulary.words), vector_size), np.float32), identities)

    def is_finite(self) -> bool:
        return all(np.isfinite(matrix).all() for matrix in (self.senses, self.contexts, self.identities))
