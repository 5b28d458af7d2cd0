import pytest

import ise_graph as ise
from tests.training.networks import planted_corpus


@pytest.fixture(scope="session")
def network():
    """Four partitions."""
    return ise.build_network(planted_corpus())


@pytest.fixture(scope="session")
def trained(network):
    return ise.train(network, samples=2_000_000, vector_size=24)
