"""The options and arguments that the commands about meanings share."""

import re
from typing import Any

import click

from ise_graph.cli.options import combined
from ise_graph.runtime.errors import InputError

_COMMA = re.compile(r"(?<!\d),|,(?!\d)")  # 1,000 is one word
_DEFAULTS = {"encoder": None, "threshold": 0.5, "seed": 1}

recipe_options = combined(
    click.option(
        "--threshold", default=0.5, show_default=True, help="From 0 to 1. Higher gives finer meanings."
    ),
    click.option(
        "--encoder",
        metavar="MODEL|FOLDER|corpus",
        help="A model on the Hugging Face hub or in a folder, or the corpus's own vectors. "
        "Default: a model for the corpus's language.",
    ),
    click.option("--seed", default=1, show_default=True, help="For the samples that are drawn."),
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
    """Those of ``recipe_options`` that differ from their defaults."""
    return {key: options[key] for key, default in _DEFAULTS.items() if options[key] != default}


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
