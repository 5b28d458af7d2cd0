"""What the report's search box knows: for each word, its senses with contexts, neighbors and quotations."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from ise_graph.model.embedding import Embedding
from ise_graph.network.building import Network, index_senses
from ise_graph.network.contexts import marking_contexts
from ise_graph.network.vocabulary import NEIGHBOR_MIN_COUNT, Vocabulary
from ise_graph.runtime import progress
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.quotations import Quoter

MOST_SENSES = 75_000
QUOTED_BYTES = 5_000_000  # before compression

_LISTED = 6  # contexts, and neighbors
_TWO_QUOTES_FROM = 20  # mentions
_QUOTES_TRIED = 6
_NOT_LETTERS = re.compile(r"\W+")
_BLOCK_CELLS = 4_000_000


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
        units = normalize(embedding.vectors)
        points = _nearest(units, rows, mapped, 1)[:, 0]
        points[np.searchsorted(rows, mapped)] = np.arange(len(mapped))
        neighbors = _neighbors(names, units, rows)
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


def _neighbors(names: Vocabulary, units: NDArray[np.float32], rows: NDArray[np.int64]) -> list[list[Any]]:
    """Each sense's nearest in its own identity, as `ise senses` lists them."""
    lists: list[list[Any]] = [[] for _ in rows]
    common = np.flatnonzero(names.sense_counts >= NEIGHBOR_MIN_COUNT)
    for identity in np.unique(names.sense_identities[rows]):
        asking = np.flatnonzero(names.sense_identities[rows] == identity)
        candidates = common[names.sense_identities[common] == identity]
        if len(candidates):
            found = names.sense_words[candidates[_nearest(units, rows[asking], candidates, _LISTED + 1)]]
            for at, own, near in zip(
                asking, names.sense_words[rows[asking]].tolist(), found.tolist(), strict=True
            ):
                lists[at] = [names.words[word] for word in near if word != own][:_LISTED]
    return lists


def _nearest(
    units: NDArray[np.float32], rows: NDArray[np.int64], candidates: NDArray[np.int64], count: int
) -> NDArray[np.int64]:
    """For each row, the places in ``candidates`` of its nearest."""
    count, targets = min(count, len(candidates)), units[candidates].T
    best = np.empty((len(rows), count), np.int64)
    step = _BLOCK_CELLS // len(candidates) + 1
    for start in range(0, len(rows), step):
        block = units[rows[start : start + step]] @ targets
        each = np.arange(len(block))
        for rank in range(count):  # for so few, repeated argmax is quicker than a partition
            top = best[start : start + step, rank] = block.argmax(axis=1)
            block[each, top] = -np.inf
    return best


def _quotes(
    labeled: LabeledCorpus,
    embedding: Embedding,
    rows: NDArray[np.int64],
    contexts: Sequence[Sequence[str]],
    mapped: NDArray[np.int64],
) -> list[list[Any]]:
    """For each sense, [document, before, word, after] of the mentions richest in its contexts.

    Where there is no room for all, a sense's priority is its count times its share of the word, so
    that the twenty senses of a common word do not crowd out the one of a rarer word.
    """
    names = embedding.vocabulary
    priorities = names.sense_counts[rows] ** 2 / names.word_counts[names.sense_words[rows]]
    positions, bounds = _ranked_mentions(labeled, embedding, rows, contexts)
    quoter, room = Quoter(labeled.corpus), QUOTED_BYTES
    lists: list[list[Any]] = [[] for _ in rows]
    with progress.task("Finding quotations", total=len(rows)) as task:
        for at in np.lexsort((-priorities, ~np.isin(rows, mapped))).tolist():
            found: dict[tuple[str, str], list[str]] = {}
            for position in positions[bounds[at] : bounds[at + 1]][:_QUOTES_TRIED].tolist():
                before, word, after, document = quoter.at(position)
                # Replies and signatures repeat a passage, with other line breaks and margins.
                passage = (_NOT_LETTERS.sub("", before)[-15:], _NOT_LETTERS.sub("", after)[:15])
                found.setdefault(passage, [document, before, word, after])
                if len(found) > (names.sense_counts[rows[at]] >= _TWO_QUOTES_FROM):
                    break
            lists[at] = list(found.values())
            room -= sum(len("".join(quote).encode(errors="replace")) for quote in lists[at])
            if room <= 0:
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
