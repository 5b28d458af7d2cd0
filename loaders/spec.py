"""How a source is read: what the user said, what sniffing found, and what is stored for later files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

from ise_graph.runtime.errors import InputError

OPTIONS = ("format", "encoding", "delimiter", "quote", "header", "sheet")


@dataclass(frozen=True)
class ReadSpec:
    """All that reading one file or frame follows. The user may give the `OPTIONS`; None is still open."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None  # a character, its name, or "none" for one column
    quote: str | None = None
    header: bool | None = None
    sheet: str | int | None = None
    damaged_bytes: int = 0  # which are read as U+FFFD
    backslash: bool = False  # escapes a quote
    padded: bool = False  # a space follows each delimiter
    stray_quotes: bool = False  # a quoted cell may hold quotes that are not doubled
    wrapping: tuple[str, ...] = ()  # lines around the table: Excel's "sep=;", or a fence from Markdown
    within: tuple[str, ...] = ()  # the keys that lead to the data in a JSON object
    layout: str | None = None  # of JSON or a list, such as "records"
    speakers: bool = False  # a name before a colon says who speaks
    rolling: bool = False  # a cue first repeats the line before it, as in YouTube's automatic captions
    carried: tuple[str, ...] = ()  # comments that reach all sentences of their document
    columns_left_out: tuple[str, ...] = ()  # media and vectors
    rows_above: int = 0  # titles and empty rows
    rows_left_out: tuple[int, ...] = ()  # further headers and totals, counted from 1
    row_names: bool = False  # the header lacks a name for the first column
    lists: tuple[str, ...] = ()  # columns of lists that were saved as text
    records: tuple[str, ...] = ()  # text columns of messages that were saved as text
    dates: tuple[str, ...] = ()  # columns of milliseconds since 1970
    mended: tuple[str, ...] = ()  # columns that were decoded twice
    numbers: tuple[str, ...] = ()  # columns of numbers that were saved as text
    one_hot: tuple[str, ...] = ()  # label columns in which [0, 0, 1] is 2
    token_lists: bool = False  # a list in a text column holds tokens, not paragraphs
    whole_ids: bool = False  # the id "1.0" is "1"
    # The columns that were asked for, by which a header, a sheet or a list of records is known.
    names: frozenset[str] = field(default=frozenset(), repr=False)

    def settled(self) -> dict[str, Any]:
        """The fields that say something, in JSON's types."""
        values = {own: getattr(self, own.name) for own in fields(self) if own.repr}
        said = {own.name: value for own, value in values.items() if value != own.default}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in said.items()}


@dataclass(frozen=True)
class Origin:
    """``Corpus.columns["origin"]``, by which later files are read alike. All values are JSON's.

    ``paths`` are absolute, and patterns stay patterns. ``given`` has the arguments of ``read`` that the
    user gave about the files, and ``specs`` the different ways in which they were read. Each file lay at
    least ``depth`` folders down, in one of the ``folders``. A ``verbatim`` corpus has its cells as written.
    """

    paths: Sequence[str] = ()
    given: Mapping[str, Any] = field(default_factory=dict)
    specs: Sequence[Mapping[str, Any]] = ()
    suffixes: Sequence[str] = ()
    columns: Sequence[str] = ()
    file_is_document: bool = False
    depth: int = 0
    folders: Sequence[str] = ()
    verbatim: bool = False

    @classmethod
    def of(cls, stored: Mapping[str, Any] | None) -> Self:
        if not isinstance(stored := stored or {}, Mapping):
            raise InputError(f"origin= takes what a corpus has in columns['origin'], not {stored!r}.")
        if "specs" not in stored:  # as earlier releases stored it
            spec = {"header": stored.get("headed"), "encoding": stored.get("encoding")}
            stored = {**stored, "specs": [spec], "verbatim": stored.get("legacy", False)}
        return cls(**{own.name: stored[own.name] for own in fields(cls) if own.name in stored})

    @property
    def code_page(self) -> str | None:
        """The files' encoding, if those that are not Unicode share one."""
        found = {own for spec in self.specs if (own := spec.get("encoding")) and not own.startswith("utf")}
        return found.pop() if len(found) == 1 else None
