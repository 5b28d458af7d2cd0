"""``ise add``, ``ise remove`` and ``ise sync``."""

import shlex
from collections.abc import Mapping
from typing import Any

import click

import ise_graph as ise
from ise_graph.cli.connection import connect, corpus_command
from ise_graph.cli.options import options_of
from ise_graph.cli.output import exit_if_json, say
from ise_graph.cli.reading import as_arguments, as_source, file_options
from ise_graph.options.jobs import Changing, Syncing
from ise_graph.runtime.errors import InputError, listing


@corpus_command
@click.argument("files", nargs=-1, metavar="FILE...")
@file_options
@options_of(Changing)
def add(name: str, files: tuple[str, ...], **options: Any) -> None:
    """Add documents to a corpus, or replace those that have the same id.

    The files are read and tokenized as the corpus was. With --refit, FILE may be left out.
    """
    if not files and not options.get("refit"):
        raise InputError("Name a file to add.")
    graph = connect().graph(name)
    if files:
        summary = graph.add_files(as_source(files), **as_arguments(options))
    else:
        nothing = ise.Corpus.from_documents([], graph.settings.tokenizer)
        summary = graph.add(nothing, **Changing.among(options))
    _report(summary, ["added", "replaced", "unchanged"])


@corpus_command
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@options_of(Changing)
def remove(name: str, ids: tuple[str, ...], **options: Any) -> None:
    """Remove documents from a corpus. A sync does not bring them back.

    An id that is not there is reported, and is no error.
    """
    _report(connect().graph(name).remove(ids, **options), ["removed"])


@corpus_command
@click.argument("files", nargs=-1, metavar="[FILE]...")
@options_of(Syncing)
@file_options
def sync(name: str, files: tuple[str, ...], **options: Any) -> None:
    """Bring a corpus in step with its source: add, replace and remove documents.

    The source is the query or the files that it was loaded from. One that is given here takes their place.
    What you did with `ise add` and `ise remove` stays done.
    """
    summary = connect().graph(name).sync(as_source(files) or None, **as_arguments(options))
    exit_if_json(summary)
    done = "{added:,} added, {replaced:,} replaced, {removed:,} removed, {unchanged:,} unchanged"
    if summary["kept"]:
        done += "; {kept:,} kept as you added them"
    if summary["held_back"]:
        done += "; {held_back:,} left out as you removed them"
    if summary["linked"] or summary["unlinked"]:
        done += "; {linked:,} links made, {unlinked:,} deleted"
    if summary["dry_run"]:
        say(f"{name}, if it were synced: {done.format_map(summary)}.")
        for outcome, ids in summary["ids"].items():
            if ids:
                say(f"  {outcome}: {listing(ids, 10)}")
        return
    say(f"{name}: {done.format_map(summary)}. It has {summary['documents']:,} documents.")
    if any(summary["ids"].values()):
        _say_next(summary)


def _report(summary: Mapping[str, Any], counts: list[str]) -> None:
    exit_if_json(summary)
    done = [f"{summary[key]:,} {key}" for key in counts] + ["identities refitted"] * summary["refitted"]
    sizes = "{documents:,} documents, {senses:,} senses and {edges:,} edges".format_map(summary)
    say(f"{summary['name']}: {', '.join(done)}. It has {sizes}.")
    if summary["refitted"] or any(summary[key] for key in counts if key != "unchanged"):
        _say_next(summary)


def _say_next(summary: Mapping[str, Any]) -> None:
    warm = "" if summary["run"] is None else " --warm-start"
    say(f"Next: `ise embed {shlex.quote(summary['name'])} --if-changed{warm}`.", "dim")
