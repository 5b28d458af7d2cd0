import pytest

from ise_graph.corpus.identities.columns import Column
from ise_graph.corpus.scales import find_scale
from ise_graph.runtime.errors import InputError


@pytest.mark.parametrize(
    "written",
    [
        "1,234,567.5",
        "1.234.567,5",
        "1’234’567.5",
        "1'234'567.50",
        "1 234 567,5",
        "1.2345675e6",
        "1.2345675E+06",
        "１２３４５６７．５",
    ],
)
def test_a_number_is_read_however_its_thousands_are_parted(written):
    assert find_scale([written]).spans[written].start == 1_234_567.5


@pytest.mark.parametrize("written", ["1,23,4", "1.2.3.4", ",", "1e99999"])
def test_marks_in_the_wrong_places_make_no_number(written):
    assert find_scale([written]) is None


@pytest.mark.parametrize("written", ["14 février 2020", "14. FEB. 2020", "14 lutego 2020", "февраль 2020"])
def test_months_are_known_in_each_of_their_forms(written):
    assert find_scale([written]).spans[written].moment.strftime("%Y-%m") == "2020-02"


def test_a_spreadsheet_s_serial_days_are_dates_only_under_a_date_s_name():
    values = [("45306",), ("45342.75",), ("45657",)]
    for dated in (Column("Order date", values), Column("sold", values, "dmy")):
        assert dated.binned("day").names == ["2024-01-15", "2024-02-20", "2024-12-31"]
        assert dated.find("2024-01-15..2024-02") == {"45306", "45342.75"}
    for name in ("salary", "response_time"):
        assert Column(name, values).find("2000..45400") == {"45306", "45342.75"}


@pytest.mark.parametrize("written", ["24.03.2018 klo 10.05", "24/03/18 10.05", "24.03.18 um 10:05"])
def test_the_stamp_of_a_chat_is_a_date(written):
    assert find_scale([written]).spans[written].moment.strftime("%F %R") == "2018-03-24 10:05"


def test_whole_dates_count_among_bare_years_that_are_commoner():
    values = [(str(year),) for year in range(1990, 2020)] * 2 + [("2021 Mar 4",), ("2022 Jan 15",)]
    assert Column("DP", values).between("2020", "") == {"2021 Mar 4", "2022 Jan 15"}


@pytest.mark.parametrize("written", ["1.52189E+09", "13741265100", "180324"], ids=["Excel", "SPSS", "yymmdd"])
def test_a_date_that_is_an_unknown_number_is_not_compared_with_a_year(written):
    with pytest.raises(InputError, match="no known date"):
        Column("date", [(written,)]).between("2020", "")
    assert Column("sales", [(written,)]).between("2020", "") == {written}


@pytest.mark.parametrize("never", ["9999-Q4", "Q1 9999", "9999-12-31"])
def test_a_date_at_the_end_of_the_calendar_is_in_no_period(never):
    assert Column("date", [("2020-Q1",), ("2021-Q2",), (never,)]).binned("year").names == ["2020", "2021"]
