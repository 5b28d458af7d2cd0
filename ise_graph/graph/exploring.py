"""Questions about senses, answered by the queries of cypher/explore/."""

import shlex
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ise_graph.graph import meanings
from ise_graph.graph.library import IDENTITIES, WORDS, NamedQuery, library
from ise_graph.graph.meanings import none_stored
from ise_graph.meaning.meanings import meaning_number
from ise_graph.options.questions import Nearest
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, IseError, NotFoundError, listing, require_count, suggestion
from ise_graph.sense.network.vocabulary import (
    senseless_word,
    unknown_identity,
    unknown_sense,
    unknown_word,
)
from ise_graph.store.stored import StoredCorpus


def run_query(stored: StoredCorpus, query: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    if query not in library():
        raise NotFoundError(
            f"There is no query {query!r}.{suggestion(query, library())} "
            f"The queries are {listing(library())}."
        )
    named = library()[query]
    values, normalize = named.bind(parameters), stored.record.settings.tokenizer.normalize
    if named.needs_vectors:
        stored.record.require_run()
    values = {key: normalize(value) if key in WORDS and value else value for key, value in values.items()}
    table = _rows(stored, query, values)
    if table.empty and (error := _why_empty(stored, named, values)):
        raise error
    return table


def senses(stored: StoredCorpus, word: str, topn: int, limit: int | None) -> pd.DataFrame:
    require_count("topn", topn)
    if limit is not None:
        require_count("limit", limit)

    table = run_query(stored, "senses", {"word": str(word)})[:limit]
    spelled = stored.record.settings.tokenizer.normalize(str(word))

    def column(query: str, name: str) -> list[list[str]]:
        values = (
            library()[query].bind({"word": spelled, "identity": identity, "topn": topn})
            for identity in table["identity"]
        )
        return [_rows(stored, query, each)[name].tolist() for each in values]

    return table.assign(contexts=column("contexts", "context"), nearest=column("similar_within", "word"))


def most_similar(stored: StoredCorpus, word: str, identity: str | None, asked: Nearest) -> pd.DataFrame:
    within, across = asked.within, asked.across
    if asked.meaning is not None:
        if identity is not None or across:
            raise InputError(
                f"A meaning belongs to no one identity, so leave out the identity and {option('across')}. "
                f"{option('within', 'IDENTITY')} searches one."
            )
        return meanings.most_similar(stored, word, asked.meaning, asked)
    if identity is None:
        identity = run_query(stored, "senses", {"word": word})["identity"].iloc[0]
    sense = {"word": word, "identity": identity, "topn": asked.topn, "min_count": asked.min_count}
    if within is None:
        return run_query(stored, "similar", {"across": across, **sense})
    table = run_query(stored, "similar_within", {"within": within, **sense})
    return table[:0] if across and str(within) == str(identity) else table


def _rows(stored: StoredCorpus, query: str, values: Mapping[str, Any]) -> pd.DataFrame:
    return stored.connection.table(f"explore/{query}", corpus=stored.name, **values)


def _why_empty(stored: StoredCorpus, query: NamedQuery, values: Mapping[str, Any]) -> IseError | None:
    """Cypher answers a name that it does not know with no rows."""
    identities = sorted(_rows(stored, "identities", {})["identity"])
    senses = [(values["word"], values.get("identity"))] if "word" in values else []
    if "other_word" in values:
        senses.append((values["other_word"] or values["word"], values["other"]))
    for key in IDENTITIES:
        if values.get(key) not in (None, *identities):
            return unknown_identity(values[key], identities)
    for word, identity in senses:
        found = stored.connection.table("lookup/senses", corpus=stored.name, word=word)
        if found.empty:
            words = stored.read("lookup/words")[0]["words"]
            return senseless_word(word) if word in words else unknown_word(word, words)
        if identity is not None and identity not in set(found["identity"]):
            return unknown_sense(word, identity, found["identity"].tolist())
        if query.name == "senses":
            return NotFoundError(
                f"{word!r} has senses, but its node or those of their identities were deleted. "
                f"`ise status {shlex.quote(stored.name)} --check` names what is missing."
            )
        if query.needs_vectors and not found["embedded"][found["identity"] == identity].all():
            return NotFoundError(
                f"{word!r} in {identity!r} is newer than the vectors. "
                f"Run `ise embed {shlex.quote(stored.name)}`."
            )
    return _why_no_meanings(stored, values) if query.needs_meanings else None


def _why_no_meanings(stored: StoredCorpus, values: Mapping[str, Any]) -> IseError | None:
    if "word" not in values:
        return None if stored.record.meanings else none_stored(stored.name)
    names = {node["number"]: node["name"] for node in stored.meaning_nodes([values["word"]], ["name"])}
    if not names:
        return none_stored(stored.name, values["word"])
    if "meaning" in values:
        meaning_number(values["word"], names, values["meaning"])
    return None
