"""The paper's protocol: fit on the training documents alone, and classify the test documents."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.identities import recognize
from ise_graph.corpus.settings import Settings
from ise_graph.estimators import SenseClassifier, SenseVectorizer
from ise_graph.estimators.base import tokenized, with_stop_words
from ise_graph.estimators.sparse import WordSvm, fit_linear
from ise_graph.estimators.vectorizer import recognized
from ise_graph.evaluation import baselines
from ise_graph.evaluation.skip_gram import CLASSIFYING_RATE, classifying_epochs, skip_gram
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log
from ise_graph.sense.model.pooling import Pooling
from ise_graph.sense.network import build_network
from ise_graph.sense.training import train


@dataclass
class Trial:
    """One split and one set of settings. What several systems need is made once.

    A system is "classifier" (``SenseClassifier``), "ise" (the vectors alone) or one of ``BASELINES``.
    """

    training: Corpus
    test: Corpus
    identity: str = "category"
    topics: int | None = None
    threshold: float | None = None
    window: int | None = None
    min_count: int | None = None
    vector_size: int | None = None
    samples: int | None = None
    seed: int = 1
    workers: int | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        self.training, self.test = _with_labels(self.training, "training"), _with_labels(self.test, "test")
        self.test = tokenized(self.test, self.training.tokenizer)
        self.labels, self.truth = _labels(self.training), _labels(self.test)
        known, asked = set(self.labels.tolist()), set(self.truth.tolist())
        if len(known) < 2:
            raise InputError(
                f"The training documents have one label, {listing(known)}. Check {option('label')}."
            )
        if not known & asked:
            raise InputError(
                f"The training labels ({listing(sorted(known), 8)}) and the test labels "
                f"({listing(sorted(asked), 8)}) have none in common. Check {option('label')}."
            )
        if unseen := sorted(asked - known):
            log.warning(
                f"No training document has the test label {listing(unseen)}, so those count as wrong."
            )

    def scores(self, system: str) -> dict[str, float]:
        return self.f1(self._predict(system))

    def f1(self, predicted: NDArray[Any]) -> dict[str, float]:
        return {
            f"{average}_f1": float(f1_score(self.truth, predicted, average=average, zero_division=0))
            for average in ("micro", "macro")
        }

    def classify(self, features: baselines.Features) -> NDArray[Any]:
        """One-vs-rest logistic regression by LibLinear, at its default settings."""
        model = OneVsRestClassifier(LogisticRegression(solver="liblinear", random_state=0))
        return fit_linear(model, features(self.training), self.labels).predict(features(self.test))

    @cached_property
    def classifier(self) -> SenseClassifier:
        return SenseClassifier(**self._parameters).fit(self.training, self.labels)

    @cached_property
    def vectorizer(self) -> SenseVectorizer:
        if "classifier" in vars(self):  # it has fitted the very same
            return self.classifier.vectorizer_
        return SenseVectorizer(**self._parameters).fit(self.labeled, self.labels)

    @cached_property
    def labeled(self) -> LabeledCorpus:
        if self.identity == "topic":
            return self.by_topic
        return recognized(SenseVectorizer(**self._parameters), self.training, self.labels)

    @cached_property
    def by_topic(self) -> LabeledCorpus:
        return recognize(self.training, "topic", topics=self.topics, seed=self.seed)

    def _predict(self, system: str) -> NDArray[Any]:
        if system == "classifier":
            return self.classifier.predict(self.test)
        if system == "svm":
            names, classes = np.unique(self.labels, return_inverse=True)
            svm = WordSvm(with_stop_words(self.training), classes)
            return names[svm.scores(with_stop_words(self.test)).argmax(axis=1)]
        return self.classify(self._features(system))

    def _features(self, system: str) -> baselines.Features:
        corpus, seed = self.training, self.seed
        min_count = Settings.of(self.labeled, self.window, self.min_count).min_count
        match system:
            case "ise":
                return self.vectorizer.transform
            case "bow":
                return baselines.bag_of_words(corpus, min_count)
            case "lda":
                return baselines.topic_shares(self.by_topic, min_count)
            case "skip-gram":
                words, vectors = skip_gram(
                    corpus, min_count=min_count, **self._word2vec, workers=self.workers or 1
                )
                return baselines.mean_of_words(words, vectors)
            case "line":
                model = baselines.line(corpus, min_count, self.window, **self._training)
                return baselines.mean_of_words(model.vocabulary.words, model.vectors)
            case "twe":
                return baselines.twe(self.labeled, min_count, self.window, **self._training)
            case "mssg":
                return baselines.mssg(corpus, min_count, **self._word2vec)
            case "random-identities":
                shuffled = baselines.with_random_identities(self.labeled, seed)
                return SenseVectorizer(**self._parameters).fit(shuffled, self.labels).transform
            case "no-identity-network":
                network = build_network(self.labeled, window=self.window, min_count=min_count)
                return Pooling(
                    train(baselines.without_identities(network), **self._training), self.labeled, self.labels
                )
        raise InputError(f"There is no system {system!r}.")

    @property
    def _training(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("vector_size", "samples", "seed", "workers")}

    @property
    def _word2vec(self) -> dict[str, Any]:
        pace = {"epochs": self.epochs or classifying_epochs(self.training), "learning_rate": CLASSIFYING_RATE}
        return pace | {name: getattr(self, name) for name in ("vector_size", "window", "seed")}

    @property
    def _parameters(self) -> dict[str, Any]:
        names = ("identity", "topics", "threshold", "window", "min_count")
        return (
            {name: getattr(self, name) for name in names} | self._training | {"preset": self.training.preset}
        )


def _labels(corpus: Corpus) -> NDArray[Any]:
    return np.array([document.label for document in corpus.documents], object)


def _with_labels(corpus: Corpus, role: str) -> Corpus:
    rows = [row for row, document in enumerate(corpus.documents) if document.labels]
    if not rows:
        raise InputError(f"No {role} document has a label. Name the label column with {option('label')}.")
    if len(rows) == len(corpus):
        return corpus
    log.warning(f"{len(corpus) - len(rows):,} {role} documents have no label, and are left out.")
    return corpus.select(rows)


def held_out(test: Corpus, training: Corpus) -> Corpus:
    """Without the texts that training has, which would flatter every score, unless those were asked for."""
    texts = {document.text for document in training.documents}
    rows = [row for row, document in enumerate(test.documents) if document.text not in texts]
    if not rows:
        log.warning(
            "The test documents are the training documents, so the scores say only how well they fit."
        )
        return test
    if len(rows) < len(test):
        log.warning(f"{len(test) - len(rows):,} test documents also occur in training, and are left out.")
    return test.select(rows)
