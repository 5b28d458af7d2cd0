"""The options that say which Neo4j to use."""

from typing import TYPE_CHECKING

import click

from ise_graph.cli.options import Command

if TYPE_CHECKING:
    from ise_graph.graph import Database

_HELP = {
    "uri": "Your Neo4j server. Default: NEO4J_URI, else the local server.",
    "username": "Default: NEO4J_USERNAME. The password comes from NEO4J_PASSWORD only.",
    "database": "Default: NEO4J_DATABASE, else the user's home database.",
}


def connection_options(command: Command) -> Command:
    """Add --uri, --username and --database, which ``connect`` then uses."""
    for name, text in reversed(_HELP.items()):
        command = click.option(f"--{name}", help=text, expose_value=False, callback=_remember)(command)
    return command


def connect() -> "Database":
    """Connect as the running command's options say. The connection closes with the command."""
    from ise_graph.graph.database import connect_on_first_use

    context = click.get_current_context()
    return context.with_resource(connect_on_first_use(**context.meta.get(__name__, {})))


def _remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        context.meta.setdefault(__name__, {})[option.name] = value
