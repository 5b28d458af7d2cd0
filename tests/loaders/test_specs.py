"""What sniffing settles is in the spec, and the reader does as the spec says."""

import io
import json

import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.loaders.decoding import File
from ise_graph.loaders.formats import FORMATS
from ise_graph.loaders.spec import ReadSpec

RECORDS = [{"text": "the soup was cold", "label": "neg"}, {"text": "the tea was hot", "label": "pos"}]
TABLE = "text,label\nthe soup was cold,neg\nthe tea was hot,pos\n"
CUES = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\nAnn: cold soup\n\n" for n in (1, 2))
CHAT = "[10:01] Ann: cold soup\n[10:02] Bob: hot tea\n"
WORD = "1\tsoup\tsoup\tNOUN\t_\t_\t0\troot\t_\t_\n\n"
SENTENCES = f"# newdoc\n# genre = menu\n# sent_id = a\n{WORD}# sent_id = b\n{WORD}"


@pytest.mark.parametrize(
    ("content", "settled"),
    [
        ("sep=,\n" + TABLE, {"wrapping": ["sep=,"]}),
        (f"```csv\n{TABLE}```\n", {"wrapping": ["```csv", "```"], "rows_above": 1}),
        (json.dumps({"reply": {"hits": RECORDS}}), {"within": ["reply", "hits"], "layout": "records"}),
        (json.dumps([list(record.values()) for record in RECORDS]), {"layout": "rows"}),
        *(
            (pd.DataFrame(RECORDS).to_json(orient=own), {"layout": own})
            for own in ("split", "index", "columns")
        ),
        (CUES, {"speakers": True}),
        (CHAT, {"speakers": True}),
        (SENTENCES, {"carried": ["genre"], "token_lists": True}),
        ("text,label,price,zip\ncold soup,a,1.5,01234\nhot tea,b,2,56789\n", {"numbers": ["price"]}),
        ("id,text\n1.0,cold soup\n2.0,hot tea\n", {"whole_ids": True}),
        ('text,label\ncold soup,"[0, 1]"\nhot tea,"[1, 0]"\n', {"lists": ["label"], "one_hot": ["label"]}),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_each_guess_is_shown_and_stored(save, content, settled):
    corpus = ise.read(save("a.csv" if "wrapping" in settled else "a", content), tokenizer=ise.Tokenizer())
    [stored] = json.loads(json.dumps(corpus.columns))["origin"]["specs"]
    assert len(corpus) == 2
    assert stored.items() >= settled.items()
    assert ise.inspect(corpus).items() >= settled.items()


def test_the_columns_that_parquet_leaves_out_are_shown(tmp_path):
    pd.DataFrame(RECORDS).assign(vector=[[0.5], [1.5]]).to_parquet(tmp_path / "a.parquet")
    corpus = ise.read(tmp_path / "a.parquet", tokenizer=ise.Tokenizer())
    assert (corpus.details["columns_left_out"], corpus.details["columns"]) == (["vector"], ["text", "label"])


@pytest.mark.parametrize(
    ("content", "spec", "column", "cells"),
    [
        (CUES, {"format": "subtitles"}, "text", ["Ann: cold soup"] * 2),
        (CUES, {"format": "subtitles", "speakers": True}, "text", ["cold soup"] * 2),
        (CHAT, {"format": "chat"}, "text", ["Ann: cold soup", "Bob: hot tea"]),
        (SENTENCES, {"format": "conllu"}, "genre", ["menu", None]),
        (SENTENCES, {"format": "conllu", "carried": ("genre",)}, "genre", ["menu", "menu"]),
        ('{"text": {"0": "soup"}}', {"format": "json", "layout": "columns"}, "text", ["soup"]),
        ('{"text": {"0": "soup"}}', {"format": "json", "layout": "index"}, "key", ["text"]),
    ],
    ids=range(7),
)
def test_a_reader_follows_its_spec_and_not_the_look_of_the_file(content, spec, column, cells):
    file = File("data", io.BytesIO(content.encode()), ReadSpec(encoding="utf-8", **spec))
    assert FORMATS[spec["format"]].read(file).columns[column] == cells
