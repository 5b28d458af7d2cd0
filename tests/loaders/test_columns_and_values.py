import datetime
import gzip
import json

import numpy as np
import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.loaders import align_labels, sources
from ise_graph.runtime.errors import InputError


@pytest.fixture
def frame(reviews):
    texts, labels = zip(*reviews, strict=True)
    return pd.DataFrame({"Opinion": texts, "Shop": list("aabbab"), "Mood": labels, "Year": [2020, 2021] * 3})


def test_an_unclear_label_is_an_error_that_lists_the_columns(frame):
    with pytest.raises(InputError, match=r"'Shop', 'Mood', 'Year' could be.*1 'Opinion'"):
        ise.read(frame)
    assert {d.label for d in ise.read(frame, label=False).documents} == {None}


def test_an_unclear_text_is_an_error(frame):
    with pytest.raises(InputError, match="`text`"):
        ise.read(frame.assign(Reply=frame["Opinion"]), label="mood")
    with pytest.raises(InputError, match="`text`"):
        ise.read(frame[["Mood"]])


def test_a_name_does_not_make_numbers_the_text(frame):
    assert ise.read(frame.assign(review=range(6)), label="mood").columns["text"] == ["Opinion"]


def test_columns_go_by_any_case_or_number_and_the_rest_is_metadata(frame):
    corpus = ise.read(frame, text="OPINION", label=3)
    assert corpus.columns == {"text": ["Opinion"], "label": ["Mood"]}
    assert corpus.documents[1].metadata == {"Shop": "a", "Year": 2021}
    assert ise.read(frame, **corpus.columns).documents == corpus.documents
    with pytest.raises(InputError, match="Did you mean 'Mood'"):
        ise.read(frame, label="Moood")


def test_columns_are_joined_and_crossed(frame):
    for label in (["mood", "year"], "mood,year"):
        first = ise.read(frame, text=["shop", "opinion"], label=label).documents[0]
        assert (first.text, first.label) == ("a\n" + frame["Opinion"][0], "pos/2020")


def test_missing_value_words_stay_words_and_labels(save, pairs):
    rows = [("NA", "null"), ("nan", "NA"), ("None", "nan"), ("null", "N/A")]
    assert pairs(save("a.csv", "text,label\n" + "\n".join(map(",".join, rows)))) == rows


def test_labels_have_one_spelling(caplog):
    labels = [1, 1.0, "1.0", np.int8(1), "Pos", "pos ", "pos", "01", None, float("nan"), pd.NA, " "]
    found = [d.label for d in ise.read(["soup"] * len(labels), label=labels).documents]
    assert found == ["1"] * 4 + ["pos"] * 3 + ["01"] + [None] * 4
    assert "'Pos' as 'pos'" in caplog.text


def test_later_labels_take_the_known_spelling():
    corpus = align_labels(ise.read(["a", "b"], label=["POS", "new"]), ["pos", "neg"])
    assert [d.label for d in corpus.documents] == ["pos", "new"]


def test_empty_documents_keep_their_place_and_id(save):
    corpus = ise.read(save("a.csv", "id,text,label\n007,cold soup,a\n8,,b\n9,hot tea,a\n"))
    assert [d.id for d in corpus.documents] == ["007", "8", "9"]
    assert corpus.lengths.tolist() == [2, 0, 2]


def test_ids_come_from_content_and_not_from_the_row():
    one, two, again = (d.id for d in ise.read(["soup", "tea", "soup"]).documents)
    assert again == f"{one}-2"
    assert [d.id for d in ise.read(["rye", "tea", "soup"]).documents][1:] == [two, one]


def test_duplicate_ids_are_refused_with_a_way_out(save):
    path = save("a.csv", "id,text\n1,cold soup\n2,hot tea\n1,rye bread\n")
    with pytest.raises(InputError, match=r"documents 1 and 3 are both '1'.*id=False"):
        ise.read(path)
    assert len({d.id for d in ise.read(path, id="none").documents}) == 3


def test_labels_of_another_length_are_refused():
    with pytest.raises(InputError, match="2 values, but there are 3 documents"):
        ise.read(["a", "b", "c"], label=["x", "y"])


def test_text_metadata_becomes_numbers_only_where_nothing_is_lost(save):
    content = "text,label,year,zip,score,part\nsoup,a, 2020,01234,1.5,1.1\ntea,b,,12345,2,1.10\n"
    assert [d.metadata for d in ise.read(save("a.csv", content)).documents] == [
        {"year": 2020, "zip": "01234", "score": 1.5, "part": "1.1"},
        {"zip": "12345", "score": 2.0, "part": "1.10"},
    ]


def test_every_value_is_one_that_neo4j_can_hold(caplog):
    record = {
        "id": "a\ud800",
        "text": "nul\0here \udc00 " + "x" * 40_000,
        "label": "b\0\udfff",
        "big": 2**70,
        "day": datetime.date(2020, 1, 2),
        "far": float("inf"),
        "gap": float("nan"),
        "odd\ud800": [1, None, {"a": 1}],
    }
    corpus = ise.read([record])
    (document,) = corpus.documents
    assert (document.id, document.label, corpus.words) == ("a\ufffd", "b \ufffd", ["nul", "here"])
    expected = {"big": str(2**70), "day": "2020-01-02", "far": "inf", "odd\ufffd": ["1", '{"a": 1}']}
    assert document.metadata == expected
    assert document.text.encode().count(0) == 0
    assert "1 token(s) of over 200" in caplog.text


def test_limits_on_labels_and_ids_are_stated():
    with pytest.raises(InputError, match="limit is 500"):
        ise.read(["a"], label=["x" * 501])
    with pytest.raises(InputError, match=r"limit is 20,000.*look like ids"):
        ise.read(["a"] * 20_001, label=range(20_001))
    with pytest.raises(InputError, match="2,000 bytes"):
        ise.read(["a"], id=["é" * 1001])


@pytest.mark.parametrize("depth", [60, 100_000])
def test_deep_json_is_refused(save, depth):
    with pytest.raises(InputError, match="50 levels"):
        ise.read(save("a.jsonl", '{"text": "a", "x": ' + "[" * depth + "]" * depth + "}"))


def test_an_archive_that_expands_without_end_is_refused(save, monkeypatch):
    monkeypatch.setattr(sources, "FREE_EXPANSION_BYTES", 2**20)
    content = json.dumps({"text": "a" * 2**22}).encode()
    with pytest.raises(InputError, match="200 times its size"):
        ise.read(save("a.gz", gzip.compress(content)))
    content = b"soup"
    for _ in range(5):
        content = gzip.compress(content)
    with pytest.raises(InputError, match="packed more than 4 times"):
        ise.read(save("b.gz", content))


@pytest.mark.parametrize(
    "cells", [["SCIENCE", "MODEL", "MODEL", "NETWORKS"], ["A; B", "C; D", "E", ""], [7, 7, 8, 8]], ids=str
)
def test_a_column_that_is_only_called_id_is_metadata(cells, caplog):
    columns = {"text": ["cold soup", "hot tea", "rye bread", "old wine"], "ID": cells}
    first, *_ = documents = ise.read(columns, tokenizer=ise.Tokenizer()).documents
    assert (len({d.id for d in documents}), first.label, first.metadata) == (4, None, {"ID": cells[0]})
    assert "not taken as the id" in caplog.text


def test_a_column_of_long_texts_is_no_label_whatever_its_name():
    columns = {"text": ["cold soup", "hot tea"], "target": ["a summary " * 60, "another " * 80]}
    assert ise.read(columns, text="text", tokenizer=ise.Tokenizer()).documents[0].label is None
