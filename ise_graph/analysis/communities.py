"""Communities of meanings or of senses, and the central ones."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ise_graph.analysis.graphs import to_networkx
from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.meaning.encoders.choosing import EncoderName
from ise_graph.options.base import takes
from ise_graph.options.questions import Analyzing
from ise_graph.runtime import progress
from ise_graph.runtime.kinds import require_kind
from ise_graph.sense.model.embedding import Embedding


@takes(Analyzing, without=("word", "similar_to", "meanings"))
def analyze(
    embedding: Embedding | LabeledCorpus, *, encoder: EncoderName | None = None, **options: Any
) -> pd.DataFrame:
    """Communities and centrality in the graph that joins each meaning, or sense, to its ``topn`` nearest.

    A row a sense, most central first: word, identity, count, community and centrality. Of a LabeledCorpus,
    these are of the sense's commonest meaning, so communities cut across identities. Then there are also
    meaning, name, and for a word that another identity means differently, bridge (a weight) and bridge_to.
    """
    require_kind("analyze", embedding, Embedding, LabeledCorpus)
    asked = Analyzing(**options)
    graph = to_networkx(embedding, topn=asked.topn, min_count=asked.min_count, encoder=encoder)
    return communities_and_centrality(graph, asked.seed)


def communities_and_centrality(graph: nx.DiGraph, seed: int = 1) -> pd.DataFrame:
    """A row a sense, most central first: its Louvain community (0 is the largest) and its PageRank."""
    near = nx.DiGraph()
    near.add_nodes_from(node for node in graph.nodes(data=True) if node[1]["kind"] != "Identity")
    near.add_edges_from(edge for edge in graph.edges(data=True) if edge[2]["type"] == "SIMILAR_TO")
    table = _measured(near, seed)
    if "meaning" in table:
        table = _by_sense(table, graph)
    else:
        table = table[["word", "identity", "count", "community", "centrality"]]
    return table.sort_values("centrality", ascending=False, kind="stable", ignore_index=True)


def _by_sense(meanings: pd.DataFrame, graph: nx.DiGraph) -> pd.DataFrame:
    """Each sense that is as frequent as the graph's meanings, with the row of its commonest meaning."""
    edges = nx.to_pandas_edgelist(graph).reindex(
        columns=["source", "target", "type", "count", "weight", "identity", "other_identity"]
    )
    uses = edges.loc[edges["type"] == "HAS_IDENTITY", ["source", "target", "count"]].astype({"count": int})
    uses = uses.assign(identity=uses["target"].map(dict(graph.nodes(data="identity"))))
    uses = uses.join(meanings.drop(columns="count"), on="source").sort_values(
        "count", ascending=False, kind="stable"
    )
    uses["count"] = uses.groupby(["word", "identity"])["count"].transform("sum")
    uses = uses[uses["count"] >= graph.graph["min_count"]].drop_duplicates(["word", "identity"])
    across = (
        edges[edges["type"] == "BRIDGE"]
        .sort_values("weight", kind="stable")
        .drop_duplicates("source", keep="last")
    )
    across = across[["source", "identity"]].assign(
        bridge=across["weight"], bridge_to=across["other_identity"]
    )
    uses = uses.merge(across.astype({"identity": uses["identity"].dtype}), "left").sort_values(
        ["word", "identity"]
    )
    return uses[
        ["word", "identity", "count", "community", "centrality", "meaning", "name", "bridge", "bridge_to"]
    ]


def _measured(graph: nx.DiGraph, seed: int) -> pd.DataFrame:
    """A row a node. Centrality is scaled so that the mean node has 1."""
    # Louvain walks through sets, whose order is the same in every process only for integers.
    numbered = nx.convert_node_labels_to_integers(graph)
    joined = nx.Graph()
    joined.add_nodes_from(numbered)
    joined.add_weighted_edges_from(edge for edge in numbered.edges(data="weight") if edge[2] > 0)
    with progress.task("Finding communities"):
        communities = nx.community.louvain_communities(joined, threshold=1e-4, seed=seed)
        ranks = nx.pagerank(numbered, tol=1e-9, max_iter=1000)
    table = pd.DataFrame([data for _, data in graph.nodes(data=True)], list(graph))
    numbers = np.zeros(len(table), np.int64)
    for number, members in enumerate(sorted(communities, key=lambda members: (-len(members), min(members)))):
        numbers[list(members)] = number
    return table.assign(community=numbers, centrality=[ranks[node] * len(table) for node in numbered])
