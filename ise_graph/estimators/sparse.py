"""Linear models on word counts, which the classifier blends with senses."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from ise_graph.corpus.corpus import Corpus
from ise_graph.sense.network.vocabulary import count_tokens

Scores = NDArray[np.float64]

_SHORT = 60  # mean tokens a document


class WordSvm:
    """Sublinear tf-idf of single words, and a linear SVM."""

    def __init__(self, corpus: Corpus, classes: NDArray[np.intp]) -> None:
        self._words = _Words(corpus)
        counts = self._words.counts(corpus)
        self._weighting = TfidfTransformer(sublinear_tf=True).fit(counts)
        self._svm = fit_linear(LinearSVC(random_state=0), self._weighting.transform(counts), classes)

    def scores(self, corpus: Corpus) -> Scores:
        features = self._weighting.transform(self._words.counts(corpus))
        return class_scores(self._svm.decision_function(features))


class RatioSvm:
    """For each class, an SVM on the presence of features scaled by their naive Bayes log-count ratio.

    This follows Wang and Manning (2012). Short documents have too few words to go by, so they also get
    word pairs and character n-grams.
    """

    def __init__(self, corpus: Corpus, classes: NDArray[np.intp]) -> None:
        self._words = _Words(corpus)
        self._short = corpus.lengths.mean() < _SHORT
        if self._short:
            keys = self._words.pairs(corpus)
            self._pairs = np.unique(np.append(keys[keys >= 0], np.iinfo(np.int64).max))
            self._pieces = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5), lowercase=False)
            self._pieces.fit(self._words.index)
        parts, self._models = self._features(corpus), []
        for target in range(classes.max() + 1) if classes.max() > 1 else [1]:
            ratios = [_log_count_ratios(part, classes == target) for part in parts]
            svm = LinearSVC(C=0.5 / len(parts), dual=True, tol=0.01, random_state=0)
            self._models.append((ratios, fit_linear(svm, _scaled(parts, ratios), classes == target)))

    def scores(self, corpus: Corpus) -> Scores:
        parts = self._features(corpus)
        columns = [svm.decision_function(_scaled(parts, ratios)) for ratios, svm in self._models]
        return class_scores(np.column_stack(columns) if len(columns) > 1 else columns[0])

    def _features(self, corpus: Corpus) -> list[csr_matrix]:
        parts = [self._words.counts(corpus)]
        if self._short:
            keys = self._words.pairs(corpus)
            columns = np.searchsorted(self._pairs, keys)
            pairs = count_tokens(
                corpus, np.where(self._pairs[columns] == keys, columns, -1), len(self._pairs)
            )
            every_word = count_tokens(corpus, corpus.tokens, len(corpus.words) + 1)
            parts = [
                hstack([parts[0], pairs], "csr"),
                every_word @ self._pieces.transform([*corpus.words, ""]),
            ]
        return [part.sign() for part in parts]


def fit_linear(model: Any, features: Any, classes: NDArray[Any]) -> Any:
    """A solver that stops at its limit is close enough, and the user has no setting to change."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return model.fit(features, classes)


def class_scores(decisions: Scores) -> Scores:
    """A column for each class, where scikit-learn gives two classes a single one."""
    return decisions if decisions.ndim == 2 else np.column_stack([-decisions, decisions]) / 2


class _Words:
    """The training documents' words, as columns."""

    def __init__(self, corpus: Corpus) -> None:
        self.index = {corpus.words[row]: column for column, row in enumerate(np.unique(corpus.tokens))}

    def counts(self, corpus: Corpus) -> csr_matrix:
        return count_tokens(corpus, self._columns(corpus), len(self.index))

    def pairs(self, corpus: Corpus) -> NDArray[np.int64]:
        """For each token, a key for it and the one before it in its document, or -1 unless both are known."""
        columns = self._columns(corpus)
        before = np.roll(columns, 1)
        before[corpus.offsets[:-1][corpus.lengths > 0]] = -1
        return np.where((before >= 0) & (columns >= 0), before * len(self.index) + columns, -1)

    def _columns(self, corpus: Corpus) -> NDArray[np.int64]:
        return np.array([self.index.get(word, -1) for word in corpus.words], np.int64)[corpus.tokens]


def _log_count_ratios(features: csr_matrix, members: NDArray[np.bool_]) -> NDArray[np.float32]:
    inside, outside = 1 + features.T @ members, 1 + features.T @ ~members
    return np.log(inside / inside.sum() * outside.sum() / outside).astype(np.float32)


def _scaled(parts: list[csr_matrix], ratios: list[NDArray[np.float32]]) -> csr_matrix:
    scaled = (part @ diags_array(ratio.astype(float)) for part, ratio in zip(parts, ratios, strict=True))
    return hstack([normalize(part) for part in scaled], "csr")
