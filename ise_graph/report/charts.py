"""Figures of a comparison, of a word over time, and of a run's loss."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ise_graph.model.embedding import Embedding
from ise_graph.report.figures import INK, MUTED, RULE, new_figure, one_line
from ise_graph.report.layout import PALETTE
from ise_graph.runtime.errors import InputError, listing, require_count

DISCOVERY = 0.05  # the q at or below which a difference is drawn as found
_EFFECT = "Difference in use (0: the same, 1: like unrelated words)"


def plot_comparison(table: pd.DataFrame, *, topn: int = 15) -> Figure:
    """The first words of ``graph.compare``'s table: their effects, and the contexts that mark each side."""
    require_count("topn", topn)
    _require(table, ["word", "effect", "low", "high", "q", "contexts_a", "contexts_b"], "graph.compare")
    top, rows = table.head(topn), np.arange(min(topn, len(table)))
    groups = [one_line(table.attrs.get(side, side), 34) for side in "ab"]
    words = [one_line(word, 20) for word in top["word"]]
    contexts = [[_fitting(near, 38) for near in top[f"contexts_{side}"]] for side in "ab"]
    with new_figure(
        (12, 1.5 + 0.3 * len(top)), [*groups, *words, *contexts[0], *contexts[1], *_notes(table)]
    ) as figure:
        axes, *sides = figure.subplots(1, 3, sharey=True, width_ratios=[1.25, 1, 1])
        axes.axvline(0, color=RULE)
        axes.hlines(rows, top["low"], top["high"], color=MUTED)
        filled = np.where(top["q"] <= DISCOVERY, INK, "white")
        axes.scatter(top["effect"], rows, color=filled, edgecolors=INK, zorder=3)
        axes.set(xlabel=_EFFECT, ylim=(len(top) - 0.5, -0.5))
        axes.set_yticks(rows, words, color=INK, weight="bold")
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        for side, group, lines, color in zip(sides, groups, contexts, PALETTE, strict=False):
            side.set_axis_off()
            side.set_title(group, color=color, size=11)
            for row, line in enumerate(lines):
                side.text(0, row, line, color=color, va="center", in_layout=False)
        tested = (
            f"Lines are 95% intervals. Filled: q ≤ {DISCOVERY}."
            if table["q"].notna().any()
            else "These groups cannot be tested, so the effects only describe."
        )
        shown = f"The first {len(top):,} of {len(table):,} words, with the contexts that mark each group."
        _caption(figure, f"{shown} {tested}", table)
    return figure


def plot_trace(table: pd.DataFrame) -> Figure:
    """``graph.trace``'s table: a word's use in each period, against what chance alone would give."""
    _require(table, ["group", "against", "effect", "null_low", "null_high", "q"], "graph.trace")
    periods, places = [one_line(group, 16) for group in table["group"]], np.arange(len(table))
    title = one_line(table.attrs.get("word", ""))
    baselines = table["against"].dropna().unique()
    baseline = one_line(baselines[0]) if len(baselines) == 1 else "the one before"
    against = f"Each is compared with {baseline}. Gaps were not tested."
    with new_figure((9, 4.2), [title, against, *periods, *_notes(table)]) as figure:
        axes = figure.subplots()
        heights = table["null_high"] - table["null_low"]
        # Bars, as a band would vanish at a period whose neighbors were not tested.
        axes.bar(places, heights, 1, table["null_low"], color=RULE, label="90% of shuffles")
        axes.use_sticky_edges = False
        axes.plot(places, table["effect"], "o-", color=PALETTE[0], markerfacecolor="white", label="observed")
        found = table["effect"].where(table["q"] <= DISCOVERY)
        axes.plot(places, found, "o", color=PALETTE[0], label=f"q ≤ {DISCOVERY}")
        step = len(periods) // 25 + 1
        axes.set_xticks(places[::step], periods[::step], rotation=45, ha="right", rotation_mode="anchor")
        axes.set(title=title, ylabel=_EFFECT.replace(" (", "\n("))
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)
        _caption(figure, against, table)
    return figure


def plot_loss(embedding: Embedding) -> Figure:
    """The loss over a training run."""
    losses = list(embedding.training.get("loss", ()))
    if not losses:
        raise InputError("This embedding records no loss. Plot one that ise.train or `ise embed` made.")
    with new_figure((6, 3.4), []) as figure:
        axes = figure.subplots()
        axes.plot(np.arange(1, len(losses) + 1) / len(losses), losses, ".-", color=PALETTE[0], markersize=3)
        axes.set(xlabel="Share of the run", ylabel="Training loss", xlim=(0, 1.01))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_locator(MaxNLocator(5))
    return figure


def _caption(figure: Figure, text: str, table: pd.DataFrame) -> None:
    """A figure travels without its table, so it carries the table's caveats."""
    lines = textwrap.wrap(" ".join([text, *_notes(table)]), int(16 * figure.get_figwidth()))
    figure.supxlabel("\n".join(lines), x=0.005, ha="left", size=8, color=MUTED)


def _notes(table: pd.DataFrame) -> list[str]:
    return [one_line(note, 400) for note in table.attrs.get("notes", ())]


def _require(table: pd.DataFrame, columns: Sequence[str], source: str) -> None:
    if not isinstance(table, pd.DataFrame) or not set(columns) <= set(table.columns):
        raise InputError(
            f"This plot needs the table that {source} returns, with the columns {listing(columns)}."
        )
    if table.empty:
        raise InputError("The table has no rows to plot. Filter it less.")


def _fitting(words: Sequence[str], width: int) -> str:
    """As many whole words as fit. Characters of East Asian scripts are about twice as wide."""
    lines = [", ".join(words[:count]) for count in range(len(words), 0, -1)]
    fits = (line for line in lines if len(line) + sum(letter >= "\u2e80" for letter in line) <= width)
    return one_line(next(fits, lines[-1] if lines else ""), width)
