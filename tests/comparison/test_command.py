import json

import pandas as pd
import pytest
from click.testing import CliRunner

from ise_graph.cli.comparing import compare


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("lamps bags --min-count 3", "different contexts"),
        ("lamps bags --word light --word the,bag,bags,lamp --control year --method", "Benjamini"),
        ("--all-groups --word light", "stands out most"),
        ("lamps bags beers --min-count 3", "stands out"),
        ("lamps bags --word light --over year --step 5", "in each period"),
        ("lamps bags --word light --meanings --encoder corpus", "mentions in"),
        ("--word light --meanings --encoder corpus", "#1"),
    ],
)
def test_each_question_is_printed_written_and_drawn(released_graph, tmp_path, arguments, shown):
    files = ["-o", tmp_path / "t.csv", "-o", tmp_path / "t.tex", "--plot", tmp_path / "t.svg"]
    result = CliRunner().invoke(
        compare, [released_graph.name, *arguments.split(), *map(str, files)], catch_exceptions=False
    )
    print(result.output)
    assert shown in result.output
    assert pd.read_csv(tmp_path / "t.csv")["effect"].notna().any()
    assert (tmp_path / "t.tex").read_text().startswith(r"\begin{tabular}")
    assert (tmp_path / "t.svg").stat().st_size > 1000


def test_words_come_from_flags_and_a_file(released_graph, tmp_path):
    (file := tmp_path / "words.txt").write_text("Light\nnowhere\n")
    arguments = [released_graph.name, "lamps", "bags", "--word", "absent", "--words", str(file), "--json"]
    result = CliRunner().invoke(compare, arguments, catch_exceptions=False)
    assert [row["word"] for row in json.loads(result.stdout)] == ["light"]
