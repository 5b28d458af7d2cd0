"""Keep the documents that meet conditions such as "year>=1950"."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.identities.columns import Choice, Column, title
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing

Where = str | Sequence[str] | Mapping[str, Choice]

_CONDITION = re.compile(r"\s*(.+?)\s*(!=|>=|<=|==|=|>|<)\s*(['\"]?)(.+?)\3\s*", re.DOTALL)
_EXAMPLES = "'party=Whig', 'party!=Whig', 'year>=1950' or 'year=1900..1949'"


def meeting(corpus: Corpus, where: Where | None) -> tuple[NDArray[np.bool_], list[str]]:
    """For each document whether it meets all the conditions, and a note that counts the others."""
    if not (wanted := conditions(where)):
        return np.ones(len(corpus), bool), []
    notes: list[str] = []
    kept = np.logical_and.reduce([_meeting(corpus, *condition, notes) for condition in wanted])
    if not kept.any():
        raise InputError(
            f"No document meets {describe(where)}. Drop or widen a condition of {option('where')}."
        )
    note = f"{kept.sum():,} documents meet {describe(where)}, and {(~kept).sum():,} were left out."
    return kept, [note, *dict.fromkeys(notes)]


def describe(where: Where | None) -> str:
    return " and ".join(f"{column} {sign} {title(value)}" for column, sign, value in conditions(where))


def conditions(where: Where | None) -> list[tuple[str, str, Choice]]:
    """Each condition's column, sign and value."""
    if isinstance(where, Mapping):
        return [(column, "=", value) for column, value in where.items()]
    found: list[tuple[str, str, Choice]] = []
    for text in where if isinstance(where, list | tuple) else [] if where is None else [where]:
        if not isinstance(text, str) or not (match := _CONDITION.fullmatch(text)):
            raise InputError(f"{text!r:.60} is no condition. Write one for {option('where')} as {_EXAMPLES}.")
        found.append((match[1], match[2].replace("==", "="), match[4]))
    return found


def _meeting(corpus: Corpus, name: str, sign: str, value: Choice, notes: list[str]) -> NDArray[np.bool_]:
    column = Column.of(corpus, name)
    if sign in ("=", "!="):
        return column.having(column.choose(value)) == (sign == "=")
    bound = title(value)
    below, above = column.between("", bound), column.between(bound, "")
    if not below | above:
        raise InputError(f"'{name}{sign}{bound}' needs numbers or dates on both sides. {column.offer(bound)}")
    if unread := sorted(set(column.names) - below - above):
        notes.append(f"In {name!r}, {listing(unread, 3)} cannot be put in order, and meet no such condition.")
    return column.having({"<=": below, ">=": above, "<": below - above, ">": above - below}[sign])
