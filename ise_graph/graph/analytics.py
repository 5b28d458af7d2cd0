"""Graph analytics on a stored corpus, and what they leave in it."""

import json
from typing import TYPE_CHECKING, Any

import pandas as pd

from ise_graph.analysis.bridges import MeaningTable, of_corpus, of_embedding
from ise_graph.graph.meanings import meaning_embedding, study
from ise_graph.options.questions import Analyzing, Finding, Viewing
from ise_graph.runtime import progress
from ise_graph.store.exporting import export
from ise_graph.store.publishing import clear_analysis
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.vectors import published
from ise_graph.store.writer import Writer

if TYPE_CHECKING:
    import networkx as nx


def to_networkx(stored: StoredCorpus, view: str, asked: Viewing) -> "nx.DiGraph":
    from ise_graph.analysis import graphs

    if graphs.checked_view(view) == "typed":
        return graphs.typed_graph(export(stored), asked)
    if view == "similar":
        return graphs.similarity_graph(published(stored), asked)
    return graphs.meaning_graph(_all_meanings(stored) or of_embedding(meaning_embedding(stored)), asked)


def _all_meanings(stored: StoredCorpus) -> MeaningTable | None:
    """None if only some words have stored meanings, or those of an earlier release, which lack centers."""
    own = study(stored, Finding()) if stored.record.meanings else None
    if own and own.stored.rule and any(word.centers.size for word in own.stored.words.values()):
        return of_corpus(own.labeled, own.stored)
    return None


def analyze(writer: Writer, asked: Analyzing) -> pd.DataFrame:
    from ise_graph.analysis.communities import communities_and_centrality
    from ise_graph.analysis.graphs import meaning_graph

    run = writer.record.require_run()
    known = _all_meanings(writer) if asked.meanings else None
    if asked.similar_to or not known:
        senses = to_networkx(writer, "similar", asked)
    graph = meaning_graph(known, asked) if known else senses
    table = communities_and_centrality(graph, asked.seed)
    edges = _edge_columns(senses) if asked.similar_to and senses.edges else None
    clear_analysis(writer)
    summary = {"run": run, "topn": int(asked.topn), "min_count": int(graph.graph["min_count"])}
    summary |= {"similar_to": bool(asked.similar_to), "meanings": bool(known), "seed": int(asked.seed)}
    writer.update(analysis=json.dumps(summary | {"complete": False}))
    with progress.task("Storing the analysis", len(table) + (len(edges["rank"]) if edges else 0)) as task:
        columns = table[["word", "identity", "community", "centrality"]].to_dict("list")
        writer.write_rows("analytics/properties", columns, task=task, run=run)
        if edges:
            writer.write_rows("analytics/similar_to", edges, task=task, run=run)
    writer.update(analysis=json.dumps(summary | {"complete": True}))
    return table


def _edge_columns(graph: "nx.DiGraph") -> dict[str, list[Any]]:
    nodes = graph.nodes
    rows = [
        (*(nodes[end][key] for end in ends for key in ("word", "identity")), data["cosine"], data["rank"])
        for *ends, data in graph.edges(data=True)
    ]
    names = ["word", "identity", "other_word", "other_identity", "cosine", "rank"]
    return pd.DataFrame(rows, columns=names).to_dict("list")
