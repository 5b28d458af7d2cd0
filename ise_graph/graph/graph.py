"""One corpus in Neo4j. Each method hands a plain function one version of it, or its lock."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import pandas as pd

from ise_graph.analysis.concordance import concordance
from ise_graph.analysis.meanings import meanings as meaning_table
from ise_graph.analysis.stability import stability
from ise_graph.comparison.questions import compare, distances, trace
from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.identities.groups import Choice
from ise_graph.corpus.mentions import typed_forms
from ise_graph.corpus.settings import Settings
from ise_graph.graph import analytics, changing, exploring, meanings, run_changes, searching, syncing
from ise_graph.graph.embedding import embed, publish
from ise_graph.graph.meanings import tag
from ise_graph.graph.reading import read_like
from ise_graph.options.base import takes
from ise_graph.options.jobs import NOT_FOR_UPDATE, Changing, Retraining, Syncing
from ise_graph.options.questions import (
    NOT_FOR_COMPARE,
    NOT_FOR_DISTANCES,
    NOT_FOR_TRACE,
    Analyzing,
    Comparing,
    Finding,
    Listing,
    Nearest,
    Searching,
    Sharing,
    Storing,
    Viewing,
    Wanted,
)
from ise_graph.options.reading import FileOptions
from ise_graph.options.training import Training
from ise_graph.runtime.errors import require_count
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.meanings import MeaningEmbedding
from ise_graph.sense.network import Network
from ise_graph.store import publishing
from ise_graph.store.access import consistently, latest, writing
from ise_graph.store.checking import check
from ise_graph.store.compact import make_compact
from ise_graph.store.connection import Connection
from ise_graph.store.documents import read_labeled
from ise_graph.store.exporting import export
from ise_graph.store.meanings import editing
from ise_graph.store.records import Run
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.vectors import published
from ise_graph.store.writer import locked
from ise_graph.study import Study

if TYPE_CHECKING:
    import networkx as nx


class Graph:
    """A corpus in Neo4j. Get one from ``ise.run``, ``db.load`` or ``db.graph``."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._stored = StoredCorpus(connection, name)

    def __study__(self, finding: Finding) -> Study:
        return consistently(self._stored, meanings.study, finding)

    def __repr__(self) -> str:
        return f"<Graph {self.name!r}>"

    @property
    def name(self) -> str:
        """The corpus's name in the database."""
        return self._stored.name

    @property
    def settings(self) -> Settings:
        """How the network was made from the text."""
        return latest(self._stored).record.settings

    @property
    def columns(self) -> dict[str, Any]:
        """How the documents were read from their source, as ``Corpus.columns``."""
        return latest(self._stored).record.columns

    def status(self) -> dict[str, Any]:
        """The corpus's state, sizes and settings, and its published run (None if there is none)."""
        return consistently(self._stored, StoredCorpus.status)

    def export(self, *, min_edge_weight: int = 1) -> Network:
        """The network as it is in Neo4j, edits included, without edges lighter than ``min_edge_weight``."""
        require_count("min_edge_weight", min_edge_weight)
        return consistently(self._stored, export, min_edge_weight)

    def labeled(self) -> LabeledCorpus:
        """The stored documents, with their metadata and every token's identity."""
        return consistently(self._stored, read_labeled)

    @takes(Retraining)
    def embed(self, **options: Any) -> dict[str, Any]:
        """Train on the graph as it is in Neo4j, and publish the vectors. Returns a summary in JSON's types.

        ``warm_start`` goes on from the published vectors, and ``if_changed`` does nothing if the graph and
        the options given are as they saw them. The rest is as in ``ise.train``. The preset, the vector size,
        the negatives and the learning rate stay as in the published run unless given.
        A run that was cut short is resumed.
        """
        asked = Retraining(**options)
        with writing(self._stored) as writer:
            return embed(writer, asked)

    def publish(self, embedding: Embedding) -> int:
        """Store the vectors as a new run, and return its id. Readers see the old run until then."""
        with locked(self._stored) as writer:
            return publish(writer, embedding)

    def embedding(self) -> Embedding:
        """The published run as it was published, without the senses and words of removed documents."""
        return consistently(self._stored, published)

    def runs(self) -> pd.DataFrame:
        """Every run, oldest first. ``status`` is "published", "previous" or "retired"."""
        return consistently(self._stored, _runs)

    def rollback(self) -> int:
        """Publish the run before this one again, and return its id. Only one step back is kept."""
        with locked(self._stored) as writer:
            return publishing.rollback(writer)

    @contextmanager
    def writing(self, *, detach: bool = False) -> Iterator[None]:
        """Keep other writers off the corpus, as between an export and its publish. Raises BusyError.

        An add or a remove that was cut short is finished first, with ``detach`` as in ``add``.
        """
        with writing(self._stored, detach):
            yield

    @takes(Changing)
    def add(self, corpus: Corpus | LabeledCorpus, **options: Any) -> dict[str, Any]:
        """Add documents, with the settings that the corpus was loaded with. Returns what was done.

        One whose given id is stored replaces its old self, unless they are the same. One without an id is
        new unless a stored one equals it in every column. Only the difference is
        written, so edits made in Cypher survive. With ``refit``, topics or polar words are fitted anew on
        all documents, which discards those edits and the vectors. ``detach`` lets relationships of your
        own be deleted with the nodes that go.
        """
        with writing(self._stored, (how := Changing(**options)).detach) as writer:
            return changing.add(writer, corpus, how)

    def read(self, source: Any, **reading: Any) -> Corpus:
        """Read files or a frame exactly as this corpus's own were read, and store nothing.

        ``reading`` takes those arguments of ``ise.read`` that name columns or describe a file.
        """
        return read_like(latest(self._stored), source, **reading)

    def add_files(
        self, source: Any, *, refit: bool = False, detach: bool = False, **reading: Any
    ) -> dict[str, Any]:
        """``add`` what ``read`` gives for ``source``: a path, several, or a frame."""
        how = Changing(refit=refit, detach=detach)
        with writing(self._stored, detach) as writer:  # so a cut change is finished even if its file is gone
            return changing.add(writer, read_like(writer, source, **reading), how)

    @takes(Changing)
    def remove(self, ids: str | Iterable[Any], **options: Any) -> dict[str, Any]:
        """Remove documents by id, as ``add`` adds them. Ids that are not there are listed as "missing"."""
        with writing(self._stored, (how := Changing(**options)).detach) as writer:
            return changing.remove(writer, ids, how)

    @takes(Syncing, FileOptions)
    def sync(self, source: Any = None, **options: Any) -> dict[str, Any]:
        """Bring the corpus in step with the query or the files that it came from. Returns what was done.

        Files in ``source``, or a query in ``cypher``, take their place and are remembered. Files are
        read as in ``add_files``. What ``add`` and ``remove`` did stays done. Losing a column, or far more
        documents than usual, takes ``force``. ``dry_run`` changes nothing.
        """
        how, reading = Syncing(**Syncing.among(options)), FileOptions.among(options)
        if how.dry_run:
            corpus, links = syncing.read_again(latest(self._stored), source, how.cypher, reading)
            return consistently(self._stored, syncing.dry_run, corpus, links, how.force)
        with writing(self._stored, how.detach) as writer:
            return syncing.sync(writer, source, how, reading)

    @takes(Training, without=NOT_FOR_UPDATE)
    def update(self, **options: Any) -> dict[str, Any]:
        """Do a whole night: ``sync`` if there is a source, and a warm ``embed`` if anything changed.

        Returns the summary of ``embed``, with the numbers added, replaced and removed, and the ``changes``.
        """
        asked = Retraining(**options)
        with writing(self._stored) as writer:
            return syncing.update(writer, asked)

    def changes(self, *, since: int | None = None, run: int | None = None) -> pd.DataFrame:
        """What the new documents of a run, by default the published one, say that earlier ones did not.

        A row a change, clearest first. ``kind`` is "new meaning", "new word", "grew" or "shrank". ``before``
        and ``after`` are shares of the earlier and the new documents: for a meaning, of those with its word.
        ``since`` is the run to compare with, by default the one that this run followed.
        """
        return consistently(self._stored, run_changes.changes, since, run)

    @takes(Searching)
    def search(self, text: str, **options: Any) -> pd.DataFrame:
        """The documents that use a question's words in the question's meanings, best first.

        The columns are document (its id), score, identity, passage and meanings, and ``node`` if they came
        from your own nodes. A question that is too short to tell gets hits for each meaning, and
        ``attrs["notes"]`` says so. ``identity`` and ``where`` are as in ``concordance``.
        """
        return consistently(self._stored, searching.search, text, Searching(**options))

    def compact(self) -> dict[str, Any]:
        """Delete the light context edges, as if loaded with ``compact``. Exports, vectors and edits stay."""
        with writing(self._stored) as writer:
            make_compact(writer)
            return writer.status()

    def check(self) -> pd.DataFrame:
        """Compare the graph with its stored documents, run and meanings, and change nothing.

        A row for each kind of difference: problem, count and examples. It is empty when all holds.
        """
        return consistently(self._stored, check)

    def query(self, query: str, /, **parameters: Any) -> pd.DataFrame:
        """Run a query of the library by its name, or Cypher that only reads. ``$corpus`` is this corpus."""
        if re.fullmatch(r"[\w./-]*", query):
            return consistently(self._stored, exploring.run_query, query, parameters)
        return self._stored.connection.query(query, {"corpus": self.name, **parameters})

    def write(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """Run Cypher that may change or delete anything in the database. ``$corpus`` is this corpus."""
        return self._stored.connection.write(cypher, {"corpus": self.name, **parameters})

    def senses(self, word: str, *, topn: int = 6, limit: int | None = None) -> pd.DataFrame:
        """A word's senses, commonest first, each with the contexts that mark it and its nearest words.

        ``nearest`` searches the sense's own identity, and is empty until the corpus is embedded.
        ``limit`` keeps that many senses.
        """
        return consistently(self._stored, exploring.senses, word, topn, limit)

    @takes(Nearest, without=["seed"])
    def most_similar(self, word: str, identity: str | None = None, **options: Any) -> pd.DataFrame:
        """As ``Embedding.most_similar``, from Cypher.

        With ``meaning``, a number or a name, the search starts from that meaning of the word, as
        ``meanings`` shows it with the same ``threshold`` and ``encoder``.
        """
        return consistently(self._stored, exploring.most_similar, word, identity, Nearest(**options))

    @takes(Sharing)
    def meanings(self, word: str | Iterable[str] | None = None, **options: Any) -> pd.DataFrame:
        """As ``ise.meanings``. Stored meanings answer, unless another threshold, encoder or seed is given."""
        return meaning_table(self, word, **options)

    @takes(Listing)
    def concordance(self, word: str | Iterable[str], **options: Any) -> pd.DataFrame:
        """As ``ise.concordance``, with the meanings that ``meanings`` shows."""
        return concordance(self, word, **options)

    @takes(Storing)
    def store_meanings(self, words: str | Iterable[str] | None = None, **options: Any) -> dict[str, Any]:
        """Find the meanings of these words, by default of all with 20 mentions, and store them.

        Words that are stored stay as they are unless ``replace`` is set. Even then numbers stay, and so do
        your names and merges. ``dry_run`` only estimates the time. Returns what was done.
        """
        asked, typed = Storing(**options), None if words is None else typed_forms(words)
        if asked.dry_run:
            return consistently(self._stored, editing.store_meanings, typed, asked)
        with writing(self._stored) as writer:
            return editing.store_meanings(writer, typed, asked)

    def stored_meanings(self) -> pd.DataFrame:
        """A row for each stored meaning of each word."""
        return consistently(self._stored, meanings.stored_meanings)

    def meaning_embedding(self) -> MeaningEmbedding:
        """The vectors of the stored meanings, in the space of the published run."""
        return consistently(self._stored, meanings.meaning_embedding)

    @takes(Finding)
    def rename_meaning(self, word: str, meaning: int | str, name: str, **options: Any) -> None:
        """Give a meaning your own name. A word that is not stored yet is stored first.

        Give the threshold, encoder or seed with which ``meanings`` showed it.
        """
        with writing(self._stored) as writer:
            editing.rename_meaning(writer, word, meaning, name, Finding(**options))

    @takes(Finding)
    def merge_meanings(
        self, word: str, meanings: Iterable[int | str], *, detach: bool = False, **options: Any
    ) -> None:
        """Join meanings into the first of them, and store that as ``rename_meaning`` does."""
        with writing(self._stored) as writer:
            editing.merge_meanings(writer, word, meanings, detach, Finding(**options))

    def forget_meanings(self, words: str | Iterable[str] | None = None, *, detach: bool = False) -> int:
        """Delete the stored meanings of these words, by default of all. Returns the number of words."""
        with writing(self._stored) as writer:
            return editing.forget_meanings(writer, words, detach)

    def tag(
        self,
        text: str | Sequence[str] | Corpus | LabeledCorpus,
        *,
        probabilities: bool = False,
        meanings: bool = True,
    ) -> pd.DataFrame:
        """A row for each token of a new text, a list of texts or a corpus, as ``Embedding.disambiguate``.

        If meanings are stored, the columns meaning, name and confidence have those of the stored words.
        """
        return consistently(self._stored, tag, text, probabilities, meanings)

    @takes(Comparing, without=NOT_FOR_COMPARE)
    def compare(
        self, a: Choice | None = None, b: Choice | None = None, *more: Choice, **options: Any
    ) -> pd.DataFrame:
        """As ``ise.compare``, with the corpus's window and its stored meanings."""
        return compare(self, a, b, *more, **options)

    @takes(Comparing, without=NOT_FOR_TRACE)
    def trace(self, word: Wanted | None = None, **options: Any) -> pd.DataFrame:
        """As ``ise.trace``, with the corpus's window and its stored meanings."""
        return trace(self, word, **options)

    @takes(Comparing, without=NOT_FOR_DISTANCES)
    def distances(self, *groups: Choice, **options: Any) -> pd.DataFrame:
        """As ``ise.distances``, with the stored meanings."""
        return distances(self, *groups, **options)

    @takes(Viewing)
    def to_networkx(self, view: str = "typed", **options: Any) -> "nx.DiGraph":
        """The graph in networkx, or with ``word`` only the neighborhood of that word's senses.

        "typed" is a MultiDiGraph of senses, words and identities, with every context of a sense or its
        ``topn`` heaviest. "similar" joins each sense to its ``topn`` nearest, by default 10. "meanings"
        joins each stored meaning to its nearest, to the identities that use it, and across bridges.
        Senses rarer than ``min_count`` are left out.
        """
        return consistently(self._stored, analytics.to_networkx, view, Viewing(**options))

    @takes(Analyzing, without=["word"])
    def analyze(self, **options: Any) -> pd.DataFrame:
        """As ``ise.analyze``: of the meanings if all words' are stored, and else of the senses' vectors.

        Senses get the properties ``community`` and ``centrality``, and with ``similar_to`` an edge to each
        of their nearest. All of it is removed by the next analysis, publish or rollback.
        """
        with writing(self._stored) as writer:
            return analytics.analyze(writer, Analyzing(**options))

    def stability(
        self, word: str, identity: str | None = None, *, runs: int = 10, seed: int = 1, **options: Any
    ) -> pd.DataFrame:
        """`most_similar`, with the share of ``runs`` retrainings in which each neighbor is listed again.

        Each retraining has the published run's settings, a seed of its own, and documents drawn with
        replacement. Nothing is stored.
        """
        vectors, labeled = consistently(self._stored, lambda own: (published(own), read_labeled(own)))
        return stability(vectors, labeled, word, identity, runs=runs, seed=seed, **options)


def stored_of(graph: Graph) -> StoredCorpus:
    """For the wings, which ask what ``Graph`` does not offer."""
    return latest(graph._stored)


def _runs(stored: StoredCorpus) -> pd.DataFrame:
    status = {stored.record.run: "published", stored.record.previous_run: "previous"}
    rows = [{**vars(run), "status": status.get(id, "retired")} for id, run in stored.runs().items()]
    return pd.DataFrame(rows, columns=["id", "status", *(own.name for own in fields(Run)[1:-1])])
