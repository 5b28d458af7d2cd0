"""The nodes and relationships that show the snapshot to Cypher. A word is there whole or not at all."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.mentions import mentions_at, mentions_of_token
from ise_graph.meaning.meanings import CERTAIN, Inventory, WordMeanings
from ise_graph.runtime import progress
from ise_graph.store.batches import weighted_slices
from ise_graph.store.connection import Transaction
from ise_graph.store.meanings.snapshot import State, document_keys
from ise_graph.store.records import SLOTS
from ise_graph.store.writer import Writer

Vectors = dict[tuple[str, int], NDArray[np.float32]]  # by word and number

_ROWS_PER_BATCH = 20_000
_ROWS_PER_WORD = 40  # what a word's nodes cost the server, in relationships
_LISTS = "ise_documents", "ise_starts", "ise_ends", "ise_places"
_OF_FORMAT_2 = "ise_found_name", "ise_recipe", "ise_inventory", "ise_typical_documents", "ise_typical_places"


class View:
    """What the graph should hold for each word."""

    def __init__(self, state: State, compact: bool) -> None:
        self.labeled, self.meanings, self._fresh = state
        self._corpus, self._compact = self.labeled.corpus, compact
        self._rows = np.repeat(np.arange(len(self._corpus), dtype=np.int32), self._corpus.lengths)
        self.keys = document_keys(self._corpus.documents).view(np.int64)

    def uses(self, inventory: Inventory) -> str:
        """Where a word's mentions are listed. OCCURS_IN already says where a word of one meaning is."""
        if inventory.pinned or len(inventory.names) > 1:
            return "lists" if self._compact and not inventory.pinned else "edges"
        return "none"

    def digest(self, word: str) -> str:
        own = self.meanings.words[word]
        centers = [_centers(own, number) for number in own.names]
        shown = (
            self._sums.get(word),
            own.names,
            own.contexts,
            str(own.recipe.encoder),
            own.status,
            self.uses(own),
            centers,
        )
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]

    def counted(self, word: str) -> list[dict[str, Any]]:
        """For each meaning: its properties that need no text, and its mentions in each identity."""
        own, positions, digest = self.meanings.words[word], self.meanings.positions(word), self.digest(word)
        numbers, nodes = self.meanings.numbers[positions], []
        for number, name in own.names.items():
            at = positions[numbers == number]
            identities, counts = np.unique(self.labeled.token_identities[at], return_counts=True)
            properties = {
                "name": name,
                "count": len(at),
                "documents": len(np.unique(self._rows[at])),
                "unassigned": int(np.count_nonzero(numbers == 0)),
                "status": own.status,
                "contexts": own.contexts[number],
                "encoder": str(own.recipe.encoder),
                "ise_name": name,
                "ise_digest": digest,
                "ise_uses": self.uses(own),
                **_centers(own, number),
            }
            names = [self.labeled.identities[row] for row in identities.tolist()]
            node = {"word": word, "number": number, "identities": names, "counts": counts.tolist()}
            nodes.append(node | {"properties": properties, "vector": None})
        return nodes

    def whole(self, word: str) -> WordMeanings:
        return self.meanings.of(mentions_of_token(self._corpus, word))

    def added(self, word: str) -> WordMeanings:
        positions = self.meanings.positions(word)
        return self.meanings.of(
            mentions_at(self._corpus, word, positions[self._fresh[self._rows[positions]]])
        )

    def quoted(self, found: WordMeanings, number: int) -> dict[str, Any]:
        """A meaning's properties that need the text."""
        properties: dict[str, Any] = dict.fromkeys(["example", "ise_example", *_LISTS, *_OF_FORMAT_2])
        for mention, sentence in found.examples(number, 1):
            properties |= {"example": sentence, "ise_example": int(self.keys[found.mentions.rows[mention]])}
        if self.uses(found.inventory) == "lists":
            own = found.mentions.select(found.numbers == number)
            ids = [self._corpus.documents[row].id for row in own.rows.tolist()]
            lists = own.starts, own.ends, own.positions - self._corpus.offsets[own.rows]
            properties |= zip(_LISTS, [ids, *(each.tolist() for each in lists)], strict=True)
        return properties

    def edges(self, found: WordMeanings, number: int) -> dict[str, Any]:
        """A meaning's USED_IN, as parallel lists."""
        own = found.select(found.numbers == number)
        rows, firsts = np.unique(own.mentions.rows, return_index=True)
        cuts = list(map(slice, firsts.tolist(), [*firsts[1:].tolist(), None]))
        lists = {
            "starts": own.mentions.starts,
            "ends": own.mentions.ends,
            "places": own.mentions.positions - self._corpus.offsets[own.mentions.rows],
            "percents": own.confidence.astype(int) * 100 // CERTAIN,
        }
        use = {name: list(map(values.tolist().__getitem__, cuts)) for name, values in lists.items()}
        ids = [self._corpus.documents[row].id for row in rows.tolist()]
        return {"word": found.mentions.word, "number": number, "documents": ids, **use}

    @cached_property
    def _sums(self) -> dict[str, int]:
        """For each word, a hash of its mentions with their meanings and identities."""
        corpus, meanings = self._corpus, self.meanings
        names = b"".join(hashlib.sha256(name.encode()).digest()[:8] for name in self.labeled.identities)
        mixed = self.keys[self._rows] + np.frombuffer(names, np.int64)[self.labeled.token_identities]
        places: NDArray[Any] = np.arange(len(mixed)) - corpus.offsets[self._rows]
        for part in (places, meanings.numbers.astype(np.int64), meanings.confidence.astype(np.int64)):
            mixed = (mixed ^ mixed >> 29) * 0x5851F42D4C957F2D + part
        np.add.at(sums := np.zeros(len(corpus.words), np.int64), corpus.tokens, mixed * (mixed >> 31))
        return dict(zip(corpus.words, sums.tolist(), strict=True))


def _centers(inventory: Inventory, number: int) -> dict[str, Any]:
    """What tells a word's meanings apart in a question. The corpus's own encoder can read no other text."""
    encoder = inventory.recipe.encoder
    if len(inventory.names) < 2 or encoder.runtime == "corpus" or not inventory.centers.size:
        return {"ise_centers": None, "ise_encoder": None}
    centers = inventory.centers[inventory.numbers == number].astype("<f2")
    return {"ise_centers": centers.tobytes(), "ise_encoder": json.dumps(asdict(encoder))}


def show(
    writer: Writer, state: State, vectors: Vectors, steady: Collection[str] = (), anew: Collection[str] = ()
) -> None:
    """Rewrite the words whose nodes differ from ``state``, and those that were found ``anew``.

    The uses of ``steady`` words are right but for the fresh documents, so only those are written.
    """
    view, shown = View(state, bool(writer.record.compact)), writer.meaning_words()
    slot = writer.record.slot or SLOTS[0]
    words, quotable = state.meanings.words, {*view.keys.tolist()}
    delete_words(writer, [word for word in shown if word not in words or not words[word].names])
    if shown:
        ids = [state.labeled.corpus.documents[row].id for row in np.flatnonzero(state.fresh).tolist()]
        writer.write_rows("meanings/withdraw", {"ids": ids}, size=200)
    right = {w for w in shown.keys() & words if shown[w]["digests"] == [view.digest(w)] * len(words[w].names)}
    right.difference_update(anew)
    todo = [word for word, own in words.items() if own.names and word not in right]

    def write(transaction: Transaction, rows: slice) -> None:
        nodes, uses, cleared = [], [], []
        for word in todo[rows]:
            kind, own = view.uses(words[word]), view.counted(word)
            partly = word in steady and word in shown and shown[word]["uses"] == kind != "lists"
            quoted = shown[word]["examples"] if partly else []
            found = view.whole(word) if len(quoted) < len(own) or not quotable.issuperset(quoted) else None
            for node in own:
                node["properties"] |= view.quoted(found, node["number"]) if found else {}
                if (vector := vectors.get((word, node["number"]))) is not None:
                    node["vector"] = vector.tolist()
            if kind == "edges":
                listed = found if found and not partly else view.added(word)
                uses += [view.edges(listed, node["number"]) for node in own]
            nodes += own
            cleared += [word] * (word in shown and not partly)
        corpus, kept = writer.name, [list(words[word].names) for word in cleared]
        transaction.run("meanings/clear", corpus=corpus, words=cleared, kept=kept)
        transaction.run("meanings/write", corpus=corpus, meanings=nodes, slot=slot)
        transaction.run("meanings/write_uses", corpus=corpus, uses=uses)

    listed = [view.uses(words[word]) != "none" and word not in steady for word in todo]
    costs = np.array([len(state.meanings.positions(word)) for word in todo], int) * listed + _ROWS_PER_WORD
    with progress.task("Storing meanings", total=len(todo)) as task:
        writer.transact_rows(write, weighted_slices(costs, _ROWS_PER_BATCH), "meanings", task=task)
    writer.update(meanings_shown=True)


def delete_words(writer: Writer, words: list[str]) -> None:
    writer.write_rows("meanings/clear", {"words": words, "kept": [[]] * len(words)}, size=100)
    writer.write("runs/withdraw")
