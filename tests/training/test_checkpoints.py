import logging
import pickle
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.runtime.errors import InputError
from ise_graph.sense.training import checkpoints
from tests.test_files import killed_writing
from tests.training.networks import raw

SETTINGS = {"samples": 20_000_000, "vector_size": 8}
SHORT = {"samples": 100_000, "vector_size": 8}
CHILD = """
import pickle, sys
import ise_graph as ise
from ise_graph.sense.training import checkpoints
checkpoints._FEWEST_SECONDS = checkpoints._WORK_PER_SAVE = 0
network, settings = pickle.load(sys.stdin.buffer)
try:
    ise.train(network, checkpoint=sys.argv[1], **settings)
except KeyboardInterrupt:
    sys.exit(130)
"""


def training_elsewhere(network, folder, settings):
    """A process that has got as far as its first checkpoint."""
    child = subprocess.Popen(
        [sys.executable, "-c", CHILD, folder],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    with child.stdin:
        pickle.dump((network, settings), child.stdin)
    while not (folder / "checkpoint.npz").exists():
        assert child.poll() is None
        time.sleep(0.005)
    return child


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(checkpoints, "_FEWEST_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "_WORK_PER_SAVE", 0)


@pytest.fixture
def folder(network, tmp_path, eager, monkeypatch):
    """Holds the checkpoint of a SHORT run's last round but one."""
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints.Checkpoint, "remove", lambda _: None)
        ise.train(network, **SHORT, checkpoint=tmp_path / "run")
    return tmp_path / "run"


def test_a_killed_run_resumes_to_the_same_bytes(network, tmp_path):
    child = training_elsewhere(network, tmp_path / "run", SETTINGS | {"workers": 2})
    child.kill()
    assert child.wait() == -signal.SIGKILL
    resumed = ise.train(network, **SETTINGS, workers=1, checkpoint=tmp_path / "run")
    whole = ise.train(network, **SETTINGS)
    assert 0 < resumed.training["resumed_at"] < 1
    assert raw(resumed) == raw(whole)
    assert resumed.training["loss"] == whole.training["loss"]
    assert not (tmp_path / "run").exists()


def test_ctrl_c_stops_a_run_of_hours_and_keeps_its_checkpoint(network, tmp_path):
    child = training_elsewhere(network, tmp_path, {"samples": 10**11})
    try:
        child.send_signal(signal.SIGINT)
        assert child.wait(timeout=60) == 130
    finally:
        child.kill()
    assert (tmp_path / "checkpoint.npz").exists()


def test_a_run_killed_as_it_began_to_save_leaves_no_folder_once_it_is_finished(network, tmp_path):
    killed_writing(tmp_path / "run" / "checkpoint.npz")
    ise.train(network, **SHORT, checkpoint=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_checkpoint_is_private(folder):
    assert (folder / "checkpoint.npz").stat().st_mode & 0o077 == 0


def test_a_run_resumes_from_its_last_round(network, folder):
    resumed = ise.train(network, **SHORT, checkpoint=str(folder))
    assert resumed.training["resumed_at"] > 0.9
    assert raw(resumed) == raw(ise.train(network, **SHORT))


@pytest.mark.parametrize("change", ["seed", "samples", "learning_rate", "edge", "initial"])
def test_a_checkpoint_of_another_run_is_not_used(network, folder, change, caplog):
    settings = SHORT | {
        "seed": {"seed": 2},
        "samples": {"samples": 100_001},
        "learning_rate": {"learning_rate": 0.02},
    }.get(change, {})
    if change == "edge":
        network = replace(network, sense_context=network.sense_context.copy())
        network.sense_context.data[7] += 1
    if change == "initial":
        settings["initial"] = ise.train(network, **SHORT)
    embedding = ise.train(network, **settings, checkpoint=folder)
    assert "another network, other settings" in caplog.text
    assert embedding.training["resumed_at"] == 0
    assert raw(embedding) == raw(ise.train(network, **settings))


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped"])
def test_a_damaged_checkpoint_is_not_used(network, folder, damage, caplog):
    file = folder / "checkpoint.npz"
    whole = file.read_bytes()
    file.write_bytes(
        {"empty": b"", "cut": whole[:9000], "flipped": whole[:9000] + b"oops" + whole[9004:]}[damage]
    )
    assert raw(ise.train(network, **SHORT, checkpoint=folder)) == raw(ise.train(network, **SHORT))
    assert "is damaged" in caplog.text


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_costs_the_checkpoint_and_not_the_run(network, tmp_path, eager, caplog, monkeypatch):
    monkeypatch.setattr(np, "savez", lambda _, **arrays: Path("/dev/full").write_bytes(b"checkpoint"))
    with caplog.at_level(logging.WARNING):
        embedding = ise.train(network, **SHORT, checkpoint=tmp_path)
    assert "No space left" in caplog.text
    assert raw(embedding) == raw(ise.train(network, **SHORT))


def test_a_short_run_writes_nothing_and_leaves_other_files(network, tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("mine")
    monkeypatch.setattr(np, "savez", None)
    monkeypatch.setattr(checkpoints, "_FEWEST_SECONDS", 3600)
    ise.train(network, **SHORT, checkpoint=tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


def test_a_file_in_place_of_the_folder_is_refused(network, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="a file is in the way"):
        ise.train(network, **SHORT, checkpoint=tmp_path / "file" / "run")
