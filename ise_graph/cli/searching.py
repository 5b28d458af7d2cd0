"""``ise search``."""

from typing import Any

import click

from ise_graph.cli.connection import connect, connection_options
from ise_graph.cli.meaning_options import where_option
from ise_graph.cli.output import json_option, print_json, print_table, say
from ise_graph.runtime.progress import log


@click.command()
@click.argument("name")
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@click.option("--topn", type=int, default=10, show_default=True, help="Documents to show.")
@click.option("--identity", multiple=True, help="Count only this identity's mentions. May be repeated.")
@where_option
@json_option
@connection_options
def search(name: str, words: tuple[str, ...], topn: int, as_json: bool, **filters: Any) -> None:
    """Find the documents that use a question's words in the question's meanings."""
    filters = {key: list(values) or None for key, values in filters.items()}
    table = connect().graph(name).search(" ".join(words), topn=topn, **filters)
    for note in table.attrs["notes"]:
        log.warning(note)
    if as_json:
        print_json(table)
        return
    for word, names in table.attrs["meanings"].items():
        say(f"{word} is taken as: " + " or ".join(f"{n} {name}" for n, name in names.items()), "dim")
    shown = table[["document", "score", "identity", "passage"]]
    if table.empty:
        say("No document matches.")
    elif word := table.attrs["by_meaning"]:
        titles = [next((m["name"] for m in row if m["word"] == word), "") for row in table["meanings"]]
        for title, some in shown.groupby(lambda row: titles[row], sort=False):
            print_table(some, title=title or f"Without {word}")
    else:
        print_table(shown)
