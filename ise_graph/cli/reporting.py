"""``ise report``."""

import re
from pathlib import Path
from typing import Any

import click

from ise_graph.cli.connection import connect, connection_options
from ise_graph.cli.output import say
from ise_graph.runtime.errors import InputError, listing

_PAGES, _IMAGES = (".html", ".htm"), (".png", ".svg", ".pdf")


@click.command()
@click.argument("name")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="An .html file, or .png, .svg or .pdf for one plot. Default: NAME.html.",
)
@click.option(
    "--plot", type=click.Choice(["map", "comparison", "loss"]), help="What an image shows. Default: the map."
)
@click.option("--about", metavar="TEXT", help="A sentence for the first screen on what the texts are.")
@click.option(
    "--word",
    "words",
    multiple=True,
    help="Open on this word or phrase, however rare, and map its senses. May be repeated.",
)
@click.option(
    "--encoder", help="For meanings that are not stored: a model on the hub, a folder, or 'corpus'."
)
@click.option(
    "--time", metavar="COLUMN", help="Show meanings over this column. Default: the first with dates."
)
@click.option(
    "--compare",
    "groups",
    nargs=2,
    metavar="A B",
    help="A pair to compare, beside those of the largest groups.",
)
@click.option("--by", metavar="COLUMN", help="Compare the values of this metadata column.")
@click.option("--cluster", metavar="COLUMN|none", help="As in `ise compare`.")
@click.option("--no-meanings", is_flag=True, help="Leave out the meanings, and so need no encoder.")
@click.option("--no-compare", is_flag=True, help="Leave out the comparisons.")
@click.option("--no-quotes", is_flag=True, help="Leave out all passages of the corpus.")
@click.option(
    "--seed", type=click.IntRange(0), default=1, show_default=True, help="For the map, tests and samples."
)
@click.option("--replace", is_flag=True, help="Overwrite the output if it exists.")
@connection_options
def report(
    name: str,
    output: Path | None,
    plot: str | None,
    groups: tuple[str, str] | None,
    about: str | None,
    time: str | None,
    no_meanings: bool,
    no_compare: bool,
    no_quotes: bool,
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

    from ise_graph.report.writing import write_plot, write_report

    if suffix in _PAGES:
        write_report(
            graph,
            output,
            about=about,
            meanings=not no_meanings,
            time=time,
            compare=groups or not no_compare,
            quotes=not no_quotes,
            **options,
        )
    else:
        plot = plot or ("comparison" if groups else "map")
        write_plot(graph, output, plot, compare=groups, **options)
    say(f"Wrote {output} ({output.expanduser().stat().st_size / 1e6:.2f} MB).")
