"""Communities of senses, and central senses."""

import networkx as nx
import numpy as np
import pandas as pd

from ise_graph.analysis.graphs import NEIGHBORS, to_networkx
from ise_graph.model.embedding import Embedding
from ise_graph.runtime import progress
from ise_graph.runtime.errors import require_count
from ise_graph.runtime.kinds import require_kind


def analyze(
    embedding: Embedding, *, topn: int = NEIGHBORS, min_count: int | None = None, seed: int = 1
) -> pd.DataFrame:
    """Communities and central senses in the graph that joins each sense to its ``topn`` nearest.

    A row a sense, most central first: word, identity, count, community and centrality.
    """
    require_kind("analyze", embedding, Embedding)
    require_count("topn", topn)
    require_count("seed", seed, 0)
    return communities_and_centrality(to_networkx(embedding, topn=topn, min_count=min_count), seed)


def communities_and_centrality(graph: nx.DiGraph, seed: int = 1) -> pd.DataFrame:
    """A row a sense, most central first: its Louvain community (0 is the largest) and its PageRank.

    Centrality is scaled so that the mean sense has 1.
    """
    # Louvain walks through sets, whose order is the same in every process only for integers.
    numbered = nx.convert_node_labels_to_integers(graph)
    joined = nx.Graph()
    joined.add_nodes_from(numbered)
    joined.add_weighted_edges_from(edge for edge in numbered.edges(data="weight") if edge[2] > 0)
    with progress.task("Finding communities"):
        communities = nx.community.louvain_communities(joined, threshold=1e-4, seed=seed)
        ranks = nx.pagerank(numbered, tol=1e-9, max_iter=1000)
    table = pd.DataFrame([data for _, data in graph.nodes(data=True)])[["word", "identity", "count"]]
    numbers = np.zeros(len(table), np.int64)
    for number, members in enumerate(sorted(communities, key=lambda members: (-len(members), min(members)))):
        numbers[list(members)] = number
    table = table.assign(community=numbers, centrality=pd.Series(ranks) * len(table))
    return table.sort_values("centrality", ascending=False, kind="stable", ignore_index=True)
