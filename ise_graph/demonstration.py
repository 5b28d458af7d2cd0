"""``ise.run_demo``: the whole job, on text that is already on the machine."""

from typing import Any

from ise_graph.corpus.demo import COLUMNS, NAME, docstrings, is_demo
from ise_graph.graph import Database, Graph
from ise_graph.graph.database import connect_on_first_use, store_of
from ise_graph.graph.graph import stored_of
from ise_graph.meaning.encoders.choosing import EncoderName
from ise_graph.pipeline import run
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import ExistsError
from ise_graph.runtime.progress import log, task
from ise_graph.store.access import writing
from ise_graph.store.meanings.editing import store_all


def run_demo(
    *,
    db: Database | None = None,
    replace: bool = False,
    compact: bool | None = None,
    meanings: bool = True,
    encoder: EncoderName | None = None,
) -> Graph:
    """Load and embed the docstrings of networkx, scikit-learn, scipy and numpy, as the corpus "demo".

    One that is already there is returned as it is, unless ``replace`` makes it anew. It is ``compact``
    by default on any server but the local one, so that it fits Neo4j's Aura Free. ``meanings`` and
    ``encoder`` are as in ``ise.run``.
    """
    db = connect_on_first_use() if db is None else db
    stored = store_of(db).find(NAME)
    if replace or stored is None or stored.state != "ready":
        with task("Reading docstrings"):
            texts = docstrings()
        columns: dict[str, Any] = {key: COLUMNS[key] for key in ("text", "label", "id")}
        compact = store_of(db).local is None if compact is None else compact
        columns |= {"meanings": meanings, "encoder": encoder}
        return run(texts, name=NAME, db=db, replace=replace, compact=compact, language="en", **columns)
    if not is_demo(stored.columns_json):
        raise ExistsError("A corpus of your own is named 'demo'. `ise demo --replace` would delete it.")
    log.info(f"The demo is already loaded; {option('replace', True)} makes it anew.")
    graph = db.graph(NAME)
    if stored.copied_run is None:  # cut short
        graph.embed(if_changed=True)
    if meanings and (stored.meanings_wanted or not stored.meanings_shown):
        with writing(stored_of(graph)) as writer:
            store_all(writer, encoder)
    return graph
