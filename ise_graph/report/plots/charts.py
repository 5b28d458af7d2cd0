"""Figures of a comparison, of a word over time, and of a run's loss."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ise_graph.comparison.ranking import DISCOVERY
from ise_graph.report.layout import PALETTE
from ise_graph.report.plots.figures import (
    INK,
    MUTED,
    RULE,
    drawing,
    fitting,
    label_periods,
    notes_of,
    one_line,
    require_table,
)
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError, require_count
from ise_graph.runtime.kinds import require_kind
from ise_graph.sense.model.embedding import Embedding

_EFFECT = "Difference in use"
_DOTS, _SIDES = 0.3, (0.33, 0.67)  # shares of the width: where the dots end, and where each side begins
_GLOSS = re.compile(r".* \(([^,()]+).*\)")  # "glow" in "light (glow, lamp)"
_LETTERS_PER_INCH = 14
_NAMED_PERIOD_INCHES = 1.15


def plot_comparison(table: pd.DataFrame, *, topn: int = 15, ax: Axes | None = None) -> Figure:
    """The first words of ``compare``'s table: their effects, and the meanings or contexts of each side."""
    require_count("topn", topn)
    if isinstance(table, pd.DataFrame) and {"farthest", "contexts"} <= set(table):
        table = _as_two_sides(table)
    columns = ["word", "effect", "low", "high", "q", "contexts_a", "contexts_b"]
    require_table(table, columns, "ise.compare or graph.compare")
    top, rows = table.head(topn), np.arange(min(topn, len(table)))
    groups = list(About.of(table).groups or "ab")
    words = [one_line(word, 20) for word in top["word"]]
    sides = [_words(top, f"_{side}") for side in "ab"]
    texts = [*groups, *words, *(word for side in sides for near in side for word in near), *notes_of(table)]
    with drawing(ax, (9, 1.7 + 0.25 * len(top)), texts) as drawn:
        axes, letters = drawn.axes, int(drawn.inches * (1 - _SIDES[1]) * _LETTERS_PER_INCH)
        axes.axvline(0, color=RULE)
        axes.hlines(rows, top["low"], top["high"], color=MUTED)
        filled = np.where(top["q"] <= DISCOVERY, INK, "white")
        axes.scatter(top["effect"], rows, 24, color=filled, edgecolors=INK, zorder=3)
        ends = top[["effect", "low", "high"]].astype(float)
        low, high = min(0, ends.min().min()), max(0.01, ends.max().max())
        axes.set_xticks([tick for tick in MaxNLocator(4).tick_values(low, high) if low <= tick <= high])
        low -= 0.04 * (high - low)
        axes.set(xlim=(low, low + (high - low) / _DOTS), ylim=(len(top) - 0.5, -1.5))
        axes.set_xlabel(_EFFECT, x=_DOTS / 2)
        axes.set_yticks(rows, words, color=INK, weight="bold")
        axes.tick_params(axis="y", length=0)
        axes.spines[["left", "top", "right"]].set_visible(False)
        axes.spines["bottom"].set_bounds(low, high)
        look = {"transform": axes.get_yaxis_transform(), "va": "center", "size": 9, "in_layout": False}
        for x, group, side in zip(_SIDES, groups, sides, strict=True):
            axes.text(x, -1, one_line(group, letters), look, weight="bold")
            for row, near in enumerate(side):
                axes.text(x, row, fitting(near, letters), look)
        for row in rows[::2]:
            axes.axhspan(row - 0.5, row + 0.5, color="#f3f5f7", linewidth=0, zorder=0)
        tested = (
            f"Lines are 95% intervals. Filled: q ≤ {DISCOVERY}."
            if table["q"].notna().any()
            else "These groups cannot be tested, so the effects only describe."
        )
        shown = f"The first {len(top):,} of {len(table):,} words, with each group's {_subject(table)}."
        drawn.caption(shown, tested, About.of(table).scale, *notes_of(table))
    return drawn.figure


def plot_trace(table: pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """A word's use in each period, against what chance alone would give.

    The table is ``trace``'s, or that of ``compare`` with ``over`` and one word.
    """
    if isinstance(table, pd.DataFrame) and {"word", "period"} <= set(table) and len(table):
        table = _as_trace(table)
    columns = ["group", "against", "effect", "null_low", "null_high", "q"]
    require_table(table, columns, "ise.trace or graph.trace")
    places, title = np.arange(len(table)), one_line(About.of(table).word)
    baselines = table["against"].dropna().unique()
    baseline = one_line(baselines[0]) if len(baselines) == 1 else "the one before"
    contexts = [near[:3] for near in _words(table, "")]
    texts = [title, baseline, *map(str, table["group"]), *map("".join, contexts), *notes_of(table)]
    with drawing(ax, (9, 4.8), texts) as drawn:
        axes = drawn.axes
        heights = table["null_high"] - table["null_low"]
        # Bars, as a band would vanish at a period whose neighbors were not tested.
        axes.bar(places, heights, 1, table["null_low"], color=RULE, label="90% of shuffles")
        axes.use_sticky_edges = False
        axes.plot(places, table["effect"], "o-", color=PALETTE[0], markerfacecolor="white", label="observed")
        found = table["effect"].where(table["q"] <= DISCOVERY)
        axes.plot(places, found, "o", color=PALETTE[0], label=f"q ≤ {DISCOVERY}")
        label_periods(drawn, table["group"].tolist())
        _name_periods(axes, table, contexts, len(table) * _NAMED_PERIOD_INCHES / drawn.inches)
        axes.set_ylabel(_EFFECT)
        axes.set_title(title, parse_math=False)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)
        drawn.caption(
            f"Each is compared with {baseline}. Gaps were not tested.",
            f"Above a period stand its {_subject(table)}." if any(contexts) else "",
            About.of(table).scale,
            *notes_of(table),
        )
    return drawn.figure


def plot_loss(embedding: Embedding, *, ax: Axes | None = None) -> Figure:
    """The loss over a training run."""
    require_kind("plot_loss", embedding, Embedding)
    losses = list(embedding.training.get("loss", ()))
    if not losses:
        raise InputError("This embedding records no loss. Plot one that ise.train or `ise embed` made.")
    with drawing(ax, (6, 3.4), []) as drawn:
        axes = drawn.axes
        axes.plot(np.arange(1, len(losses) + 1) / len(losses), losses, ".-", color=PALETTE[0], markersize=3)
        axes.set(xlabel="Share of the run", ylabel="Training loss", xlim=(0, 1.01))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_locator(MaxNLocator(5))
    return drawn.figure


def _as_two_sides(table: pd.DataFrame) -> pd.DataFrame:
    """Among three groups or more, a word has the group that stands out, and its contexts there."""
    sides = table.assign(contexts_a=[[name] for name in table["farthest"]], contexts_b=table["contexts"])
    about = replace(About.of(table), groups=["stands out", "near it there"])
    return about.on(sides.drop(columns="meanings", errors="ignore"))


def _as_trace(table: pd.DataFrame) -> pd.DataFrame:
    """The gap between groups in each period, as the first group's use against the others'."""
    if table["word"].nunique() > 1:
        raise InputError("A figure of the gap over time shows one word. Keep the rows of one.")
    first, *others = About.of(table).groups or ("one group", "the other")
    gaps = table.rename(columns={"period": "group", "contexts_a": "contexts"})
    gaps["against"] = " and ".join(others)
    about = replace(About.of(table), word=f"{table['word'].iloc[0]}, {first}")
    return about.on(gaps.drop(columns="meanings", errors="ignore"))


def _subject(table: pd.DataFrame) -> str:
    return "commonest meanings, or else its contexts" if "meanings" in table else "marking contexts"


def _words(table: pd.DataFrame, side: str) -> list[list[str]]:
    """For each row, a side's shares of meanings if those are what differs, and else its contexts."""
    lists = []
    for row in table.to_dict("records"):
        if len(row.get("meanings", ())) > 1 and row.get("kind", "meaning") == "meaning":
            ranked = sorted(zip(row[f"shares{side}"], row["meanings"], strict=True), reverse=True)
            lists.append([f"{share:.0%} " + _GLOSS.sub(r"\1", name) for share, name in ranked if share > 0])
        else:
            near = row.get(f"contexts{side}")
            lists.append(list(near) if np.iterable(near) else [])  # a period that was not tested has none
    return lists


def _name_periods(axes: Axes, table: pd.DataFrame, contexts: list[list[str]], gap: float) -> None:
    """Write contexts above as many periods as fit ``gap`` apart, those with the most mentions first."""
    named: list[int] = []
    for place in np.argsort(-np.asarray(table.get("mentions", table["effect"]), float), kind="stable"):
        if contexts[place] and all(abs(place - other) >= gap for other in named):
            named.append(place)
    if not named:
        return
    low, high = axes.get_ylim()
    axes.set(ylim=(low, high + 0.3 * (high - low)), xlim=(-0.5 - gap / 3, len(table) - 0.5 + gap / 3))
    for place in named:
        text = "\n".join(one_line(word, 16) for word in contexts[place])
        axes.text(place, high, text, ha="center", va="bottom", size=8.5)
        axes.vlines(place, low, high, color=MUTED, linewidth=0.6, linestyles=":", zorder=1)
