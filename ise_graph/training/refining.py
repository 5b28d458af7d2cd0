"""Steady the trained senses."""

from ise_graph.embedding import Embedding
from ise_graph.network import Network


def refine(embedding: Embedding, network: Network) -> Embedding:
    return embedding


def unrefine(embedding: Embedding, network: Network) -> Embedding:
    return embedding
