"""What the user's query returns, read without a chance to write."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import neo4j
from neo4j.graph import Node, Relationship

from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.store.connection import Connection
from ise_graph.store.nodes import LABELS
from ise_graph.store.read_only import require_read_only
from ise_graph.store.sources.typed import is_storable, readable
from ise_graph.store.values import to_python

NODE = "node"  # the column whose nodes the documents are linked to

_OURS = frozenset({"IseCorpus", "IseLock", "IseMarker", *(labels[0] for labels in LABELS.values())})
_SHARED = {"Corpus": "IseCorpus"} | {label: labels[0] for labels in LABELS.values() for label in labels[1:]}
_SHARED_LABEL = re.compile(rf"[:|]\s*`?({'|'.join(_SHARED)})\b")
_WRITES = "A source query may only read, and this one {}. Nothing was changed. Take that out of it."


class Target(NamedTuple):
    """A node of the user's. Neo4j gives a deleted node's element id to the next, which ``content`` tells.

    Both hold only for this command, and are never stored.
    """

    element: str
    labels: frozenset[str]
    content: int

    @classmethod
    def of(cls, node: Node) -> "Target":
        values = readable(neo4j.Record(sorted(node.items())), spared="")
        return cls(node.element_id, node.labels, hash(repr(values)))


@dataclass
class Result:
    """``columns`` has Python's values. For each row, ``properties`` has those that Neo4j can store as they
    are, with a map's under names such as "author.born", and ``targets`` has the nodes to link to.
    """

    columns: dict[str, list[Any]]
    linked: bool
    properties: list[dict[str, Any]] = field(default_factory=list)
    targets: list[list[Target]] = field(default_factory=list)
    left_out: int = 0


def run_query(connection: Connection, cypher: str) -> Result:
    if not isinstance(cypher, str) or not cypher.strip():
        raise InputError(
            f"{option('cypher')} takes the text of a query that returns a row a document, not {cypher!r}."
        )
    with progress.task("Running the query"):
        result = connection.stream(cypher, _gather)
    if result.left_out:
        progress.log.warning(
            f"{result.left_out:,} rows are left out, as their {NODE} is one that ise-graph made. "
            f"To read such nodes, return no column {NODE!r}."
        )
    elif not result.linked and "Ise" not in cypher and (shared := _SHARED_LABEL.search(cypher)):
        raise InputError(
            f"ise-graph's own nodes have the label {shared[1]} too, so this query would take them for yours. "
            f"Return your node AS {NODE}, or add a condition such as `WHERE NOT d:{_SHARED[shared[1]]}`."
        )
    return result


def _gather(transaction: neo4j.Transaction, cypher: str) -> Result:
    require_read_only(transaction, cypher, {}, _WRITES)
    records = transaction.run(cypher)
    result = Result({name: [] for name in records.keys() if name != NODE}, NODE in records.keys())  # noqa: SIM118
    for record in records:
        _take(result, readable(record, NODE))
    return result


def _take(result: Result, row: dict[str, Any]) -> None:
    targets = _targets(row.pop(NODE, None))
    if any(target.labels & _OURS for target in targets):
        result.left_out += 1
        return
    for name, value in row.items():
        result.columns[name].append(to_python(value))
    result.properties.append(dict(_storable(row)))
    result.targets.append(targets)


def _targets(value: Any) -> list[Target]:
    nodes = [node for node in (value if isinstance(value, list) else [value]) if node is not None]
    if others := [node for node in nodes if not isinstance(node, Node)]:
        raise InputError(
            f"The column {NODE!r} is for the nodes that documents are linked to, and it holds "
            f"{to_python(others[0])!r:.60}. Return a node in it, as in `RETURN r AS node`, or rename it."
        )
    return [Target.of(node) for node in nodes]


def _storable(values: Mapping[str, Any] | Node | Relationship, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict | Node | Relationship):
            yield from _storable(value, f"{prefix}{name}.")
            continue
        kept = [item for item in value if item is not None] if isinstance(value, list) else value
        if is_storable(kept):
            yield prefix + name, kept
