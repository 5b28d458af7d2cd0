import subprocess
import sys
from pathlib import Path

import pytest

from ise_graph.errors import InputError
from ise_graph.runtime.files import replacing, replacing_folder

KILLED = """
import os, pathlib, sys
from ise_graph.runtime.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as new:
    if sys.argv[2]:
        new.write_text(sys.argv[2])
    os._exit(0)
"""


def killed_writing(target, text=""):
    subprocess.run([sys.executable, "-c", KILLED, target, text], check=True)


@pytest.mark.parametrize("folder", [False, True])
@pytest.mark.parametrize("fault", [None, "cut", "in use"])
def test_a_target_is_the_old_one_or_the_new_one(tmp_path, monkeypatch, folder, fault):
    def inside(path):
        return path / "file" if folder else path

    def refuse(source, destination):  # as Windows does for a file that is open or mapped
        raise PermissionError(13, "Access is denied")

    def write(text, fault=None):
        with (replacing_folder if folder else replacing)(tmp_path / "target") as new:
            inside(new).write_text(text)
            if fault == "cut":
                raise InputError("cut")
            if fault:
                monkeypatch.setattr(Path, "replace", refuse)

    write("old")
    if fault:
        with pytest.raises(InputError, match="cut" if fault == "cut" else "mmap=True"):
            write("new", fault)
    else:
        write("new")
    assert inside(tmp_path / "target").read_text() == ("old" if fault else "new")
    assert [path.name for path in tmp_path.iterdir()] == ["target"]


@pytest.mark.parametrize("written", ["", "half"])
def test_a_write_clears_what_killed_writers_left_and_spares_a_living_one(tmp_path, written):
    with replacing(target := tmp_path / "target") as slow:
        slow.write_text("slow")
        killed_writing(target, written)
        assert len(list(tmp_path.iterdir())) == 2
        with replacing(target) as quick:
            quick.write_text("quick")
        assert set(tmp_path.iterdir()) == {target, slow.parent}
    assert target.read_text() == "slow"


@pytest.mark.parametrize(("private", "before", "after"), [(True, 0o644, 0o600), (False, 0o640, 0o640)])
def test_a_file_is_private_or_as_open_as_the_one_that_it_replaces(tmp_path, private, before, after):
    (target := tmp_path / "target").touch()
    target.chmod(before)
    with replacing(target, private=private) as new:
        new.write_text("new")
    assert target.stat().st_mode & 0o777 == after
