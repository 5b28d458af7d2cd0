"""``ise add`` and ``ise remove``."""

import shlex
from collections.abc import Mapping
from typing import Any

import click

from ise_graph.cli.connection import connect, connection_options
from ise_graph.cli.options import options_of
from ise_graph.cli.output import json_option, print_json, say
from ise_graph.cli.reading import as_arguments, as_source, file_options
from ise_graph.options.jobs import Changing
from ise_graph.runtime.errors import InputError


@click.command()
@click.argument("name")
@click.argument("files", nargs=-1, metavar="FILE...")
@file_options
@options_of(Changing)
@json_option
@connection_options
def add(name: str, files: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Add documents to a corpus, or replace those that have the same id.

    The files are read and tokenized as the corpus was. With --refit, FILE may be left out.
    """
    from ise_graph.corpus.corpus import Corpus

    if not files and not options.get("refit"):
        raise InputError("Name a file to add.")
    graph = connect().graph(name)
    if files:
        summary = graph.add_files(as_source(files), **as_arguments(options))
    else:
        summary = graph.add(Corpus.from_documents([], graph.settings.tokenizer), **Changing.among(options))
    _report(summary, ["added", "replaced", "unchanged"], as_json)


@click.command()
@click.argument("name")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@options_of(Changing)
@json_option
@connection_options
def remove(name: str, ids: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Remove documents from a corpus. A sync does not bring them back.

    An id that is not there is reported, and is no error.
    """
    _report(connect().graph(name).remove(ids, **options), ["removed"], as_json)


def _report(summary: Mapping[str, Any], counts: list[str], as_json: bool) -> None:
    if as_json:
        print_json(summary)
        return
    done = [f"{summary[key]:,} {key}" for key in counts] + ["identities refitted"] * summary["refitted"]
    sizes = "{documents:,} documents, {senses:,} senses and {edges:,} edges".format_map(summary)
    say(f"{summary['name']}: {', '.join(done)}. It has {sizes}.")
    if summary["refitted"] or any(summary[key] for key in counts if key != "unchanged"):
        warm = "" if summary["run"] is None else " --warm-start"
        say(f"Next: `ise embed {shlex.quote(summary['name'])}{warm}`.", "dim")
