"""The note of which documents and words a change touches, from before it until their meanings are in step."""

import hashlib
import io
import json
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

from ise_graph.runtime.errors import StateError
from ise_graph.store.changes.finding import Node, as_names
from ise_graph.store.meanings.writing import WORDS_PER_BATCH, set_properties
from ise_graph.store.records import FORMAT
from ise_graph.store.snapshots import read_chunks, write_chunks
from ise_graph.store.writer import Writer
from ise_graph.text.sentences import one_line, sentence_around

_RUN = -2  # the number that the note's chunks are stored under


class Pending(NamedTuple):
    """``documents`` has, by id, a digest of the text that the stored uses belong to, or "" if it is new."""

    documents: dict[str, str]
    words: list[str]

    @classmethod
    def of(cls, old: Sequence[Node], new: Sequence[Node], stored_words: Collection[str]) -> Self:
        used = {word for node in (*old, *new) for word in as_names(node.get("ise_tokens"))}
        documents = {node["id"]: "" for node in new} | {node["id"]: _digest(node) for node in old}
        return cls(documents, sorted(used.intersection(stored_words)))

    def is_new(self, node: Node) -> bool:
        """Whether a document's text is not the one that its mentions were assigned in."""
        return self.documents[node["id"]] != _digest(node)


def write_pending(writer: Writer, pending: Pending) -> None:
    writer.repeat("changes/delete_plan", limit=8, run=_RUN)
    write_chunks(writer, _RUN, io.BytesIO(json.dumps(pending).encode()), "Noting the change")
    writer.update(meanings=True, meanings_pending=True, format=FORMAT)


def read_pending(writer: Writer) -> Pending:
    try:
        return Pending(*json.load(read_chunks(writer.connection, writer.corpus, _RUN)))
    except (ValueError, TypeError) as error:
        raise StateError(
            f"The note of which documents of {writer.corpus!r} still need their meanings was deleted. "
            "Forget the meanings with `ise meanings NAME --all --forget`, and store them again."
        ) from error


def clear_pending(writer: Writer) -> None:
    writer.update(meanings_pending=None)
    writer.repeat("changes/delete_plan", limit=8, run=_RUN)


def renew_examples(writer: Writer, words: Sequence[str], gone: Sequence[str], language: str | None) -> None:
    """A sentence of a document that was removed or rewritten must not live on as an example."""
    columns, changes = {"words": list(words)}, []
    for row in writer.write_rows("meanings/outdate", columns, size=10 * WORDS_PER_BATCH, ids=list(gone)):
        first, last = sentence_around(row["text"], row["start"], row["end"], language)
        own = {"ise_typical_documents": [row["document"]], "ise_typical_places": [row["place"]]}
        example = {"example": one_line(row["text"][first:last]), **({} if row["typical_documents"] else own)}
        changes.append((row["word"], row["number"], example))
    set_properties(writer, changes)


def _digest(node: Node) -> str:
    return hashlib.blake2b(str(node.get("text")).encode(), digest_size=8).hexdigest()
