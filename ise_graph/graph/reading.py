"""Reading a corpus's documents: from files or a query, and for a stored one as its own were read."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.tokens import Tokenizer
from ise_graph.loaders import of_mapping, read
from ise_graph.options.jobs import Loading
from ise_graph.options.reading import FileOptions
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.store.connection import Connection
from ise_graph.store.documents import documents_so_far
from ise_graph.store.records import check_name
from ise_graph.store.sources import Links, run_query
from ise_graph.store.stored import Store, StoredCorpus

_FOR_FILES = ("label_file", "format", "encoding", "delimiter", "quote", "header", "sheet")
_REPEATS = (
    " A query gives a row for each match, so gather what repeats with collect(). "
    "If it also matches ise-graph's own nodes, return your node AS node, and they are left out."
)


def refuse_both(source: Any, cypher: str | None) -> None:
    if source is not None and cypher is not None:
        raise InputError(f"A corpus has one source. Give files or {option('cypher')}, not both.")


def corpus_name(source: Any, how: Loading) -> str:
    """The name as given, or else that of the first file."""
    refuse_both(source, how.cypher)
    if source is None and how.cypher is None:
        raise InputError(f"Name the files to load, or give a query with {option('cypher')}.")
    name, first = how.name, source[0] if isinstance(source, list | tuple) and source else source
    if name is None and isinstance(first, str | os.PathLike) and os.fspath(first) != "-":
        name = Path(first).resolve().name.partition(".")[0] or None
    if name is None:
        raise InputError(f"Name the corpus with {option('name')}.")
    check_name(name)
    return name


def read_source(store: Store, source: Any, how: Loading, reading: Mapping[str, Any]) -> tuple[Corpus, Links]:
    """The documents of a new corpus, and for a query the nodes that they came from."""
    if isinstance(source, Corpus) and not reading:
        return source, {}
    reading = {"need_labels": how.identity not in ("topic", "tags"), **reading}
    if how.cypher is None:
        return read(source, **reading), {}
    corpus, links = read_query(store.connection, how.cypher, read, reading)
    if not len(corpus):
        where = "the local server, as NEO4J_URI is not set" if store.local else store.connection.address.uri
        raise InputError(f"The query found no documents on {where}. Check its labels, and the database.")
    return corpus, links


def read_like(stored: StoredCorpus, source: Any, **reading: Any) -> Corpus:
    if others := reading.keys() - FileOptions.among(reading).keys():
        raise InputError(
            f"{stored.name!r} keeps the rules that it was loaded with, so {listing(sorted(others))} cannot "
            f"be given. What can is {listing(field.name for field in fields(FileOptions))}."
        )
    like, settings = stored.record.columns, stored.record.settings
    if "origin" not in like and stored.record.reader is None:
        like["origin"] = _migrated_origin(stored, like)
    reading = {"need_labels": settings.kind in ("category", "sentiment")} | reading
    return read(source, like=like, tokenizer=settings.tokenizer, preset=settings.preset, **reading)


def read_query(
    connection: Connection, cypher: str, read: Callable[..., Corpus], reading: Mapping[str, Any]
) -> tuple[Corpus, Links]:
    """The documents, as ``read`` finds them among the columns, and the nodes that each came from."""
    if unfit := [name for name in _FOR_FILES if reading.get(name) is not None]:
        raise InputError(f"A query's result is no file, so leave out {listing(unfit)}.")
    result = run_query(connection, cypher)
    origin = {"cypher": cypher}
    if not result.targets:
        return replace(Corpus.from_documents([], Tokenizer()), columns={"origin": origin}), {}
    if not result.columns:
        raise InputError("The query returns no text. Return it beside the node, as in `r.body AS text`.")
    try:
        corpus = read(of_mapping("the query's result", result.columns.items(), "query"), **reading)
    except InputError as error:
        if "duplicate ids" in error.args[0]:
            raise InputError(error.args[0] + _REPEATS) from None
        raise
    # `read` makes text of what a file could not hold, such as a date.
    documents = [
        replace(document, metadata={name: own.get(name, value) for name, value in document.metadata.items()})
        for document, own in zip(corpus.documents, result.properties, strict=True)
    ]
    columns = {**corpus.columns, "origin": {**origin, "columns": (corpus.details or {})["columns"]}}
    links = {document.id: own for document, own in zip(documents, result.targets, strict=True)}
    return replace(corpus, documents=documents, columns=columns), links


def _migrated_origin(stored: StoredCorpus, columns: dict[str, Any]) -> dict[str, Any]:
    """Version 0.1 kept only the columns' names, which still show that folders were the labels."""
    origin: dict[str, Any] = {"legacy": True}
    if levels := [
        found for name in columns.get("label") or () if (found := re.fullmatch(r"folder(\d*)", name))
    ]:
        labels = documents_so_far(stored)[1]
        origin["depth"] = max(int(level[1] or 1) for level in levels)
        origin["folders"] = [label.partition("/")[0] for label in labels] if levels[0][0] == "folder" else []
        origin["file_is_document"] = (columns.get("text"), columns.get("id")) == (["text"], "id")
    return origin
