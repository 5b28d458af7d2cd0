"""Plots as figures of matplotlib, which is an extra."""

from ise_graph.runtime.errors import import_extra

import_extra("matplotlib", "plots", "Drawing a plot")
