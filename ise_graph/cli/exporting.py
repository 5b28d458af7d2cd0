"""``ise export``."""

from pathlib import Path
from typing import Any

import click

from ise_graph.cli.connection import connect, with_connection
from ise_graph.runtime.progress import log


@with_connection
@click.command()
@click.argument("name")
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--format",
    metavar="FORMAT",
    help="word2vec (.txt, .vec), word2vec-binary (.bin), parquet, csv, graphml, or a folder: projector "
    "(for TensorBoard) or model (for ise.Embedding.load). Default: from the extension.",
)
@click.option(
    "--vectors",
    type=click.Choice(["senses", "contexts", "identities", "meanings"]),
    default="senses",
    show_default=True,
    help="Which vectors to write.",
)
@click.option("--min-count", type=int, default=1, help="Leave out what is rarer than this.")
@click.option("--min-weight", type=float, default=0, help="GraphML: leave out lighter co-occurrence edges.")
@click.option("--replace", is_flag=True, help="Overwrite PATH if it exists.")
def export(name: str, path: Path, **options: Any) -> None:
    """Write a corpus's vectors or graph for other tools."""
    from ise_graph.exports import formats

    chosen = formats.check_export(path, **options)
    formats.export(connect().graph(name), path, **options)
    log.info(f"Wrote {path} ({chosen}).")
