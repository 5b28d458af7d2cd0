"""The options and arguments that the commands about meanings share."""

import re
from typing import Any

import click

from ise_graph.cli.options import combined
from ise_graph.runtime.errors import InputError

_COMMA = re.compile(r"(?<!\d),|,(?!\d)")  # 1,000 is one word

encoder_option = click.option(
    "--encoder",
    metavar="MODEL|FOLDER|corpus",
    help="For meanings: a model on the Hugging Face hub or in a folder, or the corpus's own vectors. "
    "Default: ours for the corpus's language.",
)
job_options = combined(
    click.option(
        "--meanings/--no-meanings", default=True, help="After the vectors, find every word's meanings."
    ),
    encoder_option,
)
recipe_options = combined(
    click.option("--threshold", type=float, help="From 0 to 1; higher is finer. Default: as stored, or 0.5."),
    encoder_option,
    click.option("--seed", type=int, help="For the samples that are drawn. Default: as stored, or 1."),
)
cluster_option = click.option(
    "--cluster",
    metavar="COLUMN|none",
    help="In tests and intervals, keep together the documents with one value, such as an author's. "
    "Default: a column that shows such clusters.",
)
where_option = click.option(
    "--where",
    metavar="CONDITION",
    multiple=True,
    help="Keep some documents: party=Whig, 'year>=1950', year=1900..1949. May be repeated.",
)


def given_recipe(options: dict[str, Any]) -> dict[str, Any]:
    """The values of ``recipe_options``."""
    return {key: options[key] for key in ("encoder", "threshold", "seed")}


def forms_of(word: str) -> list[str]:
    """Forms that were joined by commas."""
    return [form.strip() for form in _COMMA.split(word) if form.strip()] or [word]


def step_of(step: str | None) -> float | str | None:
    """A number, or the name of a period."""
    try:
        return None if step is None else float(step)
    except ValueError:
        return step


def read_words(file: str) -> list[str]:
    """The entries of a file that has one a line."""
    from ise_graph.loaders import read_entries

    if not (words := [entry.strip() for entry in read_entries(file, "--words") if entry.strip()]):
        raise InputError(f"{file} has no words. Write one a line.")
    return words
