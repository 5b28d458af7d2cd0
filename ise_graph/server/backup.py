"""The local database to and from one file, in the format of `neo4j-admin database dump`."""

from collections.abc import Callable
from pathlib import Path

from ise_graph.runtime import files
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import ExistsError, InputError, NotFoundError
from ise_graph.runtime.progress import task
from ise_graph.server.admin import ToolError, paused, replacing, run_tool
from ise_graph.server.folder import DATABASE
from ise_graph.server.local import LocalServer


def back_up(server: LocalServer, file: Path, *, replace: bool = False) -> None:
    """Write the whole database to ``file``. The server stops meanwhile."""
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"Cannot write {file}: name a file in a folder that exists, such as graph.dump.")
    if file.exists() and not replace:
        raise ExistsError(f"{file} exists. Choose another name, or add {option('replace', True)}.")
    if not server.folder.has_database():
        raise NotFoundError(f"There is no local database in {server.home} to back up. Check ISE_HOME.")
    with files.replacing(file, private=True) as new, paused(server):
        try:
            _dump(server, new)
        except ToolError:
            # A killed server left its database unrecovered, which a start mends.
            server.start()
            server.stop()
            _dump(server, new)


def restore(server: LocalServer, file: Path, expendable: Callable[[], bool]) -> None:
    """Replace the database with a backup, once that has been unpacked whole, if ``expendable()``."""
    with file.open("rb") as stream, replacing(server, expendable) as staged, task("Restoring"):
        try:
            run_tool(server.folder, staged.folder.path, ["load", DATABASE, "--from-stdin"], stdin=stream)
            run_tool(server.folder, staged.folder.path, ["info", DATABASE])
        except ToolError as error:
            raise InputError(
                f"{file} is not a whole backup that Neo4j {server.folder.release().version} can open, "
                f"so nothing was changed. {error}"
            ) from error


def _dump(server: LocalServer, file: Path) -> None:
    with file.open("wb") as stream, task("Backing up"):
        run_tool(server.folder, server.folder.path, ["dump", DATABASE, "--to-stdout"], stdout=stream)
