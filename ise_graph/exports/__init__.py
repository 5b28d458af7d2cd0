"""Vectors and networks as files for other tools."""

from ise_graph.exports.formats import export

__all__ = ["export"]
