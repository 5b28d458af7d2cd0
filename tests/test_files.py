from pathlib import Path

import pytest

from ise_graph.errors import InputError
from ise_graph.runtime.files import replacing, replacing_folder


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


@pytest.mark.parametrize(("private", "before", "after"), [(True, 0o644, 0o600), (False, 0o640, 0o640)])
def test_a_file_is_private_or_as_open_as_the_one_that_it_replaces(tmp_path, private, before, after):
    (target := tmp_path / "target").touch()
    target.chmod(before)
    with replacing(target, private=private) as new:
        new.write_text("new")
    assert target.stat().st_mode & 0o777 == after
