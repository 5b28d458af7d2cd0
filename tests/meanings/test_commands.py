import json
import os
import sys
from contextlib import closing

import pandas as pd
import psutil
import pytest

from ise_graph.cli.main import run
from tests.faults.proxy import Proxy
from tests.meanings.conftest import recognized, themes, write
from tests.meanings.texts import MONEY, RIVER
from tests.release.stored import ARTEFACTS


@pytest.fixture
def ise(capsys):
    def call(*arguments, code=0):
        returned, printed = run(list(map(str, arguments))), capsys.readouterr()
        assert returned == code, printed.err
        return printed.err if code else printed.out

    return call


def test_a_word_is_shown_drawn_renamed_and_listed(graph, ise, tmp_path):
    shown = ise("meanings", graph.name, "bank", "--rename", "2", "[b]lender")
    assert all(
        text in shown for text in ("2 meanings in 135 mentions", "2. [b]lender", "anglers", "95%", "corpus")
    )
    files = ["--plot", tmp_path / "bank.svg", "--output", tmp_path / "bank.csv"]
    rows = json.loads(ise("meanings", graph.name, "bank", "--by", "year", "--step", "10", "--json", *files))
    assert rows == graph.meanings("bank", by="year", step=10).to_dict("records")
    assert pd.read_csv(tmp_path / "bank.csv")["group"].tolist() == [1990, 1990, 2000, 2000]
    assert "<svg" in (tmp_path / "bank.svg").read_text(encoding="utf-8")
    ise("meanings", graph.name, "bank", "--store", "--replace", "--output", tmp_path / "bank.csv")
    assert "2: [b]lender" in ise("concordance", graph.name, "bank", "--meaning", "2", "--sample", "3")
    ise(
        "concordance",
        graph.name,
        "bank,loan",
        "--no-meanings",
        "--where",
        "year=1990",
        "-o",
        tmp_path / "c.csv",
    )
    assert set(pd.read_csv(tmp_path / "c.csv")["word"].str.lower()) == {"bank", "loan"}
    assert "[b]lender" in ise("meanings", graph.name)
    assert "[b]lender" in ise("tag", graph.name, write()["text"][3])

    (tmp_path / "words.txt").write_text("Loan\r\n\r\nheron\r\nbank\r\n", encoding="utf-16")
    listed = ["meanings", graph.name, "--words", tmp_path / "words.txt", "--encoder", "corpus", "--json"]
    assert [json.loads(ise(*listed, *more))["words"] for more in (["--dry-run"], [], [])] == [2, 2, 0]
    for arguments, code, message in [
        (["bank", "--all"], 2, "either"),
        (["river", "bank", "--by", "year"], 2, "in quotes"),
        (["--forget"], 2, "--all"),
        (["bank", "--merge", "1,5"], 3, "no meaning '5'"),
        (["bank,loan", "--store"], 2, "--lemmas"),
        (["bnak", "--store"], 3, "Did you mean 'bank'"),
        (["bank", *files], 4, "--replace"),
    ]:
        assert message in ise("meanings", graph.name, *arguments, code=code)


def test_every_command_shows_a_mention_that_has_no_meaning(db, name, ise, tmp_path):
    texts = [*MONEY, *RIVER, "x[1]=bank(0x1F,&y_1);z->q=1;"]
    db.load(name, recognized(pd.DataFrame({"id": texts, "text": texts, "label": list("ab" * 10)[:19]})))
    assert "Unassigned: 1 " in ise("meanings", name, "bank", "--store")
    shown = ise("concordance", name, "bank")
    assert "fits no meaning" in shown
    assert "<NA>" not in shown + ise("tag", name, texts[-1])
    assert json.loads(ise("concordance", name, "bank", "--json"))[-1]["meaning"] is None
    for suffix in ("csv", "jsonl", "md", "tex", "parquet"):
        ise("concordance", name, "bank", "--output", tmp_path / f"lines.{suffix}")
        assert b"<NA>" not in (tmp_path / f"lines.{suffix}").read_bytes()


@pytest.mark.slow
def test_a_graph_of_the_first_release_takes_meanings_from_the_default_encoder(released_graph, ise):
    name = released_graph.name
    ise("meanings", name, "light", "--store")
    ise("add", name, ARTEFACTS / "more.csv")
    lines = pd.DataFrame(json.loads(ise("concordance", name, "light", "--json")))
    commonest = lines.groupby("identity")["meaning"].agg(lambda own: own.mode()[0])
    assert (len(lines), commonest["lamps"] != commonest["bags"]) == (156, True)
    assert "english@" in released_graph.meanings("light").attrs["encoder"]
    assert "Nearest to light" in ise("similar", name, "light", "--meaning", commonest["lamps"])
    ise("rollback", name)
    ise("status", name, "--check")


def kill_after(trap, address, *arguments):
    """Kill the command when its first transaction with this statement is committed."""
    with closing(Proxy(address.uri, trap)) as proxy:
        command = [sys.executable, "-m", "ise_graph", *map(str, arguments)]
        process = psutil.Popen(command, env=os.environ | {"NEO4J_URI": proxy.uri})
        while not proxy.trapped.wait(0.05):
            assert process.poll() is None
        process.kill()
        process.wait()


@pytest.mark.slow
def test_storing_that_is_killed_leaves_whole_words_and_goes_on(db, address, name, labeled, ise):
    graph, arguments = db.load(name, labeled), ["meanings", name, "--all", "--encoder", "corpus", "--json"]
    kill_after("meanings/write_uses", address, *arguments)
    assert len(graph.meanings("bank")) == 2
    assert graph.check()["problem"].tolist() == ["changed documents do not have their meanings yet"]
    summary = json.loads(ise(*arguments))
    assert (summary["kept"], summary["words"]) == (graph.status()["words"], 0)
    assert (
        graph.stored_meanings().groupby("word").agg({"count": "sum", "unassigned": "max"}).sum().sum()
        == graph.status()["tokens"]
    )
    assert graph.check().empty


@pytest.mark.slow
def test_an_add_that_is_killed_while_it_assigns_meanings_is_finished(graph, address, ise, tmp_path):
    write(9, 1, "new").to_csv(tmp_path / "new.csv", index=False)
    kill_after("meanings/write_uses", address, "add", graph.name, tmp_path / "new.csv")
    assert "148 mentions" in ise("meanings", graph.name, "bank")
    assert graph.check()["problem"].tolist() == ["changed documents do not have their meanings yet"]
    ise("add", graph.name, tmp_path / "new.csv")
    assert (themes(graph), graph.meanings("bank")["count"].sum()) == ({"river": 1, "money": 2}, 148)
    assert graph.check().empty
