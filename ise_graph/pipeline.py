"""The whole job: read, give every token an identity, store the two networks, and embed them."""

from collections.abc import Callable
from typing import Any

from ise_graph.corpus.identities import recognize
from ise_graph.graph import Database, Graph
from ise_graph.graph.database import connect_on_first_use, store_of
from ise_graph.graph.embedding import embed
from ise_graph.graph.graph import stored_of
from ise_graph.graph.jobs import (
    corpus_name,
    implied_identity,
    read_source,
    refuse_finding,
    refuse_taken,
    refuse_training,
)
from ise_graph.graph.meaning_storing import store_all
from ise_graph.meaning.encoders.choosing import EncoderName
from ise_graph.store.stored import StoredCorpus


def run(
    source: Any = None,
    *,
    db: Database | None = None,
    meanings: bool = True,
    encoder: EncoderName | None = None,
    vector_size: int | None = None,
    samples: int | None = None,
    negative: int | None = None,
    learning_rate: float | None = None,
    seed: int = 1,
    workers: int | None = None,
    **loading: Any,
) -> Graph:
    """Do the whole job: load ``source`` into Neo4j, train, publish the vectors, and find the meanings.

    The arguments are those of ``ise.train`` and ``ise.load``, and ``encoder`` is as in ``ise.meanings``. With
    ``replace``, the old corpus answers until the new one is whole. After a cut, the same call goes on.
    """
    training: dict[str, Any] = {"vector_size": vector_size, "samples": samples, "negative": negative}
    training |= {"learning_rate": learning_rate, "seed": seed, "workers": workers}
    db = connect_on_first_use() if db is None else db
    refuse_training(db, training)
    refuse_finding(meanings, encoder)

    def finish(graph: Graph) -> None:
        stored = stored_of(graph)
        with stored.writer() as writer:
            writer.update(meanings_wanted=meanings or None)  # so that a cut job is known for one
        embed(stored, unedited=True, if_changed=stored.record()["copied_run"] is not None, **training)
        if meanings:
            store_all(stored, encoder)

    return load(source, db=db, seed=seed, resume=True, then=finish, **loading)


def load(
    source: Any = None,
    *,
    cypher: str | None = None,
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
    compact: bool = False,
    replace: bool = False,
    detach: bool = False,
    resume: bool = False,
    then: Callable[[Graph], object] | None = None,
    **reading: Any,
) -> Graph:
    """Load ``source`` into Neo4j as a graph, without training.

    ``source`` is a Corpus, or goes to ``ise.read`` with the arguments that are not named here. Those that
    are go to ``ise.recognize`` and ``db.load``. ``name`` defaults to the first file's, and ``db`` to
    ``ise.connect()``. With ``resume``, a corpus that a cut job loaded from this input is taken as it is.
    ``then`` is called with the graph once it is whole, and a replacement takes the name only after that.

    In place of ``source``, ``cypher`` is a query that only reads, and returns a row a document. Each document
    is linked to the node in its column "node", if there is one.
    """
    name = corpus_name(source, name, cypher)
    fitting: dict[str, Any] = {"threshold": threshold, "topics": topics, "iterations": iterations}
    identity = implied_identity(identity, **fitting)
    db = connect_on_first_use() if db is None else db
    corpus, links = read_source(db, source, cypher, identity, reading)

    refuse_taken(db, name, replace=replace, resume=resume)
    labeled = recognize(
        corpus, identity or ("category" if corpus.tags is None else "tags"), **fitting, seed=seed
    )

    network: dict[str, Any] = {"window": window, "min_count": min_count, "min_edge_weight": min_edge_weight}
    how: dict[str, Any] = {"compact": compact, "replace": replace, "detach": detach, "resume": resume}
    how |= {"links": links}
    store_of(db).load(
        name,
        labeled,
        **network,
        **how,
        finish=lambda writer, content: then and then(Graph(StoredCorpus.held_by(writer, content))),
    )
    return db.graph(name)
