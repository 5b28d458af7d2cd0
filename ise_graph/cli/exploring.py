"""``ise senses``, ``ise similar`` and ``ise query``."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ise_graph.cli.connection import connect, corpus_command, database_command
from ise_graph.cli.options import options_of
from ise_graph.cli.output import exit_if_json, print_table, say, wants_json
from ise_graph.options.questions import Nearest
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_SENSES_SHOWN = 20
_FEW_MENTIONS = 30


@corpus_command
@click.argument("word")
@click.option("--topn", type=int, default=6, show_default=True, help="Words in each list.")
@click.option("--limit", type=int, help=f"Senses to show. Default: {_SENSES_SHOWN}, or all with --json.")
def senses(name: str, word: str, topn: int, limit: int | None) -> None:
    """Show what a word means to each identity.

    For each sense: its count, the contexts that mark it, and the nearest words of the same identity.
    """
    graph = connect().graph(name)
    limit = _SENSES_SHOWN if limit is None and not wants_json() else limit
    table = graph.senses(word, topn=topn, limit=limit)
    exit_if_json(table)
    print_table(table.drop(columns=["share", "per_million"]), title=f"{word} in {name}")
    if (hidden := len(graph.query("senses", word=word)) - len(table)) > 0:
        say(f"{hidden:,} rarer senses are not shown; see --limit. `ise meanings` says what they mean.", "dim")
    if table["count"].min() < _FEW_MENTIONS:
        say(f"Lists that rest on fewer than {_FEW_MENTIONS} mentions are largely chance.", "dim")


@corpus_command
@click.argument("word")
@click.argument("identity", required=False)
@click.option("--identity", "named_identity", help="The same as IDENTITY.")
@options_of(Nearest, without=["seed"])
@click.option(
    "--stability",
    type=int,
    metavar="N",
    help="Retrain N times on resampled documents, and show how often each neighbor recurs.",
)
@click.option("--seed", type=int, default=1, show_default=True, help="For --stability.")
def similar(
    name: str,
    word: str,
    identity: str | None,
    named_identity: str | None,
    stability: int | None,
    seed: int,
    **options: Any,
) -> None:
    """List the senses nearest to a word's sense, or to one of its meanings.

    Without IDENTITY, the word's commonest sense is used.
    """
    graph = connect().graph(name)
    identity = named_identity if identity is None else identity
    if "meaning" in options:
        if stability is not None:
            raise InputError("--stability retrains senses, and does not apply to --meaning.")
        table = graph.most_similar(word, identity, **options)
        about = About.of(table)
        [(number, title)] = (about.meanings or {})[about.word].items()
        print_table(table, title=f"Nearest to {about.word} {number} ({title})")
        return
    options = {key: value for key, value in options.items() if key not in ("threshold", "encoder")}
    if identity is None:
        identities = graph.query("senses", word=word)["identity"].tolist()
        identity = identities[0]
        if len(identities) > 1:
            log.warning(f"{word!r} has {len(identities)} senses; this is the commonest, in {identity!r}.")
    if stability is None:
        table = graph.most_similar(word, identity, **options)
    else:
        table = graph.stability(word, identity, runs=stability, seed=seed, **options)
    print_table(table, title=f"Nearest to {word} in {identity}")


@database_command
@click.argument("arguments", nargs=-1, metavar="[[NAME] QUERY [KEY=VALUE]...]")
@click.option(
    "--param", "-p", "assignments", metavar="KEY=VALUE", multiple=True, help="The same as KEY=VALUE."
)
@click.option("--show", is_flag=True, help="Print a named query's Cypher, to paste into Neo4j Browser.")
@click.option("--write", is_flag=True, help="Let your Cypher change the database.")
def query(arguments: Sequence[str], assignments: Sequence[str], show: bool, write: bool) -> None:
    """Run a query of the library, or your own Cypher. Without --write, it may only read.

    QUERY is a name from the library, a .cypher file, a statement, or - for standard input. The corpus
    NAME becomes $corpus. With no arguments, the library is listed.

    \b
      ise query demo similar word=degree identity=graphs
      ise query "MATCH (c:Corpus) RETURN c.name, c.senses"
    """
    from ise_graph.graph.library import library

    positional = [argument for argument in arguments if not _ASSIGNMENT.fullmatch(argument)]
    parameters = _parameters([*filter(_ASSIGNMENT.fullmatch, arguments), *assignments])
    if not positional:
        rows = [(named.name, named.usage, named.purpose) for named in library().values()]
        print_table(rows, columns=["query", "parameters", "purpose"])
        return
    if len(positional) > 2:
        raise InputError("Give a corpus and a query, then parameters as KEY=VALUE. Put Cypher in quotes.")
    text = _query_text(positional[-1])
    name = positional[0] if len(positional) == 2 else parameters.pop("corpus", None)
    if show:
        click.echo(library()[text].text if text in library() else text)
    elif name is not None:
        graph = connect().graph(name)
        run = graph.write if write and text not in library() else graph.query
        print_table(run(text, **parameters))
        if text in library() and (reading := library()[text].reading):
            say(f"\n{reading}", "dim")
    elif re.fullmatch(r"[\w.-]*", text):
        raise InputError("Give a corpus and then a query: `ise query NAME QUERY`. `ise query` lists them.")
    else:
        database = connect()
        print_table((database.write if write else database.query)(text, **parameters))


def _query_text(argument: str) -> str:
    from ise_graph.graph.library import library

    if argument == "-":
        return sys.stdin.read()
    if not argument.endswith((".cypher", ".cql")):
        return argument
    try:
        text = Path(argument).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{argument} is not UTF-8 ({error}). Save it as UTF-8.") from error
    # A file of the library runs as it does by name, with its defaults.
    return next((named.name for named in library().values() if named.text == text), text)


def _parameters(assignments: Sequence[str]) -> dict[str, Any]:
    """Values are JSON where they parse as it, but a word or an identity such as 1984 stays text."""
    from ise_graph.graph.library import IDENTITIES, WORDS

    parameters = {}
    for assignment in assignments:
        if not (match := _ASSIGNMENT.fullmatch(assignment)):
            raise InputError(f"{assignment!r} is not a parameter. Write it as KEY=VALUE.")
        key, text = match.groups()
        try:
            value = text if key in ("corpus", *WORDS, *IDENTITIES) else json.loads(text, parse_constant=str)
        except ValueError:
            value = text
        parameters[key] = text if value is None else value
    return parameters
