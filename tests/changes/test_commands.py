import json

import pytest

from ise_graph.cli.main import run

FIRST = (
    "key,title,body,group,source\na,One,the bank lends money,Finance,web\nb,Two,the river bank,Nature,web\n"
)
SECOND = "source;group;body;title;key\nprint;nature;the river floods;Two;b\nweb;Art;paint the bank;Three;c\n"


@pytest.fixture
def ise(capsys):
    def command(*arguments, code=0):
        assert run([str(argument) for argument in arguments]) == code
        return capsys.readouterr()

    return command


@pytest.fixture
def second(ise, name, tmp_path):
    (tmp_path / "first.csv").write_text(FIRST)
    (tmp_path / "second.csv").write_text(SECOND)
    columns = ["--text", "body", "--label", "group", "--id", "key"]
    ise("load", tmp_path / "first.csv", "--name", name, *columns, "--stop-words", "none", "--min-count", 1)
    return tmp_path / "second.csv"


def test_a_file_is_read_as_the_corpus_was(ise, db, name, second):
    assert "1 added, 1 replaced, 0 unchanged. It has 3 documents" in ise("add", name, second).out
    names = db.graph(name).export().vocabulary
    assert (names.identities, "the" in names.words) == (["Art", "Finance", "Nature"], True)
    assert json.loads(ise("add", name, second, "--json").out)["unchanged"] == 2
    assert "every invariant holds" in ise("status", name, "--check").out


def test_an_unknown_id_is_reported_and_is_no_error(ise, name, second):
    result = ise("remove", name, "a", "z", "--json")
    summary = json.loads(result.out)
    assert (summary["removed"], summary["missing"], summary["documents"]) == (1, ["z"], 1)
    assert "no document with the id 'z'" in result.err


def test_a_cut_add_is_finished_even_if_its_file_is_gone(ise, db, name, second, cut):
    cut(statement="load/co_occurs")
    ise("add", name, second, code=130)
    assert db.graph(name).status()["state"] == "changing"
    second.unlink()
    assert "It is finished now" in ise("add", name, second, code=2).err
    assert db.graph(name).status()["documents"] == 3
    ise("status", name, "--check")


def test_add_needs_a_corpus_and_a_file_or_refit(ise, name, second):
    ise("add", f"{name}-not", second, code=3)
    assert "Name a file" in ise("add", name, code=2).err
    assert "0 added" in ise("add", name, "--refit").out
