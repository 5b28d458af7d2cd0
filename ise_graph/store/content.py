"""The one description of the nodes and relationships that a labeled corpus becomes.

The importer and Bolt write it, and a check compares the graph with it.
"""

import hashlib
import json
import uuid
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.locating import rows_at
from ise_graph.corpus.settings import Settings
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.sense.network.building import Network, count_contexts, identity_edges
from ise_graph.store import counting
from ise_graph.store.batches import slices, weighted_slices
from ise_graph.store.documents import document_properties
from ise_graph.store.model import Columns, Ids, Mask, Node
from ise_graph.store.records import FORMAT, CorpusRecord

_LONGEST_KEY = 3000  # bytes: a word, an identity and a corpus's name must fit in one index entry
_NODES_PER_BATCH = 5_000
_EDGES_PER_BLOCK = 2_000_000
_CHARACTERS_PER_BATCH = 1_000_000


class EdgeBlock(NamedTuple):
    """Relationships of one type, from the senses at ``rows`` to the nodes of TARGETS[type]."""

    type: str
    rows: slice
    weights: csr_array


class Content:
    """``counts`` has the number of nodes of each kind, whose rows are those of ``vocabulary``.

    ``compact`` is the weight from which a context edge becomes a relationship, or 0 if all do.
    """

    def __init__(self, labeled: LabeledCorpus, settings: Settings, compact: bool = False) -> None:
        check_keys(labeled)
        self.labeled, self.settings, self.compact = labeled, settings, counting.HEAVY * compact
        self.uid, self.tokens = uuid.uuid4().hex[:12], counting.Tokens.of(labeled, settings)
        self.vocabulary, self._rare = self.tokens.vocabulary, rare_words(labeled, self.tokens.senses < 0)
        self._counted: csr_array | None = None
        self.counts = {
            "senses": len(self.vocabulary),
            "words": len(self.vocabulary.words),
            "identities": len(self.vocabulary.identities),
            "documents": len(labeled),
            "rare_words": len(self._rare["text"]),
        }
        # The Corpus node's. Its context edges, stored or not, are known once `edges` has given them all.
        self.sizes = {kind: count for kind, count in self.counts.items() if kind != "rare_words"}
        self.sizes["tokens"] = int(self.vocabulary.sense_counts.sum())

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
        return bool(
            record and record.readable and (record.digest, record.compact) == (self.digest, self.compact)
        )

    def corpus(self) -> Node:
        """The properties of the Corpus node when its load begins."""
        return {
            "format": FORMAT,
            "uid": self.uid,
            "state": "loading",
            "revision": 0,
            "reader": 2,  # which rules read its files; graph/reading.py keeps the first release's
            "kind": self.settings.kind,
            "settings": json.dumps(self.settings.to_dict()),
            "columns": json.dumps(dict(self.labeled.corpus.columns)),
            "digest": self.digest,
            **self.sizes,
            **(compact_properties(self.settings, self.compact) if self.compact else {}),
        }

    def network(self) -> Network:
        """What an export gives until the graph is edited. The next ``edges`` need not count it again."""
        names, tokens, settings = self.vocabulary, self.tokens, self.settings
        self._counted = count_contexts(
            names, tokens.senses, tokens.offsets, settings.window, settings.min_edge_weight
        )
        return Network(names, self._counted, identity_edges(names), settings)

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
            kinds = [self.settings.kind] * len(names.identities)
            return {"name": names.identities, "kind": kinds, "count": names.identity_counts}
        return self._rare

    def properties(self, kind: str, rows: Ids | None = None) -> Iterator[tuple[Ids, list[Node]]]:
        """The properties of the nodes at ``rows`` (default: all), a transaction's worth at a time."""
        rows = np.arange(self.counts[kind]) if rows is None else rows
        if kind == "documents":
            corpus = self.labeled.corpus
            costs = heap_cost(np.array([len(document.text) for document in corpus.documents]), corpus.lengths)
            for part in node_batches(costs[rows]):
                yield rows[part], [document_properties(self.labeled, row, row) for row in rows[part].tolist()]
        elif len(rows):
            table = pd.DataFrame(dict(self.columns(kind)), dtype=object)
            for part in slices(len(rows), _NODES_PER_BATCH):
                yield rows[part], table.iloc[rows[part]].to_dict("records")

    def edges(self) -> Iterator[EdgeBlock]:
        """All relationships. The context edges are counted a block at a time, as they are asked for."""
        names, every = self.vocabulary, slice(0, len(self.vocabulary))
        ones = np.ones(len(names), np.int32)
        yield EdgeBlock("SENSE_OF", every, csr_array((ones, names.sense_words, np.arange(len(names) + 1))))
        yield EdgeBlock("HAS_IDENTITY", every, identity_edges(names))
        yield EdgeBlock("OCCURS_IN", every, self.tokens.mentions())
        blocks, counted, self._counted = self.tokens.contexts(notice=True), self._counted, None
        if counted is not None:
            blocks = (
                (rows, counted[rows]) for rows in weighted_slices(np.diff(counted.indptr), _EDGES_PER_BLOCK)
            )
        self.sizes["edges"] = 0
        for rows, block in blocks:
            self.sizes["edges"] += block.nnz
            yield EdgeBlock("CO_OCCURS", rows, counting.at_least(block, self.compact))


def compact_properties(settings: Settings, heavy: int) -> Node:
    """What marks a Corpus node as compact. The two settings are for queries, which cannot read JSON."""
    return {
        "compact": heavy,
        "window": int(settings.window),
        "min_edge_weight": int(settings.min_edge_weight),
    }


def heap_cost(characters: Any, tokens: Any) -> Any:
    """About what a node with this much text takes of the server's heap, in characters."""
    return 200 + characters + 20 * tokens


def node_batches(costs: Ids) -> list[slice]:
    return weighted_slices(costs, _CHARACTERS_PER_BATCH)


def rare_words(labeled: LabeledCorpus, rare: Mask) -> Columns:
    """The properties of the words of the tokens that ``rare`` marks."""
    corpus = labeled.corpus
    holders: dict[int, list[str]] = {}
    rows = rows_at(corpus, np.flatnonzero(rare))
    for token, row in zip(corpus.tokens[rare].tolist(), rows.tolist(), strict=True):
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
    if twice := [id for id, count in Counter(ids).items() if count > 1]:
        raise InputError(f"Two documents have the id {twice[0]!r}. Give each its own id.")
