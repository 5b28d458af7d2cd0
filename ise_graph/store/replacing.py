"""Deleting a corpus, and giving a whole replacement its name. Each step can be cut short, and done again.

The old corpus is renamed out of the way and deleted last, as that takes far longer than the rest.
"""

from collections import defaultdict

import numpy as np

from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import ExistsError
from ise_graph.store.batches import slices
from ise_graph.store.chunks import RUNS, delete_arrays
from ise_graph.store.connection import Transaction
from ise_graph.store.model import LABELS, Ids
from ise_graph.store.records import RETIRED, SLOTS, STAGING
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer

_NODES_PER_BATCH = 2_500
_SENSES_PER_BATCH = 2_000
_RELATIONSHIPS_PER_BATCH = 50_000


def delete_corpus(writer: Writer) -> None:
    """Delete whatever is stored under the writer's name, and nothing else. The Corpus node goes last."""
    if record := writer.find():
        writer.update(state="dropping")
        for slot in SLOTS:
            writer.connection.execute("publish/drop_index", uid=record.uid, slot=slot)
        delete_arrays(writer, RUNS)
    senses, nodes = writer.node_ids("senses", "meanings"), writer.node_ids(*LABELS)
    with progress.task("Deleting edges", total=len(senses)) as task:
        for rows in slices(len(senses), _SENSES_PER_BATCH):
            writer.repeat("drop/relationships", limit=_RELATIONSHIPS_PER_BATCH, ids=senses[rows])
            task.advance(rows.stop - rows.start)
    with progress.task("Deleting nodes", total=len(nodes)) as task:
        writer.write_rows("drop/nodes", {"ids": nodes}, size=_NODES_PER_BATCH, parallel=True, task=task)
    if record:
        writer.write("corpus/delete")


def refuse_attached(stored: StoredCorpus, nodes: Ids | None = None) -> None:
    """Refuse to delete nodes, by default all of a corpus, that the user's own relationships touch."""
    if nodes is None:
        own = np.array([row["id"] for row in stored.read("drop/corpus_id")], np.int64)
        nodes = np.concatenate([stored.node_ids(*LABELS), own])
    found: defaultdict[str, set[int]] = defaultdict(set)
    with progress.task("Looking for your own relationships"):
        for row in stored.read_rows("drop/foreign", {"ids": nodes}, size=_NODES_PER_BATCH):
            found[row["type"]].update(row["relationships"])
    if found:
        kinds = ", ".join(f"{len(ids):,} of type {type!r}" for type, ids in sorted(found.items()))
        raise ExistsError(
            f"Relationships of your own are attached to nodes of {stored.name!r} that would be deleted: "
            f"{kinds}. Move or delete them, or use {option('detach', True)} to delete them too. Your own "
            "nodes stay either way."
        )


def swap(writer: Writer) -> None:
    """Decide for the replacement, in one transaction, and put it in the corpus's place."""

    def decide(transaction: Transaction) -> None:
        transaction.run("corpus/update", corpus=STAGING + writer.name, properties={"state": "staged"})
        transaction.run("corpus/update", corpus=writer.name, properties={"state": "dropping"})

    writer.transact(decide)
    finish_swap(writer)


def swap_pending(stored: StoredCorpus) -> bool:
    staged = stored.on(STAGING + stored.name).find()
    return staged is not None and staged.state == "staged"


def finish_swap(writer: Writer) -> None:
    """Do what is left of a swap that was decided, if there is one."""
    take_name(writer)
    if (retired := writer.on(RETIRED + writer.name)).find():
        delete_corpus(retired)


def take_name(writer: Writer) -> None:
    """The part of a swap that readers wait for."""
    if swap_pending(writer):
        if writer.find():
            _rename(writer, RETIRED + writer.name, "dropping", "Setting the old corpus aside")
        _rename(writer.on(STAGING + writer.name), writer.name, "ready", "Renaming the replacement")


def _rename(writer: Writer, name: str, state: str, description: str) -> None:
    """The Corpus node goes last. So once it has left a name, no node of that name is this corpus's."""
    ids = writer.node_ids(*LABELS)
    with progress.task(description, total=len(ids)) as task:
        writer.write_rows("load/rename", {"ids": ids}, parallel=True, task=task, name=name)
    writer.update(name=name, state=state)
