"""``ise status``, ``ise runs``, ``ise rollback`` and ``ise drop``."""

import sys
from collections.abc import Sequence
from typing import Any

import click

import ise_graph as ise
from ise_graph.cli.connection import connect, corpus_command, corpus_names, database_command
from ise_graph.cli.options import options_of
from ise_graph.cli.output import exit_if_json, print_json, print_record, print_table, say, wants_json
from ise_graph.options.jobs import Detaching
from ise_graph.runtime.errors import InputError, StateError


@database_command
@click.argument("name", required=False)
@click.option("--check", is_flag=True, help="Verify the graph against its documents, and name what differs.")
def status(name: str | None, check: bool) -> None:
    """List the corpora, or describe one."""
    database = connect()
    if check:
        _check(database, corpus_names(database) if name is None else [name])
    elif name is not None:
        print_record(database.graph(name).status())
    elif (table := database.corpora()).empty and not wants_json():
        say("No corpus yet. Try `ise demo`, or `ise run FILE --name NAME`.")
    else:
        print_table(table)


@corpus_command
def runs(name: str) -> None:
    """List a corpus's training runs.

    --json adds each run's settings, loss history and versions.
    """
    table = connect().graph(name).runs()
    exit_if_json(table)
    print_table(table.drop(columns=["fingerprint", "training", "versions"]))


@corpus_command
def rollback(name: str) -> None:
    """Publish the run before the current one again."""
    run = connect().graph(name).rollback()
    exit_if_json({"name": name, "run": run})
    say(f"{name} now answers with run {run}.")


@corpus_command
@click.option("--yes", "-y", is_flag=True, help="Do not ask. Without a terminal, this is required.")
@options_of(Detaching)
def drop(name: str, yes: bool, **options: Any) -> None:
    """Delete a corpus, with its vectors and runs."""
    database = connect()
    if not yes and name in set(database.corpora()["name"]):
        if not sys.stdin.isatty():
            raise InputError(f"There is no terminal to ask on, so {name!r} stays. Give --yes to delete it.")
        click.confirm(f"Delete {name!r} for good?", abort=True, err=True)
    database.drop(name, **options)
    exit_if_json({"name": name, "dropped": True})
    say(f"Dropped {name}.")


def _check(database: "ise.Database", names: Sequence[str]) -> None:
    problems: list[dict[Any, Any]] = []
    for name in names:
        try:
            found = database.graph(name).check().to_dict("records")
        except StateError as error:
            found = [{"problem": str(error)}]
        problems += [row | {"corpus": name} for row in found]
        if wants_json():
            continue
        if found:
            print_table(found, title=name)
        else:
            say(f"{name}: every invariant holds.")
    if wants_json():
        print_json(problems)
    if problems:
        raise StateError(
            "The check found problems. Edits that you meant can stay; undo the others in Cypher, "
            "or load the corpus again with --replace."
        )
