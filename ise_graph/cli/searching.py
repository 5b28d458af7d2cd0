"""``ise search``."""

from typing import Any

import click

from ise_graph.cli.connection import connect, corpus_command
from ise_graph.cli.options import options_of
from ise_graph.cli.output import exit_if_json, print_notes, print_table, say
from ise_graph.options.questions import Searching
from ise_graph.runtime.about import About


@corpus_command
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@options_of(Searching)
def search(name: str, words: tuple[str, ...], **options: Any) -> None:
    """Find the documents that use a question's words in the question's meanings."""
    table = connect().graph(name).search(" ".join(words), **options)
    print_notes(table)
    exit_if_json(table)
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
