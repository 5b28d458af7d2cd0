"""Text that lies inside other structure: JSON records, subtitles and chats. And text that was damaged."""

import json

import pandas as pd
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
        {"photos": [{"file": "a.jpg"}], "chats": {"about": "All chats", "list": chats("messages", "text")}},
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


@pytest.mark.parametrize("count", [2, 30])
def test_messages_that_are_filed_under_their_ids_are_read(count):
    def chat(n):
        mapping = {f"{n}-{at}": {"message": {"content": {"parts": [text]}}} for at, text in enumerate(LINES)}
        return {"title": f"A trip to the coast, day {n}", "mapping": mapping}

    assert texts([chat(n) for n in range(count)]) == LINES * count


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
        ("", "4.3.2021 klo 10.1{n} - {who}: {text}\n"),
        ("", "04/03/2021 à 10:1{n} - {who}: {text}\n"),
        ("", "04.03.21, 10:1{n} nachm. - {who}: {text}\n"),
        ("", "[2021/3/4 下午10:1{n}:00] {who}: {text}\n"),
        ("", "٤\u200f/٣\u200f/٢٠٢١، ١٠:١{n} م - {who}: {text}\n"),
        ("", "[{who}] [오후 3:1{n}] {text}\n"),
        ("", "{who}, [04.03.21 10:1{n}]\n{text}\n\n"),
        ("", "{who} — 03/04/2021 10:1{n} AM\n{text}\n"),
        ("", "[{who}] 10:1{n}:22\n{text}\n\n"),
        ("", "[00:0{n}.000 --> 00:0{n}.900]  {text}\n"),
        ("WEBVTT\n\n", "0:0:{n}.10 --> 0:0:{n}.920\n<v {who}>{text}</v>\n\n"),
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


def test_a_time_or_a_colon_inside_a_dated_message_starts_no_other(save):
    said = ['Ann named the group "Trip: two"', "the plan\n10:30 breakfast: eggs", *LINES]
    content = "".join(f"1/2/21, 9:0{n} - {'Bo: ' * bool(n)}{text}\n" for n, text in enumerate(said))
    assert texts(save("a.txt", content)) == said


def test_a_transcript_may_have_long_turns(save):
    turns = ["\n".join([text] * 8) for text in LINES]
    assert (
        texts(save("a.txt", "".join(f"Ann (00:1{n}):\n{turn}\n\n" for n, turn in enumerate(turns)))) == turns
    )


def test_rolling_captions_give_each_line_once(save):
    cues = [
        f"00:0{n}.000 --> 00:0{n}.900\n{above}\n{text[:2]}<00:0{n}.300><c>{text[2:]}</c>\n\n"
        f"00:0{n}.900 --> 00:0{n}.910\n{text}\n \n\n"
        for n, (above, text) in enumerate(zip([" ", *LINES], LINES, strict=False))
    ]
    assert texts(save("a.vtt", "WEBVTT\n\n" + "".join(cues))) == LINES


@pytest.mark.parametrize(
    ("content", "what"),
    [
        ("[Script Info]\nTitle: x\n", "subtitles"),
        ("{100}{150}the ferry\n", "subtitles"),
        ("TY  - JOUR\nAB  - the ferry\n", "bibliography"),
        ("PMID- 33001\nAB  - the ferry\n", "bibliography"),
        ("FN Clarivate Analytics Web of Science\nVR 1.0\n", "bibliography"),
        ("\n@article{lee,\n\ttitle = {Boats},\n}\n", "bibliography"),
        ("From a@example.org Thu Mar  4 10:11:00 2021\nSubject: boats\n", "mailbox"),
        ('window.YTD.tweets.part0 = [\n{"tweet": {}}]', "JavaScript"),
        ("| text | label |\n|---|---|\n| the ferry | a |\n", "Markdown"),
        ("$FL2@(#) IBM SPSS STATISTICS\n", "SPSS"),
        ("<stata_dta><header>\n", "Stata"),
    ],
)
def test_what_would_pass_for_lines_of_text_is_refused_by_name(save, content, what):
    with pytest.raises(InputError, match=what):
        read(save("a.txt", content))
    assert texts(save("a.txt", content), format="text") == content.splitlines()


def test_a_table_that_r_parted_by_spaces_is_read_as_its_refusal_says(save, pairs):
    path = save("a.txt", '"text" "party"\n"1" "cold soup" "a"\n"2" "hot tea" "b"\n')
    with pytest.raises(InputError, match="' ' as the delimiter"):
        read(path)
    assert pairs(path, delimiter=" ") == [("cold soup", "a"), ("hot tea", "b")]


@pytest.mark.parametrize("written", [json.dumps, str, lambda turns: str(pd.Series(turns).to_numpy())])
def test_messages_that_were_saved_in_a_cell_give_their_words(save, written):
    cells = [written(chat["messages"]) for chat in chats("messages", "content")]
    path = save("a.csv", pd.DataFrame({"messages": cells, "label": ["x", "y"]}).to_csv(index=False))
    assert texts(path, text="messages") == ["\n".join(LINES[:2]), "\n".join(LINES[2:])]


def test_a_post_is_read_and_not_the_descriptions_of_its_awards():
    post = " and ".join(LINES)
    assert texts([{"selftext": post, "awards": [{"description": "Gives a week of access"}]}]) == [post]


def test_a_text_that_is_damaged_in_part_is_mended():
    assert texts(["it isn’t open and itâ€™s late"]) == ["it isn’t open and it’s late"]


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
