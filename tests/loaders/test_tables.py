import csv
import io

import pytest

import ise_graph as ise
from ise_graph.runtime.errors import InputError


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("header", [[("text", "label")], [("Meinung", "Urteil")], []])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quote", "\"'")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_any_delimiter_quote_and_header_is_found(save, pairs, reviews, header, delimiter, quote, quoting):
    content = as_csv(header + reviews, delimiter=delimiter, quotechar=quote, quoting=quoting)
    assert pairs(save("a.csv", content)) == reviews


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
def test_any_encoding_and_line_ending_is_read(save, pairs, reviews, encoding, ending):
    assert (
        pairs(save("a.csv", as_csv([("text", "label"), *reviews], lineterminator=ending), encoding))
        == reviews
    )


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Die Bedienung war äußerst höflich"),
        ("mac-roman", "Die Bedienung war äußerst höflich und die Getränke kühl"),
        ("cp1251", "очень хороший фильм и отличные актёры"),
        ("cp1254", "Ürünü kullandım, gayet başarılı değil"),
        ("gbk", "送餐速度很快，味道也非常好"),
    ],
)
def test_a_code_page_is_found_from_a_byte_far_into_the_file(save, pairs, caplog, encoding, text):
    rows = [("text", "label"), *[("plain words " * 100, "a")] * 1000, (text, "b")]
    assert pairs(save("a.csv", as_csv(rows), encoding))[-1] == (text, "b")
    assert "is not UTF-8" in caplog.text


def test_one_damaged_byte_does_not_turn_utf8_into_a_code_page(save, pairs, reviews, caplog):
    content = as_csv([("text", "label"), *reviews]).encode() + b"cut caf\xc3,neg\n"
    assert pairs(save("a.csv", content)) == [*reviews, ("cut caf\ufffd", "neg")]
    assert "1 damaged" in caplog.text


@pytest.mark.parametrize(
    "odd",
    [
        ['"An opening quote and no other', "a plain line in between", "one more plain line"],
        ['"Two stray quotes on different lines', "a plain line in between", 'would join three rows"'],
        ['"Great" is not the word for it', 'a 12" pizza for us all', "'tis the season, isn't it'"],
        [
            "next\x85line and\u2028line separator\x0b\x0c\x1c stay",
            "a plain line in between",
            "back\\slash at end\\",
        ],
    ],
)
def test_stray_marks_in_unquoted_text_end_no_record(save, pairs, reviews, odd):
    rows = [*reviews, *zip(odd, ["pos", "neg", "pos"], strict=True), *reviews]
    assert pairs(save("a.txt", "".join(f"{text}\t{label}\n" for text, label in rows))) == rows


@pytest.mark.parametrize("before_quote", ["", " "])
def test_a_space_after_each_delimiter_is_no_part_of_a_cell(save, pairs, before_quote):
    content = f'label, text\npos,{before_quote}"hot, fresh soup"\nneg, cold tea\n'
    assert pairs(save("a.csv", content)) == [("hot, fresh soup", "pos"), ("cold tea", "neg")]


def test_quotes_escaped_with_a_backslash_are_read(save, pairs, reviews):
    content = as_csv([("text", "label"), *reviews], doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL)
    assert pairs(save("a.csv", content)) == reviews


@pytest.mark.parametrize("header", [("text", "label"), ("Meinung", "Urteil")])
@pytest.mark.parametrize(
    "top", ["Survey 2024\n", "Survey 2024,\n,\nAll shops,\n,\n", "# exported today\n", "\n\n", "sep=,\n"]
)
def test_titles_and_empty_rows_are_not_documents(save, pairs, reviews, header, top):
    content = top + as_csv([header, *reviews[:3], (), ("", ""), *reviews[3:], ("", "")])
    assert pairs(save("a.csv", content)) == reviews


def test_a_repeated_header_and_a_row_of_totals_are_left_out(save, pairs, reviews, caplog):
    rows = [(text, label, 2) for text, label in reviews]
    header = ("text", "label", "price")
    assert pairs(save("a.csv", as_csv([header, *rows[:3], header, *rows[3:], ("Total", "", 12)]))) == reviews
    assert "repeat the header" in caplog.text
    assert "totals" in caplog.text


def test_a_first_row_is_data_even_if_it_lacks_a_label_or_its_label_names_a_column(save, pairs, reviews):
    assert pairs(save("a.csv", as_csv([("A first text without any label", ""), *reviews])))[1:] == reviews
    rows = [(text, {"pos": "review", "neg": "question"}[label]) for text, label in reviews]
    assert pairs(save("b.csv", as_csv(rows))) == rows


def test_row_numbers_from_pandas_and_r_are_neither_text_nor_label(save, pairs, reviews):
    numbered = [(row, *pair) for row, pair in enumerate(reviews)]
    assert pairs(save("a.csv", as_csv([("", "Meinung", "Urteil"), *numbered]))) == reviews
    assert pairs(save("b.csv", as_csv([("text", "label"), *numbered]))) == reviews
    assert pairs(save("c.csv", as_csv([(0, 1), *reviews]))) == reviews


def test_rows_that_repeat_are_all_documents(save, pairs, reviews):
    assert pairs(save("a.csv", as_csv(reviews[:2] * 10))) == reviews[:2] * 10


def test_a_single_column_keeps_its_commas(save, pairs, reviews):
    texts = [(text, None) for text, _ in reviews]
    assert pairs(save("a.csv", as_csv([["text"], *([text] for text, _ in reviews)]))) == texts
    assert pairs(save("b.csv", "text\n" + "\n".join(text for text, _ in reviews))) == texts


@pytest.mark.parametrize("opening", ["Well,", '"Well,"'])
def test_prose_with_a_comma_on_each_line_is_not_a_table(save, pairs, opening):
    lines = [f"{opening} that was visit number {number}" for number in range(20)]
    assert pairs(save("a.txt", "\n".join(lines))) == [(line, None) for line in lines]


@pytest.mark.parametrize("header", ["text,label\n", ""])
def test_a_file_of_one_row_is_read(save, pairs, header):
    assert pairs(save("a.csv", header + "the soup was cold,neg\n")) == [("the soup was cold", "neg")]


def test_a_book_in_one_cell_is_read_whole(save):
    book = 'whale, "ship"\nsea harpoon\n' * 250_000
    corpus = ise.read(save("a.csv", as_csv([("label", "text"), ("novel", book), ("note", "short whale")])))
    assert corpus.lengths.tolist() == [1_000_000, 2]
    assert corpus.documents[0].text == book


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("label,text\npos,good food\nneg,cold, late and dear\n", "line 3: there are 3 cells"),
        ("label,text\npos,good, hot food\nneg,cold, late food\n", "line 2: there are 3 cells"),
        ('label,text\npos,"good, hot food"\nneg,"cold food\nand then', "line 3: a quote opens"),
        ('"label","text"\n"pos","good food"\n"neg","cold foo', "line 3: a quote opens"),
        ("text,label\n", "no documents"),
        ("", "no documents"),
    ],
)
def test_a_broken_table_is_refused_with_its_line(save, content, message):
    with pytest.raises(InputError, match=message):
        ise.read(save("a.csv", content))


def test_short_rows_are_named(save, pairs, reviews, caplog):
    assert pairs(save("a.csv", as_csv([("text", "label"), ["no label here"], *reviews])))[0][1] is None
    assert "line 2" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("columns", "last"),
    [
        *(("id,label,text", last) for last in ("7", "7,ne", "7,ne\n", "7,ne\n\n", "7,neg,")),
        ("id,text,label", "7,the soup was co"),
        ("id,text,label", "7,the soup was cold,ne"),
    ],
)
def test_a_last_row_that_is_cut_short_is_refused(save, reviews, columns, last, encoding):
    rows = [{"id": n, "text": text, "label": label} for n, (text, label) in enumerate(reviews)]
    whole = as_csv([columns.split(","), *([row[name] for name in columns.split(",")] for row in rows)])
    with pytest.raises(InputError, match="line 8: the last row is cut short"):
        ise.read(save("a.csv", whole + last, encoding))


@pytest.mark.parametrize("last", ["the soup was cold,", "the soup was cold,meh", "the soup was cold,ne\n"])
def test_a_whole_last_row_is_read_whatever_its_label(save, pairs, reviews, last):
    assert len(pairs(save("a.csv", as_csv([("text", "label"), *reviews]) + last))) == 7


@pytest.mark.parametrize(
    "content",
    [
        "text,label\nCan I speak to a human?,agent\n" + "lost my card,1\nreset my pin,2\n" * 3,
        "text,label\nWhy?,other\n" + "refund,1\nlogin,2\n" * 3,
        "text,label\n,unknown\n" + "".join(f"the soup was cold {n},{n % 2}\n" for n in range(6)),
        "text,age,pay\nIs it good?,prefer not to say,would rather not tell\n" + "cold soup again,3,4\n" * 4,
        "text,label\nadd,1\ntake away,2\nplus,1\nminus,2\nsum,1\n",
        "text,label\nadd,1\ntake away,2\nsum,3\n",
        "text,label,stars\n" + "good soup,a,2\n" * 12 + "Total,,5\n",
        "feedback\nthe soup was cold\nfeedback\nthe tea was hot\n",
    ],
)
def test_a_row_that_may_be_a_document_is_kept(save, pairs, content):
    assert len(pairs(save("a.csv", content), text=1, label=False)) == content.count("\n") - 1


def test_a_short_first_text_is_not_taken_for_a_name(save, pairs, reviews):
    assert pairs(save("a.csv", as_csv([["Thanks"], *([text] for text, _ in reviews)])))[0][0] == "Thanks"


def test_options_overrule_detection(save, pairs):
    path = save("a.csv", 'x:y\n"é":b\n', "mac-roman")
    options = {"delimiter": ":", "quote": "none", "header": False, "encoding": "mac-roman"}
    assert pairs(path, text=1, label=2, **options) == [("x", "y"), ('"é"', "b")]


@pytest.mark.parametrize("option", ["encoding", "delimiter", "quote", "format", "language", "stop_words"])
def test_a_wrong_option_is_quoted_in_the_error(save, option):
    with pytest.raises(InputError, match="'bogus'"):
        ise.read(save("a.csv", "text,label\nsoup,a\n"), **{option: "bogus"})
