"""What the figures share: a plain style, and users' text drawn as it is, in a font that has its letters."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from ise_graph.runtime.progress import log

INK, MUTED, RULE = "#1d232b", "#5c6570", "#d9dde3"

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
    missing: frozenset[str] = frozenset()  # letters that no installed font has

    def _repr_png_(self) -> bytes:
        """Notebooks show only pyplot's figures by themselves, and pyplot would keep every one alive."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=100)
        return image.getvalue()


@contextmanager
def new_figure(
    size: tuple[float, float], texts: Iterable[str], layout: Any = "constrained"
) -> Iterator[Plot]:
    """A figure to draw inside the block. ``texts`` are the users' words that it will show."""
    families, missing = _families(texts)
    with mpl.rc_context({**_STYLE, "font.family": families}):
        figure = Plot(size, dpi=150, layout=layout)
        figure.missing = missing
        FigureCanvasAgg(figure)
        yield figure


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
