"""``ise sync``."""

import shlex
from typing import Any

import click

from ise_graph.cli.connection import connect, connection_options
from ise_graph.cli.options import options_of
from ise_graph.cli.output import json_option, print_json, say
from ise_graph.cli.reading import as_arguments, as_source, file_options
from ise_graph.options.jobs import Syncing
from ise_graph.runtime.errors import listing


@click.command()
@click.argument("name")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@options_of(Syncing)
@file_options
@json_option
@connection_options
def sync(name: str, files: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Bring a corpus in step with its source: add, replace and remove documents.

    The source is the query or the files that it was loaded from. One that is given here takes their place.
    What you did with `ise add` and `ise remove` stays done.
    """
    summary = connect().graph(name).sync(as_source(files) or None, **as_arguments(options))
    if as_json:
        print_json(summary)
        return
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
        warm = "" if summary["run"] is None else " --warm-start"
        say(f"Next: `ise embed {shlex.quote(name)} --if-changed{warm}`.", "dim")
