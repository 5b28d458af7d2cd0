"""Trained vectors, apart from the trainer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ise_graph.settings import Settings
from ise_graph.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """``vectors`` has a row for each sense of ``vocabulary``, ``context_vectors`` for each word and
    ``identity_vectors`` for each identity. ``training`` records the run as JSON values.
    """

    vocabulary: Vocabulary
    vectors: NDArray[np.float32]
    context_vectors: NDArray[np.float32]
    identity_vectors: NDArray[np.float32]
    settings: Settings
    training: Mapping[str, Any] = field(default_factory=dict)

    @property
    def vector_size(self) -> int:
        return int(self.vectors.shape[1])

    def __repr__(self) -> str:
        return f"<Embedding: {len(self.vocabulary):,} senses, {self.vector_size} dimensions>"
