"""What is written is what is read, whatever the text holds."""

import csv
import io
import json
from contextlib import suppress

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.runtime.errors import InputError

MARKS = st.sampled_from([*",;|\t\"'\\\n #", '""', "\x85", "\u2028", "NA", "pos", "1", "soup", " was cold "])
TEXTS = st.lists(MARKS | st.characters(exclude_categories=["Cs", "Cc", "Cf"]), max_size=12).map("".join)
ROWS = st.lists(st.tuples(TEXTS, st.sampled_from(["pos", "neg", "NA", "1", "a, b"])), min_size=1, max_size=8)


def read(content, **options):
    return [
        (d.text, d.label)
        for d in ise.read(io.BytesIO(content), stop_words="none", language="en", **options).documents
    ]


@settings(max_examples=150)
@given(
    rows=ROWS,
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    order=st.sampled_from([1, -1]),
)
def test_csv(rows, delimiter, quoting, ending, encoding, order):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, quoting=quoting, lineterminator=ending)
    writer.writerows(row[::order] for row in [("text", "label"), *rows])
    assert read(out.getvalue().encode(encoding)) == rows


@given(rows=ROWS, escaped=st.booleans())
def test_json_and_parquet(rows, escaped):
    records = [{"text": text, "label": label} for text, label in rows]
    assert read(json.dumps(records, ensure_ascii=escaped).encode()) == rows
    assert read("\n".join(json.dumps(record, ensure_ascii=escaped) for record in records).encode()) == rows
    assert read(pd.DataFrame(records).to_parquet()) == rows


@given(st.lists(TEXTS.map(lambda text: text.replace("\n", " ") + "."), min_size=1))
def test_plain_text(lines):
    assert read("\n".join(lines).encode(), format="text") == [(line, None) for line in lines]


PIECES = [*',;\t"\n\r[]{}:1', "text", "label", '"text"', "null", "__label__", "soup was cold", "\0", "é"]


@settings(max_examples=200)
@given(
    st.binary(max_size=40) | st.lists(st.sampled_from(PIECES)).map(lambda pieces: "".join(pieces).encode())
)
def test_any_bytes_give_storable_documents_or_a_clear_error(content):
    with suppress(InputError):
        for text, label in read(content):
            assert b"\0" not in (text + (label or "")).encode()
