"""Comparing the stored relationships with the expected ones, a block of senses at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.runtime import progress
from ise_graph.store.batches import weighted_slices
from ise_graph.store.changes.finding import ABSENT, Finder, Key, typed, usable_weights
from ise_graph.store.changes.problems import Problems, quote
from ise_graph.store.content import TARGETS, Content
from ise_graph.store.nodes import Ids

_EDGES_PER_READ = 200_000
_COST_OF_A_SENSE = 10  # in edges


@dataclass(frozen=True)
class EdgeCheck:
    """``keys`` and ``ids`` are of the expected nodes, by kind. The edges of a missing one are passed over.

    A context edge lighter than ``heavy`` needs no relationship.
    """

    finder: Finder
    keys: Mapping[str, Sequence[Key]]
    ids: Mapping[str, Ids]
    problems: Problems
    heavy: int

    def run(self, content: Content) -> int:
        """Returns the number of context edges that the documents give."""
        edges = 0
        with progress.task("Checking edges", total=content.counts["senses"]) as task:
            for block in content.edges():
                present = np.flatnonzero(
                    self.ids["senses"][block.first :][: block.weights.shape[0]] != ABSENT
                )
                self._check_block(block.type, block.first + present, block.weights[present])
                if block.type == "CO_OCCURS":
                    edges += block.weights.nnz
                    task.advance(block.weights.shape[0])
        return edges

    def _check_block(self, type: str, senses: Ids, expected: csr_array) -> None:
        ids, batches = self.ids["senses"][senses], np.diff(expected.indptr) + _COST_OF_A_SENSE
        for part, [found] in self.finder.read(
            typed("changes/edges_of", type),
            weighted_slices(batches, _EDGES_PER_READ),
            lambda part: {"ids": ids[part].tolist()},
        ):
            self._compare(type, senses[part], expected[part], found)

    def _compare(self, type: str, senses: Ids, expected: csr_array, found: Mapping[str, Any]) -> None:
        """Both sides number a pair as the statement does."""
        ends, wanted = self.ids[TARGETS[type]], expected.tocoo()
        pairs = ends[wanted.col] * len(senses) + wanted.row
        weights, pairs = wanted.data[pairs >= 0], pairs[pairs >= 0]
        stored = np.array(found["pairs"], np.int64)
        places = pd.Index(pairs).get_indexer(stored)

        def report(problem: str, pairs: Ids, details: Any = None) -> None:
            if not len(pairs):
                return
            nodes, sources = np.divmod(pairs, len(senses))
            rows = pd.Series(np.arange(len(ends)), ends)[ends != ABSENT]
            targets = rows.reindex(nodes, fill_value=ABSENT).to_numpy()

            def describe(place: int) -> str:
                row = targets[place]
                target = "another node" if row == ABSENT else quote(self.keys[TARGETS[type]][row])
                edge = f"{quote(self.keys['senses'][senses[sources[place]]])} to {target}"
                return f"{edge}: {details(place)}" if details else edge

            self.problems.add(f"{type} {problem}", len(pairs), map(describe, np.lexsort((targets, sources))))

        times: NDArray[np.int64] = np.bincount(places[places >= 0], minlength=len(pairs))
        report("is missing", pairs[(times == 0) & (weights >= (self.heavy if type == "CO_OCCURS" else 0))])
        report("is there more than once", pairs[times > 1])
        report("is not from the documents", stored[places < 0])
        known = np.flatnonzero(places >= 0)
        wrong = known[usable_weights(found["weights"])[known] != weights[places[known]]]
        report(
            "has another weight",
            stored[wrong],
            lambda place: f"{found['weights'][wrong[place]]!r}, not {int(weights[places[wrong[place]]])}",
        )
