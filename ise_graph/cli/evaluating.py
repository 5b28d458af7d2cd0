"""``ise evaluate``."""

from collections.abc import Sequence
from typing import Any

import click

from ise_graph.cli.connection import connect, connection_options
from ise_graph.cli.output import json_option, print_table
from ise_graph.cli.reading import as_arguments, as_source, file_options, token_options
from ise_graph.evaluation import BASELINES

_count = click.IntRange(min=1)


@click.command()
@click.argument("source", metavar="TRAIN")
@click.argument("tests", metavar="TEST...", nargs=-1, required=True)
@click.option(
    "--baseline",
    "baselines",
    type=click.Choice([*BASELINES, "all", "none"]),
    metavar="NAME",
    multiple=True,
    help=f"Repeat it for several: {', '.join(BASELINES)}, all or none. Default: svm.",
)
@click.option(
    "--identity",
    type=click.Choice(["category", "sentiment", "topic"]),
    help="What a token's identity is. Default: category, or for ratings topic.",
)
@file_options
@click.option("--test-label-file", metavar="FILE", help="As --label-file, for TEST.")
@token_options
@click.option("--threshold", type=float, help="For sentiment: the ratio above which a word is polar.")
@click.option("--topics", type=int, help="For topic identities and LDA: how many.")
@click.option("--window", type=_count, help="Contexts on each side of a token.")
@click.option("--min-count", type=_count, help="Leave out rarer words.")
@click.option("--vector-size", type=_count, help="Dimensions.")
@click.option("--samples", type=_count, help="Edge samples. Default: by the corpus's size.")
@click.option("--workers", type=_count, help="Threads. Default: every core, but one for skip-gram.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=1, show_default=True)
@json_option
@connection_options
def evaluate(source: str, tests: Sequence[str], as_json: bool, **options: Any) -> None:
    """Score classification on your files, or word similarity.

    With labeled documents in TRAIN and TEST, it trains in memory and gives micro- and macro-F1 of
    SenseClassifier ("classifier"), of the vectors alone ("ise") and of the baselines.

    Where TEST is SCWS, WordSim-353, SimLex-999 or the like, it gives Spearman's correlation and the
    coverage. TRAIN may then also be a stored corpus's name, or the folder of a saved model.
    """
    from ise_graph.evaluation.evaluating import evaluate

    print_table(
        evaluate(as_source([source])[0], as_source(tests), db=connect(), **as_arguments(options)), as_json
    )
