"""The map of senses as a figure, with as many labels as fit."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from ise_graph.embedding import Embedding
from ise_graph.report.figures import MUTED, new_figure, one_line
from ise_graph.report.layout import SenseMap, lay_out, marked_senses

_LEGEND_IDENTITIES = 8  # more are named on the map itself, as so many colors cannot be told apart
_LABELS_PER_SQUARE_INCH = 3.2
_HIDDEN_POINT = 6  # as bad as this much more distance
_AROUND = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))


def plot_map(
    embedding: Embedding,
    *,
    words: str | Sequence[str] = (),
    identities: Sequence[str] | None = None,
    per_identity: int | None = None,
    size: tuple[float, float] = (12, 7.5),
    seed: int = 1,
) -> Figure:
    """A t-SNE map of each identity's most typical senses, with the senses of ``words`` marked.

    ``identities`` chooses some of them, ``per_identity`` is the number of senses from each, and
    ``size`` is in inches.
    """
    words = [words] if isinstance(words, str) else words
    identities = [identities] if isinstance(identities, str) else identities
    marked = list(dict.fromkeys(row for word in words for row in marked_senses(embedding, word, identities)))
    chart = lay_out(embedding, marked, identities, per_identity, seed)
    names = embedding.vocabulary
    senses = names.table(chart.rows)
    colors = [chart.colors[owner] for owner in names.sense_identities[chart.rows]]
    nearest = [
        embedding.most_similar(word, identity, topn=3, within=identity)["word"].tolist()
        for word, identity, _ in senses[: len(marked)].itertuples(index=False)
    ]
    texts = [*senses["word"], *senses["identity"], *(word for near in nearest for word in near)]
    with new_figure(size, texts, layout=None) as figure:
        caption = chart.caption + (" Boxes give a marked sense's nearest words." if marked else "")
        axes = _frame(figure, chart, names.identities, caption)
        x, y = chart.points.T
        axes.scatter(x, y, np.clip(5 * np.log1p(senses["count"]), 8, 45), colors, alpha=0.35, linewidths=0)
        labels = _Labels(axes, chart.points)
        for at in range(len(marked)):
            axes.scatter(x[at], y[at], 90, colors[at], edgecolors="white", linewidths=1.5, zorder=4)
            labels.reserve(at, 6)
        for at, near in enumerate(nearest):
            lines = [f"{one_line(senses['word'][at])} · {one_line(senses['identity'][at])}", ", ".join(near)]
            labels.callout(at, "\n".join(one_line(line, 56) for line in lines if line), colors[at])
        if len(chart.centers) > _LEGEND_IDENTITIES:
            for owner, center in chart.centers.items():
                labels.heading(center, one_line(names.identities[owner], 26), chart.colors[owner])
        room = int(_LABELS_PER_SQUARE_INCH * size[0] * size[1])
        for at in range(len(marked), len(senses)):
            if labels.count < room:
                labels.word(at, one_line(senses["word"][at], 20), colors[at])
    return figure


def _frame(figure: Figure, chart: SenseMap, identities: Sequence[str], caption: str) -> Axes:
    """Axes of a fixed size between the legend and the caption, so that labels can be measured."""
    width, height = figure.get_size_inches()
    lines = textwrap.wrap(caption, int(width * 16))
    figure.text(0.01, 0.08 / height, "\n".join(lines), size=8, color=MUTED, va="bottom")
    top, bottom = 1.0, (0.14 + 0.14 * len(lines)) / height
    if len(chart.centers) <= _LEGEND_IDENTITIES:
        names = [one_line(identities[owner], 26) for owner in chart.centers]
        dots = [Line2D([], [], ls="", marker="o", color=chart.colors[owner]) for owner in chart.centers]
        columns = max(1, int(width / (0.6 + 0.075 * max(map(len, names)))))
        legend = figure.legend(dots, names, loc="upper left", ncols=columns, handletextpad=0, columnspacing=1)
        top = legend.get_window_extent().y0 / figure.bbox.height
    axes = figure.add_axes((0.005, bottom, 0.99, top - bottom), xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    axes.set_axis_off()
    return axes


class _Labels:
    """Puts each label in the first free place near its point. Measures are in points, 72 an inch."""

    def __init__(self, axes: Axes, points: NDArray[np.float64]) -> None:
        self._axes, self._points, self._scale = axes, points, 72 / axes.figure.dpi
        self._taken = np.empty((0, 4))  # center and half size
        self.count = 0

    def reserve(self, at: int, radius: float) -> None:
        self._taken = np.vstack([self._taken, [*self._place(self._points[at]), radius, radius]])

    def word(self, at: int, text: str, color: str) -> None:
        self._add(self._points[at], text, 1.2, [1], _AROUND[:4], size=8.5, color=color)

    def heading(self, point: NDArray[np.float64], text: str, color: str) -> None:
        box = {"boxstyle": "round,pad=0.25", "facecolor": color, "edgecolor": "none"}
        self._add(point, text, 3, [2, 10, 18, 26], _AROUND, size=8, color="white", bbox=box, zorder=5)

    def callout(self, at: int, text: str, color: str) -> None:
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": color, "linewidth": 1.2}
        line = {"arrowstyle": "-", "color": color, "shrinkA": 0, "shrinkB": 5}
        style = {"size": 10, "color": color, "weight": "bold", "bbox": box, "arrowprops": line, "zorder": 6}
        self._add(self._points[at], text, 6, range(10, 200, 12), _AROUND, **style)

    def _add(
        self,
        point: NDArray[np.float64],
        text: str,
        padding: float,
        gaps: Iterable[float],
        directions: Sequence[tuple[int, int]],
        **style: Any,
    ) -> None:
        # Measured as plain text, because an annotation's extent takes in its line.
        sample = self._axes.text(0, 0, text, size=style["size"], weight=style.get("weight", "normal"))
        half = sample.get_window_extent().size * self._scale / 2 + padding
        sample.remove()
        origin, (low, high) = self._place(point), self._axes.bbox.get_points() * self._scale
        offsets = np.concatenate([np.array(directions) * (half + gap) for gap in gaps])
        centers = origin + offsets
        clear = (np.abs(centers[:, None] - self._taken[:, :2]) >= half + self._taken[:, 2:]).any(axis=2)
        free = np.flatnonzero(
            clear.all(axis=1) & ((centers - half >= low) & (centers + half <= high)).all(axis=1)
        )
        if len(free):
            best = free[0]
            if "bbox" in style:  # a box hides what is under it, which is worse than a longer way to its point
                hidden = (np.abs(centers[free, None] - self._place(self._points)) < half + 8).all(axis=2)
                ways = np.linalg.norm(np.maximum(np.abs(offsets[free]) - half, 0), axis=1)
                best = free[np.argmin(_HIDDEN_POINT * hidden.sum(axis=1) + ways)]
            self._taken = np.vstack([self._taken, [*centers[best], *half]])
            self.count += 1
            where = (tuple(point), tuple(offsets[best]))
            self._axes.annotate(text, *where, textcoords="offset points", ha="center", va="center", **style)

    def _place(self, point: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._axes.transData.transform(point) * self._scale
