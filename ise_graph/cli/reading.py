"""The options that say how to read files and split their text."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ise_graph.cli.options import combined
from ise_graph.corpus.presets import PRESETS

if TYPE_CHECKING:
    from ise_graph.corpus.corpus import Corpus

_FORMATS = "csv, tsv, json, jsonl, parquet, xlsx, text, fasttext, conllu, subtitles or chat"
# A command passes what these two add on to ``read_corpus``.
file_options = combined(
    click.option(
        "--text", metavar="COLUMN", multiple=True, help="By name or number. Repeat it to join columns."
    ),
    click.option("--label", metavar="COLUMN", multiple=True, help="Or 'none'. Repeat it to cross columns."),
    click.option("--id", metavar="COLUMN", help="Or 'none', to make ids from the content."),
    click.option("--tags", metavar="COLUMN", help="A tag for each token. Default in CoNLL-U: upos."),
    click.option("--label-file", metavar="FILE", help="A label a line, in the documents' order."),
    click.option("--format", metavar="NAME", help=f"{_FORMATS}. Default: by content."),
    click.option("--encoding", metavar="NAME", help="Such as cp1252. Default: detected."),
    click.option("--delimiter", metavar="MARK", help="One character, or 'tab'. Default: detected."),
    click.option("--quote", metavar="MARK", help="\", ' or 'none'. Default: detected."),
    click.option(
        "--header/--no-header", default=None, help="Whether a row names the columns. Default: detected."
    ),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number."),
)
token_options = combined(
    click.option("--preset", type=click.Choice(list(PRESETS)), default="default", help="A set of defaults."),
    click.option("--language", metavar="NAME", help="Such as de or German. Default: detected."),
    click.option(
        "--stop-words", metavar="auto|none|FILE", help="Default: auto, the language's function words."
    ),
    click.option("--extra-stop-words", metavar="FILE", help="More words to leave out."),
    click.option("--phrases", is_flag=True, help="Learn phrases, and join them as in new_york."),
    click.option("--pretokenized", is_flag=True, help="Split at white space only."),
    click.option(
        "--markup",
        type=click.Choice(["auto", "skip", "keep"]),
        help="Links, HTML and escapes. Default: auto, which skips them where they are common.",
    ),
    click.option(
        "--drop",
        metavar="TEXT",
        multiple=True,
        help="Leave out text such as '(Applause.)', '[*]' or '/regex/'.",
    ),
    click.option("--lemmas", is_flag=True, help="Give each word its base form, as tax for taxes."),
)


def read_corpus(paths: Sequence[str | Path], **options: Any) -> "Corpus":
    from ise_graph.loaders import read

    return read(as_source(paths), **as_arguments(options))


def as_source(paths: Sequence[str | Path]) -> list[Any]:
    """The files of a command as the source of ``ise.read``, or of a function that calls it."""
    return [_Typed(path) for path in paths]


def as_arguments(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, as arguments of ``ise.read``."""
    return {key: _single(value) for key, value in options.items() if value is not None and value != ()}


class _Typed:
    """A path as it was typed. Path() would turn "https://" into "https:/", and a string may be a text."""

    def __init__(self, path: str | Path) -> None:
        self._path = str(path)

    def __fspath__(self) -> str:
        return self._path


def _single(value: Any) -> Any:
    return value[0] if isinstance(value, tuple) and len(value) == 1 else value
