"""The figure of a word's meanings: each group's share of them, or their shares over time."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ise_graph.analysis.shares import meaning_shares
from ise_graph.report.layout import meaning_color
from ise_graph.report.plots.figures import (
    INK,
    MUTED,
    Drawing,
    drawing,
    label_periods,
    notes_of,
    one_line,
    require_table,
)
from ise_graph.runtime.about import About

_MOST_MEANINGS, _MOST_GROUPS = 6, 30
_COLUMN = 1.32  # a meaning's width, of which a share of 100% takes 1
_MARKERS = "osD^vP"


def plot_meanings(table: pd.DataFrame, *, over_time: bool | None = None, ax: Axes | None = None) -> Figure:
    """Each group's share of the meanings that ``ise.meanings`` returns, with 95% intervals.

    The groups get bars, or with ``over_time`` each meaning gets a line. By default, lines are drawn
    if the groups are periods or numbers.
    """
    if isinstance(table, pd.DataFrame) and "shares" in table:
        table = meaning_shares(table)
    require_table(table, ["group", "meaning", "name", "count", "share", "low", "high"], "ise.meanings")
    over_time = bool(About.of(table).ordered) if over_time is None else over_time
    mentions = table.groupby("group", sort=False)["count"].sum()
    sizes = table.groupby("meaning")["count"].sum()
    meanings = sizes.nlargest(_MOST_MEANINGS).sort_index().index
    groups = mentions if over_time else mentions[mentions.index.isin(mentions.nlargest(_MOST_GROUPS).index)]
    parts = [
        table[table["meaning"] == meaning].set_index("group").reindex(groups.index) for meaning in meanings
    ]
    names = [one_line(part["name"].dropna().iloc[0], 60) for part in parts]
    word = one_line(About.of(table).word or "the word")
    size = (8, 4.6) if over_time else (max(6, 2 + 1.9 * len(parts)), 1.9 + 0.27 * len(groups))
    with drawing(ax, size, [word, *names, *map(str, groups.index), *notes_of(table)]) as drawn:
        (_lines if over_time else _bars)(drawn, parts, names, groups)
        by = "over time" if over_time else f"by {one_line(About.of(table).by or 'group')}"
        drawn.axes.set_title(f"The meanings of “{word}”, {by}", parse_math=False)
        encoder = About.of(table).encoder
        drawn.caption(
            f"{'Bands' if over_time else 'Lines'} are 95% intervals that resample "
            f"{one_line(About.of(table).unit or 'documents', 80)}.",
            f"The {len(meanings)} commonest of {len(sizes)} meanings." * (len(meanings) < len(sizes)),
            f"The {len(groups)} of {len(mentions):,} groups that use it most."
            * (len(groups) < len(mentions)),
            f"Encoder: {one_line(encoder, 80)}." if encoder else "",
            *notes_of(table),
        )
    return drawn.figure


def _bars(drawn: Drawing, parts: list[pd.DataFrame], names: list[str], mentions: "pd.Series[int]") -> None:
    """A row a group and a column a meaning, in one pair of axes so that it can be part of any figure."""
    axes, rows = drawn.axes, np.arange(len(mentions))
    letters = max(8, int(12 * drawn.inches / len(parts)))
    headings = [textwrap.wrap(name, letters, max_lines=3, placeholder="…") for name in names]
    for column, (part, heading) in enumerate(zip(parts, headings, strict=True)):
        left = column * _COLUMN
        axes.barh(rows, 1, 0.7, left, color="#f3f5f7")
        axes.barh(rows, part["share"], 0.7, left, color=_color(part))
        axes.hlines(rows, left + part["low"], left + part["high"], color=INK, linewidth=0.9)
        axes.text(left, -0.6, "\n".join(heading), va="bottom", size=9, weight="bold", in_layout=False)
        for row, share in enumerate(part["share"]):
            if not np.isnan(share):
                look = {"color": INK if share else MUTED, "size": 8.5, "ha": "right", "va": "center"}
                axes.text(left + 1.22, row, "<1%" if 0 < share < 0.005 else f"{share:.0%}", look)
    top = -0.8 - 0.6 * max(map(len, headings))
    axes.set(xlim=(0, len(parts) * _COLUMN - 0.08), ylim=(len(rows) - 0.5, top), xticks=[])
    axes.set_xlabel("Share of the group's mentions, whose number is in brackets")
    axes.set_yticks(
        rows, [f"{one_line(group, 28)} ({count:,})" for group, count in mentions.items()], color=INK
    )
    axes.tick_params(axis="y", length=0)
    axes.spines[:].set_visible(False)


def _lines(drawn: Drawing, parts: list[pd.DataFrame], names: list[str], mentions: "pd.Series[int]") -> None:
    axes, places, lines = drawn.axes, np.arange(len(mentions)), []
    for part, marker in zip(parts, _MARKERS, strict=False):
        share, low, high = (
            part[column].astype(float).where(mentions > 0) for column in ("share", "low", "high")
        )
        axes.fill_between(places, low, high, color=_color(part), alpha=0.25, linewidth=0)
        lines += axes.plot(places, share, color=_color(part), marker=marker, ms=5, lw=2, mec=INK, mew=0.6)
    label_periods(drawn, [f"{one_line(period, 10)} ({count:,})" for period, count in mentions.items()])
    axes.set(ylim=(-0.03, 1.03 + 0.09 * ((len(parts) + 1) // 2)), yticks=np.linspace(0, 1, 5))
    axes.set(ylabel="Share of mentions", xlabel="Period, with its number of mentions")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(
        lines,
        [one_line(name, 40) for name in names],
        loc="upper left",
        ncols=2,
        fontsize=9,
        borderaxespad=0.2,
    )


def _color(part: pd.DataFrame) -> str:
    return meaning_color(int(part["meaning"].max()))
