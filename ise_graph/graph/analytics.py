"""Graph analytics on a stored corpus, and what they leave in it."""

import json
import shlex
from typing import TYPE_CHECKING, Any

import pandas as pd

from ise_graph.analysis.bridges import MeaningTable, of_corpus, of_embedding
from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.graph.meaning_vectors import meaning_embedding
from ise_graph.graph.meanings import reader_of, with_lexicon
from ise_graph.meaning.lexicon import Lexicon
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

    graphs.check_counts(topn, min_count)
    if graphs.checked_view(view) != "meanings":
        source = stored.network() if view == "typed" else stored.embedding()
        return graphs.to_networkx(source, word=word, topn=topn, min_count=min_count)
    meanings = _all_meanings(stored) or of_embedding(meaning_embedding(stored))
    return graphs.meaning_graph(meanings, word, topn, min_count)


def _all_meanings(stored: StoredCorpus) -> MeaningTable | None:
    """None if only some words have stored meanings, or those of an earlier release, which lack centers."""

    def table(labeled: LabeledCorpus, lexicon: Lexicon) -> MeaningTable | None:
        known = lexicon.stored
        return (
            of_corpus(labeled, known)
            if known.rule and any(own.centers.size for own in known.words.values())
            else None
        )

    return with_lexicon(stored, table) if reader_of(stored).any else None


def analyze(
    stored: StoredCorpus,
    *,
    topn: int = NEIGHBORS,
    min_count: int | None = None,
    similar_to: bool = False,
    meanings: bool = True,
    seed: int = 1,
) -> pd.DataFrame:
    from ise_graph.analysis.communities import communities_and_centrality
    from ise_graph.analysis.graphs import check_counts, meaning_graph

    require_count("topn", topn)
    require_count("seed", seed, 0)
    check_counts(topn, min_count)
    with stored.writing() as writer:
        stored.record().require_run()
        known = _all_meanings(stored) if meanings else None
        if similar_to or not known:
            senses = to_networkx(stored, "similar", topn=topn, min_count=min_count)
        graph = meaning_graph(known, None, topn, min_count) if known else senses
        table, run = communities_and_centrality(graph, seed), stored.record()["run"]
        edges = _edge_columns(senses) if similar_to and senses.edges else None
        _clear_analysis(stored, writer)
        summary = {"run": run, "topn": int(topn), "min_count": int(graph.graph["min_count"])}
        summary |= {"similar_to": bool(similar_to), "meanings": bool(known), "seed": int(seed)}
        writer.update(analysis=json.dumps(summary | {"complete": False}))
        with progress.task("Storing the analysis", len(table) + (len(edges["rank"]) if edges else 0)) as task:
            columns = table[["word", "identity", "community", "centrality"]].to_dict("list")
            writer.write_rows("analytics/properties", columns, task=task, run=run)
            if edges:
                writer.write_rows("analytics/similar_to", edges, task=task, run=run)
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
