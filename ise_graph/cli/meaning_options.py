"""The options and arguments that the commands about meanings share."""

from ise_graph.cli.options import options_of
from ise_graph.options.jobs import Finishing
from ise_graph.options.questions import Finding
from ise_graph.runtime.errors import InputError

job_options = options_of(Finishing, Finding, without=("threshold", "seed"))


def read_words(file: str) -> list[str]:
    """The entries of a file that has one a line."""
    from ise_graph.loaders import read_entries

    if not (words := [entry.strip() for entry in read_entries(file, "--words") if entry.strip()]):
        raise InputError(f"{file} has no words. Write one a line.")
    return words
