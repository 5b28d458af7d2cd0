"""scikit-learn estimators on raw texts."""

from ise_graph.estimators.classifier import SenseClassifier
from ise_graph.estimators.vectorizer import SenseVectorizer

__all__ = ["SenseClassifier", "SenseVectorizer"]
