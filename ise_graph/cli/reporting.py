"""``ise report``."""

import re
from pathlib import Path
from typing import Any

import click

import ise_graph as ise
from ise_graph.cli.connection import connect, with_connection
from ise_graph.cli.options import options_of
from ise_graph.cli.output import output_option, say
from ise_graph.options.reporting import NOT_FOR_PLOT, NOT_FOR_REPORT, Reporting
from ise_graph.runtime.errors import InputError, listing

_PAGES, _IMAGES = (".html", ".htm"), (".png", ".svg", ".pdf")


@with_connection
@click.command()
@click.argument("name")
@output_option("An .html file, or .png, .svg or .pdf for one plot. Default: NAME.html.")
@click.option(
    "--plot", type=click.Choice(["map", "comparison", "loss"]), help="What an image shows. Default: the map."
)
@click.option(
    "--compare",
    "groups",
    nargs=2,
    metavar="A B",
    help="A pair to compare, beside those of the largest groups.",
)
@click.option("--no-compare", is_flag=True, help="Leave out the comparisons.")
@options_of(Reporting, without=NOT_FOR_REPORT)
def report(
    name: str,
    output: Path | None,
    plot: str | None,
    groups: tuple[str, str] | None,
    no_compare: bool,
    **options: Any,
) -> None:
    """Write an offline HTML report of what words mean to whom, or one of its plots as an image."""
    output = output or Path(re.sub(r"[^\w-]+", "_", name) + (f"-{plot}.png" if plot else ".html"))
    suffix = output.suffix.lower()
    if suffix not in (_IMAGES if plot else _PAGES + _IMAGES):
        raise InputError(f"End {output} in one of {listing(_IMAGES if plot else _PAGES + _IMAGES)}.")
    if no_compare and groups:
        raise InputError("--compare and --no-compare contradict each other. Give one.")
    graph = connect().graph(name)
    if suffix in _PAGES:
        ise.write_report(graph, output, compare=groups or not no_compare, **options)
    else:
        own = {key: value for key, value in options.items() if key not in NOT_FOR_PLOT}
        ise.write_plot(graph, output, plot or ("comparison" if groups else "map"), compare=groups, **own)
    say(f"Wrote {output} ({output.expanduser().stat().st_size / 1e6:.2f} MB).")
