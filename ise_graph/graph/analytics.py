"""Graph analytics on a stored corpus, and what they leave in it."""

import json
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd

from ise_graph.graph.meaning_vectors import meaning_embedding
from ise_graph.runtime import progress
from ise_graph.runtime.errors import require_count
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer

if TYPE_CHECKING:
    import networkx as nx

NEIGHBORS = 10


def to_networkx(
    stored: StoredCorpus,
    view: str = "typed",
    *,
    word: str | None = None,
    topn: int | None = None,
    min_count: int | None = None,
) -> "nx.DiGraph":
    from ise_graph.analysis import graphs

    readers: dict[str, Callable[[], Any]] = {
        "typed": stored.network,
        "similar": stored.embedding,
        "meanings": lambda: meaning_embedding(stored),
    }
    return graphs.to_networkx(readers[graphs.checked_view(view)](), word=word, topn=topn, min_count=min_count)


def analyze(
    stored: StoredCorpus,
    *,
    topn: int = NEIGHBORS,
    min_count: int | None = None,
    similar_to: bool = False,
    seed: int = 1,
) -> pd.DataFrame:
    from ise_graph.analysis.communities import communities_and_centrality

    require_count("topn", topn)
    require_count("seed", seed, 0)
    with stored.writing() as writer:
        graph = to_networkx(stored, "similar", topn=topn, min_count=min_count)
        table, run = communities_and_centrality(graph, seed), stored.record()["run"]
        _clear_analysis(stored, writer)
        summary = {"run": run, "topn": int(topn), "min_count": int(graph.graph["min_count"])}
        summary |= {"similar_to": bool(similar_to), "seed": int(seed)}
        writer.update(analysis=json.dumps(summary | {"complete": False}))
        with progress.task("Storing the analysis", len(table) + similar_to * len(graph.edges)) as task:
            columns = table.drop(columns="count").to_dict("list")
            writer.write_rows("analytics/properties", columns, task=task, run=run)
            if similar_to and graph.edges:
                writer.write_rows("analytics/similar_to", _edge_columns(graph), task=task, run=run)
        writer.update(analysis=json.dumps(summary | {"complete": True}))
    return table


def before_switch(stored: StoredCorpus) -> None:
    """Clear what belongs to the old run. Called under the lock, just before the pointer moves."""
    if stored.record()["analysis"] is not None:
        with stored.writer() as writer:
            _clear_analysis(stored, writer)
        progress.log.warning(
            "Communities, centrality and SIMILAR_TO belonged to the old run, and were removed. "
            f"`ise analyze {shlex.quote(stored.name)}` finds them again."
        )


def _clear_analysis(stored: StoredCorpus, writer: Writer) -> None:
    if (summary := stored.record()["analysis"]) is not None:
        writer.update(analysis=json.dumps(json.loads(summary) | {"complete": False}))
        writer.repeat("analytics/clear", limit=5000)
        writer.update(analysis=None)


def _edge_columns(graph: "nx.DiGraph") -> dict[str, list[Any]]:
    nodes = graph.nodes
    rows = [
        (*(nodes[end][key] for end in ends for key in ("word", "identity")), data["cosine"], data["rank"])
        for *ends, data in graph.edges(data=True)
    ]
    names = ["word", "identity", "other_word", "other_identity", "cosine", "rank"]
    return pd.DataFrame(rows, columns=names).to_dict("list")
