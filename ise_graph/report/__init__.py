"""The HTML report, and plots as matplotlib figures."""

from ise_graph.report.charts import plot_comparison, plot_loss, plot_trace
from ise_graph.report.figures import check_figure_path, save_figure
from ise_graph.report.map_plot import plot_map
from ise_graph.report.share_plot import plot_meanings
from ise_graph.report.writing import write_plot, write_report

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
