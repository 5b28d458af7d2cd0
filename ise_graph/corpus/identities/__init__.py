"""Give every token an identity."""

from ise_graph.corpus.identities.labels import UNLABELED
from ise_graph.corpus.identities.recognizer import KINDS, recognize, recognize_more
from ise_graph.corpus.identities.sentiment import NON_POLAR

__all__ = ["KINDS", "NON_POLAR", "UNLABELED", "recognize", "recognize_more"]
