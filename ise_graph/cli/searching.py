"""``ise search``."""

from typing import Any

import click

from ise_graph.cli.connection import connect, connection_options
from ise_graph.cli.options import options_of
from ise_graph.cli.output import json_option, print_json, print_table, say
from ise_graph.options.questions import Searching
from ise_graph.runtime.about import About
from ise_graph.runtime.progress import log


@click.command()
@click.argument("name")
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@options_of(Searching)
@json_option
@connection_options
def search(name: str, words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find the documents that use a question's words in the question's meanings."""
    table = connect().graph(name).search(" ".join(words), **options)
    for note in About.of(table).notes:
        log.warning(note)
    if as_json:
        print_json(table)
        return
    for word, names in (About.of(table).meanings or {}).items():
        say(f"{word} is taken as: " + " or ".join(f"{n} {name}" for n, name in names.items()), "dim")
    shown = table[["document", "score", "identity", "passage"]]
    if table.empty:
        say("No document matches.")
    elif word := About.of(table).word:
        titles = [next((m["name"] for m in row if m["word"] == word), "") for row in table["meanings"]]
        for title, some in shown.groupby(lambda row: titles[row], sort=False):
            print_table(some, title=title or f"Without {word}")
    else:
        print_table(shown)
