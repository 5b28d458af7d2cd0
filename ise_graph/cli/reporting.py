"""``ise report``."""

import re
from pathlib import Path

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
@click.option("--word", "words", multiple=True, help="Mark this word's senses on the map. May be repeated.")
@click.option(
    "--compare", "groups", nargs=2, metavar="A B", help="The groups to compare. Default: the two largest."
)
@click.option("--by", metavar="COLUMN", help="Take A and B from this metadata column.")
@click.option(
    "--cluster", metavar="COLUMN", help="Shuffle together the documents that share this column's value."
)
@click.option("--no-compare", is_flag=True, help="Leave out the comparison.")
@click.option("--no-quotes", is_flag=True, help="Leave out all passages of the corpus.")
@click.option(
    "--seed", type=click.IntRange(0), default=1, show_default=True, help="For the map and the comparison."
)
@click.option("--replace", is_flag=True, help="Overwrite the output if it exists.")
@connection_options
def report(
    name: str,
    output: Path | None,
    plot: str | None,
    words: tuple[str, ...],
    groups: tuple[str, str] | None,
    by: str | None,
    cluster: str | None,
    no_compare: bool,
    no_quotes: bool,
    seed: int,
    replace: bool,
) -> None:
    """Write an offline HTML report, or one of its plots as an image."""
    from ise_graph.runtime.files import check_target, new_path

    output = output or Path(re.sub(r"[^\w-]+", "_", name) + (f"-{plot}.png" if plot else ".html"))
    suffix = output.suffix.lower()
    if suffix not in (_IMAGES if plot else _PAGES + _IMAGES):
        raise InputError(f"End {output} in one of {listing(_IMAGES if plot else _PAGES + _IMAGES)}.")
    if no_compare and groups:
        raise InputError("--compare and --no-compare contradict each other. Give one.")
    check_target(output, replace)
    graph = connect().graph(name)

    from ise_graph.report import charts, map_plot, page

    if suffix in _PAGES:
        page.write_report(
            graph,
            output,
            words=words,
            compare=groups or not no_compare,
            by=by,
            cluster=cluster,
            quotes=not no_quotes,
            seed=seed,
            replace=replace,
        )
    else:
        if plot == "loss":
            figure = charts.plot_loss(graph.embedding())
        elif plot == "comparison" or (groups and not plot):
            figure = charts.plot_comparison(page.comparison(graph, groups or True, by, cluster, seed))
        else:
            figure = map_plot.plot_map(graph.embedding(), words=words, seed=seed)
        with new_path(output, replace) as file:
            figure.savefig(file, format=suffix[1:])
    say(f"Wrote {output} ({output.expanduser().stat().st_size / 1e6:.2f} MB).")
