"""``with ise.on_cluster(address):``, inside which the heavy steps run on Ray."""

from collections.abc import Iterator
from contextlib import contextmanager

from ise_graph.runtime.errors import import_extra
from ise_graph.runtime.spreading import spreading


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
    from ise_graph.cluster.remote import Hiring

    with joined(address), spreading(Hiring()):
        yield
