"""What a table says of itself. Users find it in the DataFrame's ``attrs``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class About:
    notes: Sequence[str] = ()  # caveats, which go wherever the table goes
    method: str = ""
    scale: str = ""  # how to read an effect
    word: str = ""
    groups: Sequence[str] = ()
    by: str = ""  # the column that the groups are from
    ordered: bool | None = None  # whether the groups are periods or numbers
    unit: str = ""  # what is taken as independent
    encoder: str = ""
    stored: bool | None = None
    per_meaning: Sequence[str] = ()  # the columns of lists that have an entry a meaning
    mentions: int | None = None  # of which the rows are a sample
    meanings: Mapping[str, Mapping[int, str]] | None = None  # that the question's words were taken in
    since: int | None = None
    run: int | None = None

    @classmethod
    def of(cls, table: "pd.DataFrame") -> Self:
        """A table that a user made or read from a file says nothing."""
        return cls(**{own.name: table.attrs[own.name] for own in fields(cls) if own.name in table.attrs})

    def on(self, table: "pd.DataFrame") -> "pd.DataFrame":
        said = (own.name for own in fields(self) if getattr(self, own.name) is not own.default)
        table.attrs = {name: getattr(self, name) for name in said} | {"notes": list(self.notes)}
        return table
