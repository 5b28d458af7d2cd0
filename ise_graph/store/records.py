"""The Corpus node and the Run nodes, as they were at one moment."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import lru_cache
from typing import Any, Self

from ise_graph.corpus.settings import Settings
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, NotFoundError, StateError
from ise_graph.store.values import to_python

FORMAT = 3  # which a corpus takes with its next change, as a release that knows less could damage it
SLOTS = ("vector_a", "vector_b")
SIZES = ("documents", "tokens", "words", "senses", "identities", "edges")
STAGING = "~"  # before a name, while its replacement is loaded and trained
RETIRED = "~~"  # before a name, while the corpus that was replaced is deleted

_LONGEST_NAME = 100


@dataclass(frozen=True)
class CorpusRecord:
    """docs/graph-model.md describes the properties. One that is absent has its default here."""

    name: str = ""
    format: int | None = None
    reader: int | None = None
    uid: str = ""
    state: str = ""
    revision: int = 0
    created: datetime | None = None
    kind: str | None = None
    settings_json: str = ""
    columns_json: str = "{}"
    sizes: Mapping[str, Any] = field(default_factory=dict)
    digest: str | None = None
    tracked: bool = False
    losses: Sequence[int] = ()
    compact: int = 0
    meanings: bool = False
    meanings_run: int = 0
    meanings_shown: bool = False
    meanings_pending: bool = False
    meanings_wanted: bool = False
    run: int | None = None
    slot: str = ""
    previous_run: int | None = None
    copied_run: int | None = None
    unreported_runs: Sequence[int] = ()
    deleted_after_run: int = 0
    analysis: str | None = None

    @classmethod
    def of(cls, properties: Mapping[str, Any]) -> Self:
        texts = {f"{key}_json": properties[key] for key in ("settings", "columns") if key in properties}
        sizes = {key: properties.get(key) for key in SIZES}
        return cls(**_known(cls, {**properties, **texts, "sizes": sizes}))

    @property
    def settings(self) -> Settings:
        try:
            return _settings(self.settings_json)
        except (TypeError, ValueError, LookupError) as error:
            raise StateError(
                f"The settings of {self.name!r} are damaged ({error}). Load it again with "
                f"{option('replace', True)}."
            ) from error

    @property
    def columns(self) -> dict[str, Any]:
        return dict(json.loads(self.columns_json))

    @property
    def version(self) -> tuple[str, int]:
        """Differs after any load, change, publish or rollback."""
        return self.uid, self.revision

    @property
    def idle_slot(self) -> str:
        """The slot that the next publish fills."""
        return SLOTS[self.slot == SLOTS[0]]

    @property
    def readable(self) -> bool:
        return self.state in ("ready", "changing")

    @property
    def in_flux(self) -> bool:
        """Whether a change of documents has begun, and they or their meanings are not whole yet."""
        return self.state == "changing" or self.meanings_pending

    @property
    def meanings_behind(self) -> bool:
        """Whether the meanings have yet to follow the documents, or their nodes to show them."""
        return self.meanings_pending or (bool(self.meanings_run) and not self.meanings_shown)

    @property
    def is_tracked(self) -> bool:
        """Whether every document without an override came from the source.

        Earlier releases recorded no overrides, but they did drop the digest with their first change.
        """
        return bool(self.tracked or self.digest)

    def require_known_format(self) -> None:
        if isinstance(self.format, int | float) and self.format > FORMAT:
            raise StateError(
                f"{self.name!r} is stored in graph format {self.format}, and this ise-graph knows up to "
                f"{FORMAT}. Upgrade ise-graph to use it."
            )
        # The uid becomes part of index names, where Cypher takes no parameter.
        if self.format not in range(1, FORMAT + 1) or not re.fullmatch("[0-9a-f]{12}", str(self.uid)):
            raise StateError(
                f"The format or uid on the Corpus node of {self.name!r} was edited. Undo that in Cypher."
            )

    def require_readable(self) -> None:
        if self.state == "dropping":
            raise StateError(
                f"{self.name!r} is being dropped or replaced. If that was cut short, run the same command "
                "again."
            )
        if not self.readable:
            raise StateError(
                f"{self.name!r} is not whole: its load is under way or was cut short. "
                f"Load it again, or run `ise drop {shlex.quote(self.name)}`."
            )

    def require_ready(self) -> None:
        self.require_readable()
        if self.state == "changing":
            raise self.unfinished()

    def unfinished(self) -> StateError:
        return StateError(
            f"A change to the documents of {self.name!r} was cut short. Run the same `ise sync`, "
            "`ise add` or `ise remove` again, or `ise embed`."
        )

    def require_run(self) -> int:
        if self.run is None:
            raise NotFoundError(
                f"{self.name!r} has no vectors yet. Run `ise embed {shlex.quote(self.name)}`."
            )
        return self.run


@dataclass(frozen=True)
class Run:
    """A published training. ``since`` is the run that it was compared with."""

    id: int
    created: datetime | None = None
    seed: int | str | None = None
    vector_size: int | None = None
    loss: float | None = None
    train_seconds: float | None = None
    publish_seconds: float | None = None
    fingerprint: str | None = None
    training: Mapping[str, Any] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    since: int | None = None

    @classmethod
    def of(cls, properties: Mapping[str, Any]) -> Self:
        parsed = {key: json.loads(properties.get(key, "{}")) for key in ("training", "versions")}
        return cls(**_known(cls, {**properties, **parsed}))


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


def _known(record: Any, properties: Mapping[str, Any]) -> dict[str, Any]:
    return {own.name: to_python(properties[own.name]) for own in fields(record) if own.name in properties}


@lru_cache(maxsize=16)
def _settings(stored: str) -> Settings:
    return Settings.from_dict(json.loads(stored))
