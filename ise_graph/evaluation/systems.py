"""What is scored: "classifier" (``SenseClassifier``), "ise" (the vectors alone), and the baselines."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.estimators import SenseVectorizer
from ise_graph.estimators.base import with_stop_words
from ise_graph.estimators.sparse import WordSvm
from ise_graph.evaluation.classification import Features, Trial
from ise_graph.evaluation.mssg import train_mssg
from ise_graph.evaluation.skip_gram import CLASSIFYING_RATE, classifying_epochs, skip_gram
from ise_graph.sense.model.disambiguation import Disambiguator
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.geometry import Matrix, group_sums
from ise_graph.sense.model.pooling import Pooling
from ise_graph.sense.network.building import build_network, index_senses
from ise_graph.sense.network.vocabulary import count_tokens, count_words, rows_among
from ise_graph.sense.training import train


def predict(trial: Trial, system: str) -> NDArray[Any]:
    """A label for each test document."""
    if system == "classifier":
        return trial.classifier.predict(trial.test)
    if system == "svm":
        names, classes = np.unique(trial.labels, return_inverse=True)
        svm = WordSvm(with_stop_words(trial.training), classes)
        return names[svm.scores(with_stop_words(trial.test)).argmax(axis=1)]
    return trial.classify(trial.vectorizer.transform if system == "ise" else _FEATURES[system](trial))


def with_random_identities(labeled: LabeledCorpus, seed: int) -> LabeledCorpus:
    """The same identities, of the same sizes, dealt to tokens at random."""
    dealt = np.random.default_rng(seed).permutation(labeled.token_identities)
    return replace(labeled, token_identities=dealt)


def _bag_of_words(trial: Trial) -> Features:
    weighting = TfidfTransformer().fit(count_words(trial.training, trial.words))
    return lambda texts: weighting.transform(count_words(texts, trial.words))


def _lda(trial: Trial) -> Features:
    """LDA's proportions, inferred in the same way for training and test documents."""
    names = index_senses(trial.by_topic, trial.settings.min_count)[0]
    settings, no_vectors = (
        replace(trial.settings, kind="topic", preset="default"),
        np.zeros((0, 0), np.float32),
    )
    model = Disambiguator(names, no_vectors, no_vectors, settings)
    return lambda texts: np.concatenate([model.topic_shares(block) for block in model.blocks(texts)])


def _skip_gram(trial: Trial) -> Features:
    epochs = trial.epochs or classifying_epochs(trial.training)
    return _mean_of_words(*skip_gram(trial.training, trial.settings, trial.options, epochs, CLASSIFYING_RATE))


def _line(trial: Trial) -> Features:
    """The word-context network alone, with one sense a word."""
    model = _on_contexts(trial, _one_identity(trial.training), trial.settings.min_count, "paper")
    return _mean_of_words(model.vocabulary.words, model.vectors)


def _twe(trial: Trial) -> Features:
    """Skip-gram's objective on text whose words are senses, so that contexts are senses too.

    New text gets its senses by Eq. 8, for which a word's context vector is the mean of its senses'.
    """
    names, senses = index_senses(trial.labeled, trial.settings.min_count)
    # Numbers of equal width sort as the senses do.
    numbered = _renumbered(trial.training, senses, [f"{row:012}" for row in range(len(names))])
    model = _on_contexts(trial, _one_identity(numbered), 1, "paper")
    shares = names.sense_counts / names.word_counts[names.sense_words]
    contexts = group_sums(model.context_vectors, names.sense_words, shares, len(names.words))
    return Pooling(replace(model, vocabulary=names, context_vectors=contexts), trial.training)


def _mssg(trial: Trial) -> Features:
    def known(texts: Corpus) -> Corpus:
        return _renumbered(texts, rows_among(texts.words, trial.words)[texts.tokens], trial.words)

    def features(texts: Corpus) -> Matrix:
        texts = known(texts)
        return normalize(count_tokens(texts, choose(texts), len(vectors)), "l1") @ vectors

    epochs = trial.epochs or classifying_epochs(trial.training)
    vectors, choose = train_mssg(
        known(trial.training), trial.settings, trial.options, epochs, CLASSIFYING_RATE
    )
    return features


def _random_identities(trial: Trial) -> Features:
    shuffled = with_random_identities(trial.labeled, trial.parameters["seed"])
    return SenseVectorizer(**trial.parameters).fit(shuffled, trial.labels).transform


def _no_identity_network(trial: Trial) -> Features:
    model = _on_contexts(trial, trial.labeled, trial.settings.min_count, trial.training.preset)
    return Pooling(model, trial.labeled, trial.labels)


_FEATURES = {
    "bow": _bag_of_words,
    "lda": _lda,
    "skip-gram": _skip_gram,
    "line": _line,
    "twe": _twe,
    "mssg": _mssg,
    "random-identities": _random_identities,
    "no-identity-network": _no_identity_network,
}


def _on_contexts(trial: Trial, labeled: LabeledCorpus, min_count: int, preset: str) -> Embedding:
    """Vectors from the sense-context network alone."""
    network = build_network(labeled, window=trial.settings.window, min_count=min_count)
    network = replace(network, sense_identity=csr_array(network.sense_identity.shape, dtype=np.float32))
    return train(network, **vars(replace(trial.options, preset=preset)))


def _mean_of_words(words: Sequence[str], vectors: Matrix) -> Features:
    return lambda texts: normalize(count_words(texts, words), "l1") @ vectors


def _one_identity(corpus: Corpus) -> LabeledCorpus:
    return LabeledCorpus(corpus, "category", [""], np.zeros(len(corpus.tokens), np.int32))


def _renumbered(corpus: Corpus, tokens: NDArray[np.integer], words: Sequence[str]) -> Corpus:
    """The corpus with these tokens, which are rows of ``words``, and without those of -1."""
    kept = np.flatnonzero(tokens >= 0)
    offsets = np.searchsorted(kept, corpus.offsets)
    return replace(corpus, words=words, tokens=tokens[kept].astype(np.int32), offsets=offsets, tags=None)
