"""``ise report``'s images, ``ise export`` and ``ise tag``, which share one stored corpus."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from ise_graph.cli.main import run

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing from font")


@pytest.fixture
def ise(graph, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda command, *arguments: run([command, graph.name, *arguments])


@pytest.mark.parametrize(
    ("file", "options", "start"),
    [
        ("map.png", ["--word", "bank"], b"\x89PNG"),
        ("loss.pdf", ["--plot", "loss"], b"%PDF"),
        ("halves.svg", ["--by", "half", "--compare", "a", "b", "--encoder", "corpus"], b"<?xml"),
    ],
)
def test_each_plot_is_written_as_an_image(ise, tmp_path, file, options, start):
    assert ise("report", "-o", file, *options) == 0
    assert (tmp_path / file).read_bytes().startswith(start)
    assert ise("report", "-o", file, *options) == 4


def test_the_plot_of_a_comparison_without_meanings_shows_contexts(ise, tmp_path):
    assert ise("report", "-o", "c.svg", "--plot", "comparison", "--no-meanings") == 0
    assert "marking contexts" in (tmp_path / "c.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["report", "-o", "r.docx"], 2, ".html"),
        (["report", "--word", "banks"], 3, "Did you mean 'bank'"),
        (["report", "--compare", "航空", "sea", "--encoder", "corpus"], 3, "'sea'"),
        (["report", "--by", "hafl"], 3, "'half'"),
        (["report", "--time", "half"], 2, "dates or numbers"),
        (["report", "--time", "yaer"], 3, "'year'"),
        (["export", "vectors"], 2, "--format"),
        (["tag"], 2, "--file"),
        (["tag", "bank", "-o", "tags.xls"], 2, ".csv"),
    ],
)
def test_a_bad_request_is_explained_and_writes_nothing(ise, tmp_path, capsys, arguments, code, message):
    assert ise(*arguments) == code
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_export_writes_the_published_vectors_and_the_stored_graph(ise, embedding):
    keyed_vectors = pytest.importorskip("gensim.models").KeyedVectors
    assert ise("export", "v.bin") == ise("export", "g.graphml") == 0
    vectors = keyed_vectors.load_word2vec_format("v.bin", binary=True)
    assert np.array_equal(vectors["bank|money%20$\\frac$"], embedding.vector("bank", "money $\\frac$"))
    kinds = [kind for _, kind in nx.read_graphml("g.graphml").nodes(data="kind")]
    assert kinds.count("IdentityWord") == len(embedding.vocabulary)
    assert (ise("export", "v.bin"), ise("export", "v.bin", "--replace")) == (4, 0)


def test_tag_picks_the_sense_that_the_text_suggests(ise, capsys):
    assert ise("tag", "A heron on the muddy Bank,", "zzz", "--json") == 0
    printed = capsys.readouterr()
    tags = {row["word"]: row["identity"] for row in json.loads(printed.out)}
    assert (tags["bank"], tags["zzz"]) == ("<i>nature</i>", None)
    assert "1 of 4 tokens" in printed.err
    assert ise("tag", "the pilot made a steep bank") == 0
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines() if "bank" in line] == ["航空"]


def test_tag_writes_a_row_for_each_token_of_a_file(ise, tmp_path):
    (tmp_path / "new.csv").write_text("key,body\n=1+1,bank loan interest\nk2,steep bank pilot\n")
    assert ise("tag", "--file", "new.csv", "--text", "body", "--id", "key", "-o", "tags.csv") == 0
    table = pd.read_csv("tags.csv")
    assert len(table) == 6
    banks = table[table["word"] == "bank"]
    assert dict(zip(banks["document"], banks["identity"], strict=True)) == {
        "'=1+1": "money $\\frac$",
        "k2": "航空",
    }


def test_a_text_that_names_a_file_is_still_a_text(ise, tmp_path, capsys):
    (tmp_path / "bank").write_text("pilot")
    assert ise("tag", "bank", "--json") == 0
    printed = capsys.readouterr()
    assert [row["word"] for row in json.loads(printed.out)] == ["bank"]
    assert "--file bank" in printed.err
