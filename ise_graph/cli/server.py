"""`ise server`: the local Neo4j."""

import os
import shlex
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

import click

import ise_graph as ise
from ise_graph.cli.output import exit_if_json, json_option, print_record, say, wants_json
from ise_graph.runtime.progress import log


@click.group()
def server() -> None:
    """Start, stop, back up, restore or look at the local Neo4j."""
    if os.environ.get("NEO4J_URI"):
        log.warning("NEO4J_URI is set, so other commands use that server, and not this local one.")


@server.command()
@click.option("--repair", is_flag=True, help="If the transaction log is damaged, drop it from there on.")
@json_option
def start(repair: bool) -> None:
    """Start the server. Other commands do so by themselves when they need it."""
    ise.Server().start(repair=repair)
    _show_status()


@server.command()
@json_option
def stop() -> None:
    """Stop the server. Its data stays."""
    stopped = ise.Server().stop()
    if wants_json():
        _show_status()
    else:
        say("Stopped the local server." if stopped else "The local server was not running.")


@server.command()
@json_option
def status() -> None:
    """Show whether the server runs, and how to connect other clients."""
    _show_status()


@server.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite FILE if it exists.")
def backup(file: Path, replace: bool) -> None:
    """Write the whole local database to FILE. The server stops meanwhile."""
    ise.Server().backup(file, replace=replace)
    say(f"Wrote {file}. `ise server restore {shlex.quote(str(file))}` brings it back, here or elsewhere.")


@server.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Delete all that the local database holds now.")
def restore(file: Path, replace: bool) -> None:
    """Make the backup in FILE the local database."""
    ise.Server().restore(file, replace=replace)
    say(f"Restored {file}. `ise status` shows what it holds.")


@server.command()
@click.option("--port", type=click.IntRange(0, 65535), help="Default: the one after the server's.")
@click.option("--open/--no-open", "opening", default=True, help="Open it in your web browser.")
def browser(port: int | None, opening: bool) -> None:
    """Look at the graph in Neo4j Browser, until Ctrl-C."""
    local = ise.Server()
    with local.browser(port=port) as address, suppress(KeyboardInterrupt):
        say(f"Neo4j Browser is at {address}")
        say("Log in as {username}, with the password in {password_file}".format_map(local.status()))
        say("The library's queries are under Favorites. Ctrl-C ends this; the server stays up.", "dim")
        if opening:
            webbrowser.open(address)
        while True:
            time.sleep(60)


def _show_status() -> None:
    record = ise.Server().status()
    exit_if_json(record)
    print_record({key: value for key, value in record.items() if value is not None})
    if record["state"] == "running":
        file = record["password_file"]
        say("\nAny Neo4j client connects with that address, that user and the password in that file:")
        if os.name == "nt":
            quoted = file.replace("'", "''")
            say(f"  $env:NEO4J_PASSWORD = Get-Content '{quoted}'")
        else:
            say(f'  export NEO4J_PASSWORD="$(cat {shlex.quote(file)})"')
        say(f"  cypher-shell -a {record['uri']} -u {record['username']}")
