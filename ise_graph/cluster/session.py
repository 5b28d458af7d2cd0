"""``with ise.on_cluster(address):``, inside which the heavy steps run on Ray."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ise_graph.runtime.errors import import_extra, require_count
from ise_graph.runtime.spreading import spreading
from ise_graph.sense.training.crew import Crew

if TYPE_CHECKING:
    from ise_graph.cluster.membership import Cluster


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Tokenize, count and train on the Ray cluster at ``address`` ("HOST:PORT" or "auto").

    Results are the same as on one machine. With None, everything stays on this one.
    """
    if address is None:
        yield
        return
    import_extra("ray", "ray", "Running on a cluster")
    from ise_graph.cluster.membership import joined

    with joined(address) as cluster, spreading(_Session(cluster)):
        yield


@dataclass(frozen=True)
class _Session:
    cluster: "Cluster"

    def map(self, function: Callable[[Any], Any], pieces: Iterable[Any]) -> Iterator[Any]:
        return self.cluster.map(function, pieces)

    @contextmanager
    def crew(self, *edges: Any, workers: int | None = None) -> Iterator[Crew]:
        """``edges`` is a vocabulary, the identity edges, the settings, and the context edges or a reader."""
        from ise_graph.cluster.remote import RemoteCrew

        if workers is not None:
            require_count("workers", workers)
        vocabulary, sense_identity, settings, source = edges
        remote = RemoteCrew(self.cluster, vocabulary, sense_identity, settings, source, workers)
        try:
            remote.start()
            yield remote
        finally:
            remote.stop()
