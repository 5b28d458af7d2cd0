import joblib
import numpy as np

from ise_graph.comparison.chunks import in_chunks
from ise_graph.runtime import progress


def test_results_do_not_depend_on_the_number_of_threads(monkeypatch):
    def run(cores):
        monkeypatch.setattr(joblib, "cpu_count", lambda: cores)
        with progress.task("Working") as task:
            return in_chunks(work, range(100), 7, np.random.default_rng(1), task)

    def work(rows, random):
        return [(row, random.random()) for row in rows]

    assert [row for row, _ in run(3)] == list(range(100))
    assert run(1) == run(3)
