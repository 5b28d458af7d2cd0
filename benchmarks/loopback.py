"""A real Ray cluster on this machine that talks to nothing else, for tests and benchmarks.

`ray start --head` will not do. Even with usage statistics and the dashboard turned off, it starts a
process that asks three cloud metadata services where it is. So the nodes are started here, without it.
"""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

_LOOPBACK = "127.0.0.1"
_STORE_BYTES = 600_000_000
# One for this process, since Ray reads it once.
_TOKEN = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: take loopback as the node's own address
    "RAY_enable_metrics_collection": "0",
    "RAY_enable_open_telemetry": "0",
    "RAY_worker_niceness": "0",  # by default, workers starve on a busy machine
}


@contextmanager
def loopback_cluster(nodes: int = 2) -> Iterator[tuple[str, int]]:
    """The address of a cluster of one-core nodes, and the id of the process that is parent to them."""
    command, pipe = [sys.executable, "-P", __file__, str(nodes)], subprocess.PIPE
    with (
        patch.dict(os.environ, _TOKEN),
        subprocess.Popen(command, env=os.environ | _QUIET, stdin=pipe, stdout=pipe, text=True) as parent,
    ):
        if not (address := parent.stdout.readline().strip()):
            raise RuntimeError("The Ray cluster did not start.")
        yield address, parent.pid


def _serve(count: int) -> None:
    """Run the nodes until stdin closes, as it does however the caller ends."""
    from ray._private.accelerators import get_all_accelerator_resource_names
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    class QuietNode(Node):
        def start_api_server(self, **_: object) -> None:
            """The dashboard, which also holds the usage reports and the cloud probes."""

    # Ray probes for each kind of accelerator whose number is not given.
    accelerators = {name: 0 for name in get_all_accelerator_resource_names() if name != "GPU"}
    nodes: list[Node] = []
    with tempfile.TemporaryDirectory(prefix="ray-", ignore_cleanup_errors=True) as folder:
        try:
            for _ in range(count):
                parameters = RayParams(
                    node_ip_address=_LOOPBACK,
                    gcs_address=nodes[0].gcs_address if nodes else None,
                    num_cpus=1,
                    num_gpus=0,
                    resources=accelerators,
                    object_store_memory=_STORE_BYTES,
                    temp_dir=folder,
                    include_dashboard=False,
                    include_log_monitor=False,
                    no_monitor=True,
                    min_worker_port=0,
                    max_worker_port=0,
                )
                nodes.append(QuietNode(parameters, head=not nodes, shutdown_at_exit=False))
            print(nodes[0].gcs_address, flush=True)
            sys.stdin.read()
        finally:
            for node in reversed(nodes):
                node.kill_all_processes(check_alive=False, allow_graceful=True, wait=True)


if __name__ == "__main__":
    os.environ.update(_QUIET)
    _serve(int(sys.argv[1]))
