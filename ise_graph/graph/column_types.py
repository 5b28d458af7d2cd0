"""Giving the metadata of incoming documents the types that their columns have in the graph.

A reader types a column by all of its cells, so one "n/a" would otherwise turn every year into text.
"""

import datetime
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ise_graph.corpus.corpus import Corpus, Document, LabeledCorpus
from ise_graph.runtime.errors import listing
from ise_graph.runtime.progress import log
from ise_graph.store.documents import document_properties, property_name
from ise_graph.store.stored import StoredCorpus

_NUMBER = re.compile(r"[-+]?([0-9]{1,19}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_KINDS = {"int": "number", "integer": "number", "float": "number", "str": "text", "string": "text"}
_KINDS |= {"bool": "boolean", "cartesianpoint": "point", "wgs84point": "point"}


def with_stored_types(stored: StoredCorpus, given: LabeledCorpus) -> Corpus:
    """A value that cannot have its column's type is left out, and named."""
    types: defaultdict[str, Counter[str]] = defaultdict(Counter)
    whole = set()
    for found in stored.read("corpus/column_types"):
        name = re.split("<| NOT NULL", found["type"])[0].lower()
        types[found["name"]][_KINDS.get(name, name)] += found["count"]
        whole |= {found["name"]} if name == "integer" else set()
    usual = {name: kinds.most_common(1)[0][0] for name, kinds in types.items()}

    def fitted(name: str, value: Any) -> Any:
        if name in usual:
            with suppress(ValueError):
                return _converted(value, usual[name], name in whole)
        return value if name not in usual or _kind(value) in types[name] else None

    documents, changed = list(given.corpus.documents), {}
    for row, document in enumerate(documents):
        values = {name: fitted(property_name(name), value) for name, value in document.metadata.items()}
        if any(values[name] is not value for name, value in document.metadata.items()):
            changed[row] = {name: value for name, value in values.items() if value is not None}

    known = stored.named("documents", (documents[row].id for row in changed), ["ise_digest"])
    unfit = defaultdict[str, list[Document]](list)
    for row, values in changed.items():
        document = documents[row]
        # One that is stored as it is read is no news, though its column be mixed or retyped in Cypher.
        if known.get(document.id, {}).get("ise_digest") != document_properties(given, row, 0)["ise_digest"]:
            documents[row] = replace(document, metadata=values)
            for name in document.metadata.keys() - values.keys():
                unfit[name].append(document)
    for name, own in sorted(unfit.items()):
        shown = listing(dict.fromkeys(str(document.metadata[name])[:40] for document in own), 3)
        log.warning(
            f"The column {name!r} has the type {usual[property_name(name)]}, which {shown} does not fit. "
            f"It is missing in {len(own):,} document(s): {listing((document.id for document in own), 5)}."
        )
    return replace(given.corpus, documents=documents)


def _kind(value: Any) -> str:
    name = type(value).__name__.lower()
    if name in ("datetime", "time"):
        return f"{'local' if value.tzinfo is None else 'zoned'} {name}"
    return _KINDS.get(name, name)


def _converted(value: Any, kind: str, whole: bool) -> Any:
    """The same object if it fits as it is. Raises ValueError if it cannot."""
    if kind == "number":
        return _number(value if _kind(value) == kind else _text(value), whole)
    if _kind(value) == kind:
        return value
    text = _text(value)
    if kind in ("text", "list"):
        return text if kind == "text" else [value]
    if kind == "boolean":
        return bool(["false", "true", "0", "1"].index(text.lower()) % 2)
    parsers = {"date": datetime.date, "datetime": datetime.datetime, "time": datetime.time}
    parser: Any = parsers.get(kind.rpartition(" ")[2])
    if parser and _kind(moment := parser.fromisoformat(text)) == kind:
        return moment
    raise ValueError(text)


def _number(value: Any, whole: bool) -> int | float:
    """A fraction stays in a column of whole numbers, as Cypher compares the two."""
    if isinstance(value, str):
        if not _NUMBER.fullmatch(value):
            raise ValueError(value)
        value = int(value) if value.lstrip("+-").isdigit() else float(value)
    if isinstance(value, float):
        return int(value) if whole and value.is_integer() and abs(value) <= 2**53 else value
    if abs(value) >= 2**63:
        raise ValueError(value)
    return int(value) if whole or abs(value) > 2**53 else float(value)


def _text(value: Any) -> str:
    if isinstance(value, list):
        [value] = value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value.isoformat() if hasattr(value, "isoformat") else value).strip()
