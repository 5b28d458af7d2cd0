"""Loading a corpus, and putting a replacement in its place."""

import json
import uuid
from collections.abc import Mapping
from typing import Any

from ise_graph.runtime import progress
from ise_graph.runtime.errors import ExistsError
from ise_graph.store.batches import in_lanes
from ise_graph.store.connection import Connection, Transaction
from ise_graph.store.content import TARGETS, Content, digest
from ise_graph.store.dropping import delete_corpus, refuse_attached
from ise_graph.store.edges import create_edges
from ise_graph.store.nodes import LABELS, Ids, create_nodes, node_ids
from ise_graph.store.records import STAGING, find_corpus, format_for
from ise_graph.store.writer import Writer


def load(writer: Writer, content: Content, relationships: int, *, replace: bool, detach: bool) -> None:
    """Load, after clearing away what a cut command left. ``relationships`` is an estimate, for progress."""
    connection, name, staging = writer.connection, writer.corpus, writer.on(STAGING + writer.corpus)
    finish_swap(writer)
    old = find_corpus(connection, name)
    whole = old is not None and old["state"] not in ("loading", "dropping")
    # Nodes without a Corpus node are what is left when a user deletes that by hand.
    if not replace and (whole or (old is None and len(node_ids(connection, name, "senses", "documents")))):
        raise ExistsError(
            f"The corpus {name!r} exists. Choose another name, or use --replace to load it anew."
        )
    if not detach:
        refuse_attached(connection, name)
    if find_corpus(connection, staging.corpus):
        delete_corpus(staging)
    if not whole:
        delete_corpus(writer)

    target = staging if whole else writer
    target.write("corpus/create", properties=new_corpus(content))
    ids = {kind: create_nodes(target, kind, count) for kind, count in content.counts.items()}
    fill_nodes(target, content, ids)
    edges = _create_relationships(target, content, ids, relationships)
    if not whole:
        writer.update(state="ready", edges=edges)
        return
    if not detach:
        refuse_attached(connection, name)  # again, as the load may have taken hours

    def commit(transaction: Transaction) -> None:
        transaction.run(
            "corpus/update", corpus=staging.corpus, properties={"state": "staged", "edges": edges}
        )
        transaction.run("corpus/update", corpus=name, properties={"state": "dropping"})

    writer.transact(commit)
    finish_swap(writer)


def new_corpus(content: Content) -> dict[str, Any]:
    """The properties of the Corpus node when its load begins."""
    return {
        "format": format_for(content.settings),
        "uid": uuid.uuid4().hex[:12],
        "state": "loading",
        "revision": 0,
        "kind": content.settings.kind,
        "settings": json.dumps(content.settings.to_dict()),
        "columns": json.dumps(dict(content.labeled.corpus.columns)),
        "digest": digest(content.labeled, content.settings),
        "tokens": content.tokens,
        **{kind: content.counts[kind] for kind in ("documents", "words", "senses", "identities")},
    }


def fill_nodes(writer: Writer, content: Content, ids: Mapping[str, Ids]) -> None:
    """Give bare nodes their properties. ``ids`` has their node ids, by kind and row."""
    with progress.task("Writing nodes", total=sum(content.counts.values())) as task:
        for kind in ("senses", "words", "identities", "rare_words"):
            columns = {"ids": ids[kind], **content.columns(kind)}
            writer.write_rows(f"load/{kind}", columns, parallel=True, task=task)

        def write_documents(batch: tuple[slice, list[dict[str, Any]]]) -> None:
            rows, properties = batch
            writer.write_rows(
                "load/documents", {"ids": ids["documents"][rows], "properties": properties}, task=task
            )

        list(in_lanes(write_documents, content.documents()))


def swap_pending(connection: Connection, name: str) -> bool:
    staged = find_corpus(connection, STAGING + name)
    return staged is not None and staged["state"] == "staged"


def finish_swap(writer: Writer) -> None:
    """If a whole replacement is waiting, delete the old corpus and give the new one its name."""
    connection, name, staging = writer.connection, writer.corpus, STAGING + writer.corpus
    if not swap_pending(connection, name):
        return
    # The old Corpus node goes last. Once it is gone, every node of this name is the replacement's.
    if find_corpus(connection, name):
        delete_corpus(writer)
    ids = node_ids(connection, staging, *LABELS)
    with progress.task("Renaming the replacement", total=len(ids)) as task:
        writer.write_rows("load/rename", {"ids": ids}, parallel=True, task=task, staging=staging)
    writer.on(staging).update(name=name, state="ready")


def _create_relationships(writer: Writer, content: Content, ids: Mapping[str, Ids], expected: int) -> int:
    """Returns the number of context edges."""
    edges = 0
    with progress.task("Writing edges", total=expected) as task:
        for block in content.edges():
            sources, targets = ids["senses"][block.first :], ids[TARGETS[block.type]]
            create_edges(writer, block.type, block.weights, sources, targets, task.advance)
            edges += block.weights.nnz if block.type == "CO_OCCURS" else 0
    return edges
