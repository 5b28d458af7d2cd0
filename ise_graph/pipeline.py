"""The whole job, in two halves: text into the graph, and the graph into vectors."""

import hashlib
import shlex
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ise_graph import demo, jobs, sizing
from ise_graph.corpus import Corpus
from ise_graph.errors import ExistsError
from ise_graph.graph import Database, Graph
from ise_graph.identities import recognize
from ise_graph.network import Network
from ise_graph.progress import log
from ise_graph.server import LocalServer
from ise_graph.spreading import is_spreading
from ise_graph.store import bulk
from ise_graph.store.records import check_name, find_corpus
from ise_graph.training import moved, train
from ise_graph.training.crew import Crew
from ise_graph.training.options import Options

_INHERITED = ("preset", "vector_size", "negative", "learning_rate")
_WORTH_ASKING_SECONDS = 30


@dataclass(frozen=True)
class Loading:
    """The arguments of ``recognize`` and ``Database.load``."""

    identity: str = "category"
    threshold: float | None = None
    topics: int | None = None
    iterations: int | None = None
    seed: int = 1
    window: int | None = None
    min_count: int | None = None
    min_edge_weight: int = 1
    replace: bool = False
    detach: bool = False


def load(
    database: Database,
    name: str,
    corpus: Corpus,
    how: Loading,
    *,
    resume: bool = False,
    confirm: Callable[[str], bool] = lambda question: False,
) -> Graph:
    """Give every token an identity, and store the two networks.

    With ``resume``, a corpus that a cut job loaded from the same input is taken as it is.
    ``confirm`` is asked whether to drop the demo, if only that keeps the load from the importer.
    """
    check_name(name)
    stored = None if database._is_new() else find_corpus(database._connection, name)
    taken = not how.replace and stored is not None and stored["state"] in ("ready", "changing")
    unfinished = resume and stored is not None and stored["copied_run"] is None
    refusal = ExistsError(
        f"The corpus {name!r} exists. Choose another name, use --replace to load it anew, "
        f"or `ise embed {shlex.quote(name)}` to train it again."
    )
    if taken and not unfinished:
        raise refusal  # before finding topics, which is slow
    labeled = recognize(
        corpus,
        how.identity,
        threshold=how.threshold,
        topics=how.topics,
        iterations=how.iterations,
        seed=how.seed,
    )
    network: dict[str, Any] = {key: getattr(how, key) for key in ("window", "min_count", "min_edge_weight")}
    if not taken:
        if name != demo.NAME and _holds_demo(database):
            _offer_fast_load(database, sizing.estimate(labeled, **network), confirm)
        return database.load(name, labeled, **network, replace=how.replace, detach=how.detach)
    graph = database.graph(name)
    if not graph._loaded_from(labeled, **network):
        raise refusal
    log.info(f"{name!r} already holds this input; going on to train it.")
    return graph


def embed(
    graph: Graph, *, warm_start: bool = False, if_changed: bool = False, **options: Any
) -> dict[str, Any]:
    """Export the networks, train on them alone, and publish. Returns a summary in JSON's types."""
    with graph.writing():
        started, before = time.monotonic(), graph.status()
        with _exported(graph, options.get("workers")) as network:
            if if_changed and network.fingerprint == before["fingerprint"]:
                return {**before, "trained": False}
            if warm_start and before["run"] is None:
                log.warning(f"{graph.name!r} has no vectors to start from, so this run starts cold.")
            initial = graph.embedding() if warm_start and before["run"] is not None else None
            options = _with_published_options(graph, options)
            embedding = train(network, initial=initial, checkpoint=_checkpoint(graph), **options)
        del network  # the edges are most of the job's memory
        graph.publish(embedding)
        return {
            **graph.status(),
            "trained": True,
            **{key: embedding.training[key] for key in ("seed", "samples", "warm_start")},
            "loss": next(reversed(embedding.training["loss"]), None),
            "seconds": round(time.monotonic() - started, 1),
            "moved": [] if initial is None else moved(initial, embedding, topn=10).to_dict("records"),
        }


def _holds_demo(database: Database) -> bool:
    if database._local is None or database._is_new():
        return False
    stored = find_corpus(database._connection, demo.NAME)
    return stored is not None and demo.is_demo(stored["columns"])


def _offer_fast_load(database: Database, job: sizing.Estimate, confirm: Callable[[str], bool]) -> None:
    if (
        job.load_seconds - job.import_seconds > _WORTH_ASKING_SECONDS
        and bulk.obstacle(database._local, database._connection, job) == demo.NAME
    ):
        log.warning(
            f"Beside the demo, this load takes about {sizing.readable_time(job.load_seconds)}. "
            f"After `ise drop {demo.NAME}` it would take about {sizing.readable_time(job.import_seconds)}."
        )
        if confirm("Drop the demo first? `ise demo` can make it again."):
            database.drop(demo.NAME)


def _with_published_options(graph: Graph, options: Mapping[str, Any]) -> dict[str, Any]:
    """So that a nightly run keeps a choice such as the vectors' size. Naming a preset starts afresh."""
    given = {key: value for key, value in options.items() if value is not None}
    runs = graph.runs()
    published = runs["training"][runs["status"] == "published"].tolist()
    if "preset" in given or not published:
        return given
    usual = asdict(Options.of(graph.settings.preset))
    kept = {
        key: value
        for key, value in published[0].items()
        if key in _INHERITED and key not in given and value != usual[key]
    }
    if kept:
        log.info("As in the published run: " + ", ".join(f"{key} {value}" for key, value in kept.items()))
    return given | kept


@contextmanager
def _exported(graph: Graph, workers: int | None) -> Iterator[Network | Crew]:
    """On a cluster, each worker exports its own edges, and none comes here."""
    if is_spreading():
        with graph._edge_source() as source, jobs.crew(*source, workers=workers) as crew:
            yield crew
    else:
        yield graph.export()


def _checkpoint(graph: Graph) -> Path:
    """One folder a corpus. The trainer ignores what another network or other settings left there."""
    key = hashlib.sha256(graph.name.encode()).hexdigest()[:16]
    return LocalServer().home / "checkpoints" / key
