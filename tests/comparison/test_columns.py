from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.corpus.identities import filters
from ise_graph.corpus.identities.groups import Grouping
from ise_graph.runtime.errors import InputError


def having(*values):
    documents = [Document(str(n), f"w{n}", ("xy"[n % 2],), {"v": value}) for n, value in enumerate(values)]
    return ise.recognize(Corpus.from_documents(documents, ise.Tokenizer()))


def test_a_column_is_spelled_as_labels_are_and_blanks_are_counted():
    grouping = Grouping(having("positive", "Positive ", "positive", "negative", None, " "), by="V")
    groups = grouping.split("POSITIVE", "negative")
    assert grouping.ordered == ["negative", "positive"]
    assert groups.sides.tolist() == [0, 0, 0, 1, -1, -1]
    assert "'Positive' as 'positive'" in groups.notes[0]
    assert "(2) were left out" in groups.notes[1]


@pytest.mark.parametrize(
    "values",
    [
        ["12/25/2020", "03/04/2021", "01/15/2022"],
        ["25/12/2020", "03/04/2021", "01/05/2021"],
        ["25.12.20", "03.04.21", "01.05.21"],
        ["25 December 2020", "4th of March, 2021", "Jan 15 2022"],
        ["25. Dezember 2020", "4. März 2021", "15. Januar 2022"],
        ["25 de diciembre de 2020", "4 de marzo de 2021", "15 de enero de 2022"],
        ["2020年3月5日", "2020年11月2日", "2021年1月1日"],
        ["Wed Oct 10 20:19:24 +0000 2018", "Fri Jan 04 08:00:00 +0000 2019"],
        ["January", "Feb", "april", "Sept", "December"],
        ["janvier", "février", "août"],
        ["Nov-19", "Jan-20", "Feb-20"],
        ["11/2019", "01/2020", "10/2020"],
        ["Q4 2019", "2020Q1", "2020-Q3"],
        ["2020-12-28/2021-01-03", "2021-03-01/2021-03-07"],
        ["-5", "900", "1,000", "12,500.5"],
        ["0,5", "2,25", "10", "1.000,5"],
        ["$5", "$20", "$1,000"],
        ["950", "1950s", "1960-2010"],
        ["May 2020", "April 2021", "unknown"],
        ["18-24", "25-34", "100+"],
    ],
    ids=lambda values: values[0],
)
def test_numbers_and_dates_order_in_any_ordinary_spelling(values):
    assert Grouping(having(*reversed(values)), by="v").ordered == values


@given(
    st.lists(st.dates(date(1800, 1, 1), date(2100, 1, 1)), min_size=1, max_size=6),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%B %d, %Y", "%d-%b-%Y"]),
)
def test_dates_are_in_the_order_of_time(days, spelling):
    days = sorted({*days, date(2001, 2, 27)})
    names = [day.strftime(spelling) for day in days]
    assert Grouping(having(*reversed(names)), by="v").ordered == names


def test_an_ambiguous_date_is_refused_only_where_its_order_matters():
    labeled = having("03/04/2021", "04/03/2021", "01/02/2022")
    with pytest.raises(InputError, match=r"'03/04/2021' can be read .* 'v:dmy'"):
        _ = Grouping(labeled, by="v").ordered
    with pytest.raises(InputError, match="ambiguous"):
        Grouping(labeled, by="v", step="month")
    with pytest.raises(InputError, match="ambiguous"):
        _ = Grouping(having("13/04/2021", "04/13/2021", "01/02/2022"), by="v").ordered
    assert Grouping(labeled, by="v:dmy").ordered[0] == "04/03/2021"
    assert Grouping(labeled, by="v:mdy").ordered[0] == "03/04/2021"
    assert Grouping(labeled, by="v", step=1).ordered == ["2021", "2022"]
    assert Grouping(labeled, by="v").split(2021, "01/02/2022").sides.tolist() == [0, 0, 1]


def test_a_range_of_dates_reaches_to_the_end_of_its_last_bound():
    grouping = Grouping(having("12/25/2020", "03/04/2021", "2021-03-04", "03/31/2021", "01/15/2022"), by="v")
    assert len(grouping.ordered) == 4
    for choice in ("2021", 2021, "March 2021", "2021-01..2021-03", "1/1/2021 to 3/31/2021", "Q1 2021"):
        assert grouping.members(choice).tolist() == [False, True, True, True, False], choice
    assert grouping.split("..2020", date(2022, 1, 15)).sides.tolist() == [0, -1, -1, -1, 1]
    assert Grouping(having("Jan", "Mar", "July"), by="v").choose("January-March") == {"Jan", "Mar"}
    years = Grouping(having(1949, 1950, 1959, 1960), by="v")
    assert years.choose("1950s") == years.choose("1950-1959") == years.choose("1950,1959") == {"1950", "1959"}


def test_dates_gather_into_periods():
    labeled = having("25 Dec 2020", "4 March 2021", "7 March 2021", "n/a")
    assert Grouping(labeled, by="v", step="month").ordered == ["2020-12", "2021-03"]
    assert Grouping(labeled, by="v", step="quarter").ordered == ["2020-Q4", "2021-Q1"]
    assert Grouping(labeled, by="v", step="week").ordered == ["2020-12-21", "2021-03-01"]
    assert "(1) were left out" in Grouping(labeled, by="v", step="decade").notes[0]
    with pytest.raises(InputError, match="needs dates"):
        Grouping(having(1, 2), by="v", step="month")
    with pytest.raises(InputError, match="number above 0"):
        Grouping(labeled, by="v", step="fortnight")


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("v>=1950", "123"),
        ("v > 1950", "23"),
        ("v<1950", "0"),
        ("v!=1950", "0234"),
        (["v=1950..", "label=X"], "2"),
        ({"v": [1900, 2000]}, "03"),
    ],
)
def test_conditions_keep_the_documents_that_meet_them_all(where, kept):
    labeled, (note,) = filtered(having(1900, 1950, 1975, 2000, None), where)
    assert "".join(document.id for document in labeled.corpus.documents) == kept
    assert f"{5 - len(kept)} were left out" in note


def test_mistaken_columns_and_conditions_get_a_way_out():
    labeled = having(1900, 1950)
    for where, problem in {"v": "no condition", 5: "no condition", "v>2000": "No document meets"}.items():
        with pytest.raises(InputError, match=problem):
            filtered(labeled, where)
    with pytest.raises(InputError, match="needs numbers or dates"):
        filtered(labeled, "label>x")
    with pytest.raises(InputError, match="by its name"):
        Grouping(labeled, by=["v"])
    with pytest.raises(InputError, match="A group is a value"):
        Grouping(labeled).split({"x": 1}, "y")
    with pytest.raises(InputError, match="no documents"):
        Grouping(labeled.select([]))


def filtered(labeled, where):
    kept, notes = filters.meeting(labeled.corpus, where)
    return labeled.select(kept.nonzero()[0]), notes


def meeting(name, values, condition):
    documents = [Document(str(n), "w", ("x",), {name: value}) for n, value in enumerate(values)]
    labeled = ise.recognize(Corpus.from_documents(documents, ise.Tokenizer()))
    return labeled, [int(d.id) for d in filtered(labeled, name + condition)[0].corpus.documents]


SECONDS = [1514808000, 1546344000, 1609502400, 1641038400]


@pytest.mark.parametrize("name", ["created_utc", "v"])
@pytest.mark.parametrize(
    "values",
    [
        SECONDS,
        [f"{n}.000200" for n in SECONDS],
        [n * 1000 for n in SECONDS],
        [n * 10**9 for n in SECONDS],
        [20180101, 20190101, 20210101, 20220101],
        [20180101120000, 20190101120000, 20210101120000, 20220101120000],
        [25012018, 1012019, "01012021", 13012022],
    ],
    ids=lambda values: str(values[0]),
)
def test_dates_that_are_all_digits_meet_conditions_and_make_periods(name, values):
    for condition in (">=2020", ">2019", ">=2021-01-01", "=2021..2022"):
        labeled, kept = meeting(name, values, condition)
        assert kept == [2, 3], condition
    assert Grouping(labeled, by=name, step="month").ordered == ["2018-01", "2019-01", "2021-01", "2022-01"]


def test_a_bound_may_be_written_as_the_dates_are():
    assert meeting("date", SECONDS, f">={SECONDS[2]}")[1] == [2, 3]
    assert meeting("date", [20180101, 20210101, 20210102], ">20210101")[1] == [2]
    with pytest.raises(InputError, match=r"'01022021' can be read"):
        meeting("date", ["01022021", "03042021"], ">=2021-03")


def test_ids_and_amounts_stay_numbers():
    assert meeting("candidate_id", SECONDS, ">=2020")[1] == [0, 1, 2, 3]
    assert Grouping(meeting("sales", SECONDS, ">0")[0], by="sales", step=10**9).ordered == ["1000000000"]
    ids = [1234567890123456789, 1234567890123456790]
    labeled, kept = meeting("user", ids, f">{ids[0]}")
    assert (kept, Grouping(labeled, by="user").ordered) == ([1], list(map(str, ids)))


@pytest.mark.parametrize("spelling", ["%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%b-%y"])
def test_a_year_of_two_digits_is_never_in_the_future(spelling):
    years = [date.today().year + shift for shift in (-98, -65, -30, 0)]
    labeled = having(*(date(year, 1, 20).strftime(spelling) for year in years))
    assert Grouping(labeled, by="v", step="year").ordered == list(map(str, years))


def test_values_that_a_condition_cannot_place_are_named():
    _, notes = filtered(having("2019 Mar 4", "2021 Jan 15", "2021 Spring"), "v>=2020")
    assert "'2021 Spring' cannot be put in order" in notes[1]
