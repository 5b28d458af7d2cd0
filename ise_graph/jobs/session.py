"""``with ise.on_cluster(address):``, inside which the heavy steps run on Ray."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from scipy.sparse import csr_array

from ise_graph.errors import import_extra, require_count
from ise_graph.jobs.worker import RowReader
from ise_graph.network import Network
from ise_graph.settings import Settings
from ise_graph.spreading import spreading
from ise_graph.training.crew import Crew, hiring
from ise_graph.vocabulary import Vocabulary

if TYPE_CHECKING:
    from ise_graph.jobs.cluster import Cluster

_joined: ContextVar["Cluster"] = ContextVar("joined")


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Tokenize, count and train on the Ray cluster at ``address`` ("HOST:PORT" or "auto").

    Results are the same as on one machine. With None, everything stays on this one.
    """
    if address is None:
        yield
        return
    import_extra("ray", "ray", "Running on a cluster")
    from ise_graph.jobs.cluster import joined

    with joined(address) as cluster, spreading(cluster.map):
        tokens = _joined.set(cluster), hiring.set(_crew_for)
        try:
            yield
        finally:
            _joined.reset(tokens[0])
            hiring.reset(tokens[1])


@contextmanager
def crew(
    vocabulary: Vocabulary,
    sense_identity: csr_array,
    settings: Settings,
    source: csr_array | RowReader,
    *,
    workers: int | None = None,
) -> Iterator[Crew]:
    """Workers on the cluster in use, which hold the edges. ``train`` takes them in place of a Network."""
    from ise_graph.jobs.remote import RemoteCrew

    if workers is not None:
        require_count("workers", workers)
    remote = RemoteCrew(_joined.get(), vocabulary, sense_identity, settings, source, workers)
    try:
        remote.start()
        yield remote
    finally:
        remote.stop()


def _crew_for(network: Network, workers: int | None) -> AbstractContextManager[Crew]:
    parts = network.vocabulary, network.sense_identity, network.settings, network.sense_context
    return crew(*parts, workers=workers)
