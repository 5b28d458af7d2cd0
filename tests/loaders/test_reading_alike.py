"""A part of a source, read like the whole, gives the documents that the whole gave."""

import json
import shutil

import pytest

import ise_graph as ise


def read(source, like=None, **options):
    like = like and json.loads(json.dumps(like.columns))
    return ise.read(source, like=like, tokenizer=ise.Tokenizer(), **options)


def test_one_of_several_files_keeps_its_name_as_the_label(save):
    paths = [save("pos.txt", "good soup\nhot tea\n"), save("neg.txt", "cold soup\n")]
    for label in ("file", None):
        whole = read(paths, label=label)
        assert read(paths[0], whole).documents == whole.documents[:2]


@pytest.mark.parametrize("suffix", ["txt", "csv"])
def test_a_label_folder_or_one_of_its_files_is_read_as_within_the_whole(save, tmp_path, suffix):
    for name in ("neg/0", "pos/1", "pos/2"):
        save(f"data/{name}.{suffix}", f"text\nthe soup number {name[-1]}\n")
    whole, pos = read(tmp_path / "data", label="folder"), tmp_path / "data" / "pos"
    elsewhere = shutil.copytree(pos, tmp_path / "new" / "pos")
    packed = shutil.make_archive(tmp_path / "new", "zip", tmp_path / "new")
    for source in (pos, elsewhere, packed):
        assert read(source, whole).documents == whole.documents[1:]
    assert read(pos / f"2.{suffix}", whole).documents == whole.documents[2:]
    assert read(tmp_path / "data", whole).documents == whole.documents
    assert read(elsewhere.rename(elsewhere.with_name("mixed")), whole).documents[0].label == "mixed"


def test_what_was_said_about_the_files_holds_for_later_ones_that_it_fits(save):
    whole = read(
        save("a.csv", "Ünal:a\nélan:b\n", "cp850"),
        encoding="cp850",
        delimiter=":",
        header=False,
        text=1,
        label=2,
    )
    assert read(save("b.csv", "élan:b\n", "cp850"), whole).documents == whole.documents[1:]
    for name, content in (("c.csv", "text,label\nélan,b\n"), ("d.jsonl", '{"text": "élan", "label": "b"}')):
        assert read(save(name, content), whole).documents == whole.documents[1:]


def test_the_spec_is_shown_and_stored_and_reads_the_file_again(save):
    rows = "".join(f"the café shut on day {n};['a', 'b']\n" for n in range(3))
    path = save("a.csv", f"Survey\n\ntext;label\n{rows}text;label\n{rows}", "utf-16")
    corpus = read(path)
    options = {"format": "csv", "encoding": "utf-16", "delimiter": "semicolon", "quote": '"', "header": True}
    spec = options | {"rows_above": 2, "lists": ["label"]}
    assert corpus.columns["origin"]["specs"] == [spec]
    assert ise.inspect(corpus).items() >= (spec | {"rows_left_out": [7], "documents": 6}).items()
    assert read(path, **options).documents == corpus.documents


def test_an_origin_that_an_earlier_release_stored_still_holds(save):
    path = save("a.csv", "Ünal,['a']\nélan,['b']\n", "cp850")
    origin = {"suffixes": [".csv"], "columns": ["1", "2"], "encoding": "cp850", "headed": False}
    for legacy, label in ((False, "a"), (True, "['a']")):
        like = {"text": ["1"], "label": ["2"], "origin": origin | {"legacy": legacy}}
        corpus = ise.read(path, like=like, tokenizer=ise.Tokenizer())
        assert (corpus.documents[0].text, corpus.documents[0].label) == ("Ünal", label)
        assert read(path, corpus).documents == corpus.documents


def test_the_origin_is_enough_to_read_the_source_again(save, tmp_path, monkeypatch):
    save("a.txt", "good,soup\ncold,tea\n"), save("labels.txt", "pos\nneg\n")
    monkeypatch.chdir(tmp_path)
    whole = read("a*.txt", format="text", label_file="labels.txt")
    monkeypatch.chdir(tmp_path.parent)
    again = read(whole.columns["origin"]["paths"], whole)
    assert again.documents == whole.documents == read(tmp_path / "a*.txt", **whole.columns).documents
