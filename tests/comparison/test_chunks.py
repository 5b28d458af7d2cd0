import os
import signal
import sys

import joblib
import numpy as np
import pytest

from ise_graph.comparison.chunks import in_chunks
from ise_graph.runtime import progress
from ise_graph.runtime.errors import ResourceError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def run(work, cores, monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: cores)
    with progress.task("Working") as task:
        return in_chunks(work, range(100), 7, np.random.default_rng(1), task)


def test_results_do_not_depend_on_the_number_of_processes(monkeypatch):
    def work(rows, random):
        return [(row, random.random(), os.getpid()) for row in rows]

    alone, forked = (np.array(run(work, cores, monkeypatch)) for cores in (1, 3))
    assert alone[:, 0].tolist() == list(range(100))
    assert np.array_equal(alone[:, :2], forked[:, :2])
    assert len(set(alone[:, 2])) == 1 < len(set(forked[:, 2]))


def test_a_killed_process_is_an_error_and_no_hang(monkeypatch):
    parent = os.getpid()

    def work(rows, random):
        if os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return list(rows)

    with pytest.raises(ResourceError, match="lack of memory"):
        run(work, 2, monkeypatch)
