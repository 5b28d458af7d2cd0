"""A sync loses nothing unasked, and undoes nothing that the user did."""

import datetime

import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.graph.column_types import _converted
from ise_graph.runtime.errors import InputError
from tests.sources.conftest import counts

WORDS = "ash birch cedar elm fir hazel larch maple oak pine rowan spruce willow yew".split()  # noqa: SIM905


def rows(count=40, ids="r{}x", first=0):
    return pd.DataFrame(
        {
            "id": ids.format(row + 1),
            "text": f"{WORDS[row % 14]} grows by {WORDS[row // 14]} near plot{row}",
            "label": "ab"[row % 2],
            "year": 2000 + row % 6,
        }
        for row in range(first, first + count)
    )


@pytest.fixture
def save(tmp_path):
    def save(frame, name="source.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


@pytest.fixture
def load(db, name, save):
    return lambda frame: ise.load(save(frame), name=name, db=db, label="label", language="en", min_count=1)


def texts(graph):
    return {document.id: document.text for document in graph.labeled().corpus.documents}


def test_what_was_added_and_removed_by_hand_stays_so(load, save, command):
    source, extra = rows(), rows(2, first=50)
    graph = load(source)
    graph.add_files(pd.concat([extra, source[:1].assign(text="corrected by hand")]))
    graph.remove("r2x")
    before = texts(graph)
    source.loc[1, "text"] = "edited in the source"
    save(source)
    assert "3 kept as you added them; 1 left out as you removed them" in command("sync", graph.name)
    assert texts(graph) == before

    graph.add_files(source[1:2])
    save(pd.concat([source, extra[:1]]))
    assert counts(graph.sync(force=True))[:4] == [0, 1, 0, 40]
    save(source[2:])  # the source has had these three, so they go with it
    assert sorted(graph.sync()["ids"]["removed"]) == ["r1x", "r2x", "r51x"]
    assert "r52x" in texts(graph)
    assert graph.query("MATCH (c:IseCorpus {name: $corpus}) RETURN c.format AS f")["f"][0] == 3


def test_a_removed_row_stays_out_when_the_rows_are_numbered_anew(load, save):
    source = rows(12, "{}")
    graph = load(source)
    graph.remove("5")
    for left in (source[1:], source[1:].drop(4)):
        save(left.assign(id=range(1, len(left) + 1)))
        graph.sync()
        assert sorted(texts(graph).values()) == sorted(source.drop([0, 4])["text"])


def test_documents_of_unknown_origin_stay(load, save, caplog):
    graph = load(source := rows())
    graph.add_files(rows(1, first=50))
    # As an earlier release leaves it.
    graph.write("MATCH (o:IseOverride {corpus: $corpus}) DELETE o")
    graph.write("MATCH (c:IseCorpus {name: $corpus}) SET c.format = 1 REMOVE c.tracked")
    assert counts(graph.sync())[:4] == [0, 0, 0, 40]
    assert "lacks 'r51x'" in caplog.text
    save(source[1:])
    assert graph.sync()["ids"]["removed"] == ["r1x"]


def test_a_loss_takes_force_until_it_is_usual(load, save):
    graph = load(source := rows())
    for frame, loss in [(source.drop(columns="year"), "take 'year' from 40"), (source[8:], "delete 8 of")]:
        save(frame)
        with pytest.raises(InputError, match=loss):
            graph.sync()
    assert len(texts(graph)) == 40
    for night, force in ((1, True), (2, True), (3, False)):
        save(rows(first=8 * night))
        assert graph.sync(dry_run=True)["needs_force"] == force
        assert graph.sync(force=force)["removed"] == 8


def test_a_cut_last_row_changes_nothing(load, save):
    graph = load(rows())
    before, file = texts(graph), save(rows())
    file.write_text(file.read_text()[:-20])
    with pytest.raises(InputError, match="cut"):
        graph.sync()
    assert texts(graph) == before


def test_a_column_keeps_its_type(load, save, caplog):
    source = rows().assign(code=["7", "x"] * 20)
    graph = load(source)
    save(pd.concat([source, rows(1, first=50).assign(year="n/a")]))
    assert counts(graph.sync())[:4] == [1, 0, 0, 40]
    assert "'n/a' does not fit. It is missing in 1 document(s): 'r51x'" in caplog.text
    assert counts(graph.sync())[:4] == [0, 0, 0, 41]
    graph.add_files(save(rows(1, first=60).assign(year=2005.0, code=7), "more.csv"))
    found = "MATCH (d:IseDocument {corpus: $corpus}) WHERE d.year >= 2003 AND d.code = '7' RETURN d.year AS y"
    assert sorted(graph.query(found)["y"]) == [2004] * 6 + [2005]


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        ("2003", "number", 2003),
        ("2.5", "number", 2.5),
        ("1234567890123456789", "number", 1234567890123456789),
        (7.0, "text", "7"),
        ("TRUE", "boolean", True),
        (0, "boolean", False),
        ("red", "list", ["red"]),
        ("2020-01-02", "date", datetime.date(2020, 1, 2)),
        *((value, "number", None) for value in ("nan", "1_000", "", True, ["1", "2"], "9" * 19)),
        ("soon", "date", None),
    ],
)
def test_a_value_takes_its_column_s_type_or_does_not_fit(value, kind, expected):
    if expected is None:
        with pytest.raises(ValueError):  # noqa: PT011
            _converted(value, kind, True)
    else:
        assert repr(_converted(value, kind, True)) == repr(expected)


def test_row_numbers_are_no_identity(load, save):
    graph = load(first := rows(20, "{}"))
    second = save(rows(6, first=31).assign(id=range(1, 7)), "second.csv")
    for added in (6, 0):
        done = graph.add_files(second)
        assert (done["added"], done["replaced"], done["documents"]) == (added, 0, 26)
    revised = first[:6].assign(text=first["text"] + " today")
    assert graph.add_files(revised)["replaced"] == 6


def test_a_removed_document_is_in_nothing_that_is_written(db, name, save, tmp_path):
    secret = {"id": "s", "text": "zanzibar quokka, " * 9 + "oak", "label": "informant", "year": 2001}
    file = save(pd.concat([rows(), pd.DataFrame([secret])]))
    options = {"label": "label", "language": "en", "min_count": 1, "phrases": ["zanzibar quokka"]}
    graph = ise.run(file, name=name, db=db, vector_size=4, samples=2000, **options)
    first = graph.embedding()
    (tmp_path / "out").mkdir()
    assert not graph.embed(if_changed=True, vector_size=4)["trained"]
    assert graph.embed(if_changed=True, samples=2000, seed=2)["trained"]
    assert not graph.embed(if_changed=True)["trained"]
    graph.remove("s")
    for step in (graph.sync, graph.rollback):
        step()
        for kind in ("senses", "contexts", "identities"):
            ise.export(graph, tmp_path / "out" / f"{kind}.csv", vectors=kind, replace=True)
        ise.export(graph, tmp_path / "out" / "model", format="model", replace=True)
        ise.write_report(graph, tmp_path / "out" / "report.html", meanings=False, compare=False, replace=True)
        written = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*.*"))
        assert b"birch" in written
        assert not any(word in written for word in (b"zanzibar", b"informant"))
        assert graph.embedding().vocabulary.words == list(graph.export().vocabulary.words)
    assert (graph.embedding().vector("oak", "a") == first.vector("oak", "a")).all()
