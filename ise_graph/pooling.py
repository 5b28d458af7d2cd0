"""From the senses of a document's tokens to one vector."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus import Corpus
from ise_graph.embedding import Embedding
from ise_graph.geometry import Matrix, group_sums, unit
from ise_graph.presets import get_preset


def pool(embedding: Embedding, corpus: Corpus, word_weights: NDArray[np.float64]) -> Matrix:
    """A row for each document, of zeros if none of its words is known.

    Under ``paper`` it is the mean of the senses that Eq. 8 picks. Otherwise each word adds its senses
    by their probability, weighted by its log count and ``word_weights``, and the sum has length 1.
    """
    soft = get_preset(embedding.settings.preset).soft
    rows = [np.zeros((0, embedding.vector_size), np.float32)]
    for mentions in embedding._disambiguator.blocks(corpus):
        if soft:
            weights = mentions.spread((1 + np.log(mentions.counts)) * word_weights[mentions.words])
            bounds = mentions.starts[np.searchsorted(mentions.documents, np.arange(mentions.size + 1))]
            senses = ((weights * mentions.probabilities).astype(np.float32), mentions.senses, bounds)
            shape = (mentions.size, len(embedding.vectors))
            rows.append(unit(csr_array(senses, shape=shape) @ embedding.vectors))
        else:
            shares = mentions.counts / np.bincount(mentions.documents, mentions.counts)[mentions.documents]
            chosen = embedding.vectors[mentions.senses[mentions.best()]]
            rows.append(group_sums(chosen, mentions.documents, shares, mentions.size))
    return np.concatenate(rows)


def inverse_document_frequencies(embedding: Embedding, corpus: Corpus) -> NDArray[np.float64]:
    """For each of the embedding's words, smoothed as in scikit-learn."""
    names = embedding.vocabulary
    pairs = np.unique(np.repeat(np.arange(len(corpus)), corpus.lengths) * len(corpus.words) + corpus.tokens)
    found = np.bincount(pairs % len(corpus.words), minlength=len(corpus.words))
    rows = np.array([names.word_index.get(word, -1) for word in corpus.words], np.int64)
    frequencies = np.bincount(rows[rows >= 0], found[rows >= 0], len(names.words))
    return 1 + np.log((1 + len(corpus)) / (1 + frequencies))
