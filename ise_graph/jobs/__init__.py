"""The job on a Ray cluster. Ray is imported only when a cluster is asked for."""

from ise_graph.jobs.session import crew, on_cluster

__all__ = ["crew", "on_cluster"]
