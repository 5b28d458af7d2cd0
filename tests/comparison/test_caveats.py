import json

import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.cli.output import print_json


@pytest.fixture
def table():
    frame = pd.DataFrame({"word": ["tax", "war"], "p": [0.5, 0.25]})
    frame.attrs["notes"] = ["Few authors.", "A_B differ by 5%."]
    return frame


def test_programs_get_the_same_rows_with_one_more_column(table, tmp_path, capsys):
    expected = table.assign(ise_caveats="Few authors. A_B differ by 5%.").to_dict("records")
    ise.write_table(table, tmp_path / "rows.csv")
    assert pd.read_csv(tmp_path / "rows.csv").to_dict("records") == expected
    print_json(table)
    assert json.loads(capsys.readouterr().out) == expected


@pytest.mark.parametrize(("suffix", "note"), [("md", "A_B differ by 5%."), ("tex", r"A\_B differ by 5\%.")])
def test_a_page_has_the_caveats_once_under_the_same_table(table, tmp_path, suffix, note):
    ise.write_table(table, noted := tmp_path / f"noted.{suffix}")
    ise.write_table(pd.DataFrame(table.to_dict()), bare := tmp_path / f"bare.{suffix}")
    assert noted.read_text().startswith(bare.read_text())
    assert noted.read_text().count(note) == 1
