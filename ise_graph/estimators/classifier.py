"""Texts to classes."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import logsumexp
from sklearn.base import ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import check_is_fitted

from ise_graph.corpus.corpus import Corpus
from ise_graph.estimators.base import SenseEstimator, checked_labels, tokenized, with_stop_words
from ise_graph.estimators.blending import Scores, blend_weights, held_out_folds, log_probabilities
from ise_graph.estimators.sparse import RatioSvm, WordSvm, class_scores, fit_linear
from ise_graph.estimators.vectorizer import SenseVectorizer
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, listing, require_count

_MODELS = ("words", "ratios", "senses")
_TOKENS_AT_ONCE = 2_000_000


class SenseClassifier(ClassifierMixin, SenseEstimator):
    """Blends a model of pooled sense vectors with two sparse linear ones, into calibrated probabilities.

    It takes ``SenseVectorizer``'s parameters. The blend is fitted on held-out training documents, and
    ``weights_`` shows it: senses get no weight where they do not help. ``vectorizer_`` holds the senses.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from raw texts and their labels."""
        corpus = self._training_corpus(X, labeled=True)
        labels = checked_labels(y, len(corpus))
        names, classes = np.unique(labels, return_inverse=True)
        if len(names) < 2:
            raise InputError(
                f"A classifier needs two classes or more, and y has only {listing(names.tolist())}."
            )
        whole = with_stop_words(corpus)  # they tell classes apart too, so the sparse models keep them
        self._models = _Models(self.get_params(), corpus, whole, labels)
        scores, truth = [np.zeros((len(_MODELS), 0, len(names)))], [classes[:0]]
        with progress.task("Calibrating"), progress.silenced():
            for held in held_out_folds(classes, self.seed):
                rows = np.flatnonzero(~held)
                try:
                    models = _Models(self.get_params(), corpus.select(rows), whole.select(rows), labels[rows])
                except InputError:  # all the documents have just enough words, and these too few
                    continue
                scores.append(models.scores(whole.select(np.flatnonzero(held))))
                truth.append(classes[held])
        weights = blend_weights(np.concatenate(scores, axis=1), np.concatenate(truth))
        self.classes_, self.vectorizer_ = names, self._models.vectorizer
        self.weights_ = dict(zip(_MODELS, weights.tolist(), strict=True))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each text."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Scores:
        """Each text's probability of each of ``classes_``."""
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> Scores:
        """The logarithms of ``predict_proba``."""
        check_is_fitted(self)
        corpus = tokenized(X, self._models.tokenizer)
        if not len(corpus):
            return np.zeros((0, len(self.classes_)))
        return log_probabilities(self._models.scores(corpus), np.array(list(self.weights_.values())))

    def explain(self, text: str, *, label: Any = None, topn: int = 10) -> pd.DataFrame:
        """The senses that speak most for a text's class: word, identity, probability and contribution.

        A contribution is how far the log odds of the class fall when the word is taken out of the text.
        The class is the predicted one unless ``label`` names another; it is in ``attrs["label"]``.
        """
        check_is_fitted(self)
        require_count("topn", topn)
        if not isinstance(text, str):
            raise InputError(f"explain takes one text, not a {type(text).__name__}.")
        corpus, names = tokenized([text], self._models.tokenizer), self.classes_.tolist()
        logs = self.predict_log_proba(corpus)
        if label is not None and label not in names:
            raise InputError(f"There is no class {label!r}. The classes are {listing(names)}.")
        target = int(logs.argmax()) if label is None else names.index(label)
        rows = np.arange(len(corpus.words))
        for part in np.array_split(rows, 1 + len(rows) * len(corpus.tokens) // _TOKENS_AT_ONCE):
            logs = np.concatenate([logs, self.predict_log_proba(_each_without(corpus, part))])
        odds = logs[:, target] - logsumexp(np.delete(logs, target, axis=1), axis=1)
        senses = self.vectorizer_.embedding_.disambiguate(text, probabilities=False).drop_duplicates("word")
        table = senses.set_index("word").reindex(pd.Index(corpus.words, name="word")).reset_index()
        table["identity"] = table["identity"].where(table["identity"].notna(), None)
        table = table.drop(columns="position").assign(contribution=odds[0] - odds[1:])
        table = table.sort_values("contribution", ascending=False, kind="stable", ignore_index=True)[:topn]
        table.attrs["label"] = names[target]
        return table


class _Models:
    """The three models, fitted on the same documents. ``whole`` is ``corpus`` with its stop words."""

    def __init__(self, parameters: Any, corpus: Corpus, whole: Corpus, labels: NDArray[Any]) -> None:
        classes = np.unique(labels, return_inverse=True)[1]
        self.vectorizer, self.tokenizer = SenseVectorizer(**parameters).fit(corpus, labels), whole.tokenizer
        with progress.task("Fitting the classifier"):
            self._senses = fit_linear(LogisticRegression(C=10), self.vectorizer._pooling(corpus), classes)
            self._sparse = (WordSvm(whole, classes), RatioSvm(whole, classes))

    def scores(self, whole: Corpus) -> Scores:
        """Models x documents x classes."""
        # Stop words are unknown to the embedding, so it makes no difference that they are there.
        senses = class_scores(self._senses.decision_function(self.vectorizer._pooling(whole)))
        return np.stack([*(model.scores(whole) for model in self._sparse), senses])


def _each_without(corpus: Corpus, words: NDArray[np.int64]) -> Corpus:
    """Copies of a corpus's only document, each lacking one of the words."""
    kept = corpus.tokens != words[:, None]
    return replace(
        corpus,
        documents=[corpus.documents[0]] * len(words),
        tokens=np.broadcast_to(corpus.tokens, kept.shape)[kept],
        offsets=np.concatenate([[0], np.cumsum(kept.sum(axis=1))]),
    )
