import json

import pytest

from ise_graph.cli.main import run
from tests.shop import reviews


@pytest.fixture
def file(tmp_path):
    reviews().to_csv(tmp_path / "reviews.csv", index=False)
    return tmp_path / "reviews.csv"


@pytest.fixture
def command(capsys):
    """Runs `ise ...`, checks its exit code, and gives stdout (parsed, with --json) or else stderr."""

    def call(*arguments, code=0):
        capsys.readouterr()
        exit_code = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert exit_code == code, err
        return json.loads(out) if "--json" in arguments else err if code else out

    return call
