"""Reading stored meanings: whole, with their corpus, or as the nodes show them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.meaning.meanings import Meanings
from ise_graph.store.batches import read_in_parts, slices
from ise_graph.store.connection import Connection, Rows
from ise_graph.store.documents import read_labeled, read_texts
from ise_graph.store.meanings.migration import from_format_2
from ise_graph.store.meanings.snapshot import Snapshot
from ise_graph.store.records import CorpusRecord

_WORDS_PER_READ = 200


class State(NamedTuple):
    """A corpus and its meanings. ``fresh`` marks the documents that have not been given theirs."""

    labeled: LabeledCorpus
    meanings: Meanings
    fresh: NDArray[np.bool_]


@dataclass(frozen=True)
class MeaningReader:
    connection: Connection
    record: CorpusRecord

    @property
    def any(self) -> bool:
        return bool(self.record["meanings"])

    def state(self, labeled: LabeledCorpus | None = None) -> State:
        """The stored meanings, over the corpus that they are stored with unless ``labeled`` is another."""
        connection, record = self.connection, self.record
        snapshot = Snapshot.read(connection, record) if record["meanings_run"] else None
        if snapshot and labeled is None and not record["meanings_pending"]:
            labeled = snapshot.labeled(record, read_texts(connection, record))
        if labeled is None:
            labeled = read_labeled(connection, record)
        if not self.any:
            return State(labeled, Meanings.none(labeled.corpus), np.zeros(len(labeled), bool))
        meanings, fresh = snapshot.over(labeled.corpus) if snapshot else from_format_2(self, labeled.corpus)
        words = dict(meanings.words)
        for row in connection.read("meanings/renamed", corpus=record["name"]):
            if (own := words.get(row["word"])) and (number := row["number"]) in own.names:
                words[row["word"]] = replace(
                    own, names={**own.names, number: row["name"]}, named=own.named | {number}
                )
        return State(labeled, replace(meanings, words=words), fresh)

    def words(self) -> dict[str, dict[str, Any]]:
        """The words that have nodes, with the digests of what those show and the documents they quote."""
        rows = self.connection.read("meanings/words", corpus=self.record["name"]) if self.any else []
        return {row.pop("word"): row for row in rows}

    def nodes(self, words: Sequence[str], keys: Sequence[str] = ()) -> Rows:
        """By word and number: node (its id), word, number, identities (to counts), and these properties."""
        return [
            {key: row[key] for key in ("node", "word", "number")}
            | {"identities": dict(zip(row["identities"], row["counts"], strict=False))}
            | dict(zip(keys, row["values"], strict=True))
            for row in self.rows("meanings/read", words, keys)
        ]

    def rows(self, statement: str, words: Sequence[str], keys: Sequence[str]) -> Iterator[dict[str, Any]]:
        name = self.record["name"]

        def read(part: slice) -> Rows:
            return self.connection.read(statement, corpus=name, words=list(words[part]), keys=list(keys))

        for rows in read_in_parts(read, slices(len(words) if self.any else 0, _WORDS_PER_READ)):
            yield from rows
