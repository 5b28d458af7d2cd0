"""``ise load``, ``ise embed``, and ``ise run``, which does both."""

import shlex
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from ise_graph.cli.connection import connect, connection_options, detach_option
from ise_graph.cli.meaning_options import job_options as meaning_job_options
from ise_graph.cli.options import combined
from ise_graph.cli.output import json_option, print_json, print_table, say
from ise_graph.cli.reading import as_arguments, file_options, read_corpus, token_options
from ise_graph.cli.syncing import cypher_option
from ise_graph.corpus.presets import PRESETS
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError, IseError
from ise_graph.runtime.progress import log

if TYPE_CHECKING:
    import pandas as pd

    from ise_graph.graph import Graph

_CHANGES_SHOWN = 20
_RECOGNIZING = ("identity", "threshold", "topics", "iterations")
_LOADING = (*_RECOGNIZING, "window", "min_count", "min_edge_weight", "compact", "replace", "detach")
_TRAINING = ("vector_size", "samples", "negative", "learning_rate", "seed", "workers")
_count = click.IntRange(min=1)

_load_options = combined(
    click.argument("files", nargs=-1, metavar="FILE..."),
    cypher_option,
    click.option("--name", help="The corpus's name. Default: the first file's."),
    click.option(
        "--identity",
        type=click.Choice(["category", "sentiment", "topic", "tags"]),
        help="What a token's identity is. Default: category, or tags if the file has them.",
    ),
    click.option("--replace", is_flag=True, help="Replace a corpus of this name, once the new one is whole."),
    detach_option,
    file_options,
    token_options,
    click.option("--threshold", type=float, help="For sentiment: the ratio above which a word is polar."),
    click.option("--topics", type=int, help="For topic: how many."),
    click.option("--iterations", type=int, help="For topic: Gibbs sweeps."),
    click.option("--window", type=_count, help="Contexts on each side of a token."),
    click.option("--min-count", type=_count, help="Leave out rarer words."),
    click.option("--min-edge-weight", type=_count, default=1, help="Leave out lighter edges, for speed."),
    click.option(
        "--compact", is_flag=True, help="Store only the heavy edges: far faster, and the same vectors."
    ),
)
_training_options = combined(
    click.option("--vector-size", type=_count, help="Dimensions."),
    click.option("--samples", type=_count, help="Edge samples. Default: by the corpus's size."),
    click.option("--negative", type=_count, help="Negatives for each sample."),
    click.option("--learning-rate", type=float, help="At the start; it falls to zero."),
    click.option(
        "--workers", type=_count, help="Threads. The vectors do not depend on it. Default: every core."
    ),
)
_all_option = click.option(
    "--all", "every", is_flag=True, help="Every corpus. One that fails does not stop the others."
)
_job_options = combined(
    click.option("--seed", type=click.IntRange(min=0), default=1, show_default=True),
    click.option("--ray", metavar="ADDRESS", help="Do the work on this Ray cluster."),
    json_option,
    connection_options,
)


@click.command()
@_load_options
@_training_options
@meaning_job_options
@_job_options
def run(as_json: bool, **options: Any) -> None:
    """Do the whole job: load files into Neo4j, train, publish the vectors, and find the meanings.

    What is not given comes from the preset. FILE may be a folder, or - for standard input.
    """
    from ise_graph import pipeline
    from ise_graph.graph.embedding import check_training

    started = time.monotonic()
    check_training(**{key: options[key] for key in _TRAINING})  # before the files are read
    _use_cluster(options.pop("ray"))
    meanings = {key: options.pop(key) for key in ("meanings", "encoder") if key in options}
    graph = pipeline.run(**_with_corpus(**options), **meanings)
    run = graph.runs().iloc[-1]
    summary = {
        **graph.status(),
        "trained": True,
        **{key: run["training"][key] for key in ("seed", "samples", "warm_start")},
        "loss": next(reversed(run["training"]["loss"]), None),
        "seconds": round(time.monotonic() - started, 1),
        "moved": [],
    }
    if as_json:
        print_json(summary)
        return
    _describe_corpus(summary)
    _describe_run(summary)
    name = shlex.quote(graph.name)
    say(
        f"Try `ise meanings {name} WORD`, `ise compare {name} A B` or `ise report {name}`.",
        "dim",
    )


@click.command()
@_load_options
@_job_options
def load(as_json: bool, ray: str | None, **options: Any) -> None:
    """Load files, or what a query returns, into Neo4j as a graph, without training."""
    from ise_graph import pipeline

    _use_cluster(ray)
    summary = pipeline.load(**_with_corpus(**options)).status()
    if as_json:
        print_json(summary)
        return
    _describe_corpus(summary)
    say(f"Next: `ise embed {shlex.quote(summary['name'])}`.", "dim")


@click.command()
@click.argument("name")
@json_option
@connection_options
def compact(name: str, as_json: bool) -> None:
    """Make a stored corpus compact, as if it had been loaded with --compact.

    Its vectors, its meanings and your edits stay.
    """
    summary = connect().graph(name).compact()
    if as_json:
        print_json(summary)
    else:
        say(f"{name} is compact: only its heavy context edges are relationships.")


@click.command()
@click.argument("name", required=False)
@_all_option
@click.option("--warm-start", is_flag=True, help="Continue from the published vectors, with fewer samples.")
@click.option("--if-changed", is_flag=True, help="Do nothing if the graph and options are as last time.")
@click.option("--preset", type=click.Choice(list(PRESETS)), help="Train with this set of defaults.")
@_training_options
@_job_options
def embed(name: str | None, every: bool, ray: str | None, as_json: bool, **options: Any) -> None:
    """Train on the graph as it is in Neo4j, and publish the vectors.

    The preset, vector size, negatives and learning rate stay as in the published run unless given.
    """
    if click.get_current_context().get_parameter_source("seed") is click.core.ParameterSource.DEFAULT:
        del options["seed"]  # so that --if-changed does not take it for a new choice
    _use_cluster(ray)
    _for_each(name, every, as_json, lambda graph: graph.embed(**options))


@click.command()
@click.argument("name", required=False)
@_all_option
@click.option("--samples", type=_count, help="Edge samples. Default: by the corpus's size and what is new.")
@click.option("--workers", type=_count, help="Threads. Default: every core.")
@json_option
@connection_options
def update(name: str | None, every: bool, as_json: bool, **options: Any) -> None:
    """Do a whole night: sync with the source, follow the meanings, train, publish, and say what changed.

    If nothing is new, nothing is trained. After any failure, run it again.
    """
    _for_each(name, every, as_json, lambda graph: graph.update(**options))


@click.command()
@click.argument("name")
@click.option("--since", type=int, metavar="RUN", help="Compare with this run. Default: the one before.")
@click.option("--run", type=int, metavar="RUN", help="Default: the published one.")
@json_option
@connection_options
def changes(name: str, as_json: bool, **runs: Any) -> None:
    """Say what changed with a run: new meanings, new words, and shares that moved beyond chance."""
    table = connect().graph(name).changes(**runs)
    for note in About.of(table).notes:
        log.warning(note)
    if as_json:
        print_json(table)
    elif (about := About.of(table)).since:
        _describe_changes(table, f"from run {about.since} to run {about.run}")


def _for_each(name: str | None, every: bool, as_json: bool, job: Callable[["Graph"], dict[str, Any]]) -> None:
    if every == (name is not None):
        raise InputError("Give either a corpus's name or --all.")
    database = connect()
    # A name that starts with ~ is a replacement being loaded.
    names = [name] if name is not None else [each for each in database.corpora()["name"] if each[0] != "~"]
    summaries, failures = [], []
    for each in names:
        try:
            summaries.append(job(database.graph(each)))
            if not as_json:
                _describe_run(summaries[-1])
        except IseError as error:
            if not every:
                raise
            log.error(f"{each}: {error}")
            summaries.append({"name": each, "error": str(error), "exit_code": error.exit_code})
            failures.append(error)
    if as_json:
        print_json(summaries if every else summaries[0])
    if failures:
        raise type(failures[0])(f"{len(failures)} of {len(names)} corpora failed. The first: {failures[0]}")


def _with_corpus(
    files: Sequence[str], name: str | None, cypher: str | None, **options: Any
) -> dict[str, Any]:
    """The pipeline's arguments, with the files read."""
    from ise_graph.graph.jobs import corpus_name, implied_identity

    name = corpus_name(files or None, name, cypher)
    passed = {key: options.pop(key) for key in (*_LOADING, *_TRAINING) if key in options}
    identity = implied_identity(**{key: passed[key] for key in _RECOGNIZING})
    options["need_labels"] = identity not in ("topic", "tags")
    source = (
        {"source": read_corpus(files, **options)} if files else {"cypher": cypher, **as_arguments(options)}
    )
    return {**source, "name": name, "db": connect(), **passed}


def _use_cluster(address: str | None) -> None:
    if address is not None:
        from ise_graph.cluster import on_cluster

        click.get_current_context().with_resource(on_cluster(address))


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
        return
    say(
        "{name}: published run {run}, {vector_size} dimensions from {samples:,} samples".format_map(summary)
        + ("." if summary["loss"] is None else f", loss {summary['loss']:.3f}.")
    )
    if "changes" in summary:
        _describe_changes(pd.DataFrame(summary["changes"], dtype=object), "with this run")
    elif summary["moved"]:
        print_table(pd.DataFrame(summary["moved"]), title="Senses that moved most, for their counts")


def _describe_changes(table: "pd.DataFrame", when: str) -> None:
    if table.empty:
        say(f"Nothing changed beyond chance {when}.")
        return
    print_table(table[:_CHANGES_SHOWN], title=f"Changes {when}")
    say("Shares are of the earlier and of the new documents: for a meaning, of those with the word.", "dim")
    if len(table) > _CHANGES_SHOWN:
        say(f"{len(table) - _CHANGES_SHOWN:,} more are not shown. --json gives all.", "dim")
