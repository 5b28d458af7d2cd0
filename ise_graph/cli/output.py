"""Results: tables for people, JSON for programs, and files. Users' text is never markup."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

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

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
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


def print_json(value: Any) -> None:
    if getattr(value, "attrs", {}).get("notes"):
        from ise_graph.exports.typesetting import with_caveats

        value = with_caveats(value)
    click.echo(json.dumps(plain(value), indent=2, allow_nan=False))


def print_result(value: Any, as_json: bool, text: str) -> None:
    if as_json:
        print_json(value)
    else:
        say(text)


def print_table(frame: "pd.DataFrame", as_json: bool = False, title: str | None = None) -> None:
    if as_json:
        print_json(frame)
        return
    if title:
        say(title, "bold")
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, dtype in frame.dtypes.items():
        table.add_column(
            printable(str(name)), justify="right" if dtype.kind in "iuf" else "left", overflow="fold"
        )
    rows = [plain(row) for row in frame.itertuples(index=False)]
    large = [any(map(_is_large, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        table.add_row(*map(_cell, row, large))
    _console().print(table)


def print_record(record: Mapping[str, Any], as_json: bool = False) -> None:
    """One thing's fields, a line each."""
    if as_json:
        print_json(record)
        return
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in record.items():
        table.add_row(printable(name.replace("_", " ")), _cell(plain(value), commas=name != "seed"))
    _console().print(table)


def print_notes(frame: "pd.DataFrame") -> None:
    for note in About.of(frame).notes:
        log.warning(note)


def check_files(
    tables: Iterable[str | Path | None],
    replace: bool,
    *,
    plot: str | Path | None = None,
    as_json: bool = False,
) -> None:
    """Refuse before the slow part what cannot be written. Give ``as_json`` if a file takes stdout's place."""
    from ise_graph.exports.tables import check_table

    for path in (each for each in tables if each is not None):
        if as_json:
            raise InputError("--json prints and --output writes. Give one; an output may end in .jsonl.")
        check_table(path, replace)
    if plot:
        from ise_graph.report.plots.figures import check_figure_path

        check_figure_path(plot, replace)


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
