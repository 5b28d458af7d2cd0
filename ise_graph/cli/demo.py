"""``ise demo``: the whole job, on text that is already on the machine."""

import click

from ise_graph.cli.connection import connect, connection_options
from ise_graph.cli.output import json_option, print_json, print_table, say
from ise_graph.errors import ExistsError
from ise_graph.progress import log, task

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
    from ise_graph import pipeline
    from ise_graph.demo import COLUMNS, NAME, docstrings, is_demo
    from ise_graph.loaders import read

    database = connect()
    ready = [] if database._is_new() else database.corpora().query("state == 'ready'")["name"].tolist()
    if replace or NAME not in ready:
        with task("Reading docstrings"):
            corpus = read(
                docstrings(), text=COLUMNS["text"], label=COLUMNS["label"], id=COLUMNS["id"], language="en"
            )
        graph = pipeline.load(database, NAME, corpus, pipeline.Loading(replace=replace))
    elif is_demo((graph := database.graph(NAME))._record()["columns"]):
        log.info("The demo is already loaded; --replace makes it anew.")
    else:
        raise ExistsError("A corpus of your own is named 'demo'. `ise demo --replace` would delete it.")
    if graph._record()["copied_run"] is None:  # new, or cut short
        pipeline.embed(graph, if_changed=True)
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
