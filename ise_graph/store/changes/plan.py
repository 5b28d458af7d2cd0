"""What a change will leave behind, kept in the database until it has been applied.

A plan holds final values, never increments. So applying it again, whole or in part, doubles nothing.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ise_graph.runtime.advice import option
from ise_graph.store.chunks import PLAN, as_json, read_arrays, write_arrays
from ise_graph.store.model import WEIGHTS, Key, Mask, Node
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.values import from_json, to_json
from ise_graph.store.writer import Writer

# In place of a weight: in a compact corpus, a relationship of weight 0 keeps a deleted light edge deleted.
KEPT_AT_ZERO = -1


@dataclass(frozen=True)
class Nodes:
    """The nodes of one kind that a change sets, deletes or has edges to. Rows are places in ``keys``.

    A node that gets ``properties`` is created if it is not there.
    """

    keys: list[Key]
    properties: list[tuple[int, Node]] = field(default_factory=list)
    doomed: list[int] = field(default_factory=list)


class Edges(NamedTuple):
    """Pairs of a sense's row and a target's, with weights. In a plan, 0 means that the edge goes."""

    sources: NDArray[np.integer]
    targets: NDArray[np.integer]
    weights: NDArray[Any]

    def where(self, kept: Mask) -> "Edges":
        return Edges(*(column[kept] for column in self))


@dataclass(frozen=True)
class Plan:
    """``nodes`` is by kind and ``edges`` by type. ``sizes`` are the Corpus node's afterwards.

    ``replaced`` has the ids of the documents that were there, and get new properties.
    """

    nodes: dict[str, Nodes]
    edges: dict[str, Edges]
    sizes: dict[str, int]
    detach: bool
    replaced: list[str]

    def outcomes(self) -> dict[str, str]:
        """By id, whether each document that changes is "added", "replaced" or "removed"."""
        documents = self.nodes["documents"]
        added = {documents.keys[row][0]: "added" for row, _ in documents.properties}
        removed = {documents.keys[row][0]: "removed" for row in documents.doomed}
        return added | dict.fromkeys(self.replaced, "replaced") | removed


def write_plan(writer: Writer, plan: Plan) -> None:
    nodes = {kind: vars(each) for kind, each in _with_values(plan.nodes, to_json).items()}
    header = {"nodes": nodes, "sizes": plan.sizes, "detach": plan.detach, "replaced": plan.replaced}
    arrays = {
        f"{type}_{name}": getattr(own, name) for type, own in plan.edges.items() for name in Edges._fields
    }
    write_arrays(writer, PLAN[0], "the plan", {"header": as_json(header), **arrays}, compress=True)


def read_plan(stored: StoredCorpus) -> Plan:
    way_out = f"So the change cannot be finished. Load the corpus again with {option('replace', True)}."
    with read_arrays(stored, PLAN[0], "plan of an unfinished change", way_out) as arrays:
        header = json.loads(arrays["header"].tobytes())
        nodes = _with_values({kind: Nodes(**each) for kind, each in header["nodes"].items()}, from_json)
        edges = {type: Edges(*(arrays[f"{type}_{name}"] for name in Edges._fields)) for type in WEIGHTS}
        return Plan(nodes, edges, header["sizes"], header["detach"], header.get("replaced", []))


def _with_values(nodes: dict[str, Nodes], convert: Callable[[Any], Any]) -> dict[str, Nodes]:
    """Only documents have properties that JSON lacks, such as dates."""
    properties = [
        (row, {name: convert(value) for name, value in node.items()})
        for row, node in nodes["documents"].properties
    ]
    return nodes | {"documents": replace(nodes["documents"], properties=properties)}
