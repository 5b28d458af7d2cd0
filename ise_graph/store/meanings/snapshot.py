"""All of a corpus's meanings as bytes, beside the tokens that they belong to.

A new snapshot is written next to the old one, and one small transaction moves the pointer `meanings_run`.
Documents are known by a hash, so a snapshot can be laid over a corpus that has changed since.
"""

import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus, Document, LabeledCorpus
from ise_graph.meaning.encoders.choosing import Encoder
from ise_graph.meaning.meanings import Inventory, Meanings, Recipe, Rule
from ise_graph.runtime.errors import StateError
from ise_graph.store.connection import Connection
from ise_graph.store.records import CorpusRecord, get_corpus
from ise_graph.store.snapshots import read_chunks, write_chunks
from ise_graph.store.writer import Writer

_RUNS = (-3, -4)  # the numbers that the chunks are stored under, in turn


@dataclass(frozen=True, eq=False)
class Snapshot:
    header: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    @classmethod
    def read(cls, connection: Connection, record: CorpusRecord) -> Self:
        try:
            with np.load(read_chunks(connection, record["name"], record["meanings_run"])) as file:
                arrays = dict(file)
            return cls(json.loads(arrays.pop("header").tobytes()), arrays)
        except (BadZipFile, EOFError, LookupError, ValueError) as error:
            raise StateError(
                f"The stored meanings of {record['name']!r} are damaged: their IseChunk nodes were changed "
                "or deleted. Forget them with `ise meanings NAME --all --forget`, and store them again."
            ) from error

    @property
    def recipes(self) -> list[Recipe]:
        return [Recipe(Encoder(**encoder), *rest) for encoder, *rest in self.header["recipes"]]

    def labeled(self, record: CorpusRecord, documents: Sequence[Document]) -> LabeledCorpus | None:
        """The corpus, if it still has just these documents. Their tokens are most of a full read."""
        if not np.array_equal(document_keys(documents), self.arrays["keys"]):
            return None
        settings, arrays, names = record.settings, self.arrays, self.header["identities"]
        rows, tagged = arrays["identities"].astype(np.int32), settings.kind == "tags"
        corpus = Corpus(
            documents,
            self.header["tokens"],
            arrays["tokens"].astype(np.int32),
            arrays["offsets"],
            settings.tokenizer,
            settings.preset,
            tags=rows if tagged else None,
            tag_names=names if tagged else (),
            columns=json.loads(record["columns"]),
        )
        return LabeledCorpus(corpus, settings.kind, names, rows, settings.identity_options)

    def over(self, corpus: Corpus) -> tuple[Meanings, NDArray[np.bool_]]:
        """The meanings of the corpus's tokens, and the documents that the snapshot does not know."""
        offsets, known = (
            self.arrays["offsets"],
            {key: n for n, key in enumerate(self.arrays["keys"].tolist())},
        )
        rows = np.array([known.get(key, -1) for key in document_keys(corpus.documents).tolist()], np.int64)
        fresh = (rows < 0) | (np.append(np.diff(offsets), -1)[rows] != corpus.lengths)
        meanings, kept = Meanings.none(corpus), np.flatnonzero(np.repeat(~fresh, corpus.lengths))
        before = kept + np.repeat((offsets[rows] - corpus.offsets[:-1])[~fresh], corpus.lengths[~fresh])
        meanings.numbers[kept], meanings.confidence[kept] = (
            self.arrays[a][before] for a in ("numbers", "confidence")
        )
        recipes, rule, words = self.recipes, self.header["rule"], {}
        for (word, own), span in zip(
            self.header["words"].items(), pairwise(self.arrays["bounds"].tolist()), strict=True
        ):
            recipe, numbers, width, meanings_of, last, evidence, unsure, named, merged, pinned = own
            words[word] = Inventory(
                recipes[recipe],
                np.array(numbers, np.uint16),
                self.arrays["centers"][slice(*span)].reshape(len(numbers), width),
                {number: name for number, name, _ in meanings_of},
                {number: contexts for number, _, contexts in meanings_of},
                last,
                evidence,
                unsure,
                frozenset(named),
                frozenset(merged),
                pinned,
            )
        return replace(meanings, words=words, rule=rule and Rule(recipes[rule[0]], rule[1])), fresh


def write_snapshot(writer: Writer, labeled: LabeledCorpus, meanings: Meanings) -> None:
    """Make these the corpus's meanings. Its nodes still have to show them."""
    run = _RUNS[get_corpus(writer.connection, writer.corpus)["meanings_run"] == _RUNS[0]]
    writer.repeat("changes/delete_plan", limit=8, run=run)
    write_chunks(writer, run, _packed(labeled, meanings), "Writing the meanings")
    writer.update(meanings=True, meanings_run=run, meanings_shown=None, meanings_pending=None)
    delete_snapshots(writer, keep=run)


def delete_snapshots(writer: Writer, keep: int | None = None) -> None:
    for run in {*_RUNS, -2} - {keep}:  # format 2 noted an unfinished change under -2
        writer.repeat("changes/delete_plan", limit=8, run=run)


def document_keys(documents: Sequence[Document]) -> NDArray[np.uint64]:
    texts = (f"{document.id}\0{document.text}".encode(errors="replace") for document in documents)
    return np.frombuffer(b"".join(hashlib.sha256(text).digest()[:8] for text in texts), np.uint64)


def _packed(labeled: LabeledCorpus, meanings: Meanings) -> io.BytesIO:
    corpus, inventories, rule = labeled.corpus, meanings.words.values(), meanings.rule
    recipes = list(dict.fromkeys([own.recipe for own in inventories] + ([rule.recipe] if rule else [])))
    header = {
        "tokens": list(corpus.words),
        "identities": list(labeled.identities),
        "recipes": [[asdict(encoder), *rest] for encoder, *rest in recipes],
        "rule": rule and [recipes.index(rule.recipe), rule.min_count],
        "words": {
            word: [
                *(recipes.index(own.recipe), own.numbers.tolist(), own.centers.shape[1]),
                [[number, name, own.contexts[number]] for number, name in own.names.items()],
                *(own.last, own.evidence, own.unsure, sorted(own.named), sorted(own.merged), own.pinned),
            ]
            for word, own in meanings.words.items()
        },
    }
    beside: dict[str, NDArray[Any]] = {
        "tokens": corpus.tokens,
        "identities": labeled.token_identities,
        "numbers": meanings.numbers,
    }
    np.savez(
        file := io.BytesIO(),
        allow_pickle=False,
        header=np.frombuffer(json.dumps(header).encode(), np.uint8),
        keys=document_keys(corpus.documents),
        offsets=corpus.offsets,
        confidence=meanings.confidence,
        centers=np.concatenate([np.empty(0, np.float16), *(own.centers.ravel() for own in inventories)]),
        bounds=np.cumsum([0, *(own.centers.size for own in inventories)]),
        **{name: own.astype(np.min_scalar_type(own.max(initial=0))) for name, own in beside.items()},
    )
    return file
