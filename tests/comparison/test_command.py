import json

import pandas as pd
import pytest
from click.testing import CliRunner

import ise_graph as ise
from ise_graph.cli.comparing import compare
from ise_graph.cli.main import run
from tests.shop import reviews


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("lamps bags --min-count 3 --contexts", "different contexts"),
        ("lamps bags --word light --word the,bag,bags,lamp --control year --method", "Benjamini"),
        ("--all-groups --word light", "stands out most"),
        ("lamps bags beers --min-count 3", "the rest: "),
        ("lamps bags --word light --over year --step 5", "in each period"),
        ("lamps bags --word light", "mentions in"),
        ("--word light", "#1"),
        ("--word light --contexts", "near it"),
        ("--by year", "A = before"),
    ],
)
def test_each_question_is_printed_written_and_drawn(released_graph, tmp_path, arguments, shown):
    files = ["-o", tmp_path / "t.csv", "-o", tmp_path / "t.tex", "--plot", tmp_path / "t.svg"]
    arguments += " --encoder corpus" * ("--contexts" not in arguments)
    result = CliRunner().invoke(
        compare, [released_graph.name, *arguments.split(), *map(str, files)], catch_exceptions=False
    )
    assert shown in result.output
    assert pd.read_csv(tmp_path / "t.csv")["effect"].notna().any()
    assert (tmp_path / "t.tex").read_text().startswith(r"\begin{tabular}")
    assert (tmp_path / "t.svg").stat().st_size > 1000


def test_words_come_from_flags_and_a_file(released_graph, tmp_path):
    (file := tmp_path / "words.txt").write_text("Light\nnowhere\n")
    arguments = [released_graph.name, "lamps", "bags", "--word", "absent", "--words", str(file), "--json"]
    arguments.append("--contexts")
    result = CliRunner().invoke(compare, arguments, catch_exceptions=False)
    assert [row["word"] for row in json.loads(result.stdout)] == ["light"]


def test_a_wrong_column_is_named_though_there_are_no_labels():
    texts = [f"the lamp gives a warm light in room {number}" for number in range(12)]
    labeled = ise.recognize(ise.read(texts), "topic", topics=2, iterations=2)
    with pytest.raises(ise.IseError, match="yaer"):
        ise.compare(labeled, "a", "b", by="yaer")


def test_a_corpus_whose_documents_were_all_removed_is_refused(db, name, capsys):
    graph = ise.load(reviews(), name=name, db=db)
    graph.remove([document.id for document in graph.labeled().corpus.documents])
    for arguments in (["lamps", "bags"], ["--word", "light"]):
        assert run(["compare", name, *arguments]) in (2, 3, 8)
        assert "documents" in capsys.readouterr().err
