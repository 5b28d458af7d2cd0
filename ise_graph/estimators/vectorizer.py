"""Texts to vectors."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.identities import recognize
from ise_graph.corpus.presets import get_preset
from ise_graph.estimators.base import SenseEstimator, checked_labels, is_short, tokenized, with_labels
from ise_graph.options.training import Training
from ise_graph.runtime.errors import InputError
from ise_graph.sense.model.pooling import Pooling
from ise_graph.sense.network import build_network
from ise_graph.sense.training import train


class SenseVectorizer(TransformerMixin, SenseEstimator):
    """Trains sense vectors in memory, and turns each text into the pooled vector of its senses.

    ``identity`` is "category", "sentiment", "topic", or "auto": category if ``fit`` is given labels, and
    topic if not. Parameters left at None come from ``preset``. ``embedding_`` is the trained model.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """``X`` may also be a ``Corpus``, which keeps its tokens, or a ``LabeledCorpus``, and identities."""
        labeled = X if isinstance(X, LabeledCorpus) else recognized(self, X, y)
        corpus, min_count = labeled.corpus, self.min_count
        if min_count is None and labeled.kind != "topic" and is_short(corpus):
            min_count = 1
        network = build_network(labeled, window=self.window, min_count=min_count)
        # A labeled corpus keeps its own preset.
        self.embedding_ = train(network, **Training.among(self.get_params()) | {"preset": None})
        labels = None if y is None else checked_labels(y, len(corpus))
        self._pooling = Pooling(self.embedding_, labeled, labels)
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """A row for each text. Its senses are recognized from the text alone."""
        check_is_fitted(self)
        X = X.corpus if isinstance(X, LabeledCorpus) else X
        return self._pooling(tokenized(X, self.embedding_.settings.tokenizer))

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float32]:
        """The same as ``fit`` and then ``transform``."""
        X = X if isinstance(X, LabeledCorpus) else recognized(self, X, y)
        return self.fit(X, y).transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """A name for each column of ``transform``."""
        check_is_fitted(self)
        return np.array([f"sensevectorizer{column}" for column in range(self.embedding_.vector_size)], object)


def recognized(vectorizer: SenseVectorizer, X: Any, y: Any) -> LabeledCorpus:
    """The texts with the identities that ``fit`` gives them."""
    corpus, identity = vectorizer._training_corpus(X, labeled=y is not None), vectorizer.identity
    if y is not None:
        corpus = with_labels(corpus, checked_labels(y, len(corpus)))
    if identity == "auto":
        identity = "category" if any(document.labels for document in corpus.documents) else "topic"
    if y is None and identity in ("category", "sentiment") and not isinstance(X, Corpus):
        raise InputError(f"The {identity!r} identity needs labels. Call fit(X, y), or use identity='topic'.")
    threshold = vectorizer.threshold
    if threshold is None:
        threshold = get_preset(vectorizer.preset).classifying_threshold
    return recognize(corpus, identity, threshold=threshold, topics=vectorizer.topics, seed=vectorizer.seed)
