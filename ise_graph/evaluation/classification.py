"""The paper's protocol: fit on the training documents alone, and classify the test documents."""

from collections.abc import Callable, Sequence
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
from ise_graph.estimators.base import tokenized
from ise_graph.estimators.sparse import fit_linear
from ise_graph.estimators.vectorizer import recognized
from ise_graph.options.training import Training
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log
from ise_graph.sense.network.building import index_senses

Features = Callable[[Corpus], Any]


class Trial:
    """One split, and the estimators' ``parameters``. What several systems need is made once."""

    epochs: int | None = None  # of skip-gram and MSSG, in place of those that suit the corpus's size

    def __init__(self, training: Corpus, test: Corpus, **parameters: Any) -> None:
        self.parameters = SenseVectorizer("category", preset=training.preset).get_params() | parameters
        self.training, self.labels = _labeled_part(training, "training")
        self.test, self.truth = _labeled_part(tokenized(test, training.tokenizer), "test")
        known, asked = set(self.labels.tolist()), set(self.truth.tolist())
        advice = f"Check {option('label')}."
        if len(known) < 2:
            raise InputError(f"The training documents have one label, {listing(known)}. {advice}")
        if not known & asked:
            raise InputError(
                f"The training labels ({listing(sorted(known), 8)}) and the test labels "
                f"({listing(sorted(asked), 8)}) have none in common. {advice}"
            )
        if unseen := listing(sorted(asked - known)):
            log.warning(f"No training document has the test label {unseen}, so those count as wrong.")

    def f1(self, predicted: NDArray[Any]) -> dict[str, float]:
        return {
            f"{average}_f1": float(f1_score(self.truth, predicted, average=average, zero_division=0))
            for average in ("micro", "macro")
        }

    def classify(self, features: Features) -> NDArray[Any]:
        """One-vs-rest logistic regression by LibLinear, at its default settings."""
        model = OneVsRestClassifier(LogisticRegression(solver="liblinear", random_state=0))
        return fit_linear(model, features(self.training), self.labels).predict(features(self.test))

    @cached_property
    def classifier(self) -> SenseClassifier:
        return SenseClassifier(**self.parameters).fit(self.training, self.labels)

    @cached_property
    def vectorizer(self) -> SenseVectorizer:
        if "classifier" in vars(self):  # it has fitted the very same
            return self.classifier.vectorizer_
        return SenseVectorizer(**self.parameters).fit(self.labeled, self.labels)

    @cached_property
    def labeled(self) -> LabeledCorpus:
        if self.parameters["identity"] == "topic":
            return self.by_topic
        return recognized(SenseVectorizer(**self.parameters), self.training, self.labels)

    @cached_property
    def by_topic(self) -> LabeledCorpus:
        return recognize(
            self.training, "topic", topics=self.parameters["topics"], seed=self.parameters["seed"]
        )

    @property
    def options(self) -> Training:
        return Training(**Training.among(self.parameters))

    @cached_property
    def words(self) -> Sequence[str]:
        return index_senses(self.labeled, self.settings.min_count)[0].words

    @cached_property
    def settings(self) -> Settings:
        return Settings.of(self.labeled, self.parameters["window"], self.parameters["min_count"])


def _labeled_part(corpus: Corpus, role: str) -> tuple[Corpus, NDArray[Any]]:
    """The documents that have a label, and their labels."""
    rows = [row for row, document in enumerate(corpus.documents) if document.labels]
    if not rows:
        raise InputError(f"No {role} document has a label. Name the label column with {option('label')}.")
    if len(rows) < len(corpus):
        log.warning(f"{len(corpus) - len(rows):,} {role} documents have no label, and are left out.")
        corpus = corpus.select(rows)
    return corpus, np.array([document.label for document in corpus.documents], object)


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
