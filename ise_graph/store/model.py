"""The kinds of node and the types of relationship that a corpus has, and values that users may have edited.

Node ids are used within one command and never stored: Neo4j reuses those of deleted nodes.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]
Key = Sequence[str]
Node = dict[str, Any]  # properties
Columns = Mapping[str, Any]  # parallel lists or arrays

ABSENT = -1  # in place of a node id

# The ownership label comes first.
LABELS = {
    "senses": ("IseSense", "IdentityWord"),
    "words": ("IseWord", "Word"),
    "identities": ("IseIdentity", "Identity"),
    "documents": ("IseDocument", "Document"),
    "rare_words": ("IseRareWord",),
    "overrides": ("IseOverride",),
    "meanings": ("IseMeaning", "Meaning"),
    "runs": ("IseRun", "Run"),
    "changes": ("IseChange",),
    "chunks": ("IseChunk",),
}
KEYS = {
    "senses": ("word", "identity"),
    "words": ("text",),
    "identities": ("name",),
    "documents": ("id",),
    "rare_words": ("text",),
    "overrides": ("key",),
}
EMBEDDED = ("senses", "words", "identities")  # the kinds that training gives vectors

# Every counted relationship starts at a sense. These are the kind of node that it ends at, and the property
# that holds its weight. A SENSE_OF has none, and counts as 1.
TARGETS = {"SENSE_OF": "words", "HAS_IDENTITY": "identities", "OCCURS_IN": "documents", "CO_OCCURS": "words"}
WEIGHTS = {"SENSE_OF": None, "HAS_IDENTITY": "weight", "OCCURS_IN": "count", "CO_OCCURS": "weight"}


def of_type(type: str) -> dict[str, Any]:
    """What fills in a statement's <type> and <weight>."""
    return {"type": type, "weight": f"r.{WEIGHTS[type]}" if WEIGHTS[type] else "1"}


def quote(key: Key) -> str:
    """Such as 'bank' in 'finance'."""
    return " in ".join(map(repr, key))


def hashed(text: object) -> str:
    return hashlib.blake2b(str(text).encode(errors="replace"), digest_size=12).hexdigest()


def as_count(value: Any) -> int:
    """What is not a count counts as nothing."""
    return int(value) if type(value) in (int, float) and 0 <= value < 2**62 else 0


def as_names(value: Any) -> list[str]:
    """A list of text, or else none. Neo4j stores lists of one type only."""
    return value if isinstance(value, list) and all(isinstance(item, str) for item in value[:1]) else []


def as_amounts(values: Sequence[Any]) -> NDArray[np.float64]:
    """NaN stands for whatever is not a finite number of at least 0."""
    if not set(map(type, values)) <= {int, float}:
        values = [value if type(value) in (int, float) else np.nan for value in values]
    amounts = np.array(values, np.float64)
    return np.where(np.isfinite(amounts) & (amounts >= 0), amounts, np.nan)
