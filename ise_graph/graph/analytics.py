"""Graph analytics on a stored corpus."""

import json
import shlex
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ise_graph import progress
from ise_graph.embedding import Embedding
from ise_graph.errors import InputError, NotFoundError, require_count
from ise_graph.graph.stored import StoredGraph
from ise_graph.network import build_network
from ise_graph.store.writer import Writer

if TYPE_CHECKING:
    import networkx as nx

_NEIGHBORS = 10


class Analytics(StoredGraph):
    def to_networkx(
        self,
        view: str = "typed",
        *,
        word: str | None = None,
        topn: int | None = None,
        min_count: int | None = None,
    ) -> "nx.DiGraph":
        """The graph in networkx, or with ``word`` only the neighborhood of that word's senses.

        "typed" is a MultiDiGraph of senses, words and identities, with every context of a sense or its
        ``topn`` heaviest. "similar" joins each sense to its ``topn`` nearest, by default 10.
        Senses rarer than ``min_count`` are left out.
        """
        from ise_graph.analysis.graphs import similarity_graph, typed_graph

        _require_counts(topn=topn, min_count=min_count)
        if view == "typed":
            return typed_graph(self.export(), word=word, topn=topn, min_count=min_count or 1)
        if view == "similar":
            return similarity_graph(self.embedding(), word=word, topn=topn or _NEIGHBORS, min_count=min_count)
        raise InputError(f"There is no view {view!r}. Choose 'typed' or 'similar'; a word goes in word=.")

    def analyze(
        self, *, topn: int = _NEIGHBORS, min_count: int | None = None, similar_to: bool = False, seed: int = 1
    ) -> pd.DataFrame:
        """Find communities and central senses in the nearest-neighbor graph, and store them.

        Senses get the properties ``community`` and ``centrality``, and with ``similar_to`` the graph's
        edges are stored too. All of it is removed by the next analysis, publish or rollback.
        """
        from ise_graph.analysis.graphs import communities_and_centrality

        require_count("topn", topn)
        require_count("seed", seed, 0)
        with self.writing(), self._writer() as writer:
            graph = self.to_networkx("similar", topn=topn, min_count=min_count)
            table, run = communities_and_centrality(graph, seed), self._record()["run"]
            self._clear_analysis(writer)
            summary = {"run": run, "topn": int(topn), "min_count": int(graph.graph["min_count"])}
            summary |= {"similar_to": bool(similar_to), "seed": int(seed)}
            writer.update(analysis=json.dumps(summary | {"complete": False}))
            with progress.task("Storing the analysis", len(table) + similar_to * len(graph.edges)) as task:
                columns = table.drop(columns="count").to_dict("list")
                writer.write_rows("analytics/properties", columns, task=task, run=run)
                if similar_to and graph.edges:
                    writer.write_rows("analytics/similar_to", _edge_columns(graph), task=task, run=run)
            writer.update(analysis=json.dumps(summary | {"complete": True}))
        return table

    def meanings(self, word: str, *, threshold: float = 0.5) -> pd.DataFrame:
        """A word's senses, grouped into distinct meanings, commonest first.

        Senses share a meaning when their contexts' cosine reaches ``threshold``: raise it for finer ones.
        """
        from ise_graph.analysis.meanings import group_meanings

        def read(_: object) -> tuple[Embedding, str, csr_array]:
            embedding = self.embedding()
            spelled = embedding.settings.tokenizer.normalize(str(word))
            return embedding, spelled, self._contexts(embedding, spelled)

        return group_meanings(*self._consistently(read), threshold=threshold)

    def stability(
        self, word: str, identity: str | None = None, *, runs: int = 10, seed: int = 1, **options: Any
    ) -> pd.DataFrame:
        """`most_similar`, with the share of ``runs`` retrainings in which each neighbor is listed again.

        Each retraining has the published run's settings, a seed of its own, and documents drawn with
        replacement. Nothing is stored.
        """
        from ise_graph.training import train

        require_count("runs", runs)
        require_count("seed", seed, 0)
        published, labeled = self._consistently(lambda _: (self.embedding(), self.labeled()))
        settings, names = published.settings, published.vocabulary
        if identity is None:
            rows = names.sense_rows(settings.tokenizer.normalize(word))
            identity = names.identities[names.sense_identities[rows[np.argmax(names.sense_counts[rows])]]]
        table = published.most_similar(word, identity, **options)
        # A warm start is short because it began from trained vectors, and these begin from none.
        reused = ["vector_size", "negative"]
        reused += [] if published.training.get("warm_start") else ["samples", "learning_rate"]
        training = {key: published.training.get(key) for key in reused}
        random, recurrences, absences = np.random.default_rng(seed), np.zeros(len(table)), 0
        senses = pd.MultiIndex.from_frame(table[["word", "identity"]])
        with progress.task("Retraining", total=runs) as task, progress.silenced():
            for _ in range(runs):
                network = build_network(
                    labeled.select(random.integers(len(labeled), size=len(labeled))),
                    window=settings.window,
                    min_count=settings.min_count,
                    min_edge_weight=settings.min_edge_weight,
                )
                again = train(network, preset=settings.preset, seed=int(random.integers(2**31)), **training)
                try:
                    found = again.most_similar(word, identity, **options)
                except NotFoundError:
                    absences += 1
                else:
                    recurrences += senses.isin(list(zip(found["word"], found["identity"], strict=True)))
                task.advance()
        if absences:
            progress.log.warning(
                f"In {absences} of {runs} samples the sense, or the identity searched, did not occur, so no "
                "neighbor recurred there."
            )
        return table.assign(stability=recurrences / runs)

    def _before_switch(self) -> None:
        super()._before_switch()
        if self._record()["analysis"] is not None:
            with self._writer() as writer:
                self._clear_analysis(writer)
            progress.log.warning(
                "Communities, centrality and SIMILAR_TO belonged to the old run, and were removed. "
                f"`ise analyze {shlex.quote(self.name)}` finds them again."
            )

    def _clear_analysis(self, writer: Writer) -> None:
        if (summary := self._record()["analysis"]) is not None:
            writer.update(analysis=json.dumps(json.loads(summary) | {"complete": False}))
            writer.repeat("analytics/clear", limit=5000)
            writer.update(analysis=None)

    def _contexts(self, embedding: Embedding, word: str) -> csr_array:
        """The stored edges of a word's senses, with the rows and columns that the embedding knows."""
        names = embedding.vocabulary
        identities = names.table(names.sense_rows(word))["identity"].tolist()
        edges = self._read("analytics/contexts", word=word).explode(["contexts", "weights"])
        edges = edges[edges["identity"].isin(identities) & edges["contexts"].isin(names.word_index)]
        rows = [identities.index(identity) for identity in edges["identity"]]
        columns = [names.word_index[context] for context in edges["contexts"]]
        return csr_array(
            (edges["weights"].to_numpy(float), (rows, columns)), shape=(len(identities), len(names.words))
        )


def _require_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None:
            require_count(name, count)


def _edge_columns(graph: "nx.DiGraph") -> dict[str, list[Any]]:
    nodes = graph.nodes
    rows = [
        (*(nodes[end][key] for end in ends for key in ("word", "identity")), data["cosine"], data["rank"])
        for *ends, data in graph.edges(data=True)
    ]
    names = ["word", "identity", "other_word", "other_identity", "cosine", "rank"]
    return pd.DataFrame(rows, columns=names).to_dict("list")
