"""The job on a Ray cluster. Ray is imported only when a cluster is asked for."""

from ise_graph.cluster.session import on_cluster

__all__ = ["on_cluster"]
