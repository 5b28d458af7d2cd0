"""A network whose sense-context edges are reached a partition at a time, wherever they are held."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.settings import Settings
from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.sense.training.layout import Layout

# Takes the vocabulary's rows of one partition, their edges, and further arguments, which it must not change.
BlockFunction = Callable[..., Any]


class Edges(ABC):
    """Steps written against this give the same bytes on one machine and on a cluster."""

    def __init__(self, vocabulary: Vocabulary, sense_identity: csr_array, settings: Settings) -> None:
        self.vocabulary, self.sense_identity, self.settings = vocabulary, sense_identity, settings
        self.layout = Layout.of(vocabulary)

    @abstractmethod
    def each_block(self, function: BlockFunction, *arguments: Any) -> Iterator[Any]:
        """The function's result for each partition, in order."""

    def map_rows(self, function: BlockFunction, *arguments: Any) -> NDArray[Any]:
        """A row for each sense, from a function that returns one for each row of its block."""
        results = self.each_block(function, *arguments)
        first = next(results)
        whole = np.empty((len(self.vocabulary), *first.shape[1:]), first.dtype)
        whole[self.layout.senses[0]] = first
        for rows, result in zip(self.layout.senses[1:], results, strict=True):
            whole[rows] = result
        return whole
