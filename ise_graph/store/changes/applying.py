"""Making the graph what a plan says, from wherever an earlier attempt stopped."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ise_graph.runtime import progress
from ise_graph.store.changes.overrides import Marks, as_nodes
from ise_graph.store.changes.plan import KEPT_AT_ZERO, Edges, Nodes, Plan, read_plan, write_plan
from ise_graph.store.changes.planning import plan_change
from ise_graph.store.chunks import PLAN, delete_arrays
from ise_graph.store.content import heap_cost, node_batches
from ise_graph.store.edges import create_edges, find_edges
from ise_graph.store.model import ABSENT, EMBEDDED, KEYS, TARGETS, WEIGHTS, Ids, Node
from ise_graph.store.replacing import refuse_attached
from ise_graph.store.stored import ids_of
from ise_graph.store.vectors import follow_nodes
from ise_graph.store.writer import Writer

_DELETIONS_PER_BATCH = 2_000


def change(writer: Writer, old: Sequence[Node], new: Sequence[Node], marks: Marks, *, detach: bool) -> None:
    """Take the stored documents ``old`` out of a ready corpus, and put ``new`` in."""
    with progress.task("Working out the difference"):
        plan = plan_change(writer, old, new, detach)
    plan.nodes["overrides"] = as_nodes(marks)
    ids = _locate(writer, plan, detach)
    if new:  # a plan that the server has no room for would keep the corpus from being embedded
        writer.write("changes/rehearse", properties=max(new, key=_cost))
    write_plan(writer, plan)
    record = writer.record
    writer.update(
        state="changing", digest=None, tracked=record.is_tracked, meanings_pending=record.meanings or None
    )
    _apply(writer, plan, ids)


def write_marks(writer: Writer, marks: Marks, tracked: bool) -> None:
    """Change the overrides alone. ``tracked`` is whether they are complete afterwards."""
    nodes = as_nodes(marks)
    writer.update(digest=None, tracked=tracked and writer.record.is_tracked)
    ids = ids_of(writer.look_up("overrides", nodes.keys))
    with progress.task("Noting what was added and removed", total=len(nodes.properties)) as task:
        _write_nodes(writer, "overrides", nodes, ids, task)
    doomed = ids[nodes.doomed]
    writer.write_rows("drop/nodes", {"ids": doomed[doomed != ABSENT]}, size=_DELETIONS_PER_BATCH)
    writer.update(tracked=tracked)


def finish_change(writer: Writer, detach: bool) -> dict[str, str]:
    """Finish a change that was cut short, if any, and leave no plan behind. Returns ``Plan.outcomes``."""
    if writer.record.state != "changing":
        delete_arrays(writer, PLAN)
        return {}
    progress.log.warning(f"A change to the documents of {writer.name!r} was cut short. It is finished now.")
    plan = read_plan(writer)
    _apply(writer, plan, _locate(writer, plan, detach or plan.detach))
    return plan.outcomes()


def _locate(writer: Writer, plan: Plan, detach: bool) -> dict[str, Ids]:
    """The node ids of the plan's keys. Refuses a plan that would delete the user's relationships unasked."""
    ids = {kind: ids_of(writer.look_up(kind, nodes.keys)) for kind, nodes in plan.nodes.items()}
    if not detach:
        refuse_attached(writer, _doomed(plan, ids))
    return ids


def _doomed(plan: Plan, ids: dict[str, Ids]) -> Ids:
    doomed = np.concatenate([ids[kind][nodes.doomed] for kind, nodes in plan.nodes.items()])
    return doomed[doomed != ABSENT]


def _apply(writer: Writer, plan: Plan, ids: dict[str, Ids]) -> None:
    """Nodes come before their edges and go after them, so queries keep answering meanwhile."""
    total = sum(len(nodes.properties) for nodes in plan.nodes.values())
    with progress.task("Changing nodes", total=total) as task:
        for kind, nodes in plan.nodes.items():
            _write_nodes(writer, kind, nodes, ids[kind], task)
    with progress.task("Changing edges", sum(len(each.weights) for each in plan.edges.values())) as task:
        for type, edges in plan.edges.items():
            _write_edges(writer, type, edges, ids["senses"], ids[TARGETS[type]], task)
    writer.write_rows("drop/nodes", {"ids": _doomed(plan, ids)}, size=_DELETIONS_PER_BATCH)
    # Only now, so that a reader of the run gets all that it had, or all that stays.
    if any(plan.nodes[kind].doomed for kind in EMBEDDED):
        writer.update(deleted_after_run=writer.record.run)
    follow_nodes(writer, [ids[kind][row] for kind in EMBEDDED for row, _ in plan.nodes[kind].properties])
    writer.write("runs/withdraw")
    writer.update(state="ready", **plan.sizes)
    delete_arrays(writer, PLAN)


def _cost(properties: Node) -> int:
    return int(heap_cost(len(properties.get("text", "")), len(properties.get("ise_tokens", ()))))


def _write_nodes(writer: Writer, kind: str, nodes: Nodes, ids: Ids, task: progress.Task) -> None:
    """Enters the nodes that it creates in ``ids``."""
    costs = np.array([_cost(values) for _, values in nodes.properties], np.int64)
    for part in node_batches(costs):
        present = {row: values for row, values in nodes.properties[part] if ids[row] != ABSENT}
        missing = {row: values for row, values in nodes.properties[part] if ids[row] == ABSENT}
        columns = {"ids": ids[list(present)], "properties": list(present.values())}
        writer.write_rows("changes/update_nodes", columns, task=task)
        whole = [
            dict(zip(KEYS[kind], nodes.keys[row], strict=True)) | values for row, values in missing.items()
        ]
        ids[list(missing)] = writer.create_nodes(kind, whole, task)


def _write_edges(
    writer: Writer, type: str, edges: Edges, senses: Ids, ends: Ids, task: progress.Task
) -> None:
    sources, targets = senses[edges.sources], ends[edges.targets]
    found = find_edges(writer, type, sources, targets)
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
