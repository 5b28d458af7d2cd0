"""All that we ask of Ray. We join a cluster that is running, and never start one."""

import logging
import os
import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from ise_graph import __version__
from ise_graph.runtime import progress
from ise_graph.runtime.advice import either, option
from ise_graph.runtime.errors import InputError, IseError, ServerError
from ise_graph.runtime.machine import environment

_CONNECT_SECONDS = 10
_PATIENCE_SECONDS, _START_SECONDS = 30, 600
_PIECES_PER_CPU = 2
_SAME_VERSION = f"Check that every node has ise-graph {__version__}, with the extras in use."


class WorkerLostError(ServerError):
    """A worker's process or machine is gone, with what it held."""


@contextmanager
def joined(address: str) -> Iterator[None]:
    """A process that has already called ``ray.init`` keeps its connection."""
    if ray.is_initialized():
        yield
        return
    if address == "auto":  # Ray would take the variable unchecked, even if it says to start a cluster
        address = os.environ.get("RAY_ADDRESS") or address
    _require_listener(address)
    try:
        try:
            # Ray lets the variable win over an address that is given.
            with environment(RAY_ADDRESS=address), _keeping_to_itself():
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, RuntimeError, RayError) as error:
            raise ServerError(
                f"Cannot join the Ray cluster at {address}: {_last_line(error.__cause__ or error)} Run this "
                "command on one of its nodes, with the same versions of Python and Ray."
            ) from error
        _stop_printing()
        yield
    finally:
        ray.shutdown()


@contextmanager
def _keeping_to_itself() -> Iterator[None]:
    """By default Ray finds this machine's address by opening a socket to a public DNS server, and under
    `uv run` it uploads the working directory, with any corpus in it. The variables for both are read when
    Ray is imported, which the user's program may have done already.
    """
    settings = ray._private.ray_constants
    before = settings.ENABLE_RAY_CLUSTER, settings.RAY_ENABLE_UV_RUN_RUNTIME_ENV
    settings.ENABLE_RAY_CLUSTER = settings.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
    try:
        yield
    finally:
        settings.ENABLE_RAY_CLUSTER, settings.RAY_ENABLE_UV_RUN_RUNTIME_ENV = before


def _stop_printing() -> None:
    """End the thread that would print the cluster's troubles among our results on stdout."""
    worker: Any = ray._private.worker.global_worker
    worker.threads_stopped.set()
    worker.gcs_error_subscriber.close()


class Cluster:
    """Handles and references are Ray's own; a reference may be passed to a call in place of its value."""

    def cpus(self) -> int:
        if not (count := int(ray.cluster_resources().get("CPU", 0))):
            raise ServerError("The Ray cluster has no CPUs. Add a node with `ray start --address=...`.")
        return count

    def put(self, value: Any) -> Any:
        return ray.put(value)

    def get(self, references: Any, timeout: float | None = None) -> Any:
        try:
            return ray.get(references, timeout=timeout)
        except GetTimeoutError:
            raise
        except RayError as error:
            cause: BaseException = error
            while isinstance(cause, RayTaskError):
                cause = cause.cause
            if isinstance(cause, IseError):
                raise cause from None
            if isinstance(cause, RayError):
                raise WorkerLostError(f"A Ray worker was lost: {_last_line(cause)}") from error
            raise ServerError(f"A Ray worker failed with {cause!r}. {_SAME_VERSION}") from error

    def map(self, function: Callable[[Any], Any], pieces: Iterable[Any]) -> Iterator[Any]:
        """In order, and only a few pieces ahead of the reader. Ray repeats a piece whose worker dies."""
        shared, most = ray.put(function), _PIECES_PER_CPU * self.cpus()
        pending: deque[Any] = deque()
        for piece in pieces:
            pending.append(_apply.remote(shared, piece, __version__))
            if len(pending) >= most:
                yield self.get(pending.popleft())
        while pending:
            yield self.get(pending.popleft())

    def start(self, kind: type, count: int, *, may_share: bool) -> list[Any]:
        """Workers of a class that has a ``version`` method, once they answer. Each takes a CPU.

        With ``may_share``, they do without when none comes free, as after the loss of a node.
        """
        with suppress(GetTimeoutError):
            return self._start(kind, count, 1, _PATIENCE_SECONDS)
        if not may_share:
            progress.log.warning(f"Waiting for {count} free CPUs on the Ray cluster.")
        with suppress(GetTimeoutError):
            return self._start(kind, count, 0 if may_share else 1, _START_SECONDS)
        raise ServerError(
            f"The Ray cluster did not start {count} workers in {_START_SECONDS // 60} minutes. Try when it "
            f"has free CPUs, or ask for fewer with {option('workers')}."
        )

    def stop(self, workers: Iterable[Any]) -> None:
        for worker in workers:
            ray.kill(worker)

    def _start(self, kind: type, count: int, cpus: int, timeout: float) -> list[Any]:
        remote: Any = ray.remote(num_cpus=cpus, scheduling_strategy="SPREAD")(kind)
        workers = [remote.remote() for _ in range(count)]
        try:
            for version in self.get([worker.version.remote() for worker in workers], timeout):
                _require_version(version, __version__)
        except BaseException as error:
            self.stop(workers)
            if isinstance(error, WorkerLostError):
                raise WorkerLostError(f"{error} {_SAME_VERSION}") from error
            raise
        return workers


@ray.remote
def _apply(function: Callable[[Any], Any], piece: Any, version: str) -> Any:
    import ise_graph  # the node's own: Ray sends this function's globals by value

    _require_version(ise_graph.__version__, version)
    return function(piece)


def _require_version(found: str, wanted: str) -> None:
    if found != wanted:
        raise ServerError(f"A Ray node has ise-graph {found}. Install {wanted} on every node.")


def _require_listener(address: str) -> None:
    """Ray would retry a wrong address for minutes, and would start a cluster of its own for 'local'."""
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    if not host or "/" in address or not port.isdecimal() or int(port) > 65535:
        raise InputError(
            f"{address!r} is not the address of a Ray cluster. Give the HOST:PORT that `ray start --head` "
            "printed, or 'auto', which stands for RAY_ADDRESS if that is set."
        )
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except OSError as error:
        raise ServerError(
            f"No Ray cluster answers at {address} ({error}). Start one with `ray start --head "
            f"--disable-usage-stats`, or leave out {either('--ray', 'ise.on_cluster')}."
        ) from error


def _last_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[-1].rstrip(".") + "."
