"""A stored corpus into vectors: export, train and publish."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.graph.analytics import before_switch
from ise_graph.graph.meaning_upkeep import settled
from ise_graph.graph.meaning_vectors import fill_idle_slot
from ise_graph.graph.meanings import reader_of
from ise_graph.graph.run_changes import note_run
from ise_graph.meaning.meanings import Meanings
from ise_graph.runtime.errors import StateError, require_count
from ise_graph.runtime.progress import log
from ise_graph.runtime.spreading import current_cluster
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network import Network
from ise_graph.sense.training import moved, train
from ise_graph.sense.training.crew import Crew
from ise_graph.sense.training.options import Options
from ise_graph.server import LocalServer
from ise_graph.store import publishing, sizing
from ise_graph.store.connection import Rows
from ise_graph.store.meanings.reading import State
from ise_graph.store.records import CorpusRecord
from ise_graph.store.schema import require_rights
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer

_INHERITED = ("vector_size", "negative", "learning_rate")


class _NotGiven(int):
    """A default that can be told from the same number when it is given."""


USUAL_SEED = _NotGiven(1)


def embed(
    stored: StoredCorpus,
    *,
    warm_start: bool = False,
    if_changed: bool = False,
    unedited: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """``unedited`` vouches that a corpus which was just loaded is as it was written, and saves the export."""
    check_training(**options)
    with stored.writing() as writer:
        started, before = time.monotonic(), stored.status()
        if not stored.connection.is_local:
            require_rights(stored.connection, stored.record())
        _require_room(stored, options.get("vector_size"), before["vector_size"])
        with _exported(stored, options.get("workers"), unedited) as network:
            if if_changed and network.fingerprint == before["fingerprint"] and _as_published(stored, options):
                if reader_of(stored).any:  # a cut may have come between the documents and their meanings
                    _settled(stored, writer)
                return {**before, "trained": False}
            if warm_start and before["run"] is None:
                log.warning(f"{stored.name!r} has no vectors to start from, so this run starts cold.")
            initial = stored.embedding() if warm_start and before["run"] is not None else None
            options = _with_published_options(stored, options)
            folder = checkpoint_folder(stored.record())
            embedding = train(network, initial=initial, checkpoint=folder, **options)
        del network  # the edges are most of the job's memory
        new = unedited and stored.just_loaded and not stored.record()["meanings"]
        publish(stored, embedding, stored.just_loaded.labeled if new and stored.just_loaded else None)
        return {
            **stored.status(),
            "trained": True,
            **{key: embedding.training[key] for key in ("seed", "samples", "warm_start")},
            "loss": next(reversed(embedding.training["loss"]), None),
            "seconds": round(time.monotonic() - started, 1),
            "moved": [] if initial is None else moved(initial, embedding, topn=10).to_dict("records"),
        }


def check_training(*, preset: str | None = None, workers: int | None = None, **options: Any) -> None:
    """Refuse options now that would be refused after a load, an export or the training."""
    publishing.check_vector_size(Options.of(preset or "default", **options).vector_size)
    if workers is not None:
        require_count("workers", workers)


def publish(stored: StoredCorpus, embedding: Embedding, loaded: LabeledCorpus | None = None) -> int:
    """``loaded`` is the corpus if it was just written, and so has no meanings."""

    def prepare(run: int) -> Rows | None:
        state = None if loaded else _settled(stored, writer)
        fill_idle_slot(stored, writer, state, embedding)
        known = Meanings.none(loaded.corpus) if loaded else state and state.meanings
        changes = note_run(writer, known, run, stored.record()["run"]) if known else None
        before_switch(stored)
        return changes

    with stored.writer() as writer:
        return publishing.publish(writer, embedding, prepare)


def rollback(stored: StoredCorpus) -> int:
    def prepare(embedding: Embedding) -> None:
        if reader_of(stored).any:
            fill_idle_slot(stored, writer, _settled(stored, writer), embedding)
        before_switch(stored)

    with stored.writer() as writer:
        return publishing.rollback(writer, prepare)


def _settled(stored: StoredCorpus, writer: Writer) -> State | None:
    try:
        return settled(stored, writer)
    except StateError as error:  # that must not keep the senses from being published
        log.warning(f"The meanings get no vectors, and no changes are looked for. {error}")
        return None


def _require_room(stored: StoredCorpus, wanted: int | None, published: int | None) -> None:
    """The load made sure of room for vectors of the preset's size only."""
    record = stored.record()
    settings = record.settings
    if wanted is None or wanted <= (published or Options.of(settings.preset).vector_size):
        return
    network = {name: getattr(settings, name) for name in ("window", "min_count", "min_edge_weight")}
    estimate = partial(sizing.estimate, stored.labeled(), **network, compact=bool(record["compact"]))
    job, local = estimate(vector_size=wanted), stored.connection.local_home
    sizing.require_room(replace(job, disk=job.disk - estimate(vector_size=published or 1).disk), local)


def _published_training(stored: StoredCorpus) -> dict[str, Any]:
    runs = stored.runs()
    return next(iter(runs["training"][runs["status"] == "published"]), {})


def _as_published(stored: StoredCorpus, options: Mapping[str, Any]) -> bool:
    """Whether the options that are given ask for what the published run has."""
    given = {key: value for key, value in options.items() if value is not None and value is not USUAL_SEED}
    given.pop("workers", None)
    if "preset" in given:
        usual = asdict(Options.of(given["preset"]))
        given = {key: usual[key] for key in _INHERITED} | given
    return given.items() <= _published_training(stored).items()


def _with_published_options(stored: StoredCorpus, options: Mapping[str, Any]) -> dict[str, Any]:
    """So that a nightly run keeps a choice such as the vectors' size. Naming a preset starts afresh."""
    given = {key: value for key, value in options.items() if value is not None}
    published = _published_training(stored)
    if "preset" in given or not published:
        return given
    own = stored.record().settings.preset
    preset = published.get("preset", own)
    usual = asdict(Options.of(preset))
    kept = {} if preset == own else {"preset": preset}
    kept |= {
        key: value
        for key, value in published.items()
        if key in _INHERITED and key not in given and value != usual[key]
    }
    if kept:
        log.info("As in the published run: " + ", ".join(f"{key} {value}" for key, value in kept.items()))
    return given | kept


@contextmanager
def _exported(stored: StoredCorpus, workers: int | None, unedited: bool) -> Iterator[Network | Crew]:
    """On a cluster, each worker exports its own edges, and none comes here."""
    if cluster := current_cluster():
        with stored.edge_source() as source, cluster.crew(*source, workers=workers) as crew:
            yield crew
    elif unedited and stored.just_loaded and stored.just_loaded.settings.min_edge_weight == 1:
        # Several times as quick as an export, unless most of what is counted was left out.
        yield stored.just_loaded.network()
    else:
        yield stored.network()


def checkpoint_folder(record: CorpusRecord) -> Path:
    """By the uid, as other databases have corpora of the same name."""
    return LocalServer().home / "checkpoints" / str(record["uid"])
