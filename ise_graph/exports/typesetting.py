"""Tables for a manuscript, in which users' text stays text, and the caveats that go with any table."""

import re
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import pandas as pd

from ise_graph.runtime.about import About

Rows = Sequence[Sequence[Any]]

_CAVEATS = "ise_caveats"
_MARKDOWN = re.compile(r"[\\`*\[\]|~$!@^]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {
        **{mark: rf"\{mark}" for mark in "&%$#_{}"},
        # After a row's end, LaTeX would read a bracket or a star as an argument of that end.
        **{mark: f"{{{mark}}}" for mark in "[]*`"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def with_caveats(frame: pd.DataFrame) -> pd.DataFrame:
    """With its notes, if it has any, in a last column: that survives any format, and any choice of rows."""
    notes = About.of(frame).notes
    return frame.assign(**{_CAVEATS: " ".join(notes)}) if notes else frame


def markdown(header: Sequence[str], rows: Rows) -> str:
    """A pipe table, as GitHub, Pandoc and Quarto read it."""
    lines, numeric, note = _laid_out(
        header, rows, lambda text: _MARKDOWN.sub(r"\\\g<0>", text).translate(_HTML), str
    )
    lines.insert(1, ["---:" if own else "---" for own in numeric])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\nNote: {note}\n" * bool(note)


def latex(header: Sequence[str], rows: Rows) -> str:
    """A ``tabular`` that needs no package."""

    def number(text: str) -> str:
        power = re.sub(r"^(.*)e(-\d+)$", r"$\1 \\times 10^{\2}$", text)
        return power if "e" in text else text.replace("-", "$-$")

    cells, numeric, note = _laid_out(header, rows, lambda text: text.translate(_LATEX), number)
    first, *others = (" & ".join(line) + r" \\" for line in cells)
    columns = "".join("r" if own else "l" for own in numeric)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", first, r"\hline", *others, r"\hline"]
    return "\n".join(
        [*lines, r"\end{tabular}", *[rf"\par{{\footnotesize Note: {note}\par}}"] * bool(note), ""]
    )


def _laid_out(
    header: Sequence[str], rows: Rows, escaped: Callable[[str], str], number: Callable[[str], str]
) -> tuple[list[list[str]], list[bool], str]:
    """The cells as text, which columns hold numbers, and the caveats, which on a page stand once."""

    def cell(value: Any) -> str:
        if isinstance(value, float):
            # Rounding must not turn a small p-value into 0.
            return number(f"{value:.1e}".replace("e-0", "e-") if 0 < abs(value) < 0.001 else f"{value:.3f}")
        return "" if value is None else escaped(_BLANKS.sub(" ", str(value)).strip())

    caveats = None
    if rows and _CAVEATS in header[-1:]:
        header, rows, caveats = header[:-1], [row[:-1] for row in rows], rows[0][-1]
    numeric = [all(isinstance(row[place], Real | None) for row in rows) for place in range(len(header))]
    return [list(map(cell, row)) for row in (header, *rows)], numeric, cell(caveats)
