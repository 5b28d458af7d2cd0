import errno
import os
import subprocess
import sys

import pytest

import ise_graph as ise
from ise_graph.cli import main
from ise_graph.errors import InputError
from ise_graph.runtime.advice import in_command, option


@pytest.mark.parametrize(
    ("given", "flag", "argument"),
    [
        (["min_count"], "--min-count", "`min_count`"),
        (["replace", True], "--replace", "replace=True"),
        (["header", False], "--no-header", "header=False"),
        (["stop_words", "none"], "--stop-words none", 'stop_words="none"'),
        (["by", "COLUMN"], "--by COLUMN", "`by`"),
        (["step", 10], "--step 10", "step=10"),
    ],
)
def test_python_is_told_of_arguments_and_the_command_of_flags(given, flag, argument):
    assert option(*given) == argument
    with in_command():
        assert option(*given) == flag


def test_a_user_s_text_that_looks_like_a_flag_stays_as_it_is():
    with pytest.raises(InputError, match=r"a --replace\.csv"):
        ise.read("a --replace.csv")


@pytest.mark.parametrize(
    ("name", "code"),
    [("ENOENT", 2), ("EACCES", 2), ("EROFS", 2), ("ECONNRESET", 6), ("ENOSPC", 7), ("EMFILE", 7), ("EIO", 1)],
)
def test_only_a_bad_path_exits_as_bad_input(name, code, monkeypatch, capsys):
    number = getattr(errno, name)

    def fail(self):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(ise.Server, "status", fail)
    assert main.run(["server", "status"]) == code
    assert os.strerror(number) in capsys.readouterr().err


@pytest.mark.parametrize(
    ("variables", "shown"),
    [({"PYTHONIOENCODING": "cp1252"}, rb"\u8bcd"), ({"LC_ALL": "C", "PYTHONUTF8": "0"}, "词".encode())],
)
def test_output_that_cannot_hold_a_word_is_no_crash(variables, shown):
    program = (
        "from ise_graph.cli import main, output; "
        r"main.run = lambda: output.say('\u8bcd') or print('\u8bcd'); main.main()"
    )
    done = subprocess.run([sys.executable, "-c", program], env=os.environ | variables, capture_output=True)
    assert (done.returncode, done.stdout.split()) == (0, [shown, shown])


def test_windows_leaves_a_star_in_an_argument_alone(monkeypatch, tmp_path, capsys):
    (tmp_path / "a.txt").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["ise", "*"])
    monkeypatch.setattr("click.core.os", type("Windows", (), {**vars(os), "name": "nt"}))
    assert main.run() == 2
    assert "'*'" in capsys.readouterr().err
