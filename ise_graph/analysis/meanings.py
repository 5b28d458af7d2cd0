"""Group a word's senses into distinct meanings."""

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import kl_div

from ise_graph.analysis.mentions import spread_out
from ise_graph.embedding import Embedding
from ise_graph.errors import InputError

_FEWEST_MENTIONS = 10
_CONTEXTS = 8


def group_meanings(
    embedding: Embedding, word: str, edges: csr_array, *, threshold: float = 0.5
) -> pd.DataFrame:
    """A row a meaning: its number, count, share, identities and marking contexts.

    ``edges`` holds the word's rows of the sense-context network. Senses that resemble no meaning and are
    too rare to make one come last, in a row without a number.
    """
    if not 0 < threshold <= 1:
        raise InputError(f"The threshold is a cosine above 0 and at most 1, not {threshold!r}.")
    names = embedding.vocabulary
    senses = names.table(names.sense_rows(word))
    counts = senses["count"].to_numpy()
    contexts = np.setdiff1d(edges.indices, [names.word_row(word)])
    seen = edges[:, contexts].toarray().astype(float)
    rates = names.word_counts[contexts] / names.word_counts.sum()
    vectors = spread_out(embedding.context_vectors, names.word_counts)[contexts]

    def profiles(groups: list[list[int]]) -> NDArray[np.float64]:
        sums = np.array([seen[group].sum(axis=0) @ vectors for group in groups])
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)

    single = profiles([[sense] for sense in range(len(senses))])
    common = np.flatnonzero(counts >= min(_FEWEST_MENTIONS, counts.max()))
    cosines = single[common] @ single[common].T
    graph = nx.from_numpy_array(np.triu(cosines * (cosines >= threshold), 1), nodelist=common.tolist())
    groups = [sorted(members) for members in nx.community.louvain_communities(graph, seed=1)]
    pooled, unclear = profiles(groups), list[int]()
    for sense in np.setdiff1d(range(len(senses)), common).tolist():
        cosines = pooled @ single[sense]
        (groups[cosines.argmax()] if cosines.max() >= threshold else unclear).append(sense)

    groups.sort(key=lambda group: -counts[group].sum())
    rows = []
    for number, group in [*enumerate(groups, 1), *([(None, unclear)] if unclear else [])]:
        own = seen[group].sum(axis=0)
        scores = kl_div(own, own.sum() * rates) * (own > own.sum() * rates)
        best = [row for row in np.argsort(-scores, kind="stable")[:_CONTEXTS] if scores[row] > 0]
        identities = senses.iloc[group].sort_values("count", ascending=False, kind="stable")["identity"]
        count = counts[group].sum()
        rows.append(
            (
                number,
                count,
                count / counts.sum(),
                identities.tolist(),
                [names.words[w] for w in contexts[best]],
            )
        )
    return pd.DataFrame(rows, columns=["meaning", "count", "share", "identities", "contexts"]).astype(
        {"meaning": "Int64"}
    )
