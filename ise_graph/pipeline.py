"""The whole job: read, give every token an identity, store the two networks, and embed them."""

import os
import shlex
from pathlib import Path
from typing import Any

from ise_graph.graph import Database, Graph
from ise_graph.graph.database import connect_on_first_use, store_of
from ise_graph.graph.graph import stored_of
from ise_graph.identities import recognize
from ise_graph.loaders import read
from ise_graph.runtime.errors import ExistsError, InputError
from ise_graph.runtime.progress import log
from ise_graph.store.records import check_name
from ise_graph.text.corpus import Corpus
from ise_graph.training.options import Options


def run(
    source: Any,
    *,
    vector_size: int | None = None,
    samples: int | None = None,
    negative: int | None = None,
    learning_rate: float | None = None,
    seed: int = 1,
    workers: int | None = None,
    **loading: Any,
) -> Graph:
    """Do the whole job: load ``source`` into Neo4j, train, and publish the vectors.

    The arguments are those of ``ise.train`` and ``ise.load``. After a cut, the same call goes on.
    """
    training: dict[str, Any] = {
        "vector_size": vector_size,
        "samples": samples,
        "negative": negative,
        "learning_rate": learning_rate,
        "seed": seed,
    }
    Options.of(loading.get("preset", "default"), **training)  # refused now, and not after the load
    graph = load(source, seed=seed, resume=True, **loading)
    graph.embed(**training, workers=workers)
    return graph


def load(
    source: Any,
    *,
    name: str | None = None,
    db: Database | None = None,
    identity: str | None = None,
    threshold: float | None = None,
    topics: int | None = None,
    iterations: int | None = None,
    seed: int = 1,
    window: int | None = None,
    min_count: int | None = None,
    min_edge_weight: int = 1,
    replace: bool = False,
    detach: bool = False,
    resume: bool = False,
    **reading: Any,
) -> Graph:
    """Load ``source`` into Neo4j as a graph, without training.

    ``source`` is a Corpus, or goes to ``ise.read`` with the arguments that are not named here. Those that
    are go to ``ise.recognize`` and ``db.load``. ``name`` defaults to the first file's, and ``db`` to
    ``ise.connect()``. With ``resume``, a corpus that a cut job loaded from this input is taken as it is.
    """
    name = corpus_name(source, name)
    identity = implied_identity(identity, threshold=threshold, topics=topics, iterations=iterations)
    corpus = source if isinstance(source, Corpus) and not reading else read(source, **reading)
    db = connect_on_first_use() if db is None else db
    taken = not replace and _is_taken(db, name, resume)  # before finding topics, which is slow

    identity = identity or ("category" if corpus.tags is None else "tags")
    labeled = recognize(
        corpus, identity, threshold=threshold, topics=topics, iterations=iterations, seed=seed
    )

    network: dict[str, Any] = {"window": window, "min_count": min_count, "min_edge_weight": min_edge_weight}
    if not taken:
        return db.load(name, labeled, **network, replace=replace, detach=detach)
    if not stored_of(graph := db.graph(name)).loaded_from(labeled, **network):
        raise _exists(name)
    log.info(f"{name!r} already holds this input; going on to train it.")
    return graph


def corpus_name(source: Any, name: str | None) -> str:
    """The name as given, or else that of the first file."""
    first = source[0] if isinstance(source, list | tuple) and source else source
    if name is None and isinstance(first, str | os.PathLike) and os.fspath(first) != "-":
        name = Path(first).resolve().name.partition(".")[0] or None
    if name is None:
        raise InputError("Name the corpus with --name.")
    check_name(name)
    return name


def implied_identity(identity: str | None, **options: float | None) -> str | None:
    """The kind of identity that is named, or that an option of only one kind stands for."""
    for option, kind in (("threshold", "sentiment"), ("topics", "topic"), ("iterations", "topic")):
        if options[option] is not None and (identity := identity or kind) != kind:
            raise InputError(
                f"--{option} applies to --identity {kind}, not {identity}. Leave one of them out."
            )
    return identity


def _is_taken(db: Database, name: str, resume: bool) -> bool:
    """Whether a cut job left a corpus of this name to go on with. Any other whole one is refused."""
    stored = store_of(db).find(name)
    taken = stored is not None and stored["state"] in ("ready", "changing")
    if stored is not None and taken and not (resume and stored["copied_run"] is None):
        raise _exists(name)
    return taken


def _exists(name: str) -> ExistsError:
    return ExistsError(
        f"The corpus {name!r} exists. Choose another name, use --replace to load it anew, "
        f"or `ise embed {shlex.quote(name)}` to train it again."
    )
