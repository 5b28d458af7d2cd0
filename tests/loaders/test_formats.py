import bz2
import gzip
import io
import json
import lzma
import shutil
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import ise_graph as ise
from ise_graph.runtime.errors import InputError

CONLLU = """\
# sent_id = s1
# text = I can't book flights.
1\tI\tI\tPRON\tPRP\t_\t4\tnsubj\t_\t_
2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_
2\tca\tcan\tAUX\tMD\t_\t4\taux\t_\t_
3\tn't\tnot\tPART\tRB\t_\t4\tadvmod\t_\t_
4\tbook\tbook\tVERB\tVB\t_\t0\troot\t_\t_
4.1\tghost\tghost\tVERB\tVB\t_\t_\t_\t_\t_
5\tflights\tflight\tNOUN\tNNS\t_\t4\tobj\t_\t_
6\t.\t.\tPUNCT\t.\t_\t4\tpunct\t_\t_

# sent_id = s2
1\tBooks\tbook\tNOUN\tNNS\t_\t0\troot\t_\t_
"""


@pytest.fixture
def frame(reviews):
    return pd.DataFrame(reviews, columns=["text", "label"])


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def workbook(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def tagged(corpus):
    return [
        f"{corpus.words[w]}/{corpus.tag_names[t]}" for w, t in zip(corpus.tokens, corpus.tags, strict=True)
    ]


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.txt", "a.xlsx", "a"])
def test_content_decides_where_the_name_misleads(save, pairs, frame, reviews, name):
    sheet = io.BytesIO()
    frame.to_excel(sheet, index=False)
    contents = [
        frame.to_csv(index=False),
        frame.to_json(orient="records", lines=True),
        frame.to_parquet(),
        sheet.getvalue(),
        "".join(f"__label__{label} {text}\n" for text, label in reviews),
    ]
    for content in contents:
        assert pairs(save(name, content)) == reviews


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table", "values"])
@pytest.mark.parametrize("indent", [0, 2])
def test_every_layout_of_json_that_pandas_writes_is_read(save, pairs, frame, reviews, orient, indent):
    assert pairs(save("a.json", frame.to_json(orient=orient, indent=indent))) == reviews


def test_nested_json_fields_are_columns(save):
    record = {"review": {"body": "cold soup"}, "user": {"age": 31, "likes": ["tea", 2]}, "label": ["a", "b"]}
    (document,) = ise.read(save("a.jsonl", json.dumps(record)), text="review.body").documents
    assert (document.text, document.labels) == ("cold soup", ("a", "b"))
    assert document.metadata == {"user.age": 31, "user.likes": ["tea", "2"]}


def test_broken_json_is_refused_with_its_line(save):
    with pytest.raises(InputError, match="line 3: this is not valid JSON"):
        ise.read(save("a.jsonl", '{"text": "a"}\n\n{"text": "b\n{"text": "c"}\n'))


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda content: zipped({"d/a.csv": content, "d/README.md": "About", "__MACOSX/d/._a.csv": "x"}),
        lambda content: zipped({"a.csv.gz": gzip.compress(content)}),
    ],
)
def test_packed_files_are_read_and_cut_ones_refused(save, pairs, frame, reviews, pack):
    packed = pack(frame.to_csv(index=False).encode())
    assert pairs(save("a.bin", packed)) == reviews
    with pytest.raises(InputError, match="damaged or cut short"):
        ise.read(save("b.bin", packed[:-30]))


@pytest.mark.parametrize("archive", [None, "zip", "gztar"])
def test_a_folder_is_the_label_of_its_files(save, tmp_path, reviews, archive):
    for number, (text, label) in enumerate(reviews):
        save(f"all/data/{label}/{number}.txt", text)
    save("all/data/README", "About")
    save("all/data/pos/.DS_Store", b"\0\0\0\1")
    save("all/data/pos/photo.png", bytes(range(8)) * 9)
    source = (
        shutil.make_archive(tmp_path / "packed", archive, tmp_path / "all") if archive else tmp_path / "all"
    )
    found = {d.id: (d.text, d.label) for d in ise.read(source).documents}
    assert found == {f"{label}/{number}.txt": (text, label) for number, (text, label) in enumerate(reviews)}


def test_several_files_are_one_corpus(save, pairs, frame, reviews, tmp_path):
    first = save("d/a.csv", frame[:3].rename(columns=str.upper).to_csv(index=False))
    second = save("d/b.jsonl", frame[3:].to_json(orient="records", lines=True))
    for source in ([first, second], [str(first), str(second)], tmp_path / "d", f"{tmp_path}/d/*"):
        assert pairs(source) == reviews
    assert [label for _, label in pairs([first, second], label="file")] == list("aaabbb")
    with pytest.raises(InputError, match=r"c\.csv has no text"):
        ise.read([first, save("c.csv", "body,label\nthe soup was cold,a\n")])


def test_a_label_file_stays_in_step_over_empty_lines(save, pairs):
    texts = save("a.txt", "good soup\n\nbad soup\n\n")
    expected = [("good soup", "a"), ("", "b"), ("bad soup", None), ("", "c")]
    assert pairs(texts, label_file=save("labels.txt", "a\nb\n\nc\n")) == expected
    with pytest.raises(InputError, match=r"has 2 labels, but .* has 3 documents"):
        ise.read(texts, label_file=save("labels.txt", "a\nb\n"))


def test_fasttext_keeps_every_label(save, caplog):
    corpus = ise.read(
        save("a.valid", "__label__a __label__b cold soup\nhot tea __label__b\n__label__2 , rye\n")
    )
    assert [(d.text, d.labels) for d in corpus.documents] == [
        ("cold soup", ("a", "b")),
        ("hot tea", ("b",)),
        ("rye", ("2",)),
    ]
    assert "several labels" in caplog.text


def test_conllu_gives_words_or_lemmas_with_any_column_as_tags(save):
    path = save("a.txt", CONLLU)
    corpus = ise.read(path, language="en")
    assert [d.id for d in corpus.documents] == ["s1", "s2"]
    assert tagged(corpus) == ["ca/AUX", "n't/PART", "book/VERB", "flights/NOUN", "books/NOUN"]
    assert tagged(ise.read(path, text="lemma", tags="xpos", language="en")) == [
        "not/RB",
        "book/VB",
        "flight/NNS",
        "book/NNS",
    ]
    with pytest.raises(InputError, match="line 14: there are 2 fields"):
        ise.read(save("b.conllu", CONLLU + "2\tcut\n"))


def test_a_sheet_is_chosen_only_when_that_is_clear(tmp_path, pairs, reviews):
    path, table = tmp_path / "a.xlsx", [["Reviews"], [], ("text", "label"), *reviews]
    workbook(path, {"Notes": [["Exported today"]], "Data": table, "Empty": []})
    assert pairs(path) == reviews
    workbook(path, {"2023": table, "2024": table[:-1]})
    with pytest.raises(InputError, match="'2023', '2024'"):
        ise.read(path)
    assert pairs(path, sheet="2024") == pairs(path, sheet=2) == reviews[:-1]


def test_a_merged_cell_labels_all_its_rows(tmp_path, pairs):
    book = workbook(tmp_path / "a.xlsx", {"S": [("label", "text"), (1, "soup"), (None, "tea"), (2.0, "rye")]})
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    assert pairs(tmp_path / "a.xlsx") == [("soup", "1"), ("tea", "1"), ("rye", "2")]


def test_python_objects_are_read(pairs, frame, reviews):
    pl = pytest.importorskip("polars")
    columns = frame.to_dict("list")
    sources = [
        frame,
        pl.DataFrame(columns),
        pl.LazyFrame(columns),
        pa.table(columns),
        columns,
        (record for record in frame.to_dict("records")),
        frame.itertuples(index=False),
        reviews,
        io.StringIO(frame.to_csv(index=False)),
        ise.read(frame).documents,
    ]
    for source in sources:
        assert pairs(source) == reviews
    assert pairs(frame["text"], label=frame["label"]) == reviews
    assert pairs(frame, label=columns["label"][::-1]) == list(
        zip(frame["text"], frame["label"][::-1], strict=True)
    )
    assert pairs([("cold soup", "neg"), ("tea", "pos")], text=1) == [("cold soup", "neg"), ("tea", "pos")]
    assert len(ise.read([])) == 0


def test_token_lists_stay_whole_and_keep_their_tags():
    tokens, tags = [["New York", "loves", "C++", "!"], [], ["", "e-mail"]], [list("NVNP"), [], list("XN")]
    corpus = ise.read(iter(tokens), tags=tags, stop_words="none")
    assert tagged(corpus) == ["new_york/N", "loves/V", "c++/N", "e-mail/N"]
    assert corpus.lengths.tolist() == [3, 0, 1]
    with pytest.raises(InputError, match="document 1 has 4 tokens and 1 tags"):
        ise.read(tokens, tags=[["N"], [], []])
    with pytest.raises(InputError, match="document 1 has nested text and 1 tags"):
        ise.read([{"said": [{"text": "cold soup"}], "pos": ["N"]}], text="said", tags="pos")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7", "is a PDF"),
        (b"<!DOCTYPE html><html>Not found", "HTML"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (b"PAR1 cut short", "as Parquet"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "is a Word file"),
        (bytes(range(256)) * 4, "not (text|valid)"),
    ],
    ids=range(6),
)
def test_what_is_no_corpus_is_named(save, content, message):
    with pytest.raises(InputError, match=message):
        ise.read(save("a.csv", content))


def test_a_wrong_path_gets_a_way_out(save):
    with pytest.raises(InputError, match=r"Did you mean 'reviews\.csv'"):
        ise.read(save("reviews.csv", "").with_name("review.csv"))
    with pytest.raises(InputError, match="Download the file"):
        ise.read("https://example.org/a.csv")
