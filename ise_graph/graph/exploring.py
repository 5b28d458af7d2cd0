"""Questions about senses, answered by the queries of cypher/explore/."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ise_graph.errors import IseError, NotFoundError, listing, require_count, suggestion
from ise_graph.graph.library import IDENTITIES, WORDS, NamedQuery, library
from ise_graph.graph.stored import StoredGraph
from ise_graph.store.records import CorpusRecord
from ise_graph.vocabulary import NEIGHBOR_MIN_COUNT, unknown_identity, unknown_sense, unknown_word


class Exploring(StoredGraph):
    def query(self, query: str, /, **parameters: Any) -> pd.DataFrame:
        """Run a query of the library by its name, or any Cypher. ``$corpus`` is this corpus."""
        if not re.fullmatch(r"[\w./-]*", query):
            return self._database.query(query, **{"corpus": self.name, **parameters})
        if query not in library():
            raise NotFoundError(
                f"There is no query {query!r}.{suggestion(query, library())} "
                f"The queries are {listing(library())}."
            )
        named = library()[query]
        values = named.bind(parameters)
        return self._consistently(lambda record: self._answer(named, values, record))

    def senses(self, word: str, *, topn: int = 6, limit: int | None = None) -> pd.DataFrame:
        """A word's senses, commonest first, each with the contexts that mark it and its nearest words.

        ``nearest`` searches the sense's own identity, and is empty until the corpus is embedded.
        ``limit`` keeps that many senses.
        """
        require_count("topn", topn)
        if limit is not None:
            require_count("limit", limit)

        def read(record: CorpusRecord) -> pd.DataFrame:
            table = self._answer(library()["senses"], {"word": str(word)}, record)[:limit]
            spelled = record.settings.tokenizer.normalize(str(word))

            def column(query: str, name: str) -> list[list[str]]:
                values = (
                    library()[query].bind({"word": spelled, "identity": identity, "topn": topn})
                    for identity in table["identity"]
                )
                return [self._rows(query, each)[name].tolist() for each in values]

            return table.assign(
                contexts=column("contexts", "context"), nearest=column("similar_within", "word")
            )

        return self._consistently(read)

    def most_similar(
        self,
        word: str,
        identity: str | None = None,
        *,
        topn: int = 10,
        within: str | None = None,
        across: bool = False,
        min_count: int = NEIGHBOR_MIN_COUNT,
    ) -> pd.DataFrame:
        """As ``Embedding.most_similar``, from Cypher."""
        if identity is None:
            identity = self.query("senses", word=word)["identity"].iloc[0]
        sense = {"word": word, "identity": identity, "topn": topn, "min_count": min_count}
        if within is None:
            return self.query("similar", across=across, **sense)
        table = self.query("similar_within", within=within, **sense)
        return table[:0] if across and str(within) == str(identity) else table

    def _answer(self, query: NamedQuery, values: Mapping[str, Any], record: CorpusRecord) -> pd.DataFrame:
        if query.needs_vectors:
            record.require_run()
        normalize = record.settings.tokenizer.normalize
        values = {key: normalize(value) if key in WORDS and value else value for key, value in values.items()}
        table = self._rows(query.name, values)
        if table.empty and (error := self._why_empty(query, values)):
            raise error
        return table

    def _rows(self, query: str, values: Mapping[str, Any]) -> pd.DataFrame:
        return self._connection.table(f"explore/{query}", corpus=self.name, **values)

    def _why_empty(self, query: NamedQuery, values: Mapping[str, Any]) -> IseError | None:
        """Cypher answers a name that it does not know with no rows."""
        identities = sorted(self._rows("identities", {})["identity"])
        senses = [(values["word"], values.get("identity"))] if "word" in values else []
        if "other_word" in values:
            senses.append((values["other_word"] or values["word"], values["other"]))
        for key in IDENTITIES:
            if values.get(key) not in (None, *identities):
                return unknown_identity(values[key], identities)
        for word, identity in senses:
            found = self._connection.table("lookup/senses", corpus=self.name, word=word)
            if found.empty:
                return unknown_word(word, self._connection.read("lookup/words", corpus=self.name)[0]["words"])
            if identity is not None and identity not in set(found["identity"]):
                return unknown_sense(word, identity, found["identity"].tolist())
            if query.needs_vectors and not found["embedded"][found["identity"] == identity].all():
                return NotFoundError(
                    f"{word!r} in {identity!r} is newer than the vectors. "
                    f"Run `ise embed {shlex.quote(self.name)}`."
                )
        return None
