"""Text that lies inside other structure: JSON records, subtitles and chats. And text that was damaged."""

import json

import pytest

import ise_graph as ise
from ise_graph.runtime.errors import InputError

LINES = ["the ferry leaves at noon", "we will meet by the café", "bring a warm coat", "it opens late: at ten"]
MESSAGES = [{"from": "ab"[row % 2], "text": text} for row, text in enumerate(LINES)]


def read(source, **options):
    return ise.read(source, tokenizer=ise.Tokenizer(), need_labels=False, **options)


def texts(source, **options):
    return [document.text for document in read(source, **options).documents]


def chats(key, field):
    turns = [{"role": message["from"], field: message["text"]} for message in MESSAGES]
    return [{"title": "A trip to the coast", key: turns[:2]}, {"title": "What to wear there", key: turns[2:]}]


@pytest.mark.parametrize(
    "content",
    [
        [{"text": [text[:5], {"type": "bold", "text": text[5:]}]} for text in LINES],
        [{"text": LINES[0]}, *({"text": [{"type": "bold", "text": text}, ""]} for text in LINES[1:])],
        [
            {"title": "a title of some words", "content": [{"type": "text", "text": text}, {"type": "image"}]}
            for text in LINES
        ],
        chats("messages", "content"),
        chats("conversations", "value"),
        {"about": "This is your export", "chats": {"list": chats("messages", "text")}},
        [{"messages": [{"content": [{"type": "text", "text": text}]} for text in LINES]}, {"messages": []}],
        [{"name": "x", "turns": [{"said": text} for text in LINES]}, {"name": "y", "turns": None}],
    ],
)
def test_nested_text_is_read_and_read_alike_later(save, content):
    path = save("a.json", json.dumps(content))
    corpus = read(path)
    assert [document.text for document in corpus.documents] == LINES
    assert read(path, like=corpus.columns).documents == corpus.documents


def test_a_list_of_messages_is_one_document_or_many_as_it_is_named(pairs):
    records = chats("messages", "content")
    assert texts(records, text="messages") == ["\n".join(LINES[:2]), "\n".join(LINES[2:])]
    assert pairs(records, text="messages.content", label="messages.role") == list(
        zip(LINES, "abab", strict=True)
    )


def test_messages_that_are_filed_under_their_ids_are_read():
    def chat(n):
        mapping = {f"{n}-{at}": {"message": {"content": {"parts": [text]}}} for at, text in enumerate(LINES)}
        return {"title": f"A trip to the coast, day {n}", "mapping": mapping}

    assert texts([chat(n) for n in range(30)]) == LINES * 30


def test_a_record_with_text_of_its_own_stays_one_document(caplog):
    assert texts([{"body": "a post about boats", "comments": MESSAGES}]) == ["a post about boats"]
    assert "comments.text" in caplog.text


@pytest.mark.parametrize(
    ("top", "layout"),
    [
        ("", "{n}\r\n00:00:0{n},000 --> 00:00:0{n},900\r\n<i>{text}</i>\r\n\r\n"),
        ("", "{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{{\\an8}}{text}\n"),
        (
            "WEBVTT\n\nNOTE a remark\n\n",
            "cue-{n}\n00:0{n}.000 --> 00:0{n}.900 align:start\n<v {who}>{text}</v>\n\n",
        ),
        ("", "0:00:0{n}.000,0:00:0{n}.900\n{text}\n\n"),
        ("", "12/31/20, 10:1{n}\u202fPM - {who}: {text}\n"),
        ("", "\u200e[31.12.20, 22:15:0{n}] {who}: {text}\r\n"),
        ("", "[22:1{n}] <{who}> {text}\n"),
        ("", "22:15:0{n} From {who} to Everyone:\n\t{text}\n"),
        ("", "2020-12-31 22:15:0{n} {who}: {text}\n"),
        ("", "{who} (00:1{n}):\n{text}\n\n"),
        ("", "[00:00:0{n}] {text}\n"),
        ("", "[00:1{n}.50]{text}\n"),
        ("", "0:1{n}\n{text}\n"),
        ("", "{who}  0:1{n}\n{text}\n\n"),
        ("", "[04-Mar-21 10:1{n} AM] {who}: {text}\n"),
        ("WEBVTT\n\n", "{n}\n00:00:0{n}.000 --> 00:00:0{n}.900\n{who}: {text}\n\n"),
    ],
)
def test_subtitles_and_chats_are_read_a_cue_or_a_message_at_a_time(save, tmp_path, top, layout):
    speakers = ["Ann Lee", "Bo"] * 2
    content = top + "".join(layout.format(n=n, who=speakers[n], text=text) for n, text in enumerate(LINES))
    documents = read(save("all/a.txt", content)).documents
    assert [document.text for document in documents] == LINES
    assert [document.label for document in documents] == (speakers if "{who}" in layout else [None] * 4)
    save("all/b.txt", content)
    assert texts(tmp_path / "all") == LINES * 2
    assert len(texts(tmp_path / "all/a.txt", format="text")) == len(content.strip().split("\n"))


def test_a_message_goes_on_over_lines_without_a_stamp(save):
    content = "1/2/21, 9:00 - Ann joined\n1/2/21, 9:01 - Ann: one\ntwo\n1/2/21, 9:02 - Bo: three\n"
    documents = read(save("a.txt", content), label="speaker").documents
    assert [(d.label, d.text) for d in documents] == [
        (None, "Ann joined"),
        ("Ann", "one\ntwo"),
        ("Bo", "three"),
    ]
    assert documents[1].metadata == {"time": "1/2/21, 9:01"}


def test_times_in_prose_or_in_a_table_make_no_chat(save):
    lines = ["10:15 is when we leave", "3:16 is a verse", "at 9:00 she said: go"]
    assert texts(save("a.txt", "\n".join(lines))) == lines
    rows = "".join(f"2021-03-04 10:1{n}\tnote: {text}\n" for n, text in enumerate(LINES))
    assert texts(save("a.tsv", rows)) == [f"note: {text}" for text in LINES]


def test_a_cue_keeps_a_number_and_what_follows_an_empty_line(save):
    content = "1\n00:00:01,000 --> 00:00:02,000\none\n\ntwo\n\n2\n00:00:03,000 --> 00:00:04,000\n1984\n"
    assert texts(save("a.srt", content)) == ["one\n\ntwo", "1984"]


def test_other_subtitles_are_refused_by_name(save):
    with pytest.raises(InputError, match="subtitles"):
        read(save("a.ass", "[Script Info]\nTitle: x\n"))


@pytest.mark.parametrize("wrong", ["latin-1", "cp1252", "mac-roman"])
def test_text_that_was_decoded_twice_is_mended(save, pairs, caplog, wrong):
    rows = [("the café isn’t open", "Zoë"), ("plain words only here", "Bo"), ("a good day – for us", "Zoë")]
    damaged = [[cell.encode().decode(wrong) for cell in row] for row in rows]
    assert (
        pairs(save("a.json", json.dumps([{"text": text, "label": label} for text, label in damaged]))) == rows
    )
    assert "wrong encoding" in caplog.text


def test_sound_text_is_not_mended():
    sound = ["NÃO É “AMANHÃ” Ã é", "next\x85line", "√π ±√2", "очень хороший фильм", "送餐速度很快"]
    assert texts(sound) == sound
