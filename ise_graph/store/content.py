"""The nodes and relationships that a labeled corpus becomes, whichever way they are then written."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.settings import Settings
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.sense.network.building import (
    Network,
    context_blocks,
    count_contexts,
    identity_edges,
    index_senses,
)
from ise_graph.store.batches import slices, weighted_slices
from ise_graph.store.documents import document_properties
from ise_graph.store.nodes import Ids
from ise_graph.store.records import CorpusRecord
from ise_graph.store.writer import Columns

# Every relationship starts at a sense. This is the kind of node that it ends at.
TARGETS = {"SENSE_OF": "words", "HAS_IDENTITY": "identities", "OCCURS_IN": "documents", "CO_OCCURS": "words"}

_LONGEST_KEY = 3000  # bytes: a word, an identity and a corpus's name must fit in one index entry
_NODES_PER_BATCH = 5_000
_CHARACTERS_PER_BATCH = 1_000_000
_CHARACTERS_PER_TOKEN = 20  # what a token costs the server's heap, beside its text


@dataclass(frozen=True)
class EdgeBlock:
    """Relationships of one type, from the senses at rows ``first`` onward to the nodes of TARGETS[type].

    ``counted`` is the number of context edges that these senses have in the network, stored or not.
    """

    type: str
    first: int
    weights: csr_array
    counted: int = 0


class Content:
    """``counts`` has the number of nodes of each kind, whose rows are those of ``vocabulary``.

    ``compact`` is the weight from which a context edge becomes a relationship, or None if all do.
    """

    def __init__(self, labeled: LabeledCorpus, settings: Settings, compact: int | None = None) -> None:
        check_keys(labeled)
        self.labeled, self.settings, self.compact = labeled, settings, compact
        self.vocabulary, self._token_senses = index_senses(labeled, settings.min_count)
        self._rare = rare_words(labeled, self._token_senses < 0)
        self.counts = {
            "senses": len(self.vocabulary),
            "words": len(self.vocabulary.words),
            "identities": len(self.vocabulary.identities),
            "documents": len(labeled),
            "rare_words": len(self._rare["text"]),
        }

    @cached_property
    def tokens(self) -> int:
        return int(self.vocabulary.sense_counts.sum())

    @cached_property
    def digest(self) -> str:
        """A hash of the load's input."""
        corpus = self.labeled.corpus
        names = [self.settings.to_dict(), list(corpus.words), list(self.labeled.identities)]
        hashed = hashlib.sha256(json.dumps(names, sort_keys=True).encode())
        for document in corpus.documents:
            hashed.update(ascii((document.id, document.labels, dict(document.metadata))).encode())
            hashed.update(document.text.encode(errors="replace"))
        for array in (corpus.offsets, corpus.tokens, self.labeled.token_identities):
            hashed.update(np.ascontiguousarray(array).data)
        return hashed.hexdigest()[:32]

    def is_stored_in(self, record: CorpusRecord | None) -> bool:
        """Whether a whole corpus was loaded from exactly this, with no document added or removed since."""
        if record is None or not record.readable:
            return False
        return (record["digest"], record["compact"]) == (self.digest, self.compact)

    def network(self) -> Network:
        """What an export gives until the graph is edited."""
        names, offsets, settings = self.vocabulary, self.labeled.corpus.offsets, self.settings
        contexts = count_contexts(
            names, self._token_senses, offsets, settings.window, settings.min_edge_weight
        )
        return Network(names, contexts, identity_edges(names), settings)

    def columns(self, kind: str) -> Columns:
        """The properties of all nodes of a kind other than documents."""
        names = self.vocabulary
        if kind == "senses":
            return {
                "word": np.array(names.words, object)[names.sense_words],
                "identity": np.array(names.identities, object)[names.sense_identities],
                "count": names.sense_counts,
            }
        if kind == "words":
            return {"text": names.words, "count": names.word_counts, "senses": np.diff(names.sense_offsets)}
        if kind == "identities":
            return {
                "name": names.identities,
                "kind": [self.settings.kind] * len(names.identities),
                "count": np.bincount(names.sense_identities, names.sense_counts).astype(np.int64),
            }
        return self._rare

    def properties(self, kind: str, rows: Ids | None = None) -> Iterator[tuple[Ids, list[dict[str, Any]]]]:
        """The properties of the nodes at ``rows`` (default: all), a transaction's worth at a time."""
        rows = np.arange(self.counts[kind]) if rows is None else rows
        if kind == "documents":
            corpus = self.labeled.corpus
            costs = np.array([len(document.text) + 200 for document in corpus.documents])
            costs += _CHARACTERS_PER_TOKEN * corpus.lengths
            for part in weighted_slices(costs[rows], _CHARACTERS_PER_BATCH):
                yield rows[part], [document_properties(self.labeled, row, row) for row in rows[part].tolist()]
        elif len(rows):
            table = pd.DataFrame(dict(self.columns(kind)), dtype=object)
            for part in slices(len(rows), _NODES_PER_BATCH):
                yield rows[part], table.iloc[rows[part]].to_dict("records")

    def edges(self) -> Iterator[EdgeBlock]:
        """All relationships. The context edges are counted a block at a time, as they are asked for."""
        names, corpus, settings = self.vocabulary, self.labeled.corpus, self.settings
        ones, rows = np.ones(len(names), np.int32), np.arange(len(names) + 1)
        yield EdgeBlock("SENSE_OF", 0, csr_array((ones, names.sense_words, rows)))
        yield EdgeBlock("HAS_IDENTITY", 0, identity_edges(names))
        yield EdgeBlock("OCCURS_IN", 0, self._mentions())
        first = 0
        for block in context_blocks(
            names, self._token_senses, corpus.offsets, settings.window, settings.min_edge_weight
        ):
            stored = block.multiply(block >= self.compact) if self.compact else block
            yield EdgeBlock("CO_OCCURS", first, stored, block.nnz)
            first += block.shape[0]

    def _mentions(self) -> csr_array:
        kept = self._token_senses >= 0
        senses, documents = self._token_senses[kept], _token_documents(self.labeled)[kept]
        shape = (len(self.vocabulary), len(self.labeled))
        return csr_array((np.ones(len(senses), np.int32), (senses, documents)), shape=shape)


def rare_words(labeled: LabeledCorpus, rare: NDArray[np.bool_]) -> Columns:
    """The properties of the words of the tokens that ``rare`` marks."""
    corpus = labeled.corpus
    holders: dict[int, list[str]] = {}
    for token, row in zip(
        corpus.tokens[rare].tolist(), _token_documents(labeled)[rare].tolist(), strict=True
    ):
        holders.setdefault(token, []).append(corpus.documents[row].id)
    return {
        "text": [corpus.words[token] for token in holders],
        "count": [len(ids) for ids in holders.values()],
        "documents": [sorted(set(ids)) for ids in holders.values()],
    }


def check_keys(labeled: LabeledCorpus) -> None:
    """Refuse, before anything is written, what Neo4j's constraints would refuse halfway."""
    ids = [document.id for document in labeled.corpus.documents]
    for what, names in (("document id", ids), ("word", labeled.corpus.words), ("label", labeled.identities)):
        for name in names:
            if 4 * len(name) > _LONGEST_KEY and len(name.encode(errors="replace")) > _LONGEST_KEY:
                raise InputError(
                    f"The {what} {name[:40]!r}... has {len(name):,} characters, and Neo4j can index "
                    f"{_LONGEST_KEY:,} bytes. Check the columns given to {option('id')}, {option('label')} "
                    f"and {option('text')}."
                )
    seen: set[str] = set()
    for name in ids:
        if name in seen:
            raise InputError(f"Two documents have the id {name!r}. Give each its own id.")
        seen.add(name)


def _token_documents(labeled: LabeledCorpus) -> NDArray[np.int32]:
    return np.repeat(np.arange(len(labeled), dtype=np.int32), labeled.corpus.lengths)
