"""The options that say how to read files and split their text."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ise_graph.cli.options import combined
from ise_graph.text.presets import PRESETS

if TYPE_CHECKING:
    from ise_graph.loaders.reading import Reading
    from ise_graph.text.corpus import Corpus

_FORMATS = "csv, tsv, json, jsonl, parquet, xlsx, text, fasttext or conllu"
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
)
_COLUMN_KEYS = ("text", "label", "id", "tags", "label_file")
_HINT_KEYS = ("format", "encoding", "delimiter", "quote", "header", "sheet")


def read_corpus(paths: Sequence[str | Path], **options: Any) -> "Corpus":
    """Read as the options say. Commands may add what ``read_files`` and ``loaders.to_corpus`` take."""
    return read_files(paths, **options)[0]


def read_files(
    paths: Sequence[str | Path],
    *,
    like: Mapping[str, Any] | None = None,
    need_labels: bool = True,
    **options: Any,
) -> tuple["Corpus", "Reading"]:
    """The corpus, and how it was read. ``like`` is an earlier corpus's ``columns``."""
    from ise_graph.loaders.reader import to_corpus
    from ise_graph.loaders.reading import Wanted, read_documents
    from ise_graph.loaders.table import Hints
    from ise_graph.runtime.progress import task

    given = {key: _single(value) for key, value in options.items() if value is not None and value != ()}
    wanted = Wanted(
        **{key: given.pop(key, None) for key in _COLUMN_KEYS}, like=like or {}, needed=need_labels
    )
    hints = Hints(**{key: given.pop(key, None) for key in _HINT_KEYS})
    with task("Reading"):
        reading = read_documents([_Typed(path) for path in paths], wanted, hints)
    return to_corpus(reading, **given), reading


class _Typed:
    """A path as it was typed. Path() would turn "https://" into "https:/", and a string may be a text."""

    def __init__(self, path: str | Path) -> None:
        self._path = str(path)

    def __fspath__(self) -> str:
        return self._path


def _single(value: Any) -> Any:
    return value[0] if isinstance(value, tuple) and len(value) == 1 else value
