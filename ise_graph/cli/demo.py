"""``ise demo``: the whole job, on text that is already on the machine."""

import click

from ise_graph.cli.connection import connect, connection_options
from ise_graph.cli.output import json_option, print_json, print_table, say

_WORDS = ("degree", "kernel", "tree")
_NEXT = """
  ise senses demo power                       another word
  ise similar demo degree graphs --across     the nearest senses in other fields
  ise compare demo graphs learning            the words that two fields use differently
  ise query                                   the Cypher library
  ise report demo                             a map of senses, as one HTML file
  ise run FILE --name NAME                    your own text
  ise server status                           how to connect other Neo4j clients"""


@click.command()
@click.option("--replace", is_flag=True, help="Load and train again, replacing any corpus named demo.")
@json_option
@connection_options
def demo(replace: bool, as_json: bool) -> None:
    """Run the whole job on the docstrings of networkx, scikit-learn, scipy and numpy.

    It stores about 2 million relationships, more than Neo4j's Aura Free holds.
    """
    from ise_graph import run_demo

    graph = run_demo(db=connect(), replace=replace)
    status = graph.status()

    tables = {word: graph.senses(word, topn=4, limit=4) for word in _WORDS}
    if as_json:
        print_json({**status, "examples": tables})
        return
    say(
        "{documents:,} docstrings from {identities} fields: "
        "{tokens:,} tokens, {senses:,} senses, {edges:,} edges.".format_map(status)
    )
    for word, table in tables.items():
        say()
        print_table(table[["identity", "count", "contexts", "nearest"]], title=word)
    say("\nThese tables came from Cypher. Try next:", "bold")
    say(_NEXT.lstrip("\n"))
