"""An add reads as the load did, and loses no document."""

import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from ise_graph.runtime.errors import InputError

OPTIONS = {"language": "en", "min_count": 1}


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
        return tmp_path / name

    return save


def counts(summary):
    return summary["added"], summary["replaced"], summary["unchanged"]


def test_rows_without_an_id_that_differ_in_any_column_are_different_documents(db, name, save):
    top = "text,label,author,score\n"
    first = save("a.csv", top + "great product,pos,ann,2\npoor product,neg,cy,2.5\n")
    second = save("b.csv", top + "great product,pos,bo,2\n")
    graph = ise.load(first, db=db, name=name, **OPTIONS)
    assert counts(graph.add_files(second)) == (1, 0, 0)
    assert counts(graph.add(ise.read(second, language="en"))) == (0, 0, 1)
    assert counts(graph.add_files([second, first])) == (0, 0, 3)
    assert counts(graph.add_files(save("c.csv", top + "great product,pos,ann,2\n"))) == (0, 0, 1)
    documents = graph.labeled().corpus.documents
    assert [document.metadata["author"] for document in documents] == ["ann", "cy", "bo"]
    graph.remove(documents[0].id)
    assert counts(graph.add_files(second)) == (0, 0, 1)


def test_labels_that_stood_apart_are_not_lost(db, name, save):
    texts, labels = save("a.txt", "good soup\ncold soup\n"), save("labels.txt", "pos\nneg\n")
    graph = ise.load(texts, label_file=labels, db=db, name=name, **OPTIONS)
    assert counts(graph.add_files(texts)) == (0, 0, 2)
    with pytest.raises(InputError, match="stored with labels"):
        graph.add_files(save("copy.txt", texts.read_text()))
    with pytest.raises(InputError, match="keeps the rules"):
        graph.add_files(texts, lemmas=True)


def test_a_folder_of_a_released_corpus_is_added_as_it_was_loaded(db, name, save, tmp_path, capsys):
    for file in ("pos/a", "pos/b", "neg/c"):
        save(f"data/{file}.txt", f"soup {file}")
    graph = ise.load(tmp_path / "data", db=db, name=name, **OPTIONS)
    columns = '{"id": "id", "text": ["text"], "label": ["folder"]}'
    graph.write("MATCH (c:Corpus {name: $corpus}) SET c.columns = $columns REMOVE c.reader", columns=columns)
    assert run(["add", name, str(tmp_path / "data" / "pos")]) == 0
    assert "0 added, 0 replaced, 2 unchanged" in capsys.readouterr().out


def test_a_released_corpus_takes_its_own_file_as_unchanged(released_graph):
    from tests.release.stored import SHOP

    assert counts(released_graph.add_files(SHOP)) == (0, 0, 150)
