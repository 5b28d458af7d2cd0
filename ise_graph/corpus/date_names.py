"""Whether a column's name says that its numbers are dates."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_DATE = re.compile(
    r"\w*(?<!candi)(?<!up)(?<!man)(?<!vali)date|\w*(?:datum|timestamp|datetime|unixtime)|dates|time|day|ts|utc"
    r"|epoch|when|created|modified|updated|edited|published|posted|sent|received|fecha|日期|时间|дата"
)
_OTHER = re.compile(r"id|ids|no|num|number|count|by|key|code|bytes|amount|total|duration|elapsed|spent")


def says_date(name: str) -> bool:
    """True for "created_utc" and "sentAt", and not for "candidate" or "date_id"."""
    words = _words(name)
    dated = any(map(_DATE.fullmatch, words)) or words[1:][-1:] in (["at"], ["on"])
    return dated and not says_no_date(name)


def says_no_date(name: str) -> bool:
    """True for the name of an id, a count or a duration."""
    return any(map(_OTHER.fullmatch, _words(name)))


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
