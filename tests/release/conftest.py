import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

RELEASE = "f45e3bf"


@pytest.fixture(scope="session")
def run_release(tmp_path_factory):
    """Runs Python with the release's source, from git's history, and with today's libraries."""
    archive = ["git", "archive", RELEASE, "ise_graph", "loaders", "cypher"]
    try:
        source = subprocess.run(archive, cwd=Path(__file__).parents[2], capture_output=True, check=True)
    except (subprocess.CalledProcessError, FileNotFoundError):
        pytest.skip(f"needs a git clone with the commit {RELEASE}: run `git fetch --unshallow`")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(source.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(folder)}
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert Path(run("-c", "import ise_graph; print(ise_graph.__file__)").strip()).is_relative_to(folder)
    return run
