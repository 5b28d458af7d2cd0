"""One corpus in Neo4j, with every feature."""

from ise_graph.graph.analytics import Analytics
from ise_graph.graph.changing import Changing
from ise_graph.graph.comparing import Comparing
from ise_graph.graph.exploring import Exploring


class Graph(Exploring, Comparing, Analytics, Changing):
    """A corpus in Neo4j. Get one from ``db.load`` or ``db.graph``."""
