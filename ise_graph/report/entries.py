"""What the report's search box knows: for each word, its senses with contexts, neighbors and quotations."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ise_graph.model.embedding import Embedding
from ise_graph.model.neighbors import nearest
from ise_graph.network.building import Network, index_senses
from ise_graph.network.contexts import marking_contexts
from ise_graph.network.vocabulary import NEIGHBOR_MIN_COUNT, Vocabulary
from ise_graph.report.quotes import Quote, best_quotes, quote_at
from ise_graph.runtime import progress
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.mentions import locate

MOST_SENSES = 75_000
QUOTED_BYTES = 4_500_000  # before compression

_LISTED = 6  # contexts, and neighbors
_TWO_QUOTES_FROM = 20  # mentions
_QUOTES_TRIED = 6


def build_entries(
    embedding: Embedding,
    network: Network,
    labeled: LabeledCorpus | None,
    mapped: NDArray[np.int64],
    wanted: Iterable[str],
) -> list[dict[str, Any]]:
    """An entry a word, the most needed first: mapped words, ``wanted`` words, then by count.

    A sense is ``[identity, count, point, contexts, neighbors, quotes]``, where ``point`` is the
    nearest of the ``mapped`` senses. One that is too rare for that stops after its count.
    """
    names = embedding.vocabulary
    words, rows = _choose(names, mapped, wanted)
    in_network = names.rows_in(network.vocabulary)[rows]
    contexts: list[list[str]] = [[] for _ in rows]
    with progress.task("Describing senses"):
        known = np.flatnonzero(in_network >= 0)
        for at, found in zip(known, marking_contexts(network, in_network[known], _LISTED), strict=True):
            contexts[at] = found
        points = nearest(embedding.vectors[rows], embedding.vectors[mapped], 1)[0][:, 0]
        points[np.searchsorted(rows, mapped)] = np.arange(len(mapped))
        neighbors = _neighbors(embedding, rows)
    quotes = _quotes(labeled, embedding, rows, contexts, mapped) if labeled else [[] for _ in rows]
    details = dict(
        zip(rows.tolist(), zip(points.tolist(), contexts, neighbors, quotes, strict=True), strict=True)
    )

    counts, owners, offsets = (
        a.tolist() for a in (names.sense_counts, names.sense_identities, names.sense_offsets)
    )
    return [
        {
            "word": names.words[word],
            "senses": [
                [owners[row], counts[row], *details.get(row, ())]
                for row in sorted(range(offsets[word], offsets[word + 1]), key=lambda row: -counts[row])
            ],
        }
        for word in words
    ]


def _choose(
    names: Vocabulary, mapped: NDArray[np.int64], wanted: Iterable[str]
) -> tuple[list[int], NDArray[np.int64]]:
    """The words that get an entry, and the sorted senses that are described in full."""
    described = (names.sense_counts >= NEIGHBOR_MIN_COUNT) | (len(names) <= MOST_SENSES)
    described[mapped] = True
    needed = dict.fromkeys(names.sense_words[mapped].tolist())
    first = needed | dict.fromkeys(names.word_index[word] for word in wanted if word in names.word_index)
    order = np.array(list(first | dict.fromkeys(np.argsort(-names.word_counts, kind="stable").tolist())))
    sizes = np.bincount(names.sense_words, described, len(names.words))[order]
    words = order[(sizes > 0) & ((np.cumsum(sizes) <= MOST_SENSES) | (np.arange(len(order)) < len(needed)))]
    return words.tolist(), np.flatnonzero(described & np.isin(names.sense_words, words))


def _neighbors(embedding: Embedding, rows: NDArray[np.int64]) -> list[list[Any]]:
    """Each sense's nearest in its own identity, as `ise senses` lists them."""
    names, vectors = embedding.vocabulary, embedding.vectors
    lists: list[list[Any]] = [[] for _ in rows]
    common = np.flatnonzero(names.sense_counts >= NEIGHBOR_MIN_COUNT)
    for identity in np.unique(names.sense_identities[rows]):
        asking = np.flatnonzero(names.sense_identities[rows] == identity)
        candidates = common[names.sense_identities[common] == identity]
        words = names.sense_words[rows[asking]], names.sense_words[candidates]
        found, _ = nearest(vectors[rows[asking]], vectors[candidates], _LISTED, words)
        for at, near in zip(asking, found.tolist(), strict=True):
            lists[at] = [names.words[words[1][other]] for other in near if other >= 0]
    return lists


def _quotes(
    labeled: LabeledCorpus,
    embedding: Embedding,
    rows: NDArray[np.int64],
    contexts: Sequence[Sequence[str]],
    mapped: NDArray[np.int64],
) -> list[list[Any]]:
    """For each sense, the sentences richest in its contexts.

    Where there is no room for all, a sense's priority is its count times its share of the word, so
    that the twenty senses of a common word do not crowd out the one of a rarer word.
    """
    names, corpus = embedding.vocabulary, labeled.corpus
    priorities = names.sense_counts[rows] ** 2 / names.word_counts[names.sense_words[rows]]
    positions, bounds = _ranked_mentions(labeled, embedding, rows, contexts)
    documents = np.searchsorted(corpus.offsets, positions, "right") - 1
    lists: list[list[Any]] = [[] for _ in rows]
    held, room = set[str](), QUOTED_BYTES

    def quote(mention: int) -> Quote:
        return quote_at(corpus, documents[mention], *locate(corpus, positions[[mention]])[0].tolist())

    with progress.task("Finding quotations", total=len(rows)) as task:
        for at in np.lexsort((-priorities, ~np.isin(rows, mapped))).tolist():
            tried = map(quote, range(bounds[at], bounds[at + 1])[:_QUOTES_TRIED])
            lists[at] = best_quotes(tried, 1 + (names.sense_counts[rows[at]] >= _TWO_QUOTES_FROM))
            new = {found.sentence for found in lists[at]} - held
            held |= new
            if (room := room - len("".join(new).encode(errors="replace"))) <= 0:
                break
            task.advance()
    return lists


def _ranked_mentions(
    labeled: LabeledCorpus, embedding: Embedding, rows: NDArray[np.int64], contexts: Sequence[Sequence[str]]
) -> tuple[NDArray[np.int64], list[int]]:
    """Each document's best mention of each sense, best first: their positions, and each sense's range."""
    corpus = labeled.corpus
    stored, token_senses = index_senses(labeled, 1)
    places = np.full(len(embedding.vocabulary) + 1, -1)  # the last stands for senses added since the run
    places[rows] = np.arange(len(rows))
    senses = places[stored.rows_in(embedding.vocabulary)][token_senses]
    positions = np.flatnonzero(senses >= 0)
    senses, documents = senses[positions], np.searchsorted(corpus.offsets, positions, "right") - 1

    index = {word: row for row, word in enumerate(corpus.words)}
    markers = np.full((len(rows), _LISTED), -1, np.int32)
    for at, words in enumerate(contexts):
        markers[at, : len(words)] = [index.get(word, -1) for word in words]
    markers, near = markers[senses], np.zeros((len(senses), _LISTED), bool)
    first, last, window = (
        corpus.offsets[documents],
        corpus.offsets[documents + 1] - 1,
        embedding.settings.window,
    )
    for step in range(-window, window + 1):
        near |= markers == corpus.tokens[np.clip(positions + step, first, last), None]

    order = np.lexsort((-(near @ np.arange(2 * _LISTED, _LISTED, -1, dtype=np.int16)), senses))
    order = order[np.sort(np.unique((senses * len(corpus) + documents)[order], return_index=True)[1])]
    return positions[order], np.searchsorted(senses[order], np.arange(len(rows) + 1)).tolist()
