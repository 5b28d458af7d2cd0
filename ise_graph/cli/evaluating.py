"""``ise evaluate``."""

from collections.abc import Sequence
from typing import Any

import click

import ise_graph as ise
from ise_graph.cli.connection import connect, database_command
from ise_graph.cli.options import options_of
from ise_graph.cli.output import print_table
from ise_graph.cli.reading import as_arguments, as_source, file_options, token_options
from ise_graph.options.evaluating import NOT_TAKEN, Evaluating
from ise_graph.options.training import Counting, Training


@database_command
@click.argument("source", metavar="TRAIN")
@click.argument("tests", metavar="TEST...", nargs=-1, required=True)
@options_of(Evaluating)
@file_options
@token_options
@options_of(Counting, Training, without=(*NOT_TAKEN, "preset"))
def evaluate(source: str, tests: Sequence[str], **options: Any) -> None:
    """Score classification on your files, or word similarity.

    With labeled documents in TRAIN and TEST, it trains in memory and gives micro- and macro-F1 of
    SenseClassifier ("classifier"), of the vectors alone ("ise") and of the baselines.

    Where TEST is SCWS, WordSim-353, SimLex-999 or the like, it gives Spearman's correlation and the
    coverage. TRAIN may then also be a stored corpus's name, or the folder of a saved model.
    """
    table = ise.evaluate(as_source([source])[0], as_source(tests), db=connect(), **as_arguments(options))
    print_table(table)
