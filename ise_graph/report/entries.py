"""What the page knows of each word: its meanings, its senses and its quotations."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.mentions import mentions_of_token
from ise_graph.meaning.meanings import WordMeanings
from ise_graph.report.answers import answer
from ise_graph.report.divisions import Division
from ise_graph.report.quotes import choose_quotes
from ise_graph.runtime import progress
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.neighbors import nearest
from ise_graph.sense.network.building import Network
from ise_graph.sense.network.contexts import marking_contexts
from ise_graph.sense.network.vocabulary import NEIGHBOR_MIN_COUNT

MOST_SENSES = 50_000
_LISTED = 6  # contexts, and neighbors


def build_entries(
    foremost: Sequence[str],
    found: Mapping[str, WordMeanings],
    senses: Mapping[str, list[list[Any]]],
    divisions: Sequence[Division],
    quotes: bool,
    seed: int,
) -> list[dict[str, Any]]:
    """An entry a word, the most needed first: the ``foremost``, those with meanings, and then the others."""
    corpus, entries = divisions[0].labeled.corpus, []
    foremost = [word for word in dict.fromkeys(foremost) if word in found or word in senses]
    words = list(dict.fromkeys([*foremost, *found, *senses]))
    uses = [found.get(word) or mentions_of_token(corpus, word) for word in words]
    quoted = choose_quotes(uses, divisions, len(foremost), seed) if quotes else [[] for _ in words]
    with progress.task("Counting meanings", total=len(words)) as task:
        for word, own, sentences in zip(words, uses, quoted, strict=True):
            told = answer(own, divisions, seed) if isinstance(own, WordMeanings) else {"mentions": len(own)}
            entries.append({"word": word, "senses": senses.get(word, []), "quotes": sentences} | told)
            task.advance()
    return entries


def senses_by_word(
    embedding: Embedding, network: Network, mapped: NDArray[np.int64]
) -> dict[str, list[list[Any]]]:
    """Every word's senses, the commonest word and sense first.

    A sense is ``[identity, count, point, contexts, neighbors]``, where ``point`` is the nearest of the
    ``mapped`` senses. Beyond the commonest, one that is not mapped stops after its count.
    """
    names = embedding.vocabulary
    order = np.argsort(-names.sense_counts, kind="stable")
    rows = np.union1d(order[:MOST_SENSES], mapped)
    in_network = names.rows_in(network.vocabulary)[rows]
    with progress.task("Describing senses"):
        marking = iter(marking_contexts(network, in_network[in_network >= 0], _LISTED))
        contexts = [next(marking) if row >= 0 else [] for row in in_network]
        points = nearest(embedding.vectors[rows], embedding.vectors[mapped], 1)[0][:, 0]
        points[np.searchsorted(rows, mapped)] = np.arange(len(mapped))
        described = zip(points.tolist(), contexts, _neighbors(embedding, rows), strict=True)
    details = dict(zip(rows.tolist(), described, strict=True))
    senses: dict[str, list[list[Any]]] = {
        names.words[word]: [] for word in np.argsort(-names.word_counts, kind="stable")
    }
    table = np.column_stack([order, names.sense_words[order], names.sense_identities[order]])
    for (row, word, identity), count in zip(table.tolist(), names.sense_counts[order].tolist(), strict=True):
        senses[names.words[word]].append([identity, count, *details.get(row, ())])
    return senses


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
