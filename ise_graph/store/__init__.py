"""The graph in Neo4j. Only this package imports the driver; docs/graph-model.md describes what it stores."""

from ise_graph.store.statements import statement, statement_names

__all__ = ["statement", "statement_names"]
