"""The HTML report, and its plots as matplotlib figures."""

from ise_graph.report.charts import plot_comparison, plot_loss, plot_trace
from ise_graph.report.map_plot import plot_map
from ise_graph.report.page import write_report

__all__ = ["plot_comparison", "plot_loss", "plot_map", "plot_trace", "write_report"]
