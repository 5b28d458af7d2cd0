"""A run's embedding without the names of what has been removed from the corpus since."""

from dataclasses import replace

import numpy as np

from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network.vocabulary import Vocabulary, rows_among
from ise_graph.store.connection import Connection
from ise_graph.store.nodes import read_nodes
from ise_graph.store.records import CorpusRecord


def remaining(connection: Connection, record: CorpusRecord, embedding: Embedding) -> Embedding:
    """``embedding`` is the published run's snapshot, which stays whole for documents that come back."""
    if record["run"] > (record["deleted_after_run"] or 0):
        return embedding
    names, corpus = embedding.vocabulary, record["name"]
    stored = read_nodes(connection, corpus, "senses", ["word", "identity"]).map(str)
    rows = names.rows_of(
        rows_among(stored["word"].tolist(), names.words),
        rows_among(stored["identity"].tolist(), names.identities),
    )
    senses = np.unique(rows[rows >= 0])
    texts = read_nodes(connection, corpus, "words", ["text"])["text"].map(str)
    contexts = rows_among(texts.tolist(), names.words)
    words = np.union1d(contexts[contexts >= 0], names.sense_words[senses])
    identities = np.unique(names.sense_identities[senses])
    vocabulary = Vocabulary(
        [names.words[row] for row in words.tolist()],
        names.word_counts[words],
        [names.identities[row] for row in identities.tolist()],
        np.searchsorted(words, names.sense_words[senses]).astype(np.int32),
        np.searchsorted(identities, names.sense_identities[senses]).astype(np.int32),
        names.sense_counts[senses],
    )
    return replace(
        embedding,
        vocabulary=vocabulary,
        vectors=embedding.vectors[senses],
        context_vectors=embedding.context_vectors[words],
        identity_vectors=embedding.identity_vectors[identities],
    )
