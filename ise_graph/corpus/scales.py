"""Numbers and dates, in whatever way they were typed, as stretches of one axis."""

import csv
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import MAXYEAR, UTC, datetime, timedelta
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from dateutil import parser
from dateutil.relativedelta import relativedelta

from ise_graph.corpus.labels import label_key

PERIODS = ("decade", "year", "quarter", "month", "week", "day")
_MONTHS = {
    language: [forms.split() for forms in months]
    for language, *months in csv.reader(
        Path(__file__).with_name("months.csv").read_text("utf-8").splitlines()[1:]
    )
}
_MARKS = (",.", ".,", "’.")  # the ways to write a number: what parts its thousands, and its fraction
_PROBES = 20
# A field that a date leaves out takes its value from the default, and so differs between these two.
_NO_YEAR = 4
_DEFAULTS = (datetime(_NO_YEAR, 1, 1), datetime(2 * _NO_YEAR, 3, 2, 1))
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/. ])\s?(\d\d?)\2\s?(?:\d{4}|\d\d)\b")
_DATE_SIGN = re.compile(r"\d{4}|[^\W\d]{3}|\d\d?([-/])\d\d?\1\d\d|\d\d\.\d\d\.\d\d")
_QUARTER = re.compile(r"(?=.*\b(\d{4})(?!\d))(?:\d{4}\W*)?q([1-4])(?:\W*\d{4})?", re.IGNORECASE)
_WEEK_END = re.compile(r"(?<=^\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$")  # as pandas writes a week
_DIGITS = re.compile(r"-?\d{5,19}(?:\.\d+)?")
_YEAR = r"(1[5-9]\d\d|20\d\d)"
_MONTH, _DAY = r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
# Dates that were written without marks, and the same with them. A number has lost its leading 0.
_PACKED = {
    re.compile(_YEAR + _MONTH + _DAY): r"\1-\2-\3",
    re.compile(_YEAR + _MONTH + _DAY + r"([01]\d|2[0-3])([0-5]\d)([0-5]\d)?"): r"\1-\2-\3T\4\5\6",
    re.compile(r"([0-3]?\d)" + _DAY + _YEAR): r"\1/\2/\3",
    re.compile(_YEAR + _MONTH): r"\1-\2",
}
_EPOCH = datetime(1970, 1, 1)
_EPOCH_SECONDS = (1e8, 4.1e9)  # 1973 to 2099
_UNITS: tuple[float, ...] = (1, 10**3, 10**6, 10**9)  # in a second
_SERIAL_EPOCH, _SERIAL_DAYS = datetime(1899, 12, 30), (10_000, 73_000)  # a spreadsheet's: 1927 to 2099
_YEARS = re.compile(r"(\d{4})\s*[-–]\s*(\d{4})|(\d{3}0)'?s")


class Span(NamedTuple):
    """From where to where a value reaches. Dates count in years, so July 2020 starts at about 2020.5."""

    start: float
    end: float
    moment: datetime | None = None


Reader = Callable[[str], Span | None]


@dataclass(frozen=True)
class Scale:
    """``kind`` is "number", "date", or "month" for dates without a year. ``doubt`` is a date that reads
    both with its day first and with its month first, if the column does not settle which is meant.
    """

    kind: str
    spans: dict[str, Span]
    read: Reader
    doubt: str | None = None


def find_scale(names: Sequence[str], day_first: bool | None = None) -> Scale | None:
    """The scale on which most of these values lie, if there is one. The commonest should come first."""
    pairs = {name: (int(m[1]), int(m[3])) for name in names if (m := _DAY_AND_MONTH.match(name))}
    days, months = (any(pair[place] > 12 for pair in pairs.values()) for place in (0, 1))
    unsettled = day_first is None and days == months
    # In a bibliography, the commonest values are bare years, and the others whole dates.
    probes, best, most = [*names[:_PROBES], *names[: _PROBES - 1 : -(len(names) // 10 + 1)]], None, 0
    dates = (partial(_date, language, days if day_first is None else day_first) for language in _MONTHS)
    for read in (*(partial(_number, *marks) for marks in _MARKS), *dates):
        if (count := sum(read(name) is not None for name in probes)) > most:
            best, most = read, count
        if most == len(probes):
            break
    if best is None or most <= len(probes) / 2:
        return None
    spans = {name: span for name in names if (span := best(name))}
    moments = [span.moment for span in spans.values() if span.moment]
    kind = "number" if not moments else "month" if all(m.year == _NO_YEAR for m in moments) else "date"
    doubtful = (name for name, (one, two) in pairs.items() if one != two and max(one, two) <= 12)
    return Scale(kind, spans, best, next(doubtful, None) if unsettled and moments else None)


def find_digit_dates(
    names: Sequence[str], day_first: bool | None = None, serial: bool = False
) -> Scale | None:
    """The scale of dates that look like numbers: 20210304, or the seconds since 1970 or parts of them.

    A spreadsheet's ``serial`` days, such as 44259, look like any amount, so they must be asked for.
    """
    numbers = list(filter(_DIGITS.fullmatch, names))
    if not numbers or len(numbers) < len(names) / 2:
        return None
    for pattern, marked in _PACKED.items():
        # A column may hold a stand-in for an unknown date, such as 99999999.
        if sum(not pattern.fullmatch(name) for name in numbers) <= len(numbers) // 4:
            return _respelled(names, pattern, marked, day_first)
    middle = abs(median(map(float, numbers)))
    counts = [(_EPOCH, unit) for unit in _UNITS if _EPOCH_SECONDS[0] <= middle / unit <= _EPOCH_SECONDS[1]]
    if serial and _SERIAL_DAYS[0] <= middle <= _SERIAL_DAYS[1]:
        counts = [(_SERIAL_EPOCH, 1 / 86_400)]
    if not counts:
        return None
    read = partial(_since, *counts[0])
    return Scale("date", {name: span for name in names if (span := read(name))}, read)


def _respelled(
    names: Sequence[str], pattern: re.Pattern[str], marked: str, day_first: bool | None
) -> Scale | None:
    def spell(name: str) -> str:
        return match.expand(marked) if (match := pattern.fullmatch(name)) else ""

    spelled = {name: text for name in names if (text := spell(name))}
    if not (scale := find_scale(list(spelled.values()), day_first)):
        return None
    spans = {name: scale.spans[text] for name, text in spelled.items() if text in scale.spans}
    doubt = next((name for name, text in spelled.items() if text == scale.doubt), None)
    return Scale(scale.kind, spans, lambda name: scale.read(spell(name)), doubt)


def _since(epoch: datetime, unit: float, name: str) -> Span | None:
    if not _DIGITS.fullmatch(name) or abs(seconds := float(name) / unit) > 10 * _EPOCH_SECONDS[1]:
        return None
    start, _, moment = _span(epoch + timedelta(seconds=seconds), relativedelta())
    return Span(start, start, moment)


def period_of(moment: datetime, period: str) -> str:
    """The name of the quarter, month, week (its Monday) or day."""
    if period == "quarter":
        return f"{moment.year}-Q{(moment.month + 2) // 3}"
    day = (moment - timedelta(moment.weekday() if period == "week" else 0)).date().isoformat()
    return day[:7] if period == "month" else day


def _number(thousands: str, point: str, name: str) -> Span | None:
    if years := _YEARS.fullmatch(name):
        return Span(int(years[3]), int(years[3]) + 9) if years[3] else Span(int(years[1]), int(years[2]))
    digits = re.sub(r"[$€£¥%]|(?<=\d)\s(?=\d{3}\b)", "", label_key(name))  # as "1E3" and "１．５" too
    digits = digits.replace("−", "-").replace("'", "’").strip()
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+|\d*"
    if not re.fullmatch(rf"[-+]?(?=[{point}]?\d)(?:{whole})(?:[{point}]\d*)?(?:e[-+]?\d{{1,4}})?", digits):
        return None
    exact = Decimal(digits.replace(thousands, "").replace(point, "."))
    if not math.isfinite(number := float(exact)):
        return None
    number = number if abs(number) < 2**53 else int(exact)  # as floats, two long ids could be one
    return Span(number, number)


def _date(language: str, day_first: bool, name: str) -> Span | None:
    if quarter := _QUARTER.fullmatch(name):
        if int(quarter[1]) >= MAXYEAR - 1:  # which stands in for "never", and has no year after it
            return None
        return _span(datetime(max(int(quarter[1]), 1), 3 * int(quarter[2]) - 2, 1), relativedelta(months=3))
    text = re.sub(r"[年月日년월일]\s*", "-", _WEEK_END.sub("", name)).rstrip("-")
    # A spreadsheet shows March 2020 as Mar-20.
    text = re.sub(r"^([^\W\d]+)\W?[-'’](\d\d)$", lambda m: f"{m[1]} {_century(int(m[2]))}", text)
    text = re.sub(r"(?<=\s)(\d\d?)\.(\d\d)$", r"\1:\2", text)  # a time, as in Finland
    if not _DATE_SIGN.search(text):
        return None
    read = partial(_parser(language).parse, text, dayfirst=day_first and bool(_DAY_AND_MONTH.match(text)))
    try:
        first, second = (read(default=own, tzinfos=lambda _, offset: offset or 0) for own in _DEFAULTS)
        if first.year != second.year and first.month != second.month:
            return None
        sizes = {"month": "years", "day": "months", "hour": "days"}
        size = next((sizes[part] for part in sizes if getattr(first, part) != getattr(second, part)), None)
        return _span(first, relativedelta(**{size or "seconds": 1}))  # type: ignore[arg-type]
    except (ValueError, OverflowError):
        return None


def _century(year: int) -> int:
    """The latest year with these two digits that has begun. dateutil would look 50 years ahead."""
    present = datetime.now().year
    return present - (present - year) % 100


def _span(moment: datetime, length: relativedelta) -> Span:
    def years(when: datetime) -> float:
        first, last = (datetime(year, 1, 1, tzinfo=UTC) for year in (when.year, when.year + 1))
        return when.year + (when.replace(tzinfo=UTC) - first) / (last - first)

    return Span(years(moment), years(moment + length) - 1e-9, moment)


@cache
def _parser(language: str) -> parser.parser:
    both = zip(parser.parserinfo.MONTHS, _MONTHS[language], strict=True)
    months: list[Any] = [(*english, *own) for english, own in both]

    class Words(parser.parserinfo):
        MONTHS = months
        JUMP = [*parser.parserinfo.JUMP, "de", "г", "er", "um", "à", "klo", "kl"]  # noqa: RUF012

        def convertyear(self, year: int, century_specified: bool = False) -> int:
            return year if century_specified or year >= 100 else _century(year)

    return parser.parser(Words())
