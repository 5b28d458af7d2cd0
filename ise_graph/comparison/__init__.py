"""Whether groups use a word differently, what differs, and whether that is chance.

    uses (a vector a mention) -> contrast (two sides) -> difference (the effect and its test) -> evidence

`study.py` asks the questions, which `ranking.py`, `tracing.py` and `likeness.py` answer.
"""

from ise_graph.comparison.options import Options
from ise_graph.comparison.study import Study, compare, distances, trace

__all__ = ["Options", "Study", "compare", "distances", "trace"]
