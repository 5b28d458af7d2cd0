"""Publishing: fill the idle slot, build its index, and only then move the pointer."""

import json
import platform
import shlex
import time
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from ise_graph import __version__
from ise_graph.options.jobs import check_vector_size
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, NotFoundError, TrainingError
from ise_graph.sense.model.embedding import Embedding
from ise_graph.store.chunks import RUNS, delete_arrays
from ise_graph.store.connection import Rows, Transaction
from ise_graph.store.meanings import upkeep
from ise_graph.store.meanings.snapshot import State
from ise_graph.store.model import EMBEDDED, Node
from ise_graph.store.runs import read_snapshot, write_snapshot
from ise_graph.store.schema import await_vector_index
from ise_graph.store.vectors import Match, match
from ise_graph.store.writer import Writer

_GRACE_SECONDS = 0.5  # for a query that has read the old pointer to open its index


class Staged(NamedTuple):
    """A run that only waits for the pointer. ``state`` has the corpus's meanings, unless they are damaged."""

    run: int
    embedding: Embedding
    state: State | None
    started: float


def stage(writer: Writer, embedding: Embedding) -> Staged:
    record, started = writer.record, time.monotonic()
    record.require_ready()
    _check_vectors(embedding)
    matches = match(writer, embedding)
    _check_senses(writer.name, embedding, matches["senses"])
    run = 1 + max(id or 0 for id in (record.run, record.previous_run, *writer.runs()))
    delete_arrays(writer, RUNS, keep=(record.run, record.previous_run))
    _fill_idle_slot(writer, matches)
    write_snapshot(writer, run, embedding)
    upkeep.fill_idle_slot(writer, state := upkeep.settled_if_sound(writer), embedding)
    return Staged(run, embedding, state, started)


def switch(writer: Writer, staged: Staged, changes: Rows | None = None, *, to_report: bool = False) -> None:
    """Move the pointer. ``changes`` are those since the published run, if they are known.

    With ``to_report``, the same transaction notes that they have yet to be reported.
    """
    _before_switch(writer)
    record, run = writer.record, _new_run(staged, writer.connection.version)
    pointer: Node = {
        "run": staged.run,
        "slot": record.idle_slot,
        "previous_run": record.run,
        "copied_run": None,
    }
    if changes is not None:
        run |= {"since": record.run, "changes": len(changes)}
    if changes and to_report:
        pointer["unreported_runs"] = [*record.unreported_runs, staged.run]

    def move(transaction: Transaction) -> None:
        transaction.run("runs/create", corpus=writer.name, properties=run, changes=changes or [])
        transaction.run("corpus/update", corpus=writer.name, properties=pointer)

    writer.transact(move)
    finish_switch(writer, copied=record.run is None)


def rollback(writer: Writer) -> int:
    """Returns the id of the run that is published afterwards."""
    record = writer.record
    record.require_ready()
    now, run = record.require_run(), record.previous_run
    if run is None:
        undone = any(later.id > now for later in writer.runs().values())
        if undone and record.copied_run is None:  # a rollback that was cut short
            finish_switch(writer)
            return now
        raise NotFoundError(
            f"{writer.name!r} has no run to go back to: run {now} is published, and "
            f"{'only one step back is kept' if undone else 'it is the first'}."
        )
    embedding = read_snapshot(writer, run)
    _fill_idle_slot(writer, match(writer, embedding))
    if record.meanings:
        upkeep.fill_idle_slot(writer, upkeep.settled_if_sound(writer), embedding)
    _before_switch(writer)
    # The next update finds the undone run's changes again.
    unreported = [each for each in record.unreported_runs if each != now] or None
    writer.update(
        run=run, slot=record.idle_slot, previous_run=None, copied_run=None, unreported_runs=unreported
    )
    finish_switch(writer)
    return run


def finish_switch(writer: Writer, copied: bool = False) -> None:
    """Do what follows a move of the pointer, unless it has been done.

    ``copied`` says that senses, words and identities have their `embedding` already.
    """
    record = writer.record
    if record.run in (None, record.copied_run):
        return
    if not copied:
        # Whoever wrote down the old index's name must get an error, not the last run's neighbors.
        time.sleep(_GRACE_SECONDS)
        writer.connection.execute("publish/drop_index", uid=record.uid, slot=record.idle_slot)
    ids = writer.node_ids("meanings", *(() if copied else EMBEDDED))
    with progress.task("Copying vectors to `embedding`", total=len(ids)) as task:
        writer.write_rows(
            "publish/copy", {"ids": ids}, size=2_500, parallel=True, task=task, slot=record.slot
        )
    delete_arrays(writer, RUNS, keep=(record.run, record.previous_run))
    writer.update(copied_run=record.run)


def clear_analysis(writer: Writer) -> None:
    if summary := writer.record.analysis:
        writer.update(analysis=json.dumps(json.loads(summary) | {"complete": False}))
        writer.repeat("analytics/clear", limit=5000)
        writer.update(analysis=None)


def _before_switch(writer: Writer) -> None:
    await_vector_index(writer.connection, writer.record.uid, writer.record.idle_slot)
    if writer.record.analysis:
        clear_analysis(writer)
        progress.log.warning(
            "Communities, centrality and SIMILAR_TO belonged to the old run, and were removed. "
            f"`ise analyze {shlex.quote(writer.name)}` finds them again."
        )


def _fill_idle_slot(writer: Writer, matches: dict[str, Match]) -> None:
    """Its index may still be building afterwards."""
    uid, slot, senses = writer.record.uid, writer.record.idle_slot, matches["senses"]
    copy = writer.record.run is None  # then `embedding` has nothing to protect, and goes in the same pass
    writer.update()  # a new revision, so that whoever reads that slot starts again
    # Writing under a live index is several times slower than building a new one.
    writer.connection.execute("publish/drop_index", uid=uid, slot=slot)
    with progress.task("Writing vectors", total=sum(len(own.nodes) for own in matches.values())) as task:
        # The index is built on one core, so its senses go first and the rest is written meanwhile.
        [labeled] = writer.read("publish/labeled", uid=uid, slot=slot)
        senses.label(writer, senses.indexed != np.isin(senses.nodes, labeled["ids"]), slot)
        senses.write(writer, senses.indexed, slot, copy, task)
        writer.connection.execute(
            "publish/create_index", uid=uid, slot=slot, dimensions=senses.vectors.shape[1]
        )
        for own in matches.values():
            own.write(writer, ~own.indexed, slot, copy, task)


def _new_run(staged: Staged, neo4j_version: str) -> Node:
    """The properties of a Run node."""
    training = dict(staged.embedding.training)
    versions = {"ise-graph": __version__, "neo4j": neo4j_version, "python": platform.python_version()}
    versions |= {library: version(library) for library in ("numpy", "scipy", "numba")}
    seed = training.get("seed")
    return {
        "id": staged.run,
        "seed": str(seed) if isinstance(seed, int) and seed >= 2**63 else seed,
        "vector_size": staged.embedding.vector_size,
        "loss": (training.get("loss") or [None])[-1],
        "fingerprint": training.get("fingerprint"),
        "train_seconds": training.get("seconds"),
        "publish_seconds": round(time.monotonic() - staged.started, 3),
        "training": json.dumps(training),
        "versions": json.dumps(versions),
    }


def _check_vectors(embedding: Embedding) -> None:
    if not isinstance(embedding, Embedding):
        raise InputError(f"publish needs what ise.train returns, not {type(embedding).__name__}.")
    names, size = embedding.vocabulary, embedding.vector_size
    matrices = (embedding.vectors, embedding.context_vectors, embedding.identity_vectors)
    shapes = [(rows, size) for rows in (len(names), len(names.words), len(names.identities))]
    if [matrix.shape for matrix in matrices] != shapes:
        raise InputError(f"The embedding's matrices do not fit its vocabulary, which needs shapes {shapes}.")
    check_vector_size(size)
    if not all(np.isfinite(matrix).all() for matrix in matrices):
        raise TrainingError(
            "The vectors hold NaN or infinity, so nothing was published. Train with a lower learning rate."
        )


def _check_senses(name: str, embedding: Embedding, senses: Match) -> None:
    missing = np.setdiff1d(np.arange(len(embedding.vocabulary)), senses.rows)
    if len(missing):
        word, identity, _ = embedding.vocabulary.table(missing[:1]).iloc[0]
        raise InputError(
            f"This embedding is not of {name!r} as it is now: {len(missing):,} of its senses, such "
            f"as {word!r} in {identity!r}, are not in the graph. Train on graph.export()."
        )
    if without := int((senses.rows < 0).sum()):
        progress.log.warning(f"{without:,} senses of {name!r} are not in this embedding and get no vector.")
