"""How well vectors agree with people about which words are alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr

from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.tokens import Tokenizer
from ise_graph.evaluation.ratings import RatedPair
from ise_graph.sense.model.embedding import Embedding, disambiguator_of
from ise_graph.sense.model.geometry import Matrix, dots, group_sums, level_words, unit
from ise_graph.sense.network.vocabulary import rows_among

Cosines = NDArray[np.floating]  # one for each pair, NaN where a word is unknown

_SENSE_SHARE = 0.2


def similarities(embedding: Embedding, pairs: Sequence[RatedPair]) -> Cosines:
    """The cosine of the two senses; unless under ``paper``, mixed with that of the two words."""
    senses = sense_similarities(embedding, pairs)
    if not get_preset(embedding.settings.preset).soft:
        return senses
    return _SENSE_SHARE * senses + (1 - _SENSE_SHARE) * plain_similarities(embedding, pairs)


def plain_similarities(embedding: Embedding, pairs: Sequence[RatedPair]) -> Cosines:
    """Without the passages: the mean of the cosines of context vectors and of all a word's senses."""
    names, contexts = embedding.vocabulary, embedding.context_vectors
    meanings = unit(group_sums(embedding.vectors, names.sense_words, np.ones(len(names)), len(names.words)))
    first, second = (
        word_similarities(names.words, vectors, embedding.settings.tokenizer, pairs)
        for vectors in (contexts - contexts.mean(axis=0), level_words(meanings, names))
    )
    return (first + second) / 2


def word_similarities(
    words: Sequence[str], vectors: Matrix, tokenizer: Tokenizer, pairs: Sequence[RatedPair]
) -> Cosines:
    rows = rows_among([tokenizer.normalize(word) for pair in pairs for word in pair.words], words)
    return paired_cosines(vectors[rows], rows >= 0)


def sense_similarities(embedding: Embedding, pairs: Sequence[RatedPair]) -> Cosines:
    """Each word takes Eq. 8's sense in its passage, or the mean of its senses by their probability."""
    corpus = _passages(pairs, embedding.settings.tokenizer)
    model, vectors, known, first = disambiguator_of(embedding), [], [], 0
    for mentions in model.blocks(corpus):
        targets = mentions.tokens[corpus.offsets[first : first + mentions.size] - corpus.offsets[first]]
        # The appended row is what -1, an unknown word, picks.
        vectors.append(np.vstack([model.vectors_of(mentions), embedding.vectors[:1]])[targets])
        known.append(targets >= 0)
        first += mentions.size
    return paired_cosines(np.concatenate(vectors), np.concatenate(known))


def agreement(cosines: Cosines, pairs: Sequence[RatedPair]) -> dict[str, Any]:
    """Spearman's correlation on the covered pairs, and on all, where the others take the median."""
    ratings, covered = np.array([pair.rating for pair in pairs]), ~np.isnan(cosines)
    filled = np.where(covered, cosines, np.median(cosines[covered]) if covered.any() else 0)
    return {
        "pairs": len(pairs),
        "covered": int(covered.sum()),
        "coverage": float(covered.mean()),
        "spearman": _spearman(cosines[covered], ratings[covered]),
        "spearman_all": _spearman(filled, ratings),
    }


def _spearman(cosines: Cosines, ratings: NDArray[np.float64]) -> float:
    if min(len(np.unique(cosines)), len(np.unique(ratings))) < 2:
        return float("nan")
    return float(spearmanr(cosines, ratings).statistic)


def _passages(pairs: Sequence[RatedPair], tokenizer: Tokenizer) -> Corpus:
    """Two documents a pair, each with its rated word in front, even where that is not one token."""
    documents = [Document("", text) for pair in pairs for text in pair.passages]
    corpus = Corpus.from_documents(documents, tokenizer)
    index = {word: row for row, word in enumerate(corpus.words)}
    rated = [index.setdefault(tokenizer.normalize(word), len(index)) for pair in pairs for word in pair.words]
    tokens = np.insert(corpus.tokens, corpus.offsets[:-1], rated)
    return Corpus(documents, list(index), tokens, corpus.offsets + np.arange(len(corpus) + 1), tokenizer)


def paired_cosines(vectors: Matrix, known: NDArray[np.bool_]) -> Cosines:
    """Of rows 0 and 1, 2 and 3, and so on."""
    # Rounded, so that a word paired with itself ties with the other such pairs.
    cosines = dots(unit(vectors[::2]), unit(vectors[1::2])).round(5)
    return np.where(known[::2] & known[1::2], cosines, np.nan)
