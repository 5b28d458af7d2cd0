"""What the figures share: a plain style, and users' text drawn as it is, in a font that has its letters."""

import io
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import matplotlib as mpl
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.files import StrPath, check_target, new_path
from ise_graph.runtime.progress import log

INK, MUTED, RULE = "#1d232b", "#5c6570", "#d9dde3"
IMAGES = (".png", ".svg", ".pdf")

_FONT = "DejaVu Sans"  # comes with matplotlib
_UNDRAWABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "font.size": 10,
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.grid": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
}


class Plot(Figure):
    def _repr_png_(self) -> bytes:
        """Notebooks show only pyplot's figures by themselves, and pyplot would keep every one alive."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=100)
        return image.getvalue()


@dataclass(frozen=True)
class Drawing:
    """Where a plot is drawn. ``missing`` holds the letters that no installed font has."""

    axes: Axes
    figure: Figure
    missing: frozenset[str]
    borrowed: bool

    @property
    def inches(self) -> float:
        """About how wide the axes will be."""
        return self.axes.bbox.width / self.figure.dpi

    def caption(self, *sentences: str) -> None:
        """A figure travels without its table, so it carries the table's caveats."""
        width = self.inches if self.borrowed else self.figure.get_figwidth()
        text = "\n".join(textwrap.wrap(" ".join(filter(None, sentences)), max(20, int(16 * width))))
        if self.borrowed:
            below = {"xycoords": (self.axes, self.axes.xaxis.label), "textcoords": "offset points"}
            self.axes.annotate(text, (0, 0), (0, -6), va="top", size=8, color=MUTED, **cast(Any, below))
        else:
            self.figure.supxlabel(text, x=0.005, ha="left", size=8, color=MUTED)


@contextmanager
def drawing(
    ax: Axes | None, size: tuple[float, float], texts: Iterable[str], layout: Any = "constrained"
) -> Iterator[Drawing]:
    """Draw inside the block, on ``ax`` or a new figure. ``texts`` are the users' words that it will show."""
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(
            f"ax takes one matplotlib Axes, as from `figure, ax = plt.subplots()`, not a {type(ax).__name__}."
        )
    families, missing = _families(texts)
    with mpl.rc_context({**_STYLE, "font.family": families}):
        if ax is None:
            figure = Plot(size, dpi=150, layout=layout)
            FigureCanvasAgg(figure)
            yield Drawing(figure.subplots(), figure, missing, borrowed=False)
        else:
            yield Drawing(ax, cast(Figure, ax.get_figure(root=True)), missing, borrowed=True)
            # These were made before the block, in the caller's style.
            ticks = [*ax.get_xticklabels(), *ax.get_yticklabels()]
            for label in (*ticks, ax.title, ax.xaxis.label, ax.yaxis.label):
                label.set(parse_math=False, usetex=False)
                if len(families) > 1:
                    label.set_fontfamily(families)


def label_periods(drawn: Drawing, periods: Sequence[object]) -> None:
    """Name the places 0, 1, 2... of the x axis, or as many of them as fit."""
    step = int(len(periods) / (3.5 * drawn.inches)) + 1
    labels = [one_line(period, 20) for period in periods[::step]]
    drawn.axes.set_xticks(
        range(0, len(periods), step), labels, rotation=45, ha="right", rotation_mode="anchor"
    )


def check_figure_path(path: StrPath, replace: bool = False) -> None:
    """Refuse a path that ``save_figure`` would refuse, before any slow work."""
    if Path(path).suffix.lower() not in IMAGES:
        raise InputError(f"End {path} in one of {listing(IMAGES)}.")
    check_target(path, replace)


def save_figure(figure: Figure, path: StrPath, *, replace: bool = False) -> None:
    """Write a plot as PNG at 300 dots an inch, SVG or PDF, by the path's ending."""
    if not isinstance(figure, Figure):
        raise InputError(
            f"save_figure takes a figure, as ise.plot_comparison returns, not a {type(figure).__name__}."
        )
    check_figure_path(path, replace)
    # Publishers refuse matplotlib's default Type 3 fonts.
    with mpl.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "ise"}), new_path(path, replace) as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=300)


def require_table(table: pd.DataFrame, columns: Sequence[str], source: str) -> None:
    if not isinstance(table, pd.DataFrame) or not set(columns) <= set(table.columns):
        raise InputError(
            f"This plot needs the table that {source} returns, with the columns {listing(columns)}."
        )
    if table.empty:
        raise InputError("The table has no rows to plot. Filter it less.")


def notes_of(table: pd.DataFrame) -> list[str]:
    return [one_line(note, 1_000) for note in About.of(table).notes]


def fitting(words: Sequence[str], width: int) -> str:
    """As many whole words as fit. Characters of East Asian scripts are about twice as wide."""
    lines = [", ".join(words[:count]) for count in range(len(words), 0, -1)]
    fits = (line for line in lines if len(line) + sum(letter >= "\u2e80" for letter in line) <= width)
    return one_line(next(fits, lines[-1] if lines else ""), width)


def one_line(text: object, width: int = 32) -> str:
    """A name that fits a label."""
    line = _UNDRAWABLE.sub(" ", str(text))
    return line if len(line) <= width else line[: width - 1] + "…"


def _families(texts: Iterable[str]) -> tuple[list[str], frozenset[str]]:
    """Ours, then installed fonts for the letters that it lacks; and the letters that are still missing."""
    missing = set(map(ord, _UNDRAWABLE.sub("", "".join(texts))))
    missing -= FT2Font(font_manager.findfont(_FONT)).get_charmap().keys()
    families = [_FONT]
    # matplotlib's own list of fonts is a cache, which misses those installed since.
    paths = font_manager.findSystemFonts() if missing else []
    for path in sorted(paths, key=lambda path: (bool(re.search("(?i)bold|serif|mono|italic", path)), path)):
        with suppress(RuntimeError, OSError, ValueError):  # a damaged or a bitmap font
            font = FT2Font(path)
            if found := missing & font.get_charmap().keys():
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                missing -= found
        if not missing:
            break
    if missing:
        log.warning(
            f"No installed font has {''.join(map(chr, sorted(missing)[:5]))!r}, so the figure cannot show "
            "some words. Install a font for the script, such as Noto Sans CJK, or use the HTML report."
        )
    return families, frozenset(map(chr, missing))
