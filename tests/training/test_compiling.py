import os
import subprocess
import sys

import pytest

from ise_graph.sense.training.partition import compile_kernels

COUNT_COMPILATIONS = """
from numba.core import event
{setup}
with event.install_recorder("numba:compile") as compilations:
    {call}
print(len(compilations.buffer))
"""
TOY = """
import inlined
from ise_graph.runtime.compiling import compiled
scale = compiled(lambda x: inlined.FACTOR * x, inlined)
"""


def compilations(setup, call, folder=None, **variables):
    script = COUNT_COMPILATIONS.format(setup=setup, call=call)
    command = [sys.executable, "-B", "-c", script]
    return int(subprocess.check_output(command, cwd=folder, env=os.environ | variables))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A toy kernel that inlines something from another file."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    (tmp_path / "toy.py").write_text(TOY)
    (tmp_path / "inlined.py").write_text("FACTOR = 2")
    return tmp_path


def test_a_second_process_compiles_nothing_whatever_the_vector_size():
    compile_kernels(5)
    setup = "import numpy, ise_graph as ise; from tests.training.networks import network_of"
    call = "ise.train(network_of(numpy.eye(700)), samples=1000, vector_size=37, preset='paper')"
    assert compilations(setup, call) == 0


def test_a_change_to_inlined_code_in_another_file_is_compiled(project):
    assert compilations("import toy", "assert toy.scale(1) == 2", project) > 0
    (project / "inlined.py").write_text("FACTOR = 3")
    assert compilations("import toy", "assert toy.scale(1) == 3", project) > 0


def test_code_runs_where_no_folder_can_hold_a_cache(project):
    (project / "__pycache__").touch()  # a file in the way stops even root
    nowhere = str(project / "__pycache__" / "home")
    assert (
        compilations("import toy", "assert toy.scale(1) == 2", project, HOME=nowhere, XDG_CACHE_HOME=nowhere)
        > 0
    )


def test_code_runs_when_the_cache_cannot_be_written_after_all(project):
    setup = "import resource, signal, toy; signal.signal(signal.SIGXFSZ, signal.SIG_IGN); "
    setup += "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert compilations(setup, "assert toy.scale(1) == 2", project) > 0
    assert not list(project.glob("__pycache__/*.nbc"))


def test_numba_is_not_imported_until_a_kernel_runs():
    program = "import sys, ise_graph.sense.training; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
