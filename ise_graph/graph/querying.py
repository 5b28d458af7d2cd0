"""Documents from a query on the user's own graph."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.tokens import Tokenizer
from ise_graph.loaders import of_mapping
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.store.connection import Connection
from ise_graph.store.sources.links import Links
from ise_graph.store.sources.rows import run_query

_FOR_FILES = ("label_file", "format", "encoding", "delimiter", "quote", "header", "sheet")
_REPEATS = (
    " A query gives a row for each match, so gather what repeats with collect(). "
    "If it also matches ise-graph's own nodes, return your node AS node, and they are left out."
)


def refuse_both(source: Any, cypher: str | None) -> None:
    if source is not None and cypher is not None:
        raise InputError(f"A corpus has one source. Give files or {option('cypher')}, not both.")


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
