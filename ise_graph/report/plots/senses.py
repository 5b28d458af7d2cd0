"""The map of senses as a figure, with as many labels as fit."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from ise_graph.report.layout import SenseMap, lay_out, marked_senses
from ise_graph.report.plots.figures import MUTED, Drawing, drawing, one_line
from ise_graph.runtime.kinds import require_kind
from ise_graph.sense.model.embedding import Embedding

_LEGEND_IDENTITIES = 8  # more are named on the map itself, as so many colors cannot be told apart
_BOXED_IDENTITIES = 24  # more are named in plain text, as their boxes would cover the map
_LABELS_PER_SQUARE_INCH = 3.5
_HIDDEN_MAP = 1_500  # hiding every point would be as bad as this much more distance
_LOW, _HIGH = -0.05, 1.05  # the map's unit square, with a margin
_HALO = (withStroke(linewidth=2, foreground="white", alpha=0.8),)
_AROUND = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))


def plot_map(
    embedding: Embedding,
    *,
    words: str | Sequence[str] = (),
    identities: Sequence[str] | None = None,
    per_identity: int | None = None,
    size: tuple[float, float] = (12, 7.5),
    seed: int = 1,
    ax: Axes | None = None,
) -> Figure:
    """A t-SNE map of each identity's most typical senses, with the senses of ``words`` marked.

    ``identities`` chooses some of them, ``per_identity`` is the number of senses from each, and
    ``size`` is in inches. Labels are fitted to the size that ``ax`` has now, so lay its figure out first.
    """
    require_kind("plot_map", embedding, Embedding)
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
    with drawing(ax, size, texts, layout=None) as drawn:
        caption = chart.caption + (" Boxes give a marked sense's nearest words." if marked else "")
        axes = _frame(drawn, chart, names.identities, caption)
        x, y = chart.points.T
        axes.scatter(x, y, np.clip(5 * np.log1p(senses["count"]), 8, 45), colors, alpha=0.35, linewidths=0)
        labels = _Labels(axes, chart.points)
        for at in range(len(marked)):
            axes.scatter(x[at], y[at], 90, colors[at], edgecolors="white", linewidths=1.5, zorder=4)
            labels.reserve(at, 6)
        for at, near in enumerate(nearest):
            title = f"{one_line(senses['word'][at])} · {one_line(senses['identity'][at])}"
            labels.callout(at, title, one_line(", ".join(near), 48), colors[at])
        if len(chart.centers) > _LEGEND_IDENTITIES:
            boxed = len(chart.centers) <= _BOXED_IDENTITIES
            for owner, center in chart.centers.items():
                name = one_line(names.identities[owner], 26 if boxed else 18)
                labels.heading(center, name, chart.colors[owner], boxed)
        room = _LABELS_PER_SQUARE_INCH * drawn.inches * axes.bbox.height / drawn.figure.dpi
        for at in range(len(marked), len(senses)):
            if labels.count < room and drawn.missing.isdisjoint(senses["word"][at]):
                labels.word(at, one_line(senses["word"][at], 20), colors[at])
    return drawn.figure


def _frame(drawn: Drawing, chart: SenseMap, identities: Sequence[str], caption: str) -> Axes:
    """The legend and the caption go inside axes of a fixed size, so that labels can be measured."""
    axes = drawn.axes
    if not drawn.borrowed:
        axes.set_position((0.005, 0.01, 0.99, 0.99))
    lines = textwrap.wrap(caption, max(20, int(drawn.inches * 16)))
    note = axes.text(0.005, 0, "\n".join(lines), size=8, color=MUTED, va="bottom", transform=axes.transAxes)
    top, bottom = 1.0, min(0.4, note.get_window_extent().height / axes.bbox.height)
    if len(chart.centers) <= _LEGEND_IDENTITIES:
        names = [one_line(identities[owner], 26) for owner in chart.centers]
        dots = [Line2D([], [], ls="", marker="o", color=chart.colors[owner]) for owner in chart.centers]
        columns = max(1, int(drawn.inches / (0.6 + 0.075 * max(map(len, names)))))
        legend = axes.legend(dots, names, loc="upper left", ncols=columns, handletextpad=0, columnspacing=1)
        top = max(0.6, (legend.get_window_extent().y0 - axes.bbox.y0) / axes.bbox.height)
    span = (_HIGH - _LOW) / (top - bottom)
    axes.set(xlim=(_LOW, _HIGH), ylim=(_LOW - bottom * span, _HIGH + (1 - top) * span))
    axes.set_axis_off()
    return axes


class _Labels:
    """Puts each label in a free place near its point. Measures are in points, 72 an inch."""

    def __init__(self, axes: Axes, points: NDArray[np.float64]) -> None:
        self._axes, self._points, self._scale = axes, points, 72 / axes.figure.dpi
        self._taken = np.empty((0, 4))  # center and half size
        self.count = 0

    def reserve(self, at: int, radius: float) -> None:
        self._taken = np.vstack([self._taken, [*self._place(self._points[at]), radius, radius]])

    def word(self, at: int, text: str, color: str) -> None:
        center = self._claim(self._points[at], self._half(text, 8.5) + 1.2, [1], _AROUND[:4])
        if center is not None:
            self._write(center, text, size=8.5, color=color, path_effects=_HALO)

    def heading(self, point: NDArray[np.float64], text: str, color: str, boxed: bool) -> None:
        half = self._half(text, 7.5, "bold") + (3 if boxed else 1)
        if (center := self._claim(point, half, [2, 10, 18], _AROUND, hides=True)) is not None:
            box = {"boxstyle": "round,pad=0.3", "facecolor": color, "edgecolor": "none"}
            look = {"color": "white", "bbox": box} if boxed else {"color": color, "path_effects": _HALO}
            self._write(center, text, size=7.5, weight="bold", **look)

    def callout(self, at: int, title: str, note: str, color: str) -> None:
        upper, lower = self._half(title, 10, "bold"), self._half(note, 9.5)
        half = np.array([max(upper[0], lower[0]) + 7, upper[1] + lower[1] + 6])
        center = self._claim(self._points[at], half, range(10, 200, 12), _AROUND, hides=True)
        if center is None:
            return
        self._axes.plot(
            *np.transpose([self._points[at], self._data(center)]), color=color, lw=1.2, zorder=3.5
        )
        corner, opposite = self._data(center - half + 1), self._data(center + half - 1)
        self._axes.add_patch(
            Rectangle(tuple(corner), *(opposite - corner), fc="white", ec=color, lw=1.2, zorder=5)
        )
        self._write(
            center + np.array([0, lower[1] + 0.5]), title, size=10, weight="bold", color=color, zorder=6
        )
        self._write(center - np.array([0, upper[1] + 0.5]), note, size=9.5, zorder=6)

    def _claim(
        self,
        point: NDArray[np.float64],
        half: NDArray[np.float64],
        gaps: Iterable[float],
        directions: Sequence[tuple[int, int]],
        hides: bool = False,
    ) -> NDArray[np.float64] | None:
        """Take the nearest free box. If it ``hides`` points, that is worse than a longer way."""
        low, high = self._place(np.array([[_LOW, _LOW], [_HIGH, _HIGH]]))
        offsets = np.concatenate([np.array(directions) * (half + gap) for gap in gaps])
        centers = self._place(point) + offsets
        clear = (np.abs(centers[:, None] - self._taken[:, :2]) >= half + self._taken[:, 2:]).any(axis=2)
        free = clear.all(axis=1) & ((centers - half >= low) & (centers + half <= high)).all(axis=1)
        if not free.any():
            return None
        costs = np.linalg.norm(np.maximum(np.abs(offsets) - half, 0), axis=1).round(3)
        if hides:
            hidden = (np.abs(centers[:, None] - self._place(self._points)) < half + 4).all(axis=2)
            costs += _HIDDEN_MAP * hidden.sum(axis=1) / max(len(self._points), 500)
        center = centers[free][np.argmin(costs[free])]
        self._taken = np.vstack([self._taken, [*center, *half]])
        self.count += 1
        return center

    def _half(self, text: str, size: float, weight: str = "normal") -> NDArray[np.float64]:
        sample = self._axes.text(0, 0, text, size=size, weight=weight)
        half = np.array(sample.get_window_extent().size) * self._scale / 2
        sample.remove()
        return half

    def _write(self, center: NDArray[np.float64], text: str, **style: Any) -> None:
        x, y = self._data(center)
        self._axes.text(x, y, text, ha="center", va="center", **style)

    def _data(self, place: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._axes.transData.inverted().transform(place / self._scale)

    def _place(self, point: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._axes.transData.transform(point) * self._scale
