"""``ise load``, ``ise embed``, and ``ise run``, which does both."""

import shlex
import time
from collections.abc import Callable, Mapping
from typing import Any

import click

import ise_graph as ise
from ise_graph.cli.connection import connect, corpus_command, corpus_names, database_command, ray_option
from ise_graph.cli.failures import FAILURES, explained
from ise_graph.cli.options import combined, options_of
from ise_graph.cli.output import Frame, exit_if_json, print_json, print_notes, print_table, say, wants_json
from ise_graph.cli.reading import as_arguments, as_source, file_options, token_options
from ise_graph.options.jobs import NOT_FOR_UPDATE, Finishing, Loading, Retraining
from ise_graph.options.questions import Finding
from ise_graph.options.training import Training
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

_CHANGES_SHOWN = 20

_load_options = combined(
    click.argument("files", nargs=-1, metavar="FILE..."), options_of(Loading), file_options, token_options
)
_all_option = click.option(
    "--all", "every", is_flag=True, help="Every corpus. One that fails does not stop the others."
)
finishing_options = options_of(Finishing, Finding, without=("threshold", "seed"))


@database_command
@_load_options
@options_of(Training, without=("preset", "seed"))
@finishing_options
@ray_option
def run(files: tuple[str, ...], **options: Any) -> None:
    """Do the whole job: load files into Neo4j, train, publish the vectors, and find the meanings.

    What is not given comes from the preset. FILE may be a folder, or - for standard input.
    """
    from ise_graph.graph.embedding import summary_of

    started = time.monotonic()
    graph = ise.run(as_source(files) or None, db=connect(), **as_arguments(options))
    summary = graph.status() | summary_of(graph.runs()["training"].iloc[-1], started)
    exit_if_json(summary)
    _describe_corpus(summary)
    _describe_run(summary)
    name = shlex.quote(graph.name)
    say(f"Try `ise meanings {name} WORD`, `ise compare {name} A B` or `ise report {name}`.", "dim")


@database_command
@_load_options
@ray_option
def load(files: tuple[str, ...], **options: Any) -> None:
    """Load files, or what a query returns, into Neo4j as a graph, without training."""
    summary = ise.load(as_source(files) or None, db=connect(), **as_arguments(options)).status()
    exit_if_json(summary)
    _describe_corpus(summary)
    say(f"Next: `ise embed {shlex.quote(summary['name'])}`.", "dim")


@corpus_command
def compact(name: str) -> None:
    """Make a stored corpus compact, as if it had been loaded with --compact.

    Its vectors, its meanings and your edits stay.
    """
    exit_if_json(connect().graph(name).compact())
    say(f"{name} is compact: only its heavy context edges are relationships.")


@database_command
@click.argument("name", required=False)
@_all_option
@options_of(Retraining)
@ray_option
def embed(name: str | None, every: bool, **options: Any) -> None:
    """Train on the graph as it is in Neo4j, and publish the vectors.

    The preset, vector size, negatives and learning rate stay as in the published run unless given.
    """
    _for_each(name, every, lambda graph: graph.embed(**options))


@database_command
@click.argument("name", required=False)
@_all_option
@options_of(Training, without=NOT_FOR_UPDATE)
def update(name: str | None, every: bool, **options: Any) -> None:
    """Do a whole night: sync with the source, follow the meanings, train, publish, and say what changed.

    If nothing is new, nothing is trained. After any failure, run it again.
    """
    _for_each(name, every, lambda graph: graph.update(**options))


@corpus_command
@click.option("--since", type=int, metavar="RUN", help="Compare with this run. Default: the one before.")
@click.option("--run", type=int, metavar="RUN", help="Default: the published one.")
def changes(name: str, **runs: Any) -> None:
    """Say what changed with a run: new meanings, new words, and shares that moved beyond chance."""
    table = connect().graph(name).changes(**runs)
    print_notes(table)
    exit_if_json(table)
    if (about := About.of(table)).since:
        _describe_changes(table, f"from run {about.since} to run {about.run}")


def _for_each(name: str | None, every: bool, job: Callable[["ise.Graph"], dict[str, Any]]) -> None:
    if every == (name is not None):
        raise InputError("Give either a corpus's name or --all.")
    database = connect()
    names = corpus_names(database) if name is None else [name]
    summaries, failures = [], []
    for each in names:
        try:
            summaries.append(job(database.graph(each)))
            if not wants_json():
                _describe_run(summaries[-1])
        except FAILURES as failure:
            if not every:
                raise
            failures.append(error := explained(failure))
            log.error(f"{each}: {error}")
            summaries.append({"name": each, "error": str(error), "exit_code": error.exit_code})
    if wants_json():
        print_json(summaries if every else summaries[0])
    if failures:
        raise type(failures[0])(f"{len(failures)} of {len(names)} corpora failed. The first: {failures[0]}")


def _describe_corpus(summary: Mapping[str, Any]) -> None:
    say(
        "{name}: {documents:,} documents, {tokens:,} tokens, {words:,} words, {identities:,} identities, "
        "{senses:,} senses, {edges:,} edges.".format_map(summary)
    )


def _describe_run(summary: Mapping[str, Any]) -> None:
    import pandas as pd

    if "added" in summary:
        say("{name}: {added:,} added, {replaced:,} replaced, {removed:,} removed.".format_map(summary))
    if not summary["trained"]:
        say("{name}: the graph is as run {run} saw it, so there is nothing to do.".format_map(summary))
    else:
        done = "{name}: published run {run}, {vector_size} dimensions from {samples:,} samples"
        say(done.format_map(summary) + ("." if summary["loss"] is None else f", loss {summary['loss']:.3f}."))
    if "changes" in summary and (summary["trained"] or summary["changes"]):
        _describe_changes(pd.DataFrame(summary["changes"], dtype=object), "with this run")
    elif summary.get("moved"):
        print_table(summary["moved"], title="Senses that moved most, for their counts")


def _describe_changes(table: Frame, when: str) -> None:
    if table.empty:
        say(f"Nothing changed beyond chance {when}.")
        return
    print_table(table[:_CHANGES_SHOWN], title=f"Changes {when}")
    say("Shares are of the earlier and of the new documents: for a meaning, of those with the word.", "dim")
    if len(table) > _CHANGES_SHOWN:
        say(f"{len(table) - _CHANGES_SHOWN:,} more are not shown. --json gives all.", "dim")
