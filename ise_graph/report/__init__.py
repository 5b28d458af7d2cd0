"""The HTML report, and plots as figures of matplotlib, which is an extra."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ise_graph.report.writing import write_plot, write_report
from ise_graph.runtime.errors import import_extra

if TYPE_CHECKING:
    from ise_graph.report.charts import plot_comparison, plot_loss, plot_trace
    from ise_graph.report.figures import check_figure_path, save_figure
    from ise_graph.report.map_plot import plot_map
    from ise_graph.report.share_plot import plot_meanings

__all__ = [
    "check_figure_path",
    "plot_comparison",
    "plot_loss",
    "plot_map",
    "plot_meanings",
    "plot_trace",
    "save_figure",
    "write_plot",
    "write_report",
]
_DRAWING = {
    "check_figure_path": "figures",
    "plot_comparison": "charts",
    "plot_loss": "charts",
    "plot_map": "map_plot",
    "plot_meanings": "share_plot",
    "plot_trace": "charts",
    "save_figure": "figures",
}


def __getattr__(name: str) -> Any:
    """Without matplotlib, a name can still be imported, and calling it says what to install."""
    if name not in _DRAWING:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if not find_spec("matplotlib"):
        return lambda *_, **__: import_extra("matplotlib", "plots", "Drawing a plot")
    return getattr(import_module(f"{__name__}.{_DRAWING[name]}"), name)
