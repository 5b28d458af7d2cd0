"""Reading stored meanings: which words have them, what they are, and where they are used."""

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ise_graph.induction import Encoder, Inventory
from ise_graph.induction.lexicon import Recipe, WordMeanings
from ise_graph.runtime.errors import StateError
from ise_graph.store.batches import read_in_parts, slices
from ise_graph.store.connection import Connection, Rows
from ise_graph.store.records import CorpusRecord
from ise_graph.text.corpus import Corpus
from ise_graph.text.mentions import Mentions

_WORDS_PER_READ = 200
_DESCRIPTION = ("name", "contexts", "ise_typical_documents", "ise_typical_places")
_MODEL = ("ise_recipe", "ise_inventory")


class StoredWord(NamedTuple):
    recipe: str  # as JSON
    meanings: int
    as_found: bool


class Uses(NamedTuple):
    """The mentions that have one meaning. ``values`` has a row for each wanted list of USED_IN."""

    word: str
    number: int
    positions: NDArray[np.int64]
    values: NDArray[np.int64]


@dataclass(frozen=True)
class MeaningReader:
    connection: Connection
    record: CorpusRecord

    def words(self) -> dict[str, StoredWord]:
        rows = self.connection.read("meanings/words", corpus=self.record["name"]) if self.any else []
        return {row.pop("word"): StoredWord(**row) for row in rows}

    @property
    def any(self) -> bool:
        """Whether meanings were ever stored in this corpus."""
        return bool(self.record["meanings"])

    def nodes(self, words: Sequence[str], keys: Sequence[str] = ()) -> Rows:
        """By word and number: node (its id), word, number, identities (to counts), and these properties."""
        return [
            {key: row[key] for key in ("node", "word", "number")}
            | {"identities": dict(zip(row["identities"], row["counts"], strict=False))}
            | dict(zip(keys, row["values"], strict=True))
            for row in self.rows("meanings/read", words, keys)
        ]

    def models(self, words: Sequence[str]) -> dict[str, tuple[Recipe, Inventory]]:
        """For each word, what assigns new mentions to its meanings."""
        nodes: dict[str, Rows] = {}
        for node in self.nodes(words, _MODEL):
            nodes.setdefault(node["word"], []).append(node)
        return {word: self.model_in(own) for word, own in nodes.items()}

    def model_in(self, nodes: Rows) -> tuple[Recipe, Inventory]:
        with self.undamaged(nodes[0]["word"]):
            inventory = Inventory.from_bytes(nodes[0]["ise_inventory"])
            if set(inventory.numbers.tolist()) != {node["number"] for node in nodes}:
                raise ValueError("a meaning is missing, or has another number")
            return parse_recipe(nodes[0]["ise_recipe"]), inventory

    def rows(self, statement: str, words: Sequence[str], keys: Sequence[str]) -> Iterator[dict[str, Any]]:
        name = self.record["name"]

        def read(part: slice) -> Rows:
            return self.connection.read(statement, corpus=name, words=list(words[part]), keys=list(keys))

        batches = slices(len(words) if self.any else 0, _WORDS_PER_READ)
        for rows in read_in_parts(read, batches):
            yield from rows

    def require_settled(self) -> None:
        if self.record["meanings_pending"]:
            raise StateError(
                f"Documents of {self.record['name']!r} are being given their meanings. If that was cut "
                "short, run the same `ise add` or `ise remove` again, or `ise embed`."
            )

    @contextmanager
    def undamaged(self, word: str) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError, EOFError, BadZipFile) as error:
            command = shlex.join(["ise", "meanings", self.record["name"], word, "--store", "--replace"])
            raise StateError(
                f"The stored meanings of {word!r} were damaged by an edit ({error}). Undo the edit, or find "
                f"them again with `{command}`."
            ) from error


@dataclass(frozen=True)
class StoredShelf:
    """Stored meanings, laid over the corpus as it was read from the same graph."""

    reader: MeaningReader
    corpus: Corpus

    def words(self) -> list[str]:
        return list(self.reader.words())

    def read(self, mentions: Mentions) -> WordMeanings | None:
        with suppress(StateError):  # a reader can see a part of the commit that replaces a word
            return self._read(mentions)
        return self._read(mentions)

    def uses(self, words: Sequence[str], keys: Sequence[str] = ()) -> Iterator[Uses]:
        for row in self.reader.rows("meanings/uses", words, ["ise_places", *keys]):
            with self.reader.undamaged(row["word"]):
                yield self.uses_in(row, len(keys))

    def uses_in(self, row: dict[str, Any], extra: int) -> Uses:
        lists = row["lists"]
        places, *values = ([v for own in lists for v in own[key]] for key in range(1 + extra))
        documents = np.array([self._rows[id] for id in row["documents"]], np.int64)
        rows = np.repeat(documents, [len(own[0]) for own in lists])
        positions = self.corpus.offsets[rows] + np.array(places, np.int64)
        if ((positions < self.corpus.offsets[rows]) | (positions >= self.corpus.offsets[rows + 1])).any():
            raise ValueError("a use lies outside its document")
        return Uses(row["word"], int(row["number"]), positions, np.array(values, np.int64))

    def _read(self, mentions: Mentions) -> WordMeanings | None:
        if not (nodes := self.reader.nodes([mentions.word], [*_DESCRIPTION, *_MODEL])):
            return None
        self.reader.require_settled()
        recipe, inventory = self.reader.model_in(nodes)
        known = {p: use.number for use in self.uses([mentions.word]) for p in use.positions.tolist()}
        own = {position: mention for mention, position in enumerate(mentions.positions.tolist())}
        with self.reader.undamaged(mentions.word):
            names = {node["number"]: str(node["name"] or node["number"]) for node in nodes}
            numbers = np.array([known.get(position, 0) for position in own], np.int32)
            if not np.isin(numbers, list(names)).all():
                raise ValueError("some mentions have no meaning")
            contexts = {node["number"]: list(node["contexts"] or ()) for node in nodes}
            typical = {node["number"]: [own[p] for p in self._typical(node) if p in own] for node in nodes}
        return WordMeanings(mentions, numbers, names, contexts, typical, inventory, recipe, stored=True)

    def _typical(self, node: dict[str, Any]) -> list[int]:
        pairs = zip(node["ise_typical_documents"], node["ise_typical_places"], strict=True)
        return [int(self.corpus.offsets[self._rows[id]]) + place for id, place in pairs if id in self._rows]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {document.id: row for row, document in enumerate(self.corpus.documents)}


def parse_recipe(text: str) -> Recipe:
    values = json.loads(text)
    return Recipe(Encoder(**values["encoder"]), values["threshold"], values["seed"])


def recipe_text(recipe: Recipe) -> str:
    return json.dumps({"encoder": recipe.encoder.record, "threshold": recipe.threshold, "seed": recipe.seed})
