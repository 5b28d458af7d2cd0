"""Values that a table's file must give back exactly."""

import datetime
import json

import pandas as pd
import pytest

import ise_graph as ise

ID = 1234567890123456789
ZONED = ["2021-03-04T10:30:00+01:00", "2021-03-04T00:00:00-05:00"]


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "id": pd.array([ID, None], "Int64"),
            "loose": pd.Series([None, ID], dtype=object),
            "time": pd.to_datetime([ZONED[0], None]),
            "zones": pd.Series(map(datetime.datetime.fromisoformat, ZONED), dtype=object),
            "day": [datetime.date(2021, 3, 4), None],
            "mixed": [1, "n/a"],
            "p": [1.5e-14, float("nan")],
        }
    )


def test_json_lines_keep_dates_ids_and_small_numbers(frame, tmp_path):
    ise.write_table(frame, tmp_path / "a.jsonl")
    rows = [list(json.loads(line).values()) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert rows == [
        [ID, None, ZONED[0], ZONED[0], "2021-03-04", 1, 1.5e-14],
        [None, ID, None, ZONED[1], None, "n/a", None],
    ]


@pytest.mark.parametrize("suffix", ["csv", "md", "tex"])
def test_text_formats_have_iso_dates_and_whole_ids(frame, tmp_path, suffix):
    ise.write_table(frame, tmp_path / f"a.{suffix}")
    content = (tmp_path / f"a.{suffix}").read_text("utf-8")
    assert [content.count(value) for value in (str(ID), *ZONED)] == [2, 2, 1]


def test_parquet_keeps_ids_and_zones(frame, tmp_path):
    ise.write_table(frame, tmp_path / "a.parquet")
    back = pd.read_parquet(tmp_path / "a.parquet")
    assert (int(back["id"][0]), int(back["loose"][1])) == (ID, ID)
    assert (back["time"][0].isoformat(), back["zones"].tolist()) == (ZONED[0], ZONED)
    assert back["mixed"].tolist() == ["1", "n/a"]


def test_an_index_that_holds_data_is_written_and_row_numbers_are_not(tmp_path):
    frame = pd.DataFrame({"year": [2020, 2021], "n": [1, 2]})
    for table in (frame[1:], frame.groupby("year").sum()[1:], frame.set_index("year", drop=False)[1:]):
        ise.write_table(table, tmp_path / "a.jsonl", replace=True)
        assert json.loads((tmp_path / "a.jsonl").read_text()) == {"year": 2021, "n": 2}


def test_columns_of_one_name_are_refused(tmp_path):
    with pytest.raises(ise.IseError, match="share the name 'n'"):
        ise.write_table(pd.DataFrame([[1, 2]], columns=["n", "n"]), tmp_path / "a.jsonl")


def test_a_long_array_in_a_cell_is_written_whole(tmp_path):
    ise.write_table(pd.DataFrame({"n": [pd.RangeIndex(2000).to_numpy()]}), tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv")["n"][0] == "; ".join(map(str, range(2000)))
