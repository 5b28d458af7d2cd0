"""One corpus in Neo4j. Each method reads, calls a plain function, and stores what is asked."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pandas as pd

from ise_graph.analysis.concordance import concordance
from ise_graph.analysis.meanings import meanings as meaning_table
from ise_graph.analysis.stability import stability
from ise_graph.comparison.questions import compare, distances, trace
from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.identities.groups import Choice
from ise_graph.corpus.settings import Settings
from ise_graph.graph import (
    analytics,
    changing,
    exploring,
    meaning_storing,
    meaning_vectors,
    meanings,
    run_changes,
    searching,
    syncing,
    tagging,
)
from ise_graph.graph.embedding import USUAL_SEED, embed, publish, rollback
from ise_graph.graph.reading import add_files, read_like
from ise_graph.options.base import takes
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
from ise_graph.runtime.errors import require_count
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.meanings import MeaningEmbedding
from ise_graph.sense.network import Network
from ise_graph.store.stored import StoredCorpus
from ise_graph.study import Study

if TYPE_CHECKING:
    import networkx as nx


class Graph:
    """A corpus in Neo4j. Get one from ``ise.run``, ``db.load`` or ``db.graph``."""

    def __init__(self, stored: StoredCorpus) -> None:
        self._stored = stored
        self._study: Study | None = None

    def __study__(self, finding: Finding) -> Study:
        self._study = meanings.study(self._stored, finding, self._study)
        return self._study

    def __repr__(self) -> str:
        return f"<Graph {self.name!r}>"

    @property
    def name(self) -> str:
        """The corpus's name in the database."""
        return self._stored.name

    @property
    def settings(self) -> Settings:
        """How the network was made from the text."""
        return self._stored.record().settings

    @property
    def columns(self) -> dict[str, Any]:
        """How the documents were read from their source, as ``Corpus.columns``."""
        return dict(json.loads(self._stored.record()["columns"]))

    def status(self) -> dict[str, Any]:
        """The corpus's state, sizes and settings, and its published run (None if there is none)."""
        return self._stored.status()

    def export(self, *, min_edge_weight: int = 1) -> Network:
        """The network as it is in Neo4j, edits included, without edges lighter than ``min_edge_weight``."""
        require_count("min_edge_weight", min_edge_weight)
        return self._stored.network(min_edge_weight)

    def labeled(self) -> LabeledCorpus:
        """The stored documents, with their metadata and every token's identity."""
        return self._stored.labeled()

    def embed(
        self,
        *,
        warm_start: bool = False,
        if_changed: bool = False,
        preset: str | None = None,
        vector_size: int | None = None,
        samples: int | None = None,
        negative: int | None = None,
        learning_rate: float | None = None,
        seed: int = USUAL_SEED,
        workers: int | None = None,
    ) -> dict[str, Any]:
        """Train on the graph as it is in Neo4j, and publish the vectors. Returns a summary in JSON's types.

        ``warm_start`` goes on from the published vectors, and ``if_changed`` does nothing if the graph and
        the options given are as they saw them. The rest is as in ``ise.train``. The preset, the vector size,
        the negatives and the learning rate stay as in the published run unless given.
        A run that was cut short is resumed.
        """
        return embed(
            self._stored,
            warm_start=warm_start,
            if_changed=if_changed,
            preset=preset,
            vector_size=vector_size,
            samples=samples,
            negative=negative,
            learning_rate=learning_rate,
            seed=seed,
            workers=workers,
        )

    def publish(self, embedding: Embedding) -> int:
        """Store the vectors as a new run, and return its id. Readers see the old run until then."""
        return publish(self._stored, embedding)

    def embedding(self) -> Embedding:
        """The published run as it was published, without the senses and words of removed documents."""
        return self._stored.embedding()

    def runs(self) -> pd.DataFrame:
        """Every run, oldest first. ``status`` is "published", "previous" or "retired"."""
        return self._stored.runs()

    def rollback(self) -> int:
        """Publish the run before this one again, and return its id. Only one step back is kept."""
        return rollback(self._stored)

    @contextmanager
    def writing(self, *, detach: bool = False) -> Iterator[None]:
        """Keep other writers off the corpus, as between an export and its publish. Raises BusyError.

        An add or a remove that was cut short is finished first, with ``detach`` as in ``add``.
        """
        with self._stored.writing(detach):
            yield

    def add(
        self, corpus: Corpus | LabeledCorpus, *, refit: bool = False, detach: bool = False
    ) -> dict[str, Any]:
        """Add documents, with the settings that the corpus was loaded with. Returns what was done.

        One whose given id is stored replaces its old self, unless they are the same. One without an id is
        new unless a stored one equals it in every column. Only the difference is
        written, so edits made in Cypher survive. With ``refit``, topics or polar words are fitted anew on
        all documents, which discards those edits and the vectors. ``detach`` lets relationships of your
        own be deleted with the nodes that go.
        """
        return changing.add(self._stored, corpus, refit=refit, detach=detach)

    def read(self, source: Any, **reading: Any) -> Corpus:
        """Read files or a frame exactly as this corpus's own were read, and store nothing.

        ``reading`` takes those arguments of ``ise.read`` that name columns or describe a file.
        """
        return read_like(self._stored, source, **reading)

    def add_files(
        self, source: Any, *, refit: bool = False, detach: bool = False, **reading: Any
    ) -> dict[str, Any]:
        """``add`` what ``read`` gives for ``source``: a path, several, or a frame."""
        return add_files(self._stored, source, refit=refit, detach=detach, **reading)

    def remove(
        self, ids: str | Iterable[Any], *, refit: bool = False, detach: bool = False
    ) -> dict[str, Any]:
        """Remove documents by id, as ``add`` adds them. Ids that are not there are listed as "missing"."""
        return changing.remove(self._stored, ids, refit=refit, detach=detach)

    def sync(
        self,
        source: Any = None,
        *,
        cypher: str | None = None,
        dry_run: bool = False,
        force: bool = False,
        detach: bool = False,
        **reading: Any,
    ) -> dict[str, Any]:
        """Bring the corpus in step with the query or the files that it came from. Returns what was done.

        Files in ``source``, or a query in ``cypher``, take their place and are remembered. ``reading`` is
        as in ``add_files``. What ``add`` and ``remove`` did stays done. Losing a column, or far more
        documents than usual, takes ``force``. ``dry_run`` changes nothing.
        """
        return syncing.sync(
            self._stored, source, cypher=cypher, dry_run=dry_run, force=force, detach=detach, **reading
        )

    def update(self, *, samples: int | None = None, workers: int | None = None) -> dict[str, Any]:
        """Do a whole night: ``sync`` if there is a source, and a warm ``embed`` if anything changed.

        Returns the summary of ``embed``, with the numbers added, replaced and removed, and the ``changes``.
        """
        return syncing.update(self._stored, samples=samples, workers=workers)

    def changes(self, *, since: int | None = None, run: int | None = None) -> pd.DataFrame:
        """What the new documents of a run, by default the published one, say that earlier ones did not.

        A row a change, clearest first. ``kind`` is "new meaning", "new word", "grew" or "shrank". ``before``
        and ``after`` are shares of the earlier and the new documents: for a meaning, of those with its word.
        ``since`` is the run to compare with, by default the one that this run followed.
        """
        return run_changes.changes(self._stored, since, run)

    @takes(Searching)
    def search(self, text: str, **options: Any) -> pd.DataFrame:
        """The documents that use a question's words in the question's meanings, best first.

        The columns are document (its id), score, identity, passage and meanings, and ``node`` if they came
        from your own nodes. A question that is too short to tell gets hits for each meaning, and
        ``attrs["notes"]`` says so. ``identity`` and ``where`` are as in ``concordance``.
        """
        return searching.search(self._stored, text, Searching(**options))

    def compact(self) -> dict[str, Any]:
        """Delete the light context edges, as if loaded with ``compact``. Exports, vectors and edits stay."""
        return self._stored.compact()

    def check(self) -> pd.DataFrame:
        """Compare the graph with its stored documents, run and meanings, and change nothing.

        A row for each kind of difference: problem, count and examples. It is empty when all holds.
        """
        return meanings.check(self._stored)

    def query(self, query: str, /, **parameters: Any) -> pd.DataFrame:
        """Run a query of the library by its name, or Cypher that only reads. ``$corpus`` is this corpus."""
        return exploring.run_query(self._stored, query, parameters)

    def write(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """Run Cypher that may change or delete anything in the database. ``$corpus`` is this corpus."""
        return self._stored.connection.write(cypher, {"corpus": self.name, **parameters})

    def senses(self, word: str, *, topn: int = 6, limit: int | None = None) -> pd.DataFrame:
        """A word's senses, commonest first, each with the contexts that mark it and its nearest words.

        ``nearest`` searches the sense's own identity, and is empty until the corpus is embedded.
        ``limit`` keeps that many senses.
        """
        return exploring.senses(self._stored, word, topn=topn, limit=limit)

    @takes(Nearest, without=["seed"])
    def most_similar(self, word: str, identity: str | None = None, **options: Any) -> pd.DataFrame:
        """As ``Embedding.most_similar``, from Cypher.

        With ``meaning``, a number or a name, the search starts from that meaning of the word, as
        ``meanings`` shows it with the same ``threshold`` and ``encoder``.
        """
        return exploring.most_similar(self._stored, word, identity, Nearest(**options))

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
        return meaning_storing.store_meanings(self._stored, words, Storing(**options))

    def stored_meanings(self) -> pd.DataFrame:
        """A row for each stored meaning of each word."""
        return meanings.stored_meanings(self._stored)

    def meaning_embedding(self) -> MeaningEmbedding:
        """The vectors of the stored meanings, in the space of the published run."""
        return meaning_vectors.meaning_embedding(self._stored)

    @takes(Finding)
    def rename_meaning(self, word: str, meaning: int | str, name: str, **options: Any) -> None:
        """Give a meaning your own name. A word that is not stored yet is stored first.

        Give the threshold, encoder or seed with which ``meanings`` showed it.
        """
        meaning_storing.rename_meaning(self._stored, word, meaning, name, Finding(**options))

    @takes(Finding)
    def merge_meanings(
        self, word: str, meanings: Iterable[int | str], *, detach: bool = False, **options: Any
    ) -> None:
        """Join meanings into the first of them, and store that as ``rename_meaning`` does."""
        meaning_storing.merge_meanings(self._stored, word, meanings, detach, Finding(**options))

    def forget_meanings(self, words: str | Iterable[str] | None = None, *, detach: bool = False) -> int:
        """Delete the stored meanings of these words, by default of all. Returns the number of words."""
        return meaning_storing.forget_meanings(self._stored, words, detach=detach)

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
        return tagging.tag(self._stored, text, probabilities=probabilities, meanings=meanings)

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
        return analytics.to_networkx(self._stored, view, Viewing(**options))

    @takes(Analyzing, without=["word"])
    def analyze(self, **options: Any) -> pd.DataFrame:
        """As ``ise.analyze``: of the meanings if all words' are stored, and else of the senses' vectors.

        Senses get the properties ``community`` and ``centrality``, and with ``similar_to`` an edge to each
        of their nearest. All of it is removed by the next analysis, publish or rollback.
        """
        return analytics.analyze(self._stored, Analyzing(**options))

    def stability(
        self, word: str, identity: str | None = None, *, runs: int = 10, seed: int = 1, **options: Any
    ) -> pd.DataFrame:
        """`most_similar`, with the share of ``runs`` retrainings in which each neighbor is listed again.

        Each retraining has the published run's settings, a seed of its own, and documents drawn with
        replacement. Nothing is stored.
        """
        published, labeled = self._stored.consistently(lambda _: (self.embedding(), self.labeled()))
        return stability(published, labeled, word, identity, runs=runs, seed=seed, **options)


def stored_of(graph: Graph) -> StoredCorpus:
    """For the pipeline, the exports and the report, which do several things to one version of a corpus."""
    return graph._stored
