"""Whether groups use a word differently, and whether that is chance."""

from ise_graph.comparison.questions import compare, compare_pairs, trace

__all__ = ["compare", "compare_pairs", "trace"]
