"""What a check finds."""

from collections.abc import Iterable
from itertools import islice

import pandas as pd

from ise_graph.store.changes.finding import Key

NOUNS = {"senses": "sense", "words": "word", "identities": "identity", "rare_words": "rare word"}

_EXAMPLES = 3


class Problems:
    """For each kind of problem, how often it occurs and its first few examples.

    Report them in an order that does not depend on node ids, so that equal graphs get equal tables.
    """

    def __init__(self) -> None:
        self._found: dict[str, tuple[int, list[str]]] = {}

    def add(self, problem: str, count: int, examples: Iterable[str]) -> None:
        if count:
            before, shown = self._found.get(problem, (0, []))
            self._found[problem] = (before + count, [*shown, *islice(examples, _EXAMPLES - len(shown))])

    def one(self, problem: str, example: str) -> None:
        self.add(problem, 1, [example])

    def table(self) -> pd.DataFrame:
        rows = [(problem, count, examples) for problem, (count, examples) in self._found.items()]
        return pd.DataFrame(rows, columns=["problem", "count", "examples"]).astype({"count": "int64"})


def quote(key: Key) -> str:
    """Such as 'bank' in 'finance'."""
    return " in ".join(map(repr, key))
