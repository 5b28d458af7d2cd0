import io
import json
import sys

import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from ise_graph.cli.reading import as_arguments, as_source

TABLE = "body;stars\nthe soup was cold and the tea was hot;1\nthis is a good soup with hot bread;5\n;5\n"


def read_corpus(paths, **options):
    return ise.read(as_source(paths), **as_arguments(options))


def test_json_has_the_counts_and_an_estimate_and_no_server_starts(save, capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("ISE_HOME", str(tmp_path / "home"))
    assert run(["inspect", str(save("a.csv", TABLE)), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["documents"], found["labels"], found["language"]) == (3, {"5": 2, "1": 1}, "en")
    assert (found["delimiter"], found["chosen"]) == ("semicolon", {"text": ["body"], "label": ["stars"]})
    # "soup" and "hot", their four senses, two identities and three documents
    assert found["estimate"]["nodes"] == 11
    assert found["rows"][0]["tokens"] == ["soup", "cold", "tea", "hot"]
    assert not (tmp_path / "home").exists()
    assert ise.inspect(tmp_path / "a.csv") == found


def test_standard_input_is_shown_as_text_and_never_as_markup(capsys, monkeypatch):
    piped = TABLE + "[red]bold[/red] \x1b[2J soup;1\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    assert run(["inspect", "-"]) == 0
    out = capsys.readouterr().out
    assert "[red]bold[/red]" in out
    assert "\x1b" not in out
    assert all(word in out for word in ("nodes", "edges", "memory", "disk"))


@pytest.mark.parametrize(
    ("content", "options", "advice"),
    [
        ("text,label\ncold soup,a\nhot soup,a\n", [], "no groups to compare"),
        ("n,text\n" + "".join(f"{n},cold soup\n" for n in range(30)), ["--label", "n"], "look like ids"),
        ("text,label\ncold soup,a\nhot tea,b\n", [], "--min-count"),
        ("text\ncold soup\nhot soup\n", [], "--identity topic"),
    ],
    ids=["one class", "ids", "nothing left", "no labels"],
)
def test_a_corpus_that_would_disappoint_gets_advice(save, caplog, content, options, advice):
    assert run(["inspect", str(save("a.csv", content)), *options]) == 0
    assert advice in caplog.text


def test_a_later_file_is_read_like_the_first_where_it_can_be(save):
    like = {"text": ["Meinung"], "label": ["Laden"]}
    (document,) = read_corpus([save("a.csv", "Note,Laden,Meinung\n1,Nord,gut\n")], like=like).documents
    assert (document.text, document.label) == ("gut", "Nord")
    (document,) = read_corpus([save("b.jsonl", '{"text": "gut", "label": "Süd"}')], like=like).documents
    assert (document.text, document.label) == ("gut", "Süd")


def test_an_unclear_label_is_no_error_where_labels_are_not_needed(save):
    path = save("a.csv", "text,shop,day\ncold soup,a,mon\nhot tea,a,tue\nrye bread,b,tue\n")
    assert run(["inspect", str(path)]) == 2
    assert not any(d.labels for d in read_corpus([path], need_labels=False).documents)


def test_the_estimate_grows_with_the_size_of_the_vectors(reviews):
    small, large = (ise.inspect(reviews, min_count=1, vector_size=size)["estimate"] for size in (10, 1000))
    vectors = 4 * 990 * (small["senses"] + small["words"])
    assert min(large[cost] - small[cost] for cost in ("memory", "disk")) >= vectors
