"""`ise server`: the local Neo4j."""

import os
import shlex
from pathlib import Path

import click

from ise_graph.cli.output import json_option, print_record, say
from ise_graph.runtime.errors import ExistsError
from ise_graph.runtime.progress import log


@click.group()
def server() -> None:
    """Start, stop, back up or restore the local Neo4j."""
    if os.environ.get("NEO4J_URI"):
        log.warning("NEO4J_URI is set, so other commands use that server, and not this local one.")


@server.command()
@json_option
def start(as_json: bool) -> None:
    """Start the server. Other commands do so by themselves when they need it."""
    from ise_graph.server import LocalServer

    LocalServer().start()
    _show_status(as_json)


@server.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the server. Its data stays."""
    from ise_graph.server import LocalServer

    stopped = LocalServer().stop()
    if as_json:
        _show_status(as_json)
    else:
        say("Stopped the local server." if stopped else "The local server was not running.")


@server.command()
@json_option
def status(as_json: bool) -> None:
    """Show whether the server runs, and how to connect other clients."""
    _show_status(as_json)


@server.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite FILE if it exists.")
def backup(file: Path, replace: bool) -> None:
    """Write the whole local database to FILE. The server stops meanwhile."""
    from ise_graph.server import LocalServer
    from ise_graph.server.backup import back_up

    back_up(LocalServer(), file, replace=replace)
    say(f"Wrote {file}. `ise server restore {shlex.quote(str(file))}` brings it back, here or elsewhere.")


@server.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Delete all that the local database holds now.")
def restore(file: Path, replace: bool) -> None:
    """Make the backup in FILE the local database."""
    from ise_graph.server import LocalServer
    from ise_graph.server.backup import restore
    from ise_graph.store.bulk import is_blank

    local = LocalServer()

    def expendable() -> bool:
        if replace or is_blank(local):
            return True
        raise ExistsError(
            f"The local database in {local.home} holds data, which a restore would delete. Add --replace, "
            "after `ise server backup` if you may want it again; or set ISE_HOME to another folder."
        )

    restore(local, file, expendable)
    say(f"Restored {file}. `ise status` shows what it holds.")


def _show_status(as_json: bool) -> None:
    from ise_graph.server import LocalServer

    record = LocalServer().status()
    print_record({key: value for key, value in record.items() if as_json or value is not None}, as_json)
    if not as_json and record["state"] == "running":
        file = record["password_file"]
        say("\nAny Neo4j client connects with that address, that user and the password in that file:")
        if os.name == "nt":
            quoted = file.replace("'", "''")
            say(f"  $env:NEO4J_PASSWORD = Get-Content '{quoted}'")
        else:
            say(f'  export NEO4J_PASSWORD="$(cat {shlex.quote(file)})"')
        say(f"  cypher-shell -a {record['uri']} -u {record['username']}")
