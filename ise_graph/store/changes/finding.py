"""Reading just the nodes and relationships that a change touches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.store.batches import read_in_parts, slices
from ise_graph.store.connection import Connection, Rows
from ise_graph.store.documents import read_documents
from ise_graph.store.nodes import LABELS, Ids, node_ids
from ise_graph.store.statements import statement

Key = Sequence[str]
Node = dict[str, Any]  # properties

ABSENT = -1  # in place of a node id
KEYS = {
    "senses": ("word", "identity"),
    "words": ("text",),
    "identities": ("name",),
    "documents": ("id",),
    "rare_words": ("text",),
    "overrides": ("key",),
}
# The property that holds each type's weight. A SENSE_OF has none, and counts as 1.
WEIGHTS = {"SENSE_OF": None, "HAS_IDENTITY": "weight", "OCCURS_IN": "count", "CO_OCCURS": "weight"}

_KEYS_PER_READ = 5_000
_PAIRS_PER_READ = 20_000


@dataclass(frozen=True)
class Finder:
    connection: Connection
    corpus: str

    def nodes(self, kind: str, keys: Sequence[Key], names: Sequence[str] = ()) -> list[Node | None]:
        """For each key, None or the named properties, with the node's id as "node"."""
        cypher = (
            statement("changes/find")
            .replace("<label>", LABELS[kind][0])
            .replace("<key>", ", ".join(f"{name}: key[{place}]" for place, name in enumerate(KEYS[kind])))
            .replace("<indexed>", ", ".join(KEYS[kind]))
        )
        found: list[Node | None] = [None] * len(keys)
        for part, [row] in self.each(cypher, "keys", keys, names=names):
            for place, *values in row["rows"]:
                found[part.start + place] = dict(zip(("node", *names), values, strict=True))
        return found

    def named(self, kind: str, wanted: Iterable[str], names: Sequence[str] = ()) -> dict[str, Node]:
        """The nodes that exist, of a kind whose key is one name."""
        keys = [[name] for name in wanted]
        return {key: node for [key], node in zip(keys, self.nodes(kind, keys, names), strict=True) if node}

    def documents(self, ids: Iterable[str] | None = None) -> list[Node]:
        """All properties of those of these documents that exist. By default, of every document."""
        if ids is None:
            nodes = node_ids(self.connection, self.corpus, "documents")
        else:
            nodes = ids_of(list(self.named("documents", ids).values()))
        return list(read_documents(self.connection, self.corpus, nodes))

    def documents_so_far(self) -> tuple[int, list[str]]:
        """The highest position that a document has, or -1, and the labels in use."""
        [row] = self.connection.read("changes/documents", corpus=self.corpus)
        labels = {label for own in row["labels"] for label in as_names(own)}
        return -1 if row["last"] is None else row["last"], sorted(labels)

    def documents_of(self, words: Sequence[str]) -> set[str]:
        parts = self.each(statement("changes/documents_of_words"), "words", words)
        return {id for _, [row] in parts for id in row["ids"] if isinstance(id, str)}

    def sense_counts(self, words: Sequence[str]) -> dict[str, dict[str, int]]:
        counts: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for _, [row] in self.each(statement("changes/senses_of_words"), "words", words):
            for word, identity, count in row["rows"]:
                counts[word][str(identity)] = as_count(count)
        return counts

    def degrees(self, type: str, ids: Ids) -> Ids:
        parts = self.each(typed("changes/degrees", type), "ids", ids.tolist())
        return np.array([row["degree"] for _, rows in parts for row in rows], np.int64)

    def edges(self, type: str, sources: Ids, targets: Ids) -> pd.DataFrame:
        """A row for each relationship between these pairs of nodes: pair (its place), id and weight.

        Pairs of one source should be consecutive. A weight that cannot be used is NaN.
        """
        pairs = np.flatnonzero((sources != ABSENT) & (targets != ABSENT))

        def parameters(part: slice) -> dict[str, Any]:
            wanted: defaultdict[int, dict[str, int]] = defaultdict(dict)
            own = pairs[part]
            for pair, source, target in np.column_stack([own, sources[own], targets[own]]).tolist():
                wanted[source][str(target)] = pair
            return {"sources": list(wanted), "wanted": list(wanted.values())}

        parts = self.read(typed("changes/find_edges", type), slices(len(pairs), _PAIRS_PER_READ), parameters)
        rows = [row for _, [row] in parts]
        found = {
            "pair": np.array([pair for row in rows for pair in row["pairs"]], np.int64),
            "id": np.array([id for row in rows for id in row["ids"]], np.int64),
            "weight": usable_weights([weight for row in rows for weight in row["weights"]]),
        }
        return pd.DataFrame(found).sort_values(["pair", "id"], ignore_index=True)

    def read(
        self, cypher: str, batches: list[slice], parameters: Callable[[slice], dict[str, Any]], **shared: Any
    ) -> Iterator[tuple[slice, Rows]]:
        """Run a statement on each batch in order, or on its parts if the server needs that."""

        def run(part: slice) -> tuple[slice, Rows]:
            values = {"corpus": self.corpus, **parameters(part), **shared}
            return part, self.connection.execute(cypher, writes=False, **values)

        return read_in_parts(run, batches)

    def each(
        self, cypher: str, name: str, values: Sequence[Any], **shared: Any
    ) -> Iterator[tuple[slice, Rows]]:
        """``read``, for a statement that takes one list."""
        return self.read(
            cypher, slices(len(values), _KEYS_PER_READ), lambda part: {name: values[part]}, **shared
        )


def typed(name: str, type: str) -> str:
    """A statement with its <type> and <weight> filled in."""
    weight = f"r.{WEIGHTS[type]}" if WEIGHTS[type] else "1"
    return statement(name).replace("<type>", type).replace("<weight>", weight)


def ids_of(nodes: Sequence[Node | None]) -> Ids:
    return np.array([node["node"] if node else ABSENT for node in nodes], np.int64)


def as_count(value: Any) -> int:
    """A count that a user may have edited. What is not one counts as nothing."""
    return int(value) if type(value) in (int, float) and 0 <= value < 2**62 else 0


def as_names(value: Any) -> list[str]:
    """A list of text that a user may have edited. Neo4j stores lists of one type only."""
    return value if isinstance(value, list) and all(isinstance(item, str) for item in value[:1]) else []


def usable_weights(values: Sequence[Any]) -> NDArray[np.float64]:
    """NaN stands for whatever is not a number of at least 0."""
    weights = np.array([value if type(value) in (int, float) else np.nan for value in values], np.float64)
    return np.where(np.isfinite(weights) & (weights >= 0), weights, np.nan)
