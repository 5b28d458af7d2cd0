import itertools
import shutil
from pathlib import Path

import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from ise_graph.server import LocalServer
from ise_graph.server.folder import Folder
from tests.server.others import kill


def notes():
    with ise.connect() as db:
        return db.query("MATCH (n:Note) RETURN n.text AS text").text.tolist()


def test_a_backup_moves_the_database_and_a_restore_loses_nothing_unasked(local_server, tmp_path, monkeypatch):
    file, cut = tmp_path / "graph.dump", tmp_path / "cut.dump"
    with ise.connect() as db:
        db.write("CREATE (:Note {text: 'moved'})")
    kill(local_server)
    assert run(["server", "backup", str(file)]) == 0
    assert file.stat().st_mode & 0o077 == local_server.folder.path.stat().st_mode & 0o077 == 0
    assert run(["server", "backup", str(file)]) == 4
    cut.write_bytes(file.read_bytes()[:-200])

    monkeypatch.setenv("ISE_HOME", str(tmp_path / "elsewhere"))
    try:
        assert run(["server", "restore", str(file)]) == 0
        assert run(["server", "restore", str(cut), "--replace"]) == 2
        assert run(["server", "restore", str(file)]) == 4
        assert notes() == ["moved"]
    finally:
        LocalServer().stop()


def test_a_backup_of_nothing_or_to_nowhere_is_refused(local_server, tmp_path):
    assert run(["server", "backup", str(tmp_path / "graph.dump")]) == 3
    assert run(["server", "backup", str(tmp_path / "absent" / "graph.dump")]) == 2
    assert not list(tmp_path.iterdir())


class Cut(BaseException):
    pass


def test_a_swap_that_is_cut_at_any_step_ends_as_all_old_or_all_new(tmp_path):
    outcomes = []
    for allowed in itertools.count():
        folder, steps = Folder(tmp_path / str(allowed)), itertools.count()
        for age, data in (("old", folder.data), ("new", folder.staging / "data")):
            for part in ("databases", "transactions"):
                (data / part / "neo4j").mkdir(parents=True)
                (data / part / "neo4j" / age).touch()

        def cutting(step, steps=steps, allowed=allowed):
            def cut_or_run(*arguments, **options):
                if next(steps) == allowed:
                    raise Cut
                return step(*arguments, **options)

            return cut_or_run

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Path, "rename", cutting(Path.rename))
            patch.setattr(shutil, "rmtree", cutting(shutil.rmtree))
            try:
                folder.accept_staged()
                break
            except Cut:
                pass
        folder.settle()
        outcomes.append([file.name for file in folder.data.glob("*/neo4j/*")])
    assert outcomes == [["old", "old"]] * 2 + [["new", "new"]] * 6
