"""Networks and embeddings as networkx graphs.

Nodes are "s12" for a sense, "w7" for a word and "i0" for an identity, by their row in the vocabulary.
"""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import psutil
from numpy.typing import NDArray

from ise_graph.model.embedding import Embedding
from ise_graph.model.neighbors import nearest
from ise_graph.network import Network
from ise_graph.network.vocabulary import NEIGHBOR_MIN_COUNT, Vocabulary
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, ResourceError

_MOST_SENSES = 20_000  # beyond this, networkx needs minutes
_BYTES_PER_EDGE = 600


def typed_graph(
    network: Network, *, word: str | None = None, topn: int | None = None, min_count: int = 1
) -> nx.MultiDiGraph:
    """Senses of ``min_count`` or more, all or one word's, each with its ``topn`` heaviest contexts."""
    names, edges = network.vocabulary, network.sense_context
    rows = _senses(names, min_count, None if word is None else network.settings.tokenizer.normalize(word))
    size = int(np.diff(edges.indptr)[rows].clip(max=topn).sum())
    if size * _BYTES_PER_EDGE > psutil.virtual_memory().available / 2:
        raise ResourceError(
            f"{size:,} edges would take networkx about {size * _BYTES_PER_EDGE / 1e9:.0f} GB. "
            "Ask for fewer with topn= or min_count=, or for one word with word=."
        )
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(_sense_nodes(names, rows))
    for row in rows.tolist():
        for kind, prefix, matrix in (
            ("CO_OCCURS", "w", edges),
            ("HAS_IDENTITY", "i", network.sense_identity),
        ):
            span = slice(matrix.indptr[row], matrix.indptr[row + 1])
            best = np.argsort(-matrix.data[span], kind="stable")[:topn]
            for to, weight in zip(
                matrix.indices[span][best].tolist(), matrix.data[span][best].tolist(), strict=True
            ):
                graph.add_edge(f"s{row}", f"{prefix}{to}", kind, type=kind, weight=weight)
        count = float(names.sense_counts[row])
        graph.add_edge(f"s{row}", f"w{names.sense_words[row]}", "SENSE_OF", type="SENSE_OF", weight=count)
    identity_counts = np.bincount(names.sense_identities, names.sense_counts, len(names.identities))
    for node, data in graph.nodes(data=True):
        row = int(node[1:])
        if node[0] == "w":
            text = names.words[row]
            data.update(kind="Word", label=text, word=text, count=int(names.word_counts[row]))
        elif node[0] == "i":
            name = names.identities[row]
            data.update(kind="Identity", label=name, identity=name, count=int(identity_counts[row]))
    return graph


def similarity_graph(
    embedding: Embedding, *, word: str | None = None, topn: int = 10, min_count: int | None = None
) -> nx.DiGraph:
    """An edge from each sense to the ``topn`` nearest senses of other words, as `most_similar` has them.

    With ``word``: its senses, their neighbors, and the edges among those.
    """
    names = embedding.vocabulary
    if min_count is None:
        min_count = default_floor(names) if word is None else NEIGHBOR_MIN_COUNT
    rows = candidates = _senses(names, min_count)
    if word is not None:
        own = _senses(names, min_count, embedding.settings.tokenizer.normalize(word))
        rows = np.union1d(own, _neighbors(embedding, own, candidates, topn)["target"].to_numpy())
    graph = nx.DiGraph(min_count=min_count)
    graph.add_nodes_from(_sense_nodes(names, rows))
    edges = _neighbors(embedding, rows, candidates, topn)
    graph.add_edges_from(
        (
            f"s{source}",
            f"s{target}",
            {"type": "SIMILAR_TO", "cosine": cosine, "rank": rank, "weight": max(cosine, 0.0)},
        )
        for source, target, cosine, rank in edges[edges["target"].isin(rows)].itertuples(index=False)
    )
    return graph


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


def default_floor(names: Vocabulary) -> int:
    """The usual floor of neighbor lists, or the lowest that leaves a graph of workable size."""
    counts = np.sort(names.sense_counts)[::-1]
    if len(counts) <= _MOST_SENSES or counts[_MOST_SENSES] < NEIGHBOR_MIN_COUNT:
        return NEIGHBOR_MIN_COUNT
    floor = int(min(counts[_MOST_SENSES] + 1, counts[0]))
    progress.log.warning(
        f"The graph keeps to the {(counts >= floor).sum():,} senses that occur {floor:,} times or more. "
        "A lower minimum count takes in more, and takes longer."
    )
    return floor


def _senses(names: Vocabulary, min_count: int, word: str | None = None) -> NDArray[np.int64]:
    rows = np.arange(len(names)) if word is None else names.sense_rows(word)
    if (most := int(names.sense_counts[rows].max())) < min_count:
        whose = "" if word is None else f" of {word!r}"
        raise InputError(f"No sense{whose} occurs {min_count:,} times. Lower the minimum count to {most:,}.")
    return rows[names.sense_counts[rows] >= min_count]


def _sense_nodes(names: Vocabulary, rows: NDArray[np.int64]) -> Iterator[tuple[str, dict[str, Any]]]:
    for row, (word, name, count) in zip(rows, names.table(rows).itertuples(index=False), strict=True):
        data = {"kind": "IdentityWord", "label": f"{word}|{name}", "word": word, "identity": name}
        yield f"s{row}", data | {"count": count}


def _neighbors(
    embedding: Embedding, rows: NDArray[np.int64], candidates: NDArray[np.int64], topn: int
) -> pd.DataFrame:
    """source, target, cosine and rank."""
    vectors, words = embedding.vectors, embedding.vocabulary.sense_words
    with progress.task("Finding neighbors"):
        best, cosines = nearest(vectors[rows], vectors[candidates], topn, (words[rows], words[candidates]))
    sources, ranks = np.nonzero(best >= 0)
    return pd.DataFrame(
        {
            "source": rows[sources],
            "target": candidates[best[sources, ranks]],
            "cosine": cosines[sources, ranks].astype(float),
            "rank": ranks + 1,
        }
    )
