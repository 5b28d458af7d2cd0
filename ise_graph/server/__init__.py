"""A local Neo4j Community server that needs no Docker, no Java and no set-up."""

from ise_graph.server.local import Address, LocalServer

__all__ = ["Address", "LocalServer"]
