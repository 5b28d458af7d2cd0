import csv
from dataclasses import replace
from urllib.parse import unquote

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.exports import export, formats
from ise_graph.exports.tables import write_table
from ise_graph.runtime.errors import ExistsError, InputError

WORDS = ["new york", "new_york", "new%20york", "a|b", "a", "tab\tbed", "two\nlines", "cr\rlf", "银行", "nan"]
WORDS += ["=1+1", "@sum", "-2", '<b>&"x",', "bell\x07", "nb\xa0sp", "$x$"]
IDENTITIES = ["b|c", "c", "sci med", "=cmd|' /c calc'!A0", "+1", "x;=2", "nul\0\x0b"]


def model(words=WORDS, identities=IDENTITIES):
    random = np.random.default_rng(0)
    tokens = np.concatenate([np.arange(len(words)), random.integers(len(words), size=400)]).astype(np.int32)
    corpus = ise.Corpus([ise.Document("1", "")], words, tokens, np.array([0, len(tokens)]), ise.Tokenizer())
    tags = random.integers(len(identities), size=len(tokens)).astype(np.int32)
    network = ise.build_network(ise.LabeledCorpus(corpus, "tags", identities, tags), min_count=1)
    names = network.vocabulary
    sizes = (len(names), len(names.words), len(names.identities))
    matrices = [random.normal(size=(size, 6)).astype(np.float32) for size in sizes]
    return network, ise.Embedding(names, *matrices, network.settings)


NETWORK, EMBEDDING = model()


def by_sense(embedding):
    senses = embedding.vocabulary.table()
    return dict(zip(zip(senses.word, senses.identity, strict=True), embedding.vectors.tolist(), strict=True))


def read_word2vec(path):
    vectors = pytest.importorskip("gensim.models").KeyedVectors
    loaded = vectors.load_word2vec_format(path, binary=path.suffix == ".bin")
    return {tuple(map(unquote, key.split("|"))): loaded[key].tolist() for key in loaded.index_to_key}


names = st.lists(
    st.text(st.characters(codec="utf-8"), min_size=1, max_size=4), min_size=1, max_size=4, unique=True
)


@pytest.mark.parametrize("file", ["v.txt", "v.bin"])
def test_gensim_reads_every_sense_exactly_and_commonest_first(tmp_path, file):
    export(EMBEDDING, tmp_path / file)
    loaded = read_word2vec(tmp_path / file)
    assert loaded == by_sense(EMBEDDING)
    counts = EMBEDDING.vocabulary.table().set_index(["word", "identity"])["count"].to_dict()
    assert [counts[sense] for sense in loaded] == sorted(counts.values(), reverse=True)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(names, names, st.sampled_from(["v.txt", "v.bin"]))
def test_any_names_survive_word2vec(tmp_path_factory, words, identities, file):
    path, (_, embedding) = tmp_path_factory.mktemp("any") / file, model(words, identities)
    export(embedding, path)
    assert read_word2vec(path) == by_sense(embedding)


def test_parquet_keeps_names_counts_and_vectors(tmp_path):
    export(EMBEDDING, tmp_path / "v.parquet")
    rows = pq.read_table(tmp_path / "v.parquet").to_pylist()
    assert {(row["word"], row["identity"]): row["vector"] for row in rows} == by_sense(EMBEDDING)
    assert sum(row["count"] for row in rows) == EMBEDDING.vocabulary.sense_counts.sum()


@pytest.mark.parametrize(
    ("kind", "labels", "matrix"),
    [("contexts", WORDS, EMBEDDING.context_vectors), ("identities", IDENTITIES, EMBEDDING.identity_vectors)],
)
def test_contexts_and_identities_export_too(tmp_path, kind, labels, matrix):
    export(EMBEDDING, tmp_path / "v.vec", vectors=kind)
    expected = {(name,): row for name, row in zip(sorted(labels), matrix.tolist(), strict=True)}
    assert read_word2vec(tmp_path / "v.vec") == expected


def test_csv_holds_no_formula_and_its_numbers_stay_numbers(tmp_path):
    export(EMBEDDING, tmp_path / "v.csv")
    assert (tmp_path / "v.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "v.csv").open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream, quoting=csv.QUOTE_NONNUMERIC)
    assert header[:4] == ["word", "identity", "count", "v0"]
    assert not [cell for row in rows for cell in row[:2] if cell[0] in "=+-@\t\r"]
    read = {
        tuple(cell.removeprefix("'").replace("\ufffd", "\0") for cell in row[:2]): np.float32(
            row[3:]
        ).tolist()
        for row in rows
    }
    assert read == by_sense(EMBEDDING)


def test_projector_files_have_one_line_a_sense_and_leave_other_files_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    export(EMBEDDING, tmp_path, format="projector", replace=True)
    header, *rows = [line.split("\t") for line in (tmp_path / "metadata.tsv").read_text("utf-8").splitlines()]
    assert header == ["sense", "word", "identity", "count"]
    assert {len(row) for row in rows} == {4}
    vectors = np.loadtxt(tmp_path / "vectors.tsv", np.float32, delimiter="\t").tolist()
    read = {(row[1], row[2]): vector for row, vector in zip(rows, vectors, strict=True)}
    assert len(read) == len(EMBEDDING.vectors)
    assert read["new york", "sci med"] == by_sense(EMBEDDING)["new york", "sci med"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_networkx_reads_the_graph_with_its_weights(tmp_path):
    export(NETWORK, tmp_path / "g.graphml")
    graph = nx.read_graphml(tmp_path / "g.graphml")
    words = {data["word"] for _, data in graph.nodes(data=True) if data["kind"] == "Word"}
    assert words == {word.replace("\x07", "\ufffd") for word in WORDS}
    weights = np.zeros(NETWORK.sense_context.shape)
    for sense, word, data in graph.edges(data=True):
        if data["type"] == "CO_OCCURS":
            weights[int(sense[1:]), int(word[1:])] = data["weight"]
    assert np.array_equal(weights, NETWORK.sense_context.toarray())
    assert graph.number_of_edges() == NETWORK.sense_context.nnz + 2 * len(NETWORK.vocabulary)


def test_graphml_filters_leave_no_edge_without_its_nodes(tmp_path):
    export(NETWORK, tmp_path / "g.graphml", min_count=5, min_weight=3)
    graph = nx.read_graphml(tmp_path / "g.graphml")
    assert min(count for _, count in graph.nodes(data="count")) == 5
    assert min(data["weight"] for *_, data in graph.edges(data=True) if data["type"] == "CO_OCCURS") == 3


def test_a_model_folder_loads_again(tmp_path):
    export(EMBEDDING, tmp_path / "model", format="model")
    assert by_sense(ise.Embedding.load(tmp_path / "model")) == by_sense(EMBEDDING)


@pytest.mark.parametrize("format", formats.FORMATS)
def test_nothing_is_overwritten_unless_asked(tmp_path, format):
    source = NETWORK if format == "graphml" else EMBEDDING
    export(source, tmp_path / "new" / "out", format=format)
    with pytest.raises(ExistsError, match="replace=True"):
        export(source, tmp_path / "new" / "out", format=format)
    export(source, tmp_path / "new" / "out", format=format, replace=True)
    assert [entry.name for entry in (tmp_path / "new").iterdir()] == ["out"]


def test_a_failure_midway_leaves_the_old_file_whole(tmp_path):
    (tmp_path / "v.txt").write_text("old")
    broken = replace(EMBEDDING.vocabulary, identities=["\ud800"] * len(IDENTITIES))
    with pytest.raises(UnicodeError):
        export(replace(EMBEDDING, vocabulary=broken), tmp_path / "v.txt", replace=True)
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("v.dat", {}, "`format`"),
        ("v.txt.gz", {"format": "word2vec"}, "not compressed"),
        ("v", {"format": "glove"}, "no format 'glove'"),
        ("v.txt", {"vectors": "words"}, "no vectors called"),
        ("v.txt", {"min_count": 10_000}, "Lower `min_count`"),
        ("v.txt", {"min_weight": 2}, "does not apply"),
        ("v.graphml", {}, "from a Network"),
        ("", {"format": "csv", "replace": True}, "not a file"),
    ],
)
def test_bad_requests_name_the_way_out(tmp_path, file, options, message):
    with pytest.raises(InputError, match=message):
        export(EMBEDDING, tmp_path / file, **options)
    assert not list(tmp_path.iterdir())


def test_tables_keep_missing_values_and_lists(tmp_path):
    frame = pd.DataFrame({"word": ["=x", None], "p": [-0.5, np.nan], "near": [["-a", "b"], []]})
    for file in ("t.csv", "t.parquet", "t.jsonl"):
        write_table(frame, tmp_path / file)
    read = pd.read_csv(tmp_path / "t.csv")
    assert read.iloc[0].tolist() == ["'=x", -0.5, "'-a; b"]
    assert read.iloc[1].isna().all()
    assert pd.read_parquet(tmp_path / "t.parquet").word[0] == "=x"
    assert pd.read_json(tmp_path / "t.jsonl", lines=True).near[0] == ["-a", "b"]
