"""Commands that use a database, and the options that say which Neo4j and which Ray cluster."""

from collections.abc import Callable

import click

import ise_graph as ise
from ise_graph.cli.output import json_option

_HELP = {
    "uri": "Your Neo4j server. Default: NEO4J_URI, else the local server.",
    "username": "Default: NEO4J_USERNAME. The password comes from NEO4J_PASSWORD only.",
    "database": "Default: NEO4J_DATABASE, else the user's home database.",
}


def with_connection(command: click.Command) -> click.Command:
    """Add --uri, --username and --database, which ``connect`` then uses."""
    for name, text in _HELP.items():
        command = click.option(f"--{name}", help=text, expose_value=False, callback=_remember)(command)
    return command


def database_command(function: Callable[..., None]) -> click.Command:
    """A command that may ``connect``, and has --json."""
    return with_connection(json_option(click.command()(function)))


def corpus_command(function: Callable[..., None]) -> click.Command:
    """Such a command whose first argument is a corpus's name."""
    return database_command(click.argument("name")(function))


def connect() -> "ise.Database":
    """Connect as the running command's options say. The connections close with the command."""
    from ise_graph.graph.database import connect_on_first_use

    context = click.get_current_context()
    given = dict(context.meta.get(__name__, {}))
    if "ray" in given:
        context.with_resource(ise.on_cluster(given.pop("ray")))
    return context.with_resource(connect_on_first_use(**given))


def corpus_names(database: "ise.Database") -> list[str]:
    """All but the replacements that are being loaded, whose names start with ~."""
    return [name for name in database.corpora()["name"] if not name.startswith("~")]


def _remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        context.meta.setdefault(__name__, {})[option.name] = value


ray_option = click.option(
    "--ray",
    metavar="ADDRESS",
    help="Do the work on this Ray cluster.",
    expose_value=False,
    callback=_remember,
)
