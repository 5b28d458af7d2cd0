"""What a job settles before its slow steps: the corpus's name, its options, and whether it may go ahead."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ise_graph.corpus.corpus import Corpus
from ise_graph.graph.database import Database, store_of
from ise_graph.graph.embedding import check_training
from ise_graph.graph.querying import read_query, refuse_both
from ise_graph.loaders import read
from ise_graph.meaning.encoders.choosing import EncoderName, choose_encoder
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log
from ise_graph.store.loading import may_resume, name_taken
from ise_graph.store.records import check_name
from ise_graph.store.schema import require_rights
from ise_graph.store.sources.links import Links


def corpus_name(source: Any, name: str | None, cypher: str | None = None) -> str:
    """The name as given, or else that of the first file."""
    refuse_both(source, cypher)
    if source is None and cypher is None:
        raise InputError(f"Name the files to load, or give a query with {option('cypher')}.")
    first = source[0] if isinstance(source, list | tuple) and source else source
    if name is None and isinstance(first, str | os.PathLike) and os.fspath(first) != "-":
        name = Path(first).resolve().name.partition(".")[0] or None
    if name is None:
        raise InputError(f"Name the corpus with {option('name')}.")
    check_name(name)
    return name


def implied_identity(identity: str | None, **options: float | None) -> str | None:
    """The kind of identity that is named, or that an option of only one kind stands for."""
    for name, kind in (("threshold", "sentiment"), ("topics", "topic"), ("iterations", "topic")):
        if options[name] is not None and (identity := identity or kind) != kind:
            raise InputError(
                f"{option(name)} applies to {option('identity', kind)}, not {identity}. Leave one out."
            )
    return identity


def read_source(
    db: Database, source: Any, cypher: str | None, identity: str | None, reading: Mapping[str, Any]
) -> tuple[Corpus, Links]:
    """The documents, and for a query the nodes that they came from."""
    if isinstance(source, Corpus) and not reading:
        return source, {}
    reading = {"need_labels": identity not in ("topic", "tags"), **reading}
    if cypher is None:
        return read(source, **reading), {}
    store = store_of(db)
    corpus, links = read_query(store.connection, cypher, read, reading)
    if not len(corpus):
        where = "the local server, as NEO4J_URI is not set" if store.local else store.connection.address.uri
        raise InputError(f"The query found no documents on {where}. Check its labels, and the database.")
    return corpus, links


def refuse_taken(db: Database, name: str, *, replace: bool, resume: bool) -> None:
    """The store would refuse the name too, but only after the identities were found, which can be slow."""
    stored = store_of(db).find(name)
    if stored and stored.readable and not (replace or may_resume(stored, resume)):
        raise name_taken(name)
    if stored and replace and stored["meanings"]:
        log.warning(
            f"The stored meanings of {name!r}, and the names that you gave them, go with the old corpus."
        )


def refuse_training(db: Database, options: Mapping[str, Any]) -> None:
    """Bad options, or a user who may not publish, would otherwise be refused only after the load."""
    check_training(**options)
    if not (store := store_of(db)).local:
        require_rights(store.connection)


def refuse_finding(meanings: bool, encoder: EncoderName | None) -> None:
    """A misspelled encoder would otherwise be refused only after the training."""
    if meanings not in (True, False):
        raise InputError(f"meanings is True or False, not {meanings!r:.60}.")
    if encoder is not None and not meanings:
        raise InputError(
            f"{option('encoder')} is for finding meanings, which {option('meanings', False)} leaves out. "
            "Give one of them."
        )
    if encoder is not None:
        choose_encoder(None, encoder)
