"""``ise status``, ``ise runs``, ``ise rollback`` and ``ise drop``."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from ise_graph.cli.connection import connect, corpus_command, database_command
from ise_graph.cli.options import options_of
from ise_graph.cli.output import print_json, print_record, print_result, print_table, say
from ise_graph.options.jobs import Detaching
from ise_graph.runtime.errors import InputError, StateError

if TYPE_CHECKING:
    from ise_graph.graph import Database


@database_command
@click.argument("name", required=False)
@click.option("--check", is_flag=True, help="Verify the graph against its documents, and name what differs.")
def status(name: str | None, check: bool, as_json: bool) -> None:
    """List the corpora, or describe one."""
    database = connect()
    if check:
        _check(database, database.corpora()["name"].tolist() if name is None else [name], as_json)
    elif name is not None:
        print_record(database.graph(name).status(), as_json)
    elif (table := database.corpora()).empty and not as_json:
        say("No corpus yet. Try `ise demo`, or `ise run FILE --name NAME`.")
    else:
        print_table(table, as_json)


@corpus_command
def runs(name: str, as_json: bool) -> None:
    """List a corpus's training runs.

    --json adds each run's settings, loss history and versions.
    """
    table = connect().graph(name).runs()
    print_table(table if as_json else table.drop(columns=["fingerprint", "training", "versions"]), as_json)


@corpus_command
def rollback(name: str, as_json: bool) -> None:
    """Publish the run before the current one again."""
    run = connect().graph(name).rollback()
    print_result({"name": name, "run": run}, as_json, f"{name} now answers with run {run}.")


@corpus_command
@click.option("--yes", "-y", is_flag=True, help="Do not ask. Without a terminal, this is required.")
@options_of(Detaching)
def drop(name: str, yes: bool, as_json: bool, **options: Any) -> None:
    """Delete a corpus, with its vectors and runs."""
    database = connect()
    if not yes and name in set(database.corpora()["name"]):
        if not sys.stdin.isatty():
            raise InputError(f"There is no terminal to ask on, so {name!r} stays. Give --yes to delete it.")
        click.confirm(f"Delete {name!r} for good?", abort=True, err=True)
    database.drop(name, **options)
    print_result({"name": name, "dropped": True}, as_json, f"Dropped {name}.")


def _check(database: "Database", names: Sequence[str], as_json: bool) -> None:
    import pandas as pd

    problems: list[dict[str, Any]] = []
    for name in (each for each in names if not each.startswith("~")):  # not a replacement being loaded
        try:
            table = database.graph(name).check()
        except StateError as error:
            table = pd.DataFrame([{"problem": str(error)}])
        problems += table.assign(corpus=name).to_dict("records")
        if as_json:
            continue
        if table.empty:
            say(f"{name}: every invariant holds.")
        else:
            print_table(table, title=name)
    if as_json:
        print_json(problems)
    if problems:
        raise StateError(
            "The check found problems. Edits that you meant can stay; undo the others in Cypher, "
            "or load the corpus again with --replace."
        )
