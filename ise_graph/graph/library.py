"""The named queries of cypher/explore/, as their headers describe them."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from ise_graph.runtime.errors import InputError, listing, require_count, suggestion
from ise_graph.store import statement, statement_names

WORDS = ("word", "other_word")
IDENTITIES = ("identity", "other", "within")
_NUMBERS = ("meaning",)


@dataclass(frozen=True)
class NamedQuery:
    name: str
    purpose: str
    reading: str  # how to read the columns
    text: str
    required: tuple[str, ...]
    defaults: Mapping[str, Any]

    @property
    def needs_vectors(self) -> bool:
        return "c.slot" in self.text

    @property
    def needs_meanings(self) -> bool:
        return "IseMeaning" in self.text

    @property
    def usage(self) -> str:
        optional = (
            f"[{key}={'' if value is None else json.dumps(value)}]" for key, value in self.defaults.items()
        )
        return " ".join([*(f"{key}=" for key in self.required), *optional])

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every parameter's value, checked: Cypher answers a value of the wrong type with no rows."""
        known = [*self.required, *self.defaults]
        for key in given:
            if key not in known:
                raise InputError(
                    f"The query {self.name!r} has no parameter {key!r}.{suggestion(key, known)} "
                    f"It takes: {self.usage or 'none'}"
                )
        values = {**self.defaults, **{key: value for key, value in given.items() if value is not None}}
        if missing := [key for key in self.required if key not in values]:
            raise InputError(f"The query {self.name!r} needs {listing(missing)}. It takes: {self.usage}")
        for key, value in values.items():
            default = self.defaults.get(key)
            if isinstance(default, bool):
                if not isinstance(value, bool):
                    raise InputError(f"{key} must be true or false, not {value!r}.")
            elif isinstance(default, int) or key in _NUMBERS:
                require_count(key, value)
                values[key] = int(value)
            elif value is not None:
                values[key] = str(value)
        return values


@cache
def library() -> dict[str, NamedQuery]:
    return {name: _parse(name, statement(f"explore/{name}")) for name in statement_names("explore")}


def _parse(name: str, text: str) -> NamedQuery:
    (line,) = re.findall(r"^// Parameters: corpus(.*)$", text, re.MULTILINE)
    parameters = re.findall(r", (\w+)(?: = ([^,]+))?", line)
    purpose, *reading = re.findall(r"^// (.*)$", text.partition("// Parameters")[0], re.MULTILINE)
    return NamedQuery(
        name,
        purpose,
        " ".join(reading),
        text,
        tuple(key for key, default in parameters if not default),
        {key: json.loads(default) for key, default in parameters if default},
    )
