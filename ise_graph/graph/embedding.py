"""A stored corpus into vectors: export, train and publish."""

import shutil
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ise_graph.corpus.presets import get_preset
from ise_graph.graph.run_changes import note_run
from ise_graph.options.jobs import USUAL_SEED, Retraining
from ise_graph.options.training import Training
from ise_graph.runtime.progress import log
from ise_graph.runtime.spreading import current_cluster
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.training import moved, train
from ise_graph.sense.training.crew import Crew, Threads
from ise_graph.server import LocalServer
from ise_graph.store import publishing, sizing
from ise_graph.store.counting import Tokens
from ise_graph.store.documents import read_labeled
from ise_graph.store.exporting import EdgeReader, export
from ise_graph.store.loading import Load
from ise_graph.store.meanings.upkeep import settled_if_sound
from ise_graph.store.records import Run
from ise_graph.store.schema import require_rights
from ise_graph.store.vectors import published
from ise_graph.store.writer import Writer

_INHERITED = ("vector_size", "negative", "learning_rate")


def embed(writer: Writer, asked: Retraining, *, to_report: bool = False) -> dict[str, Any]:
    """``to_report`` keeps the new run's changes for ``run_changes.report``."""
    started, record = time.monotonic(), writer.record
    last = writer.runs().get(record.run, Run(0))
    given = {key: value for key, value in Training.among(vars(asked)).items() if value is not None}
    require_rights(writer.connection, record.uid, record.idle_slot)
    _require_room(writer, asked.vector_size, last.vector_size)
    with _exported(writer, asked.workers) as crew:
        if asked.if_changed and crew.fingerprint == last.fingerprint and _asks_for(given, last.training):
            if record.meanings:  # a cut may have come between the documents and their meanings
                settled_if_sound(writer)
            return {**writer.status(), "trained": False}
        if asked.warm_start and record.run is None:
            log.warning(f"{writer.name!r} has no vectors to start from, so this run starts cold.")
        initial = published(writer) if asked.warm_start and record.run else None
        given |= _inherited(given, last.training, record.settings.preset)
        embedding = train(crew, initial=initial, checkpoint=checkpoint_folder(record.uid), **given)
    del crew  # its edges are most of the job's memory
    publish(writer, embedding, to_report=to_report)
    movers = [] if initial is None else moved(initial, embedding, topn=10).to_dict("records")
    return writer.status() | summary_of(embedding.training, started) | {"moved": movers}


def publish(writer: Writer, embedding: Embedding, *, to_report: bool = False) -> int:
    staged = publishing.stage(writer, embedding)
    changes = staged.state and note_run(writer, staged.state.meanings, staged.run)
    publishing.switch(writer, staged, changes, to_report=to_report)
    return staged.run


@contextmanager
def training_meanwhile(job: Load, asked: Training) -> Iterator[Future[Embedding] | None]:
    """Train on a corpus while it is being stored, as its network is what an export would give.

    None on a cluster, whose workers export their own edges, and if a cut job may have stored it already.
    """
    if current_cluster() or job.may_be_stored():
        yield None
        return
    folder, options = checkpoint_folder(job.content.uid), Training.among(vars(asked))
    try:
        # The crew is dismissed first, which ends a training that is no longer wanted.
        with (
            ThreadPoolExecutor(1, "ise-meanwhile") as pool,
            Threads(job.content.network(), asked.workers) as crew,
        ):
            yield pool.submit(copy_context().run, partial(train, crew, checkpoint=folder, **options))
    finally:
        if not job.lasting:  # the next attempt has another uid, and would never look here
            shutil.rmtree(folder, ignore_errors=True)


def summary_of(training: Mapping[str, Any], started: float) -> dict[str, Any]:
    return {
        "trained": True,
        **{key: training[key] for key in ("seed", "samples", "warm_start")},
        "loss": next(reversed(training["loss"]), None),
        "seconds": round(time.monotonic() - started, 1),
        "moved": [],
    }


def checkpoint_folder(uid: str) -> Path:
    """By the uid, as other databases have corpora of the same name."""
    return LocalServer().home / "checkpoints" / str(uid)


@contextmanager
def _exported(writer: Writer, workers: int | None) -> Iterator[Crew]:
    """On a cluster, each worker exports its own edges, and none comes here."""
    if cluster := current_cluster():
        reader = EdgeReader.open(writer)
        edges = reader.vocabulary, reader.sense_identity(writer), reader.settings, reader.portable(writer)
    with cluster.crew(*edges, workers=workers) if cluster else Threads(export(writer), workers) as crew:
        yield crew


def _require_room(writer: Writer, wanted: int | None, present: int | None) -> None:
    """The load made sure of room for vectors of the preset's size only."""
    settings = writer.record.settings
    if wanted and wanted > (present or get_preset(settings.preset).vector_size) and not writer.written:
        tokens = Tokens.of(labeled := read_labeled(writer), settings)
        job, now = (
            sizing.estimate_of(labeled, tokens, size, bool(writer.record.compact))
            for size in (wanted, present or 1)
        )
        sizing.require_room(replace(job, disk=job.disk - now.disk), writer.connection.local_home)


def _asks_for(given: Mapping[str, Any], last: Mapping[str, Any]) -> bool:
    """Whether the options that are given ask for what the published run has."""
    chosen = {key: value for key, value in given.items() if key != "workers" and value is not USUAL_SEED}
    usual = (
        {key: getattr(get_preset(given["preset"]), key) for key in _INHERITED} if "preset" in given else {}
    )
    return (usual | chosen).items() <= last.items()


def _inherited(given: Mapping[str, Any], last: Mapping[str, Any], own_preset: str) -> dict[str, Any]:
    """So that a nightly run keeps a choice such as the vectors' size. Naming a preset starts afresh."""
    if "preset" in given:
        return {}
    preset = get_preset(last.get("preset", own_preset))
    kept = {} if preset.name == own_preset else {"preset": preset.name}
    kept |= {k: last[k] for k in _INHERITED if k in last and k not in given and last[k] != getattr(preset, k)}
    if kept:
        log.info("As in the published run: " + ", ".join(f"{key} {value}" for key, value in kept.items()))
    return kept
