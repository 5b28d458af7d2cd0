"""Work that needs the server stopped: Neo4j's admin tool, and swapping the database for another."""

import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from ise_graph.runtime.errors import BusyError, ResourceError, ServerError
from ise_graph.runtime.machine import DISK_FULL
from ise_graph.server import process
from ise_graph.server.folder import Folder
from ise_graph.server.java import java_command, java_environment
from ise_graph.server.local import LocalServer
from ise_graph.server.locks import held


class ToolError(ServerError):
    """The admin tool refused or failed. ``output`` is all that it printed."""

    def __init__(self, output: str) -> None:
        lines = [line for line in output.splitlines() if line.strip() and not line[0].isspace()]
        super().__init__(f"Neo4j's admin tool failed: {' '.join(lines[-3:]) or 'it was killed'}")
        self.output = output


@contextmanager
def paused(server: LocalServer) -> Iterator[None]:
    """Have the server stopped and other commands waiting. Afterwards it runs again if it ran before."""
    with server.reserved():
        was_running = server.stop()
        interrupted = False
        try:
            yield
        except KeyboardInterrupt:
            interrupted = True
            raise
        finally:
            process.clear_staging(server.folder)
            if was_running and not interrupted:
                server.start()


@contextmanager
def replacing(server: LocalServer, expendable: Callable[[], bool]) -> Iterator[LocalServer]:
    """Give an empty, stopped server, whose database then replaces this one's, whole or not at all.

    ``expendable`` says whether the present database may go. BusyError if it may not, or is in use.
    """
    with server.reserved():
        commits = _look(server, expendable)
        with beside(server) as staged:
            yield staged
            staged.stop()
            _swap(server, commits)


@contextmanager
def beside(server: LocalServer) -> Iterator[LocalServer]:
    """An empty, stopped server in this one's staging folder. It is gone afterwards, unless it took over.

    The first server goes on answering. BusyError if it is in use at the start.
    """
    folder = server.folder
    with ExitStack() as stack:
        with server.reserved():
            stack.enter_context(held(folder.staging_lock, "another replacement"))
            process.clear_staging(folder)
            stack.callback(process.clear_staging, folder)
            staged = LocalServer(folder.staging.parent)
            staged.folder.prepare(folder.release(), process.free_port(staged.folder))
        yield staged


def take_over(server: LocalServer, expendable: Callable[[], bool], patience: float) -> None:
    """Take the database of the stopped server ``beside`` this one, once its readers have left.

    BusyError as in ``replacing``, if they stay for more than ``patience`` seconds.
    """
    deadline = time.monotonic() + patience
    with ExitStack() as stack:
        while True:
            try:
                stack.enter_context(server.reserved())
                break
            except BusyError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
        _swap(server, _look(server, expendable))


def _look(server: LocalServer, expendable: Callable[[], bool]) -> object:
    """Returns what tells whether the database was written to since."""
    commits = server.folder.commits()
    if not expendable():
        raise BusyError("The local database holds data that would be lost.")
    return commits


def _swap(server: LocalServer, commits: object) -> None:
    folder = server.folder
    running = process.stop(folder)  # not by ``server.stop``, which would clear the staging folder
    # Other tools know nothing of our lock, and one may have written since the look.
    unchanged = folder.commits() == commits
    if unchanged:
        folder.accept_staged()
    if running:
        server.start()
    if not unchanged:
        raise BusyError("Another program has just written to the local database. Try again.")


def run_tool(
    folder: Folder,
    home: Path,
    arguments: list[str],
    *,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
) -> None:
    """Run `neo4j-admin database ...` on ``home``, which is the server's folder or its staging folder."""
    java = java_command(folder.release(), "org.neo4j.cli.AdminTool", process.tool_mark(folder))
    result = subprocess.run(
        [*java, "database", *arguments],
        stdin=stdin or subprocess.DEVNULL,
        stdout=stdout or subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=home,
        env=java_environment(home),
    )
    if result.returncode:
        output = ((result.stdout or b"") + result.stderr).decode("utf-8", "replace")
        if DISK_FULL.search(output):
            raise ResourceError("The disk is full. Free some space and run this again. Nothing was lost.")
        raise ToolError(output)
