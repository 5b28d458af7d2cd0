"""Writing meanings. Each word is written in one transaction, so it is there whole or not at all."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ise_graph.induction.lexicon import WordMeanings
from ise_graph.store.batches import Halving, weighted_slices
from ise_graph.store.connection import Transaction
from ise_graph.store.meanings.reading import recipe_text
from ise_graph.store.records import FORMAT, SLOTS, get_corpus
from ise_graph.store.writer import Writer
from ise_graph.text.mentions import Mentions

Vectors = Mapping[tuple[str, int], NDArray[np.float32]]  # by word and number

WORDS_PER_BATCH = 100
_MENTIONS_PER_BATCH = 20_000
_MENTIONS_PER_WORD = 40  # what a word's nodes cost the server, in mentions


def write_words(writer: Writer, words: Sequence[WordMeanings], vectors: Vectors) -> None:
    """Replace the meanings of these words. Those that were stored before keep their nodes.

    The corpus's revision stays, so that hours of this do not keep readers of its documents starting again.
    """
    record = get_corpus(writer.connection, writer.corpus)
    if not record["meanings"]:
        writer.update(meanings=True, format=FORMAT)

    def write(transaction: Transaction, part: Sequence[WordMeanings]) -> None:
        names, corpus = [found.mentions.word for found in part], writer.corpus
        kept = [list(found.names) if found.stored else [] for found in part]
        nodes = [node for found in part for node in _nodes(found, vectors)]
        uses = [use for found in part for use in _uses(found.mentions, found.numbers)]
        transaction.run("meanings/clear", corpus=corpus, words=names, kept=kept)
        transaction.run("meanings/write", corpus=corpus, meanings=nodes, slot=record["slot"] or SLOTS[0])
        transaction.run("meanings/write_uses", corpus=corpus, uses=uses)
        transaction.run("meanings/recount", corpus=corpus, words=names)

    halving, costs = Halving(), np.array([len(found.numbers) + _MENTIONS_PER_WORD for found in words], int)
    for batch in weighted_slices(costs, _MENTIONS_PER_BATCH):
        halving.run(lambda rows: writer.transact(lambda open: write(open, words[rows])), batch)


def write_uses(writer: Writer, assigned: Sequence[tuple[Mentions, NDArray[np.int32]]]) -> None:
    """Add mentions in documents that have none yet. The counts follow with ``recount``."""
    uses = [use for mentions, numbers in assigned for use in _uses(mentions, numbers)]
    writer.write_rows("meanings/write_uses", {"uses": uses}, size=WORDS_PER_BATCH)


def set_properties(writer: Writer, changes: Sequence[tuple[str, int, Mapping[str, Any]]]) -> None:
    """Set properties of stored meanings, each given by its word and number."""
    nodes = [{"word": word, "number": number, "properties": dict(own)} for word, number, own in changes]
    writer.write_rows("meanings/write", {"meanings": nodes}, size=1_000, slot=SLOTS[0])


def delete_words(writer: Writer, words: Sequence[str]) -> None:
    columns = {"words": list(words), "kept": [[]] * len(words)}
    writer.write_rows("meanings/clear", columns, size=WORDS_PER_BATCH)


def _nodes(found: WordMeanings, vectors: Vectors) -> list[dict[str, Any]]:
    word, corpus, nodes = found.mentions.word, found.mentions.corpus, []
    for number, name in found.names.items():
        best = dict(found.examples(number, 1))
        typical = found.mentions.select(list(dict.fromkeys([*best, *found.typical[number]])))
        properties = {
            "name": name,
            "example": next(iter(best.values()), None),
            "contexts": found.contexts[number],
            "encoder": found.encoder,
            "ise_found_name": None if found.edited else name,
            "ise_recipe": recipe_text(found.recipe),
            "ise_inventory": found.inventory.to_bytes() if number == min(found.names) else None,
            "ise_typical_documents": [corpus.documents[row].id for row in typical.rows.tolist()],
            "ise_typical_places": (typical.positions - corpus.offsets[typical.rows]).tolist(),
            **dict.fromkeys([*SLOTS, "embedding"]),
        }
        vector = vectors[word, number].tolist() if (word, number) in vectors else None
        nodes.append({"word": word, "number": number, "properties": properties, "vector": vector})
    return nodes


def _uses(mentions: Mentions, numbers: NDArray[np.int32]) -> list[dict[str, Any]]:
    corpus, uses = mentions.corpus, []
    for number in np.unique(numbers).tolist():
        own = mentions.select(numbers == number)
        rows, firsts = np.unique(own.rows, return_index=True)
        cuts = list(map(slice, firsts.tolist(), [*firsts[1:].tolist(), None]))
        lists = {"starts": own.starts, "ends": own.ends, "places": own.positions - corpus.offsets[own.rows]}
        use = {"word": mentions.word, "number": number}
        use["documents"] = [corpus.documents[row].id for row in rows.tolist()]
        for name, values in lists.items():
            use[name] = list(map(values.tolist().__getitem__, cuts))
        uses.append(use)
    return uses
