"""Group a word's senses into distinct meanings."""

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import kl_div

from ise_graph.model.embedding import Embedding
from ise_graph.model.geometry import spread_out
from ise_graph.runtime.errors import InputError

_FEWEST_MENTIONS = 10
_SMALLEST_SHARE = 0.02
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
    senses = embedding.vocabulary.table(embedding.vocabulary.sense_rows(word))
    counts, contexts = senses["count"].to_numpy(), _Contexts(embedding, word, edges)
    single = contexts.profiles([[sense] for sense in range(len(senses))])
    floor = min(max(_FEWEST_MENTIONS, _SMALLEST_SHARE * counts.sum()), counts.max())
    common = np.flatnonzero(counts >= floor)
    cosines = single[common] @ single[common].T
    graph = nx.from_numpy_array(cosines * (cosines >= threshold), nodelist=common.tolist())
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    groups = [sorted(members) for members in nx.community.louvain_communities(graph, seed=1)]
    pooled, unclear = contexts.profiles(groups), list[int]()
    for sense in np.flatnonzero(counts < floor).tolist():
        cosines = pooled @ single[sense]
        (groups[cosines.argmax()] if cosines.max() >= threshold else unclear).append(sense)

    groups.sort(key=lambda group: -counts[group].sum())
    rows = []
    for number, group in [*enumerate(groups, 1), *([(None, unclear)] if unclear else [])]:
        members = senses.iloc[group].sort_values("count", ascending=False, kind="stable")
        count = counts[group].sum()
        rows.append(
            (number, count, count / counts.sum(), members["identity"].tolist(), contexts.marking(group))
        )
    table = pd.DataFrame(rows, columns=["meaning", "count", "share", "identities", "contexts"])
    return table.astype({"meaning": "Int64"})


class _Contexts:
    """The contexts of a word's senses, scored as in `marking_contexts`: a topic's words count little."""

    def __init__(self, embedding: Embedding, word: str, edges: csr_array) -> None:
        names = embedding.vocabulary
        columns = np.setdiff1d(edges.indices, [names.word_row(word)])
        self._words = [names.words[column] for column in columns]
        self._vectors = spread_out(embedding.context_vectors, names.word_counts)[columns]
        self._seen = edges[:, columns].toarray().astype(float)
        shape = (len(names.identities), len(names.words))
        counts = csr_array((names.sense_counts, (names.sense_identities, names.sense_words)), shape=shape)
        counts = counts[names.sense_identities[names.sense_rows(word)]]
        rates = np.maximum(
            counts[:, columns].toarray() / counts.sum(axis=1)[:, None],
            names.word_counts[columns] / names.word_counts.sum(),
        )
        self._expected = rates * self._seen.sum(axis=1, keepdims=True)

    def profiles(self, groups: list[list[int]]) -> NDArray[np.float64]:
        """For each group of senses, the direction of its contexts' vectors, weighted by their scores."""
        sums = np.array([self._scores(group) for group in groups]) @ self._vectors
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)

    def marking(self, group: list[int]) -> list[str]:
        scores = self._scores(group)
        return [self._words[row] for row in np.argsort(-scores, kind="stable")[:_CONTEXTS] if scores[row] > 0]

    def _scores(self, group: list[int]) -> NDArray[np.float64]:
        seen, expected = self._seen[group].sum(axis=0), self._expected[group].sum(axis=0)
        return np.where(seen > expected, kl_div(seen, expected), 0)
