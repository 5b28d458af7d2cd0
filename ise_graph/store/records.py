"""The Corpus node: names, states, the format version and the pointer."""

import json
import re
import shlex
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ise_graph.corpus.settings import Settings
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, NotFoundError, StateError, listing
from ise_graph.store.connection import Connection
from ise_graph.store.values import to_python

FORMAT = 3  # which a corpus takes with its next change, as a release that knows less could damage it
SLOTS = ("vector_a", "vector_b")
SIZES = ("documents", "tokens", "words", "senses", "identities", "edges")
STAGING = "~"  # before a name, while its replacement is loaded and trained
RETIRED = "~~"  # before a name, while the corpus that was replaced is deleted

_LONGEST_NAME = 100


@dataclass(frozen=True)
class CorpusRecord:
    """A Corpus node's properties at one moment. An absent one reads as None."""

    properties: dict[str, Any]

    def __getitem__(self, key: str) -> Any:
        return self.properties.get(key)

    @property
    def settings(self) -> Settings:
        try:
            return _settings(self["settings"])
        except (TypeError, ValueError, LookupError) as error:
            raise StateError(
                f"The settings of {self['name']!r} are damaged ({error}). Load it again with "
                f"{option('replace', True)}."
            ) from error

    @property
    def version(self) -> tuple[str, int]:
        """Differs after any load, change, publish or rollback."""
        return self["uid"], self["revision"]

    @property
    def idle_slot(self) -> str:
        """The slot that the next publish fills."""
        return SLOTS[self["slot"] == SLOTS[0]]

    @property
    def readable(self) -> bool:
        return self["state"] in ("ready", "changing")

    def require_readable(self) -> None:
        name = self["name"]
        if self["state"] == "dropping":
            raise StateError(
                f"{name!r} is being dropped or replaced. If that was cut short, run the same command again."
            )
        if not self.readable:
            raise StateError(
                f"{name!r} is not whole: its load is under way or was cut short. "
                f"Load it again, or run `ise drop {shlex.quote(name)}`."
            )

    def require_ready(self) -> None:
        self.require_readable()
        if self["state"] == "changing":
            raise self.unfinished()

    @property
    def in_flux(self) -> bool:
        """Whether a change of documents has begun, and they or their meanings are not whole yet."""
        return self["state"] == "changing" or bool(self["meanings_pending"])

    def unfinished(self) -> StateError:
        return StateError(
            f"A change to the documents of {self['name']!r} was cut short. Run the same `ise sync`, "
            "`ise add` or `ise remove` again, or `ise embed`."
        )

    def require_run(self) -> None:
        if self["run"] is None:
            name = self["name"]
            raise NotFoundError(f"{name!r} has no vectors yet. Run `ise embed {shlex.quote(name)}`.")


def check_name(name: str) -> None:
    if not (
        isinstance(name, str)
        and 0 < len(name) <= _LONGEST_NAME
        and name.isprintable()
        and name == name.strip()
        and not name.startswith(STAGING)
    ):
        raise InputError(
            f"{name!r} cannot name a corpus. Use 1 to {_LONGEST_NAME} printable characters, "
            f"with no space at either end and no {STAGING} at the start."
        )


def all_corpora(connection: Connection) -> list[CorpusRecord]:
    return [CorpusRecord(to_python(row["corpus"])) for row in connection.read("corpus/all")]


def find_corpus(connection: Connection, name: str) -> CorpusRecord | None:
    """The corpus in any state, unless this release must not touch it."""
    rows = connection.read("corpus/one", corpus=name)
    if not rows:
        return None
    record = CorpusRecord(to_python(rows[0]["corpus"]))
    if isinstance(record["format"], int | float) and record["format"] > FORMAT:
        raise StateError(
            f"{name!r} is stored in graph format {record['format']}, and this ise-graph knows up to "
            f"{FORMAT}. Upgrade ise-graph to use it."
        )
    # The uid becomes part of index names, where Cypher takes no parameter.
    if record["format"] not in range(1, FORMAT + 1) or not re.fullmatch("[0-9a-f]{12}", str(record["uid"])):
        raise StateError(f"The format or uid on the Corpus node of {name!r} was edited. Undo that in Cypher.")
    return record


def get_corpus(connection: Connection, name: str) -> CorpusRecord:
    if record := find_corpus(connection, name):
        return record
    names = [record["name"] for record in all_corpora(connection)]
    if name in names and (record := find_corpus(connection, name)):  # a replacement took the name just now
        return record
    names = [each for each in names if not str(each).startswith(STAGING)]
    known = f"The corpora are {listing(names)}." if names else "Load one with `ise run`, or try `ise demo`."
    raise NotFoundError(f"There is no corpus {name!r}. {known}")


@lru_cache(maxsize=16)
def _settings(stored: str) -> Settings:
    return Settings.from_dict(json.loads(stored))
