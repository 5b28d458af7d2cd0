"""Documents, with their tokens and identities, as the properties of nodes and back."""

import hashlib
import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np

from ise_graph.corpus.corpus import Corpus, Document, LabeledCorpus
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import StateError
from ise_graph.store.batches import read_in_parts, slices
from ise_graph.store.connection import Connection
from ise_graph.store.nodes import node_ids
from ise_graph.store.records import CorpusRecord
from ise_graph.store.sources.typed import to_json
from ise_graph.store.values import to_python

_OWN = re.compile("corpus|id|text|labels?|ise_.*|", re.DOTALL)
# A name that looks escaped is escaped too, so that every name comes back as it was.
_ESCAPED = re.compile(f"(meta_)*({_OWN.pattern})", re.DOTALL)
_DOCUMENTS_PER_READ = 500


def document_properties(labeled: LabeledCorpus, row: int, position: int) -> dict[str, Any]:
    corpus = labeled.corpus
    document, span = corpus.documents[row], slice(corpus.offsets[row], corpus.offsets[row + 1])
    token_identities = labeled.token_identities[span].tolist()
    used = sorted(set(token_identities), key=labeled.identities.__getitem__)
    places = {identity: place for place, identity in enumerate(used)}
    metadata = {property_name(name): _storable(value) for name, value in document.metadata.items()}
    tags = [labeled.identities[identity] for identity in token_identities] if labeled.kind == "tags" else None
    typed = [(name, to_json(metadata[name])) for name in sorted(metadata)]
    given = json.dumps([document.text, document.labels, typed, tags], default=str)
    return {
        **metadata,
        "id": document.id,
        "text": document.text,
        "label": document.label,
        "labels": list(document.labels) or None,
        "ise_metadata": sorted(metadata) or None,
        "ise_digest": hashlib.blake2b(given.encode(), digest_size=12).hexdigest(),
        "ise_position": position,
        "ise_tokens": [corpus.words[token] for token in corpus.tokens[span].tolist()],
        "ise_identities": [labeled.identities[identity] for identity in used],
        "ise_token_identities": [places[identity] for identity in token_identities],
    }


def read_labeled(connection: Connection, record: CorpusRecord) -> LabeledCorpus:
    ids = node_ids(connection, record["name"], "documents")
    with progress.task("Reading documents", total=len(ids)) as task:
        return to_labeled(record, read_documents(connection, record["name"], ids, task))


def read_texts(connection: Connection, record: CorpusRecord) -> list[Document]:
    """The documents in their order, without tokens. None at all if an edit has damaged one."""
    ids = node_ids(connection, record["name"], "documents")
    parts = read_in_parts(
        lambda part: connection.read("export/texts", corpus=record["name"], ids=ids[part]),
        slices(len(ids), _DOCUMENTS_PER_READ),
    )
    nodes = [dict(zip(row["keys"], row["values"], strict=True)) for rows in parts for row in rows]
    try:
        return [to_document(node) for node in sorted(nodes, key=lambda node: node["ise_position"])]
    except (LookupError, TypeError):
        return []


def read_documents(
    connection: Connection, corpus: str, ids: Any, task: progress.Task | None = None
) -> Iterator[dict[str, Any]]:
    """The properties of the Document nodes that have these node ids."""
    for rows in read_in_parts(
        lambda part: connection.read("export/documents", corpus=corpus, ids=ids[part]),
        slices(len(ids), _DOCUMENTS_PER_READ),
    ):
        yield from (row["properties"] for row in rows)
        if task:
            task.advance(len(rows))


def to_labeled(record: CorpusRecord, nodes: Iterable[Mapping[str, Any]]) -> LabeledCorpus:
    """Stored documents as a corpus, in the order they were read."""
    words: dict[str, int] = defaultdict(count().__next__)
    identities: dict[str, int] = {}
    documents, positions, offsets, tokens, token_identities = [], [], [0], array("i"), array("i")
    for node in nodes:
        try:
            own = [identities.setdefault(name, len(identities)) for name in node["ise_identities"]]
            token_identities.fromlist([own[place] for place in node["ise_token_identities"]])
            tokens.fromlist(list(map(words.__getitem__, node["ise_tokens"])))
            if len(tokens) != len(token_identities):
                raise ValueError("tokens and identities differ in number")
            positions.append(int(node["ise_position"]))
            documents.append(to_document(node))
        except (LookupError, TypeError, ValueError) as error:
            raise StateError(
                f"The document {node.get('id')!r} of {record['name']!r} was damaged by an edit ({error!r}). "
                f"Undo the edit, or load the corpus again with {option('replace', True)}."
            ) from error
        offsets.append(len(tokens))

    settings, names = record.settings, sorted(identities)
    rows = _rows_of(list(identities), names)[np.array(token_identities, np.int32)]
    tagged = settings.kind == "tags"
    corpus = Corpus(
        documents,
        list(words),
        np.array(tokens, np.int32),
        np.array(offsets, np.int64),
        settings.tokenizer,
        settings.preset,
        tags=rows if tagged else None,
        tag_names=names if tagged else (),
        columns=json.loads(record["columns"]),
    )
    labeled = LabeledCorpus(corpus, settings.kind, names, rows, settings.identity_options)
    return labeled.select(np.argsort(positions, kind="stable"))


def _rows_of(names: Sequence[str], among: Sequence[str]) -> Any:
    rows = {name: row for row, name in enumerate(among)}
    return np.array([rows[name] for name in names], np.int32)


def to_document(node: Mapping[str, Any]) -> Document:
    # `label` decides, because it is the one that a user would edit.
    label, labels = node.get("label"), tuple(node.get("labels", ()))
    if labels[:1] != (label,):
        labels = () if label is None else (str(label),)
    metadata = {
        name.removeprefix("meta_") if _ESCAPED.fullmatch(name) else name: to_python(node[name])
        for name in sorted(node)
        if not _OWN.fullmatch(name)
    }
    return Document(node["id"], node["text"], labels, metadata)


def property_name(column: str) -> str:
    column = column.replace("\0", "\ufffd")  # Neo4j takes NUL in a value, but not in a name
    return f"meta_{column}" if _ESCAPED.fullmatch(column) else column


def _storable(value: Any) -> Any:
    return str(value) if isinstance(value, int) and not -(2**63) <= value < 2**63 else value
