"""Documents, with their tokens and identities, as the properties of nodes and back."""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus, Document, LabeledCorpus
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import StateError
from ise_graph.sense.network.vocabulary import rows_among
from ise_graph.store.model import Ids, Node, as_names, hashed
from ise_graph.store.records import CorpusRecord
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.values import to_json, to_python

_OWN = re.compile("corpus|id|text|labels?|ise_.*|", re.DOTALL)
# A name that looks escaped is escaped too, so that every name comes back as it was.
_ESCAPED = re.compile(f"(meta_)*({_OWN.pattern})", re.DOTALL)


def document_properties(labeled: LabeledCorpus, row: int, position: int) -> Node:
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
        "ise_digest": hashed(given),
        "ise_position": position,
        "ise_tokens": [corpus.words[token] for token in corpus.tokens[span].tolist()],
        "ise_identities": [labeled.identities[identity] for identity in used],
        "ise_token_identities": [places[identity] for identity in token_identities],
    }


def read_labeled(stored: StoredCorpus) -> LabeledCorpus:
    stored.record.require_ready()
    with progress.task("Reading documents"):
        return to_labeled(stored.record, stored.documents())


def read_texts(stored: StoredCorpus) -> list[Document]:
    """The documents in their order, without tokens. None at all if an edit has damaged one."""
    parts = stored.read_rows("export/texts", {"ids": stored.node_ids("documents")}, size=500)
    nodes = [dict(zip(*document, strict=True)) for part in parts for document in part["documents"]]
    try:
        return [to_document(node) for node in sorted(nodes, key=lambda node: node["ise_position"])]
    except (LookupError, TypeError):
        return []


def documents_so_far(stored: StoredCorpus) -> tuple[int, list[str]]:
    """The highest position that a document has, or -1, and the labels in use."""
    [row] = stored.read("changes/documents")
    labels = {label for own in row["labels"] for label in as_names(own)}
    return -1 if row["last"] is None else row["last"], sorted(labels)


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
                f"The document {node.get('id')!r} of {record.name!r} was damaged by an edit ({error!r}). "
                f"Undo the edit, or load the corpus again with {option('replace', True)}."
            ) from error
        offsets.append(len(tokens))

    names = sorted(identities)
    rows = rows_among(list(identities), names)[np.array(token_identities, np.int32)]
    labeled = as_labeled(record, documents, list(words), np.array(tokens), np.array(offsets), names, rows)
    return labeled.select(np.argsort(positions, kind="stable"))


def as_labeled(
    record: CorpusRecord,
    documents: Sequence[Document],
    words: list[str],
    tokens: NDArray[np.integer],
    offsets: Ids,
    identities: list[str],
    token_identities: NDArray[np.integer],
) -> LabeledCorpus:
    settings, rows = record.settings, token_identities.astype(np.int32)
    tags: dict[str, Any] = {"tags": rows, "tag_names": identities} if settings.kind == "tags" else {}
    texts = documents, words, tokens.astype(np.int32), offsets.astype(np.int64)
    corpus = Corpus(*texts, settings.tokenizer, settings.preset, columns=record.columns, **tags)
    return LabeledCorpus(corpus, settings.kind, identities, rows, settings.identity_options)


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
