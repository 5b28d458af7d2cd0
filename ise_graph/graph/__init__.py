"""The ``db`` and ``graph`` objects that users hold."""

from ise_graph.graph.database import Database, connect
from ise_graph.graph.graph import Graph

__all__ = ["Database", "Graph", "connect"]
