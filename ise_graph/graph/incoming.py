"""Documents on their way into a stored corpus: tokenized, spelled and given identities as its own were."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.identities import recognize_more
from ise_graph.corpus.settings import Settings
from ise_graph.corpus.tokens import Tokenizer
from ise_graph.graph.column_types import with_stored_types
from ise_graph.graph.matching import made_ids, match, refuse_lost_labels
from ise_graph.loaders import align_labels
from ise_graph.runtime.errors import InputError, ResourceError
from ise_graph.runtime.machine import readable_size
from ise_graph.server.memory import heap_size
from ise_graph.store.content import check_keys
from ise_graph.store.documents import document_properties, documents_so_far
from ise_graph.store.model import Node, as_count
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.values import is_storable

_SURROGATE = re.compile("[\\ud800-\\udfff]")
_BYTES_PER_TOKEN, _BYTES_PER_CHARACTER = 120, 4  # in the server's heap, roughly
_FITTED = ("sentiment", "topic")


def sort_out(stored: StoredCorpus, given: Corpus | LabeledCorpus) -> tuple[list[Node], list[Node]]:
    """The stored documents that are replaced, and the properties of all that are new or changed."""
    corpus, ids, rows, last = _matched(stored, given)
    if not rows:
        return [], []

    changed = corpus.select(rows)
    changed = replace(changed, documents=[replace(corpus.documents[row], id=ids[row]) for row in rows])
    settings, counts = stored.record.settings, defaultdict[str, dict[str, int]](dict)
    if settings.kind in _FITTED:
        words = [changed.words[row] for row in np.unique(changed.tokens).tolist()]
        for part in stored.read_rows("changes/senses_of_words", {"words": words}):
            for word, identity, count in part["rows"]:
                counts[word][str(identity)] = as_count(count)
    labeled = recognize_more(changed, settings, counts)
    check_keys(labeled)
    old = {node["id"]: node for node in stored.documents(document.id for document in changed.documents)}
    new = []
    for row, document in enumerate(changed.documents):
        last += document.id not in old
        node = {key: own for key, own in document_properties(labeled, row, last).items() if own is not None}
        new.append(_succeeding(old[document.id], node, settings) if document.id in old else node)
    return list(old.values()), new


def stored_ids(stored: StoredCorpus, given: Corpus | LabeledCorpus) -> list[str]:
    """The id that each document has in the graph, or would get if it were added now."""
    return _matched(stored, given)[1]


def _matched(stored: StoredCorpus, given: Corpus | LabeledCorpus) -> tuple[Corpus, list[str], list[int], int]:
    """The documents as they would be stored, their ids, the rows that are news, and the last position."""
    as_read, settings = given if isinstance(given, Corpus) else given.corpus, stored.record.settings
    last, labels = documents_so_far(stored)
    corpus = align_labels(_tokenized(given, settings), labels)
    # A digest covers what the file says, so identities that are yet to be found play no part in it.
    identities = (
        ([""], np.zeros_like(corpus.tokens)) if corpus.tags is None else (corpus.tag_names, corpus.tags)
    )
    unfitted = LabeledCorpus(corpus, settings.kind, *identities)
    check_keys(unfitted)
    _check_values(corpus)
    corpus = with_stored_types(stored, unfitted)
    if any(made := made_ids(as_read)):
        refuse_lost_labels(stored, as_read, labels)
    return corpus, *match(stored, replace(unfitted, corpus=corpus), made), last


def require_heap(documents: Sequence[Node]) -> None:
    """Refuse a document that the local server could not take in. It would collect garbage for minutes."""
    heap = heap_size()
    for node in documents:
        tokens = len(node["ise_tokens"])
        if _BYTES_PER_TOKEN * tokens + _BYTES_PER_CHARACTER * len(node["text"]) > heap:
            raise ResourceError(
                f"The document {node['id']!r} has {tokens:,} tokens, too many for the local server's heap "
                f"of {readable_size(heap)}. Split it, or raise ISE_NEO4J_HEAP and run `ise server stop`."
            )


def _check_values(corpus: Corpus) -> None:
    """Refuse now what Neo4j would refuse in the middle of the change. `read` gives no such value."""
    for document in corpus.documents:
        items = [document.id, document.text, *document.labels, *document.metadata]
        for value in document.metadata.values():
            parts = value if isinstance(value, list) else [value]
            items += [part for part in parts if isinstance(part, str)] if is_storable(value) else [value]
        if unfit := [item for item in items if not isinstance(item, str) or _SURROGATE.search(item)]:
            raise InputError(
                f"The document {document.id!a} holds {ascii(unfit[0])[:60]}, which cannot be stored. "
                "Make documents with ise.read."
            )


def _succeeding(old: Node, new: Node, settings: Settings) -> Node:
    """A document keeps its place, and its fitted identities unless what they were fitted on has changed."""
    fitted_on = ["ise_tokens", "label"] if settings.kind == "sentiment" else ["ise_tokens"]
    kept = ["ise_position"]
    if settings.kind in _FITTED and all(old.get(name) == new.get(name) for name in fitted_on):
        kept += ["ise_identities", "ise_token_identities"]
    return new | {name: old[name] for name in kept if name in old}


def _tokenized(given: Corpus | LabeledCorpus, settings: Settings) -> Corpus:
    """The corpus with the stored tokenizer's tokens, and with tags only if they are the identities."""
    corpus = given if isinstance(given, Corpus) else given.corpus
    if settings.kind != "tags":
        corpus = replace(corpus, tags=None, tag_names=())
    elif isinstance(given, LabeledCorpus) and given.kind == "tags":
        corpus = replace(corpus, tags=given.token_identities, tag_names=given.identities)
    if corpus.tokenizer == settings.tokenizer:
        return corpus
    again = Corpus.from_documents(corpus.documents, settings.tokenizer, settings.preset)
    if corpus.tags is None:
        return again
    tags = [
        tag
        for document, own in zip(corpus.documents, np.split(corpus.tags, corpus.offsets[1:-1]), strict=False)
        for tag in _carried(document.text, own.tolist(), corpus.tokenizer, settings.tokenizer)
    ]
    return replace(again, tags=np.array(tags, np.int32), tag_names=corpus.tag_names)


def _carried(text: str, tags: Sequence[int], theirs: Tokenizer, ours: Tokenizer) -> list[int]:
    """The tags of the tokens that ``theirs`` found, for those that ``ours`` finds."""
    at: Mapping[int, int] = {span.start: tag for span, tag in zip(theirs.spans(text), tags, strict=True)}
    spans = ours.spans(text)
    if untagged := [span.word for span in spans if span.start not in at]:
        raise InputError(
            f"The stored corpus keeps {untagged[0]!r}, which these documents were read without, so its tag "
            "is lost. Read them with ise.read(..., tokenizer=graph.settings.tokenizer)."
        )
    return [at[span.start] for span in spans]
