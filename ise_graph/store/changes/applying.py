"""Making the graph what a plan says, from wherever an earlier attempt stopped."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ise_graph.runtime import progress
from ise_graph.store.batches import weighted_slices
from ise_graph.store.changes.finding import ABSENT, KEYS, WEIGHTS, Finder, Node, ids_of
from ise_graph.store.changes.overrides import Marks, as_nodes, is_tracked, tracking
from ise_graph.store.changes.plan import KEPT_AT_ZERO, Edges, Nodes, Plan, delete_plan, read_plan, write_plan
from ise_graph.store.changes.planning import plan_change
from ise_graph.store.changes.restoring import restore_vectors
from ise_graph.store.content import TARGETS
from ise_graph.store.dropping import refuse_attached
from ise_graph.store.edges import create_edges
from ise_graph.store.nodes import Ids, create_nodes
from ise_graph.store.records import CorpusRecord, get_corpus
from ise_graph.store.writer import Writer

_CHARACTERS_PER_BATCH = 1_000_000
_CHARACTERS_PER_NODE = 200
_CHARACTERS_PER_TOKEN = 20
_DELETIONS_PER_BATCH = 2_000


def change(writer: Writer, old: Sequence[Node], new: Sequence[Node], marks: Marks, *, detach: bool) -> None:
    """Take the stored documents ``old`` out of a ready corpus, and put ``new`` in."""
    finder, record = Finder(writer.connection, writer.corpus), get_corpus(writer.connection, writer.corpus)
    with progress.task("Working out the difference"):
        plan = plan_change(finder, record, old, new, detach)
    plan.nodes["overrides"] = as_nodes(marks)
    ids = _locate(finder, plan, detach)
    if new:  # a plan that the server has no room for would keep the corpus from being embedded
        writer.write("changes/rehearse", properties=max(new, key=_cost))
    write_plan(writer, plan)
    writer.update(state="changing", **tracking(is_tracked(record)))
    _apply(writer, record, plan, ids)


def write_marks(writer: Writer, marks: Marks, tracked: bool) -> None:
    """Change the overrides alone. ``tracked`` is whether they are complete afterwards."""
    nodes, record = as_nodes(marks), get_corpus(writer.connection, writer.corpus)
    writer.update(**tracking(tracked and is_tracked(record)))
    ids = ids_of(Finder(writer.connection, writer.corpus).nodes("overrides", nodes.keys))
    with progress.task("Noting what was added and removed", total=len(nodes.properties)) as task:
        _write_nodes(writer, "overrides", nodes, ids, task)
    doomed = ids[nodes.doomed]
    writer.write_rows("drop/nodes", {"ids": doomed[doomed != ABSENT]}, size=_DELETIONS_PER_BATCH)
    writer.update(tracked=tracked)


def finish_change(writer: Writer, *, detach: bool) -> None:
    """Finish a change that was cut short, if there is one, and leave no plan behind."""
    record = get_corpus(writer.connection, writer.corpus)
    if record["state"] != "changing":
        delete_plan(writer)
        return
    progress.log.warning(f"A change to the documents of {writer.corpus!r} was cut short. It is finished now.")
    plan = read_plan(writer.connection, writer.corpus)
    _apply(
        writer, record, plan, _locate(Finder(writer.connection, writer.corpus), plan, detach or plan.detach)
    )


def _locate(finder: Finder, plan: Plan, detach: bool) -> dict[str, Ids]:
    """The node ids of the plan's keys. Refuses a plan that would delete the user's relationships unasked."""
    ids = {kind: ids_of(finder.nodes(kind, nodes.keys)) for kind, nodes in plan.nodes.items()}
    if not detach:
        refuse_attached(finder.connection, finder.corpus, _doomed(plan, ids))
    return ids


def _doomed(plan: Plan, ids: dict[str, Ids]) -> Ids:
    doomed = np.concatenate([ids[kind][nodes.doomed] for kind, nodes in plan.nodes.items()])
    return doomed[doomed != ABSENT]


def _apply(writer: Writer, record: CorpusRecord, plan: Plan, ids: dict[str, Ids]) -> None:
    """Nodes come before their edges and go after them, so queries keep answering meanwhile."""
    total = sum(len(nodes.properties) for nodes in plan.nodes.values())
    with progress.task("Changing nodes", total=total) as task:
        for kind, nodes in plan.nodes.items():
            _write_nodes(writer, kind, nodes, ids[kind], task)
    restore_vectors(writer, record, plan, ids)
    with progress.task(
        "Changing edges", total=sum(len(each.weights) for each in plan.edges.values())
    ) as task:
        for type, edges in plan.edges.items():
            _write_edges(writer, type, edges, ids["senses"], ids[TARGETS[type]], task)
    writer.write_rows("drop/nodes", {"ids": _doomed(plan, ids)}, size=_DELETIONS_PER_BATCH)
    deleted = any(plan.nodes[kind].doomed for kind in ("senses", "words", "identities"))
    writer.update(state="ready", **plan.sizes, **({"deleted_after_run": record["run"]} if deleted else {}))
    delete_plan(writer)


def _cost(properties: Node) -> int:
    """About what a node's properties take of the server's heap, in characters."""
    tokens = len(properties.get("ise_tokens", ()))
    return _CHARACTERS_PER_NODE + len(properties.get("text", "")) + _CHARACTERS_PER_TOKEN * tokens


def _write_nodes(writer: Writer, kind: str, nodes: Nodes, ids: Ids, task: progress.Task) -> None:
    """Enters the nodes that it creates in ``ids``."""
    costs = np.array([_cost(values) for _, values in nodes.properties], np.int64)
    for part in weighted_slices(costs, _CHARACTERS_PER_BATCH):
        present = {row: values for row, values in nodes.properties[part] if ids[row] != ABSENT}
        missing = {row: values for row, values in nodes.properties[part] if ids[row] == ABSENT}
        columns = {"ids": ids[list(present)], "properties": list(present.values())}
        writer.write_rows("changes/update_nodes", columns, task=task)
        whole = [
            dict(zip(KEYS[kind], nodes.keys[row], strict=True)) | values for row, values in missing.items()
        ]
        ids[list(missing)] = create_nodes(writer, kind, whole, task)


def _write_edges(
    writer: Writer, type: str, edges: Edges, senses: Ids, ends: Ids, task: progress.Task
) -> None:
    sources, targets = senses[edges.sources], ends[edges.targets]
    found = Finder(writer.connection, writer.corpus).edges(type, sources, targets)
    missing = (sources != ABSENT) & (targets != ABSENT) & (edges.weights != 0)
    missing[found["pair"]] = False
    new = edges.where(missing)
    if len(new.weights):
        weights = csr_array(
            (np.ceil(new.weights).clip(0), (new.sources, new.targets)), shape=(len(senses), len(ends))
        )
        create_edges(writer, type, weights, senses, ends, task.advance)

    # The user may have made parallel edges, which add up. The first takes the change, as far as it can.
    found = found.dropna()
    later = found[::-1].groupby("pair")["weight"].cumsum()[::-1] - found["weight"]
    room = np.maximum(edges.weights[found["pair"]] - later, 0)
    found = found.assign(
        source=sources[found["pair"]],
        final=np.where(found["pair"].duplicated(), np.minimum(found["weight"], room), room),
    )
    stays = (found["final"] > 0) | (edges.weights[found["pair"]] == KEPT_AT_ZERO)
    kept, gone = found[stays & (found["final"] != found["weight"])], found[~stays]
    columns = {
        "ids": kept["id"].to_numpy(),
        "sources": kept["source"].to_numpy(),
        "weights": [
            int(weight) if weight % 1 == 0 and weight < 2**53 else weight for weight in kept["final"]
        ],
    }
    writer.write_rows("changes/update_edges", columns, parallel=True, task=task, property=WEIGHTS[type])
    columns = {"ids": gone["id"].to_numpy(), "sources": gone["source"].to_numpy()}
    writer.write_rows("changes/delete_edges", columns, task=task)
