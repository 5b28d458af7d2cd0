"""Whether groups use a word differently, and whether that is chance."""

from ise_graph.comparison.questions import compare, trace

__all__ = ["compare", "trace"]
