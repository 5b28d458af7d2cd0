"""Results: tables for people, JSON for programs, and files. Users' text is never markup.

With --json, a command's first table or record is its whole answer: it is printed as JSON, and ends the
command. A command that words its result itself calls ``exit_if_json`` first.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click
from rich import box
from rich.console import Console
from rich.table import Table

from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log
from ise_graph.runtime.values import plain

if TYPE_CHECKING:
    import pandas as pd

Frame: TypeAlias = "pd.DataFrame"  # pandas would make `ise --help` slow

json_option = click.option(
    "--json",
    is_flag=True,
    help="Print JSON, for programs.",
    expose_value=False,
    callback=lambda context, _, given: context.meta.update(json=given),
)
replace_option = click.option("--replace", is_flag=True, help="Overwrite the output if it exists.")

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_PIPED_WIDTH = 160


def output_option(help: str) -> Callable[[Any], Any]:
    return click.option("--output", "-o", type=click.Path(path_type=Path), help=help)


def printable(text: str) -> str:
    """Text without the control characters that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str = "", style: str | None = None) -> None:
    _console().print(printable(text), style=style, soft_wrap=True)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def print_json(value: Any) -> None:
    if getattr(value, "attrs", {}).get("notes"):
        from ise_graph.exports.typesetting import with_caveats

        value = with_caveats(value)
    click.echo(json.dumps(plain(value), indent=2, allow_nan=False))


def exit_if_json(result: Any) -> None:
    if wants_json():
        print_json(result)
        click.get_current_context().exit()


def print_table(rows: "Frame | Sequence[Any]", title: str | None = None, columns: Any = None) -> None:
    import pandas as pd

    frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows, columns=columns)
    exit_if_json(frame)
    if title:
        say(title, "bold")
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, dtype in frame.dtypes.items():
        table.add_column(
            printable(str(name)), justify="right" if dtype.kind in "iuf" else "left", overflow="fold"
        )
    cells = [plain(row) for row in frame.itertuples(index=False)]
    large = [any(map(_is_large, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        table.add_row(*map(_cell, row, large))
    _console().print(table)


def print_record(record: Mapping[str, Any]) -> None:
    """One thing's fields, a line each."""
    exit_if_json(record)
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in record.items():
        table.add_row(printable(name.replace("_", " ")), _cell(plain(value), commas=name != "seed"))
    _console().print(table)


def first_few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def print_notes(frame: Frame) -> None:
    for note in About.of(frame).notes:
        log.warning(note)


def check_files(tables: Iterable[str | Path], replace: bool, plot: str | Path | None) -> None:
    """Refuse before the slow part what cannot be written."""
    from ise_graph.exports.tables import check_table

    for path in tables:
        check_table(path, replace)
    if plot:
        from ise_graph.report.plots.figures import check_figure_path

        check_figure_path(plot, replace)


def check_output(path: Path | None, replace: bool) -> None:
    """The same, for a file that takes the place of stdout."""
    if path and wants_json():
        raise InputError("--json prints and --output writes. Give one; an output may end in .jsonl.")
    check_files([path] if path else [], replace, None)


def _console() -> Console:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, _PIPED_WIDTH)
    return console


def _is_large(value: Any) -> bool:
    """Whether it is a whole number that cannot be a year."""
    return isinstance(value, int) and abs(value) >= 3_000


def _cell(value: Any, commas: bool = False) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if isinstance(value, dict):
        return ", ".join(f"{printable(key)}: {_cell(item)}" for key, item in value.items())
    if type(value) is int and (commas or _is_large(value)):
        return f"{value:,}"
    return printable(str(value))
