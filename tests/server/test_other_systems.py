"""What macOS and Windows do differently, as far as it can be played here."""

import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from ise_graph.runtime import files
from ise_graph.runtime.machine import DISK_FULL
from ise_graph.server import folder, process


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_a_port_is_taken_by_a_listener_and_not_by_its_lingering_connections(platform, monkeypatch):
    monkeypatch.setattr(process, "sys", SimpleNamespace(platform=platform))
    with socket.create_server((folder.HOST, 0)) as listener:
        port = listener.getsockname()[1]
        last_start = SimpleNamespace(port=lambda: port)
        assert process.free_port(last_start) != port
        with socket.create_connection((folder.HOST, port)):
            listener.accept()[0].close()  # the side that closes first lingers
    assert process.free_port(last_start) == port


def test_on_windows_the_password_file_is_closed_to_others_before_it_is_written(tmp_path, monkeypatch):
    calls = []

    def run(command, **_):
        calls.append((command[0], command[2], command[1].read_text()))

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(files, "subprocess", SimpleNamespace(run=run))
    folder._write_private(tmp_path / "password", "secret")
    assert (calls, (tmp_path / "password").read_text()) == ([("icacls", "/inheritance:r", "")], "secret")


def test_on_windows_the_sender_of_ctrl_c_ignores_it_after_it_has_attached():
    kernel = (
        "import ctypes, types; K = type('K', (), {'__getattr__': lambda _, n: lambda *_: not print(n)}); "
        "ctypes.windll = types.SimpleNamespace(kernel32=K()); "
    )
    calls = subprocess.check_output([sys.executable, "-c", kernel + process._WINDOWS_CTRL_C, "1"], text=True)
    assert calls.split() == [
        "FreeConsole",
        "AttachConsole",
        "SetConsoleCtrlHandler",
        "GenerateConsoleCtrlEvent",
    ]


@pytest.mark.parametrize("text", ["No space left on device", "There is not enough space on the disk"])
def test_a_full_disk_is_known_in_each_system_s_words(text):
    assert DISK_FULL.search(f"java.io.IOException: {text}")
