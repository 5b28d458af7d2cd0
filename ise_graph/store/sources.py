"""The user's own graph as the source of a corpus: what their query returns, and the FROM relationships."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import neo4j
from neo4j.graph import Node, Relationship

from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.store.batches import slices
from ise_graph.store.connection import Connection, Transaction
from ise_graph.store.model import LABELS
from ise_graph.store.read_only import require_read_only
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.values import is_storable, readable, to_python
from ise_graph.store.writer import Writer

NODE = "node"  # the column whose nodes the documents are linked to

_OURS = frozenset({"IseCorpus", "IseLock", "IseMarker", *(labels[0] for labels in LABELS.values())})
_SHARED = {"Corpus": "IseCorpus"} | {label: labels[0] for labels in LABELS.values() for label in labels[1:]}
_SHARED_LABEL = re.compile(rf"[:|]\s*`?({'|'.join(_SHARED)})\b")
_WRITES = "A source query may only read, and this one {}. Nothing was changed. Take that out of it."
_LINKS_PER_BATCH = 5_000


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


Links = Mapping[str, Collection[Target]]  # by document id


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
        result = connection.retrying(lambda session: _gather(session, cypher))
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


def _gather(session: neo4j.Session, cypher: str) -> Result:
    with closing(session.begin_transaction()) as transaction:  # which rolls back
        require_read_only(transaction, cypher, {}, _WRITES)
        names = (records := transaction.run(cypher)).keys()
        result = Result({name: [] for name in names if name != NODE}, NODE in names)
        for row in (readable(record, NODE) for record in records):
            targets = _targets(row.pop(NODE, None))
            if any(target.labels & _OURS for target in targets):
                result.left_out += 1
                continue
            for name, value in row.items():
                result.columns[name].append(to_python(value))
            result.properties.append(dict(_storable(row)))
            result.targets.append(targets)
        return result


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


class Relinking(NamedTuple):
    """The links to make, as a document's id and a node, and those to delete, by the node's element id."""

    missing: list[tuple[str, Target]]
    stale: list[tuple[str, str]]


def compare_links(stored: StoredCorpus, wanted: Links) -> Relinking:
    """Only for the documents that ``wanted`` has. The links of any other go when it does."""
    rows = stored.read("sources/links", nodes=False) if wanted else []
    present = {(row["id"], row["element"]) for row in rows}
    pairs = {(id, target.element): target for id, targets in wanted.items() for target in targets}
    return Relinking(
        [(id, target) for (id, element), target in pairs.items() if (id, element) not in present],
        [pair for pair in present if pair[0] in wanted and pair not in pairs],
    )


def relink(writer: Writer, relinking: Relinking) -> int:
    """Returns how many links were made."""
    missing, stale = relinking

    def columns(pairs: list[tuple[str, str]]) -> dict[str, Any]:
        return {"ids": [id for id, _ in pairs], "elements": [element for _, element in pairs]}

    def link(transaction: Transaction, part: slice) -> int:
        elements = list({target.element for _, target in missing[part]})
        now = {Target.of(row["node"]) for row in transaction.run("sources/nodes", elements=elements)}
        same = [(id, target.element) for id, target in missing[part] if target in now]
        return int(transaction.run("sources/link", corpus=writer.name, **columns(same))[0]["created"])

    writer.write_rows("sources/unlink", columns(stale), size=_LINKS_PER_BATCH)
    with progress.task("Linking documents", total=len(missing)) as task:
        made = sum(writer.transact_rows(link, slices(len(missing), _LINKS_PER_BATCH), "links", task=task))
    if made < len(missing):
        progress.log.warning(
            f"{len(missing) - made:,} nodes were deleted or changed since the query ran, so their "
            "documents are not linked. The next `ise sync` takes that in."
        )
    return made


def stored_links(stored: StoredCorpus) -> Links:
    """For a corpus that is loaded anew from its own documents."""
    links: dict[str, list[Target]] = {}
    for row in stored.read("sources/links", nodes=True):
        links.setdefault(row["id"], []).append(Target.of(row["node"]))
    return links
