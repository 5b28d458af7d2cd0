"""Loading a corpus through Bolt."""

import json
import shlex
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import ExistsError
from ise_graph.store.batches import in_lanes
from ise_graph.store.compact import compact_properties
from ise_graph.store.content import TARGETS, Content
from ise_graph.store.dropping import delete_corpus, refuse_attached
from ise_graph.store.edges import create_edges
from ise_graph.store.nodes import Ids, create_nodes, node_ids
from ise_graph.store.records import FORMAT, STAGING, CorpusRecord, find_corpus
from ise_graph.store.sizing import Estimate, offer_compact
from ise_graph.store.sources.links import Links, link
from ise_graph.store.swapping import finish_swap, swap
from ise_graph.store.writer import Writer

# It gets the lock, and the content if this very command wrote it, so that no one can have edited it since.
Finish = Callable[[Writer, Content | None], object]


@dataclass(frozen=True)
class Load:
    """What to store, and how. ``Store.load`` describes the options."""

    content: Content
    estimate: Estimate
    replace: bool
    detach: bool
    resume: bool
    links: Links
    finish: Finish


def load(writer: Writer, job: Load) -> None:
    """Load, after clearing away what a cut command left."""
    connection, name = writer.connection, writer.corpus
    finish_swap(writer)
    old = find_corpus(connection, name)
    whole = old is not None and old.readable
    if not job.replace and old is not None and whole:
        if not (may_resume(old, job.resume) and job.content.is_stored_in(old)):
            raise name_taken(name)
        progress.log.info(f"{name!r} already holds this input; going on to train it.")
        _take_up(writer, job)
        job.finish(writer, None)
        return
    # Nodes without a Corpus node are what is left when a user deletes that by hand.
    if not job.replace and old is None and len(node_ids(connection, name, "senses", "documents")):
        raise name_taken(name)
    if not job.detach:
        refuse_attached(connection, name)

    staging = writer.on(STAGING + name)
    target, staged = staging if whole else writer, find_corpus(connection, staging.corpus)
    if whole and job.resume and job.content.is_stored_in(staged):
        progress.log.info(f"The replacement of {name!r} is already loaded; going on to train it.")
        _take_up(staging, job)
        job.finish(staging, None)
    else:
        if staged:
            delete_corpus(staging)
        if not whole:
            delete_corpus(writer)
        _create(target, job)
        job.finish(target, job.content)
    if whole:
        if not job.detach:
            refuse_attached(connection, name)  # again, as the load may have taken hours
        swap(writer)


def may_resume(record: CorpusRecord, resume: bool) -> bool:
    """Whether a corpus may be the work of a job that was cut before its vectors and meanings were stored."""
    return resume and (record["copied_run"] is None or bool(record["meanings_wanted"]))


def name_taken(name: str) -> ExistsError:
    return ExistsError(
        f"The corpus {name!r} exists. Choose another name, use {option('replace', True)} to load it anew, or "
        f"`ise embed {shlex.quote(name)}` to train it again."
    )


def new_corpus(content: Content) -> dict[str, Any]:
    """The properties of the Corpus node when its load begins."""
    return {
        "format": FORMAT,
        "uid": uuid.uuid4().hex[:12],
        "state": "loading",
        "revision": 0,
        "reader": 2,  # which rules read its files; graph/reading.py keeps the first release's
        "kind": content.settings.kind,
        "settings": json.dumps(content.settings.to_dict()),
        "columns": json.dumps(dict(content.labeled.corpus.columns)),
        "digest": content.digest,
        "tokens": content.tokens,
        **{kind: content.counts[kind] for kind in ("documents", "words", "senses", "identities")},
        **(compact_properties(content.settings, content.compact) if content.compact else {}),
    }


def _take_up(writer: Writer, job: Load) -> None:
    """The documents that a cut job loaded may since have come from another source, or from other nodes."""
    writer.update(columns=new_corpus(job.content)["columns"])
    link(writer, job.links)


def _create(writer: Writer, job: Load) -> None:
    content, edges = job.content, 0
    if not content.compact:
        offer_compact(job.estimate)
    writer.write("corpus/create", properties=new_corpus(content))
    with progress.task("Writing nodes", total=sum(content.counts.values())) as task:
        ids = {kind: _create_nodes(writer, content, kind, task) for kind in content.counts}
    with progress.task("Writing edges", total=job.estimate.relationships) as task:
        for block in content.edges():
            sources, targets = ids["senses"][block.first :], ids[TARGETS[block.type]]
            create_edges(writer, block.type, block.weights, sources, targets, task.advance)
            edges += block.counted
    link(writer, job.links)
    writer.update(state="ready", edges=edges)


def _create_nodes(writer: Writer, content: Content, kind: str, task: progress.Task) -> Ids:
    batches = in_lanes(lambda batch: create_nodes(writer, kind, batch[1], task), content.properties(kind))
    return np.array([node for batch in batches for node in batch], np.int64)
