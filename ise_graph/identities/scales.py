"""Numbers and dates, in whatever way they were typed, as stretches of one axis."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from typing import NamedTuple

from babel.dates import get_month_names
from babel.numbers import NumberFormatError, parse_decimal
from dateutil import parser
from dateutil.relativedelta import relativedelta

PERIODS = ("decade", "year", "quarter", "month", "week", "day")
_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "nb", "fi", "pl", "tr", "ru", "uk", "id")
_THOUSANDS = {"en": ",", "de": ".", "de_CH": "’"}  # a locale for each way to write a number
_PROBES = 20
# A field that a date leaves out takes its value from the default, and so differs between these two.
_NO_YEAR = 4
_DEFAULTS = (datetime(_NO_YEAR, 1, 1), datetime(2 * _NO_YEAR, 3, 2, 1))
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/. ])\s?(\d\d?)\2\s?(?:\d{4}|\d\d)\b")
_DATE_SIGN = re.compile(r"\d{4}|[^\W\d]{3}|\d\d?([-/])\d\d?\1\d\d|\d\d\.\d\d\.\d\d")
_QUARTER = re.compile(r"(?=.*\b(\d{4})(?!\d))(?:\d{4}\W*)?q([1-4])(?:\W*\d{4})?", re.IGNORECASE)
_WEEK_END = re.compile(r"(?<=^\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$")  # as pandas writes a week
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
    probes, best, most = names[:_PROBES], None, 0
    for read in _readers(days if day_first is None else day_first):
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


def period_of(moment: datetime, period: str) -> str:
    """The name of the quarter, month, week (its Monday) or day."""
    if period == "quarter":
        return f"{moment.year}-Q{(moment.month + 2) // 3}"
    day = (moment - timedelta(moment.weekday() if period == "week" else 0)).date().isoformat()
    return day[:7] if period == "month" else day


def _readers(day_first: bool) -> Iterator[Reader]:
    yield from (partial(_number, style) for style in _THOUSANDS)
    yield from (partial(_date, language, day_first) for language in _LANGUAGES)


def _number(style: str, name: str) -> Span | None:
    if years := _YEARS.fullmatch(name):
        return Span(int(years[3]), int(years[3]) + 9) if years[3] else Span(int(years[1]), int(years[2]))
    digits = re.sub(r"[$€£¥%]|(?<=\d)\s(?=\d{3}\b)", "", name).replace("−", "-").replace("'", "’").strip()
    if not re.fullmatch(r"[-+]?[\d.,’]+(?:e[-+]?\d+)?", digits):
        return None
    try:
        # Strict reading checks the places of the separators, and is needed only if there are any.
        number = float(parse_decimal(digits, style, strict=_THOUSANDS[style] in digits))
    except NumberFormatError:
        return None
    return Span(number, number) if math.isfinite(number) else None


def _date(language: str, day_first: bool, name: str) -> Span | None:
    if quarter := _QUARTER.fullmatch(name):
        return _span(datetime(max(int(quarter[1]), 1), 3 * int(quarter[2]) - 2, 1), relativedelta(months=3))
    text = re.sub(r"[年月日년월일]\s*", "-", _WEEK_END.sub("", name)).rstrip("-")
    # A spreadsheet shows March 2020 as Mar-20.
    text = re.sub(r"^([^\W\d]+)\W?[-'’](\d\d)$", lambda m: f"{m[1]} {_century(int(m[2]))}", text)
    if not _DATE_SIGN.search(text):
        return None
    read = partial(_parser(language).parse, text, dayfirst=day_first and bool(_DAY_AND_MONTH.match(text)))
    try:
        first, second = (read(default=default, tzinfos=_offset) for default in _DEFAULTS)
        if first.year != second.year and first.month != second.month:
            return None
        sizes = {"month": "years", "day": "months", "hour": "days"}
        size = next((sizes[part] for part in sizes if getattr(first, part) != getattr(second, part)), None)
        return _span(first, relativedelta(**{size or "seconds": 1}))  # type: ignore[arg-type]
    except (ValueError, OverflowError):
        return None


def _offset(zone: str | None, seconds: int | None) -> int:
    return seconds or 0


def _century(year: int) -> int:
    return _parser("en").info.convertyear(year)


def _span(moment: datetime, length: relativedelta) -> Span:
    def years(when: datetime) -> float:
        first, last = (datetime(year, 1, 1, tzinfo=UTC) for year in (when.year, when.year + 1))
        return when.year + (when.replace(tzinfo=UTC) - first) / (last - first)

    return Span(years(moment), years(moment + length) - 1e-9, moment)


@cache
def _parser(language: str) -> parser.parser:
    forms = [
        get_month_names(width, context, language)
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
    ]

    class Words(parser.parserinfo):
        MONTHS = [  # noqa: RUF012
            (*english, *(names[month].rstrip(".") for names in forms))
            for month, english in enumerate(parser.parserinfo.MONTHS, 1)
        ]
        JUMP = [*parser.parserinfo.JUMP, "de", "г", "er"]  # noqa: RUF012

    return parser.parser(Words())
