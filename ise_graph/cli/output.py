"""Results on stdout: tables for people, JSON for programs. Users' text is never markup."""

import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click
from rich import box
from rich.console import Console
from rich.table import Table

from ise_graph.runtime.values import plain

if TYPE_CHECKING:
    import pandas as pd

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_PIPED_WIDTH = 160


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
