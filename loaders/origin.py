"""How a source was read, kept as ``Corpus.columns["origin"]`` so that later files are read alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

from ise_graph.runtime.errors import InputError


@dataclass(frozen=True)
class Origin:
    """All values are JSON's.

    ``paths`` are absolute, and patterns stay patterns. ``given`` has the arguments of ``read`` that the
    user gave about the files. The rest was found: each file lay at least ``depth`` folders down, in one
    of the ``folders``. ``legacy`` is for a corpus that version 0.1 stored, whose cells are read as then.
    """

    paths: Sequence[str] = ()
    given: Mapping[str, Any] = field(default_factory=dict)
    suffixes: Sequence[str] = ()
    columns: Sequence[str] = ()
    encoding: str | None = None
    headed: bool = True
    file_is_document: bool = False
    depth: int = 0
    folders: Sequence[str] = ()
    legacy: bool = False

    @classmethod
    def of(cls, stored: Mapping[str, Any] | None) -> Self:
        if not isinstance(stored or {}, Mapping):
            raise InputError(f"origin= takes what a corpus has in columns['origin'], not {stored!r}.")
        return cls(**{own.name: stored[own.name] for own in fields(cls) if stored and own.name in stored})
