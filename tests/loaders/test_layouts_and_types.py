"""Tables and values that are easy to misread without any error."""

import gzip
import io
import json
import random
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import ise_graph as ise
from ise_graph.runtime.errors import InputError


def read(source, **options):
    return ise.read(source, tokenizer=ise.Tokenizer(), **options).documents


@pytest.fixture
def frame(reviews):
    return pd.DataFrame(reviews, columns=["text", "label"])


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(("top", "end"), [("", "\t"), ("\t", ""), ("\t", "\t"), ("", "\t\t")])
def test_a_delimiter_at_the_end_of_rows_shifts_no_column(save, reviews, name, top, end):
    rows = "".join(f"{n}\t{text}\t{label}{end}\n" for n, (text, label) in enumerate(reviews, 1))
    found = read(save(name, f"id\ttext\tlabel{top}\n{rows}"))
    assert [(d.id, d.text, d.label) for d in found] == [(str(n), *row) for n, row in enumerate(reviews, 1)]


@pytest.mark.parametrize(
    "more",
    [
        [
            "Response ID\tWhat do you think?\tHow was it?\tAge",
            '{"ImportId":"_recordId"}\t{"ImportId":"Q1"}\t\t',
        ],
        ["Response ID\tWhat do you think?\tHow was it?\tHow old are you?"],
        ["\tOpen-Ended Response\tResponse\tResponse"],
        ["\t\t\tyears"],
    ],
    ids=["Qualtrics", "wording", "SurveyMonkey", "units"],
)
def test_further_header_rows_are_left_out_with_a_notice(save, reviews, caplog, more):
    rows = [f"R_{n}\t{text}\t{label}\t{30 + n}" for n, (text, label) in enumerate(reviews)]
    found = read(save("a.tsv", "\n".join(["ResponseId\tQ1\tQ2\tQ3", *more, *rows])), text="Q1", label="Q2")
    assert [(d.text, d.label) for d in found] == reviews
    assert found[0].metadata["Q3"] == 30
    assert f"{len(more)} more header row" in caplog.text
    assert read(save("a.tsv", "\n".join(["ResponseId\tQ1\tQ2\tQ3", *more, *rows]))) == found


@pytest.mark.parametrize(
    "first", ["Is it any good?\tpos\tN/A\tN/A", "Is it any good?\tother\tN/A\tN/A", "\tpos\t\t"]
)
def test_an_odd_first_document_is_no_header(save, reviews, first):
    rows = [f"{text}\t{label}\t{n}\t{2 * n}" for n, (text, label) in enumerate(reviews)]
    assert len(read(save("a.tsv", "\n".join(["text\tlabel\tage\tprice", first, *rows])))) == 7


def test_what_conllu_says_of_a_document_reaches_all_its_sentences(save):
    blocks = [
        "# newdoc id = d1\n# newspaper = Post\n# sent_id = 1\n# speaker = ann\n# newpar id = p1",
        "# sent_id = 2\n# speaker = bo",
        "# sent_id = 3\n# newpar",
        "# newdoc\n# sent_id = 4\n# meta::genre = blog",
        "# sent_id = 5",
    ]
    path = save(
        "a.conllu", "".join(f"{block}\n1\tsoup\tsoup\tNOUN\t_\t_\t0\troot\t_\t_\n\n" for block in blocks)
    )
    first = {"newdoc id": "d1", "newspaper": "Post"}
    assert [d.metadata for d in read(path)] == [
        first | {"speaker": "ann", "newpar id": "p1"},
        first | {"speaker": "bo", "newpar id": "p1"},
        first,
        {"meta::genre": "blog"},
        {"meta::genre": "blog"},
    ]


def test_dates_and_periods_are_iso_however_they_come(frame):
    times = pd.to_datetime(["2021-03-04 00:00", "2021-04-05 10:30"] * 3)
    frame = frame.assign(date=times, day=times.normalize())
    expected = {"date": "2021-04-05T10:30:00", "day": "2021-04-05"}
    in_json = frame.assign(**{name: frame[name].dt.as_unit("ms").astype(int) for name in expected}).to_json()
    arrays = {name: frame[name].to_numpy("M8[ns]" if name in expected else None) for name in frame}
    for source in (frame, arrays, io.StringIO(in_json)):
        assert read(source)[1].metadata == expected
    frame = frame.assign(month=times.to_period("M"), age=pd.interval_range(0, 6))
    for source in (frame, pa.Table.from_pandas(frame), io.BytesIO(frame.to_parquet())):
        assert read(source)[1].metadata == expected | {"month": "2021-04", "age": "(1, 2]"}
    assert read(frame["text"], label=arrays["day"])[0].label == "2021-03-04"


@pytest.mark.parametrize("kind", [list, tuple, np.array, json.dumps, lambda own: list(np.array(own))])
def test_lists_that_were_written_into_cells_are_lists(save, frame, kind):
    labels = [("lamps",), ("men's bags", "a, b")] * 3
    frame = frame.assign(label=[kind(list(own)) for own in labels], note="[deleted]")
    found = read(save("a.csv", frame.to_csv(index=False)))
    assert [d.labels for d in found] == labels
    assert found[0].metadata == {"note": "[deleted]"}


@pytest.mark.parametrize("kind", [list, np.array, np.float32])
def test_one_hot_lists_give_the_places_of_their_ones(save, frame, caplog, kind):
    frame = frame.assign(label=[kind(row) for row in ([0, 0, 1], [1, 1, 0], [0, 0, 0])] * 2)
    for source in (frame, save("a.csv", frame.to_csv(index=False)), save("a.pq", frame.to_parquet())):
        assert [d.labels for d in read(source)][:3] == [("2",), ("0", "1"), ()]
    assert "lists of 0 and 1" in caplog.text


def test_counts_are_not_guessed_to_be_labels():
    draw = random.Random(1)
    rows = pd.DataFrame({"text": [f"the soup was cold on day {n}" for n in range(600)]})
    for name, mean in (("x", 3), ("x", 1), ("retweet_count", -1)):
        assert (
            read(rows.assign(**{name: [int(draw.lognormvariate(mean, 0.9)) for _ in range(600)]}))[0].label
            is None
        )
    assert read(rows.assign(x=[n % 20 for n in range(600)], likes=[0, 1] * 300))[3].label == "3"


def test_a_thousand_is_not_one_and_every_merge_is_told(caplog):
    assert [d.label for d in read(list("abcd"), label=["1.000", "1", "2", "2.0"])] == ["1.000", "1", "2", "2"]
    assert "'1.000' stay apart" in caplog.text
    assert "'2.0' as '2'" in caplog.text


@pytest.mark.parametrize(
    ("part", "what"), [("word/document.xml", "Word"), ("ppt/presentation.xml", "PowerPoint")]
)
def test_other_office_files_are_called_what_they_are(tmp_path, part, what):
    with zipfile.ZipFile(tmp_path / "a", "w") as file:
        file.writestr("[Content_Types].xml", "<Types/>")
        file.writestr(part, "<x/>")
    with pytest.raises(InputError, match=f"is a {what} file"):
        read(tmp_path / "a")


@pytest.mark.parametrize("row", [b"a\n", b"a," * 4000 + b"\n"], ids=["rows", "cells"])
def test_millions_of_tiny_rows_are_refused_while_they_are_unpacked(save, row):
    with pytest.raises(InputError, match="tiny rows"):
        read(save("a.csv.gz", gzip.compress(row * (2**20 // len(row))) * 80))


def test_a_code_page_that_gives_no_text_is_refused(save):
    path = save(
        "a.csv",
        "text,label\n" + "這家餐廳的服務很好，價格只要€5,pos\n送餐太慢，飯菜都涼了,neg\n" * 9,
        "cp950",
    )
    with pytest.raises(InputError, match="encoding"):
        read(path)
    assert read(path, encoding="cp950")[0].text.endswith("€5")


def test_a_document_that_only_starts_like_a_licence_is_read(save, tmp_path):
    for name in ("License to kill.txt", "Other.txt", "LICENSE.txt"):
        save(f"docs/{name}", "some words")
    assert [d.id for d in read(tmp_path / "docs")] == ["License to kill.txt", "Other.txt"]


@pytest.mark.parametrize(
    "name", ["candidate_id", "candidateNumber", "update_count", "lifetime", "date_id", "gdp"]
)
@pytest.mark.parametrize("number", [512_345_678_901, 864_000_000_000])
def test_a_long_number_is_no_date(name, number):
    records = json.dumps([{"text": "cold soup", "label": "a", name: number}])
    assert read(io.StringIO(records))[0].metadata == {name: number}


def test_an_opendocument_spreadsheet_is_read(tmp_path, reviews):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    rows = "".join(f"<table:table-row>{cell(a)}{cell(b)}</table:table-row>" for a, b in reviews)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert [(d.text, d.label) for d in read(tmp_path / "a.ods")] == reviews
