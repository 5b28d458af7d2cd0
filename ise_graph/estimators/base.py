"""The parameters that both estimators take, and their way from ``X`` to a corpus."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import type_of_target

from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.tokens import Tokenizer
from ise_graph.loaders import tokenizer_for
from ise_graph.runtime.errors import InputError


@dataclass(eq=False, repr=False)
class SenseEstimator(BaseEstimator):
    identity: str = "auto"
    _: KW_ONLY
    preset: str = "default"
    topics: int | None = None
    threshold: float | None = None
    language: str | None = None
    stop_words: str | Iterable[str] | None = None
    window: int | None = None
    min_count: int | None = None
    vector_size: int | None = None
    samples: int | None = None
    seed: int = 1
    workers: int | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _training_corpus(self, X: Any, labeled: bool) -> Corpus:
        """A corpus keeps its tokens. Texts are split as the parameters say."""
        if isinstance(X, Corpus):
            return replace(X, preset=self.preset)
        if not (documents := _documents(X)):
            raise InputError("X holds no document to fit on.")
        texts = [document.text for document in documents]
        tokenizer = tokenizer_for(texts, self.preset, self.stop_words, language=self.language)
        corpus = Corpus.from_documents(documents, tokenizer, self.preset)
        by_labels = labeled and self.identity != "topic"
        return (
            with_stop_words(corpus) if self.stop_words is None and by_labels and is_short(corpus) else corpus
        )


def is_short(corpus: Corpus) -> bool:
    """Whether the documents are so short that a classifier cannot spare any word."""
    return get_preset(corpus.preset).is_short(len(corpus.tokens), len(corpus))


def with_stop_words(corpus: Corpus) -> Corpus:
    return replace(tokenized(corpus, replace(corpus.tokenizer, stop_words=frozenset())), preset=corpus.preset)


def tokenized(X: Any, tokenizer: Tokenizer) -> Corpus:
    if isinstance(X, Corpus) and X.tokenizer == tokenizer:
        return X
    return Corpus.from_documents(X.documents if isinstance(X, Corpus) else _documents(X), tokenizer)


def checked_labels(y: Any, documents: int) -> NDArray[Any]:
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if len(labels) != documents:
        raise InputError(f"X has {documents:,} documents, but y has {len(labels):,} labels.")
    if missing := int(pd.isna(labels).sum()):
        raise InputError(f"{missing:,} labels are missing. Leave those documents out, or label them.")
    labels = (
        np.array(labels.tolist()) if labels.dtype == object and not isinstance(labels[0], str) else labels
    )
    if type_of_target(labels) == "continuous":
        raise InputError("y is continuous, and labels must be classes. Cut it into bins first.")
    return labels


def with_labels(corpus: Corpus, labels: NDArray[Any]) -> Corpus:
    pairs = zip(corpus.documents, labels.tolist(), strict=True)
    return replace(corpus, documents=[replace(document, labels=(str(label),)) for document, label in pairs])


def _documents(X: Any) -> list[Document]:
    """One for each row of ``X``, even an empty one, so that results line up with it."""
    advice = "X must hold a text for each document: a list of strings, or one column such as frame['text']."
    if len(getattr(X, "shape", ())) == 2:
        if X.shape[1] != 1:
            raise InputError(f"{advice} It has {X.shape[1]} columns.")
        X = np.asarray(X, object)[:, 0]
    if isinstance(X, str | bytes) or not isinstance(X, Iterable):
        raise InputError(f"{advice} It is a single {type(X).__name__}.")
    documents = []
    for row, text in enumerate(X):
        if isinstance(text, list | tuple) and all(isinstance(token, str) for token in text):
            text = " ".join(text)
        elif text is None or text is pd.NA or (isinstance(text, float) and np.isnan(text)):
            text = ""
        if not isinstance(text, str):
            raise InputError(f"{advice} Row {row:,} is of type {type(text).__name__}.")
        documents.append(Document(str(row), str(text)))
    return documents
