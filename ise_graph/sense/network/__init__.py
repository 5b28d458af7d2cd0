"""The method's two networks, and the vocabulary that labels their rows."""

from ise_graph.sense.network.building import Network, build_network

__all__ = ["Network", "build_network"]
