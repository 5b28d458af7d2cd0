"""``ise demo``: the whole job, on text that is already on the machine."""

from typing import Any

import click

import ise_graph as ise
from ise_graph.cli.connection import connect, database_command
from ise_graph.cli.embedding import finishing_options
from ise_graph.cli.meaning_output import print_meanings
from ise_graph.cli.output import exit_if_json, print_table, say

_WORDS = ("degree", "kernel", "tree")
_MEANINGS_OF = "parallel"
_NEXT = """
  ise meanings demo phase                     another word's meanings, and who uses which
  ise concordance demo phase --sample 10      the sentences behind the numbers
  ise similar demo degree graphs --across     the nearest senses in other fields
  ise compare demo graphs learning            the words that two fields use differently
  ise query                                   the Cypher library
  ise report demo                             all of this, as one HTML file
  ise run FILE --name NAME                    your own text
  ise server browser                          look at the graph in Neo4j Browser"""


@database_command
@click.option("--replace", is_flag=True, help="Load and train again, replacing any corpus named demo.")
@click.option("--compact/--full", default=None, help="Default: full on the local server, else compact.")
@finishing_options
def demo(replace: bool, compact: bool | None, **finding: Any) -> None:
    """Run the whole job on the docstrings of networkx, scikit-learn, scipy and numpy.

    The full graph has about 2 million relationships. The compact one fits Neo4j's Aura Free.
    """
    graph = ise.run_demo(db=connect(), replace=replace, compact=compact, **finding)
    status = graph.status()

    tables = {word: graph.senses(word, topn=4, limit=4) for word in _WORDS}
    meanings = graph.meanings(_MEANINGS_OF) if status["meanings"] else None
    exit_if_json({**status, "examples": tables, "meanings": meanings})
    say(
        "{documents:,} docstrings from {identities} fields: "
        "{tokens:,} tokens, {senses:,} senses, {edges:,} edges.".format_map(status)
    )
    for word, table in tables.items():
        say()
        print_table(table[["identity", "count", "contexts", "nearest"]], title=word)
    if meanings is not None:
        say("\nThose were senses: a word as each field uses it. Meanings come from the sentences alone.\n")
        print_meanings(meanings, examples=1)
    say("\nTry next:", "bold")
    say(_NEXT.lstrip("\n"))
