"""What the page knows of each word: its meanings, its senses and its quotations."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ise_graph.analysis.shares import share_table
from ise_graph.corpus.locating import locate
from ise_graph.corpus.mentions import find_mentions, mentions_of_token
from ise_graph.meaning.meanings import WordMeanings
from ise_graph.report.divisions import Division
from ise_graph.report.quotes import choose_quotes
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.neighbors import nearest
from ise_graph.sense.network.building import Network
from ise_graph.sense.network.contexts import marking_contexts
from ise_graph.sense.network.vocabulary import NEIGHBOR_MIN_COUNT
from ise_graph.study import Study

MOST_SENSES = 50_000
MOST_GROUPS = 30  # whose shares of one word are shown
_LISTED = 6  # contexts, and neighbors


def meanings_by_word(study: Study, asked: Sequence[str]) -> dict[str, WordMeanings]:
    """Of the words that were asked for and of all that have any, the commonest first."""
    known, corpus = study.all, study.corpus
    locate(corpus, np.arange(len(corpus.tokens)))  # all at once is far quicker than word by word
    found = {word: known.of(mentions_of_token(corpus, word)) for word in sorted(known.words)}
    for word in asked:
        with suppress(NotFoundError):  # the texts may have lost it since they were trained on
            # A word of the vocabulary is its token alone, as it is in the rest of the page.
            found[word] = study.word(word, mentions_of_token(corpus, word) or find_mentions(corpus, word))
    order = sorted(found, key=lambda word: -len(found[word].numbers))
    return {word: found[word] for word in order if found[word].numbers.any()}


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
            told = _answer(own, divisions, seed) if isinstance(own, WordMeanings) else {"mentions": len(own)}
            entries.append({"word": word, "senses": senses.get(word, []), "quotes": sentences} | told)
            task.advance()
    return entries


def _answer(found: WordMeanings, divisions: Sequence[Division], seed: int) -> dict[str, Any]:
    """A meaning is ``[number, name, count, contexts]``. Only a word with several has shares."""
    counts = np.bincount(found.numbers).tolist()
    numbers = [number for number, count in enumerate(counts) if number and count]
    contexts = found.inventory.contexts
    return {
        "mentions": len(found.numbers),
        "meanings": [[n, found.names[n], counts[n], contexts[n][:_LISTED]] for n in numbers],
        "few": found.inventory.status == "too few mentions",
        "encoder": found.encoder,
        "shares": [_shares(found, numbers, division, seed) for division in divisions if len(numbers) > 1],
    }


def _shares(found: WordMeanings, numbers: list[int], division: Division, seed: int) -> list[list[int]]:
    """A row a group: its place and its mentions, and for each meaning a count and its bounds in percent."""
    try:
        table = share_table(division.labeled, found, division.grouping, division.by, seed)
    except InputError:  # no text with this word has a value in the column
        return []
    kept = np.isin(table["meaning"].to_numpy(), numbers)
    names, totals = (table[column].to_numpy()[kept][:: len(numbers)] for column in ("group", "total"))
    cells = np.column_stack([table["count"], 100 * table["low"].to_numpy(), 100 * table["high"].to_numpy()])
    cells = cells[kept].round().astype(int).reshape(len(names), -1)
    rows = [
        [division.places[name], total, *own]
        for name, total, own in zip(names, totals.tolist(), cells.tolist(), strict=True)
    ]
    return sorted(rows, key=lambda row: -row[1])[:MOST_GROUPS]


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
