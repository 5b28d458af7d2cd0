"""scikit-learn estimators on raw texts."""

from ise_graph.estimators.classifier import SenseClassifier
from ise_graph.estimators.migration import prepare_unpickling
from ise_graph.estimators.vectorizer import SenseVectorizer

prepare_unpickling()

__all__ = ["SenseClassifier", "SenseVectorizer"]
