"""The whole job: read, give every token an identity, store the two networks, and embed them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ise_graph.corpus.identities import recognize
from ise_graph.graph import Database, Graph
from ise_graph.graph.database import connect_on_first_use, store_of
from ise_graph.graph.embedding import embed, publish, training_meanwhile
from ise_graph.graph.reading import corpus_name, read_source
from ise_graph.meaning.encoders.choosing import choose_encoder
from ise_graph.options.base import takes
from ise_graph.options.jobs import Finishing, Loading, Reading, Retraining
from ise_graph.options.training import Training
from ise_graph.store.loading import Load, refuse_taken
from ise_graph.store.meanings.editing import store_all
from ise_graph.store.schema import require_rights
from ise_graph.store.stored import Store


@takes(Finishing, Loading, Reading, Training, without=["resume"])
def run(source: Any = None, *, db: Database | None = None, **options: Any) -> Graph:
    """Do the whole job: load ``source`` into Neo4j, train, publish the vectors, and find the meanings.

    The arguments are those of ``ise.train`` and ``ise.load``, and ``encoder`` is as in ``ise.meanings``. With
    ``replace``, the old corpus answers until the new one is whole. After a cut, the same call goes on.
    """
    # What would be refused after the slow steps is refused now. The preset reaches training with the corpus.
    training = Retraining(**Training.among(options | {"preset": None}))
    finishing = Finishing(**Finishing.among(options))
    if finishing.encoder is not None:
        choose_encoder(None, finishing.encoder)
    store = store_of(db := connect_on_first_use() if db is None else db)
    if not store.local:
        require_rights(store.connection)

    job = _prepare(store, source, options | {"resume": True})
    with training_meanwhile(job, training) as trained, job.writing() as writer:
        writer.update(meanings_wanted=bool(finishing.meanings) or None)  # so that a cut job is known for one
        if trained and writer.written:
            publish(writer, trained.result())
        else:  # on a cluster, or what a cut job loaded, which may have been edited since
            embed(writer, replace(training, if_changed=writer.record.copied_run is not None))
        if finishing.meanings:
            store_all(writer, finishing.encoder)
    return db.graph(job.name)


@takes(Loading, Reading)
def load(
    source: Any = None,
    *,
    db: Database | None = None,
    then: Callable[[Graph], object] | None = None,
    **options: Any,
) -> Graph:
    """Load ``source`` into Neo4j as a graph, without training.

    ``source`` is a Corpus, or goes to ``ise.read``. The other arguments are those of ``ise.read``,
    ``ise.recognize`` and ``db.load``. ``name`` defaults to the first file's, and ``db`` to ``ise.connect()``.
    With ``resume``, a corpus that a cut job loaded from this input is taken as it is. ``then`` is called
    with the graph once it is whole, and a replacement takes the name only after that.

    In place of ``source``, ``cypher`` is a query that only reads, and returns a row a document. Each document
    is linked to the node in its column "node", if there is one.
    """
    store = store_of(db := connect_on_first_use() if db is None else db)
    job = _prepare(store, source, options)
    with job.writing() as writer:
        if then:
            then(Graph(writer.connection, writer.name))
    return db.graph(job.name)


def _prepare(store: Store, source: Any, options: dict[str, Any]) -> Load:
    """Read the documents, give every token an identity, and make sure that there is room for the graph."""
    how = Loading(**Loading.among(options))
    name = corpus_name(source, how)
    corpus, links = read_source(store, source, how, Reading.among(options))
    refuse_taken(store, name, how)
    identity = how.identity or ("category" if corpus.tags is None else "tags")
    labeled = recognize(
        corpus, identity, threshold=how.threshold, topics=how.topics, iterations=how.iterations, seed=how.seed
    )
    return Load(store, name, labeled, how, links, options.get("vector_size"))
