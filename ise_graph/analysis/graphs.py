"""Networks and embeddings as networkx graphs.

Nodes are "s12" for a sense, "w7" for a word, "i0" for an identity and "m3" for a meaning, by their row.
"""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np
import psutil
from numpy.typing import NDArray

from ise_graph.analysis.bridges import MeaningTable, bridges, of_corpus, of_embedding
from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.tokens import Tokenizer
from ise_graph.meaning.encoders.choosing import EncoderName
from ise_graph.options.base import takes
from ise_graph.options.questions import Finding, Viewing
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, NotFoundError, ResourceError, suggestion
from ise_graph.runtime.kinds import require_kind
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.geometry import Matrix
from ise_graph.sense.model.meanings import MeaningEmbedding
from ise_graph.sense.model.neighbors import nearest
from ise_graph.sense.network import Network
from ise_graph.sense.network.vocabulary import NEIGHBOR_MIN_COUNT, Vocabulary
from ise_graph.study import Study

Rows = NDArray[np.int64]

NEIGHBORS = 10
_VIEWS: dict[str, tuple[type, ...]] = {
    "typed": (Network,),
    "similar": (Embedding,),
    "meanings": (LabeledCorpus, MeaningEmbedding),
}
_MOST_SENSES = 20_000  # beyond this, networkx needs minutes
_BYTES_PER_EDGE = 600


@takes(Viewing)
def to_networkx(
    source: Network | Embedding | LabeledCorpus | MeaningEmbedding,
    view: str | None = None,
    *,
    encoder: EncoderName | None = None,
    **options: Any,
) -> nx.DiGraph:
    """A networkx graph, or with ``word`` only that word's neighborhood. The source decides the view.

    A Network gives "typed": a MultiDiGraph of senses, words and identities, with every context of a sense or
    its ``topn`` heaviest. An Embedding gives "similar", which joins each sense to its ``topn`` nearest, by
    default 10. A LabeledCorpus, whose meanings ``encoder`` finds, or a MeaningEmbedding gives "meanings".
    It joins each meaning to its nearest, to the identities that use it, and by a BRIDGE to what another
    identity means by the word. Senses and meanings rarer than ``min_count`` are left out.
    """
    if view is None:
        require_kind("to_networkx", source, *(kind for kinds in _VIEWS.values() for kind in kinds))
    else:
        require_kind(f"The view {view!r}", source, *_VIEWS[checked_view(view)])
    asked = Viewing(**options)
    if isinstance(source, Network):
        return typed_graph(source, asked)
    if isinstance(source, Embedding):
        return similarity_graph(source, asked)
    if isinstance(source, MeaningEmbedding):
        return meaning_graph(of_embedding(source), asked)
    return meaning_graph(of_corpus(source, Study(source, Finding(encoder=encoder)).all), asked)


def checked_view(view: str) -> str:
    if view not in list(_VIEWS):
        raise InputError(
            f"There is no view {view!r}. Choose 'typed', 'similar' or 'meanings'; a word goes in word=."
        )
    return view


def typed_graph(network: Network, asked: Viewing) -> nx.MultiDiGraph:
    """Senses of ``min_count`` or more, all or one word's, each with its ``topn`` heaviest contexts."""
    names, edges = network.vocabulary, network.sense_context
    rows, topn = _senses(names, asked.min_count or 1, _spelled(asked, network.settings.tokenizer)), asked.topn
    size = int(np.diff(edges.indptr)[rows].clip(max=topn or len(names.words)).sum())
    if size * _BYTES_PER_EDGE > psutil.virtual_memory().available / 2:
        raise ResourceError(
            f"{size:,} edges would take networkx about {size * _BYTES_PER_EDGE / 1e9:.0f} GB. "
            "Ask for fewer with topn= or min_count=, or for one word with word=."
        )
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(_sense_nodes(names, rows))
    for row in rows.tolist():
        for kind, prefix, matrix in (
            ("CO_OCCURS", "w", edges),
            ("HAS_IDENTITY", "i", network.sense_identity),
        ):
            span = slice(matrix.indptr[row], matrix.indptr[row + 1])
            best = np.argsort(-matrix.data[span], kind="stable")[:topn]
            for to, weight in zip(
                matrix.indices[span][best].tolist(), matrix.data[span][best].tolist(), strict=True
            ):
                graph.add_edge(f"s{row}", f"{prefix}{to}", kind, type=kind, weight=weight)
        count = float(names.sense_counts[row])
        graph.add_edge(f"s{row}", f"w{names.sense_words[row]}", "SENSE_OF", type="SENSE_OF", weight=count)
    identity_counts = names.identity_counts
    for node, data in graph.nodes(data=True):
        row = int(node[1:])
        if node[0] == "w":
            text = names.words[row]
            data.update(kind="Word", label=text, word=text, count=int(names.word_counts[row]))
        elif node[0] == "i":
            name = names.identities[row]
            data.update(kind="Identity", label=name, identity=name, count=int(identity_counts[row]))
    return graph


def similarity_graph(embedding: Embedding, asked: Viewing) -> nx.DiGraph:
    """An edge from each sense to the ``topn`` nearest senses of other words, as `most_similar` has them.

    With ``word``: its senses, their neighbors, and the edges among those.
    """
    names, word = embedding.vocabulary, _spelled(asked, embedding.settings.tokenizer)
    if (min_count := asked.min_count) is None:
        min_count = default_floor(names.sense_counts, "senses") if word is None else NEIGHBOR_MIN_COUNT
    candidates = _senses(names, min_count)
    own = None if word is None else _senses(names, min_count, word)
    rows, edges = _nearest_edges(embedding.vectors, names.sense_words, candidates, own, asked, "s")
    graph = nx.DiGraph(min_count=min_count)
    graph.add_nodes_from(_sense_nodes(names, rows))
    graph.add_edges_from(edges)
    return graph


def meaning_graph(meanings: MeaningTable, asked: Viewing) -> nx.DiGraph:
    """Identities are linked through the meanings that they share, and through those that lie close."""
    table, sizes, own, word = meanings.table, meanings.sizes, None, _spelled(asked, meanings.tokenizer)
    counts = table["count"].to_numpy()
    min_count = asked.min_count or (default_floor(counts, "meanings") if word is None else NEIGHBOR_MIN_COUNT)
    candidates = _frequent(np.arange(len(table)), counts, min_count, "meaning")
    if word is not None:
        if not len(own := np.flatnonzero(table["word"] == word)):
            raise NotFoundError(
                f"No meanings of {word!r} are known.{suggestion(word, table['word'].unique())}"
            )
        own = _frequent(own, counts, min_count, f"meaning of {word!r}")
    rows, edges = _nearest_edges(meanings.vectors, table["word"].factorize()[0], candidates, own, asked, "m")
    nodes = {name: f"i{row}" for row, name in enumerate(sizes)}
    graph = nx.DiGraph(min_count=min_count)
    for row, data in zip(rows, table.iloc[rows].to_dict("records"), strict=True):
        uses = data.pop("identities")
        label = f"{data['word']}#{data['meaning']}" + (f" {data['name']}" if "name" in data else "")
        graph.add_node(f"m{row}", kind="Meaning", label=label, **data)
        for name, count in uses.items():
            node = nodes.setdefault(name, f"i{len(nodes)}")  # an identity may be newer than the vectors
            graph.add_node(node, kind="Identity", label=name, identity=name, count=sizes.get(name, 0))
            graph.add_edge(f"m{row}", node, type="HAS_IDENTITY", count=count, weight=count / data["count"])
    graph.add_edges_from(edges)
    across = ((f"m{a}", f"m{b}", data) for a, b, data in bridges(meanings))
    graph.add_edges_from([edge for edge in across if edge[0] in graph and edge[1] in graph])
    return graph


def default_floor(counts: Rows, what: str) -> int:
    """The usual floor of neighbor lists, or the lowest that leaves a graph of workable size."""
    counts = np.sort(counts)[::-1]
    if len(counts) <= _MOST_SENSES or counts[_MOST_SENSES] < NEIGHBOR_MIN_COUNT:
        return NEIGHBOR_MIN_COUNT
    floor = int(min(counts[_MOST_SENSES] + 1, counts[0]))
    progress.log.warning(
        f"The graph keeps to the {(counts >= floor).sum():,} {what} that occur {floor:,} times or more. "
        "A lower minimum count takes in more, and takes longer."
    )
    return floor


def _spelled(asked: Viewing, tokenizer: Tokenizer) -> str | None:
    return None if asked.word is None else tokenizer.normalize(str(asked.word))


def _senses(names: Vocabulary, min_count: int, word: str | None = None) -> Rows:
    rows = np.arange(len(names)) if word is None else names.sense_rows(word)
    return _frequent(rows, names.sense_counts, min_count, "sense" if word is None else f"sense of {word!r}")


def _frequent(rows: Rows, counts: Rows, min_count: int, what: str) -> Rows:
    if (most := int(counts[rows].max(initial=0))) < min_count:
        advice = f" Lower the minimum count to {most:,}." if most else ""
        raise InputError(f"No {what} occurs {min_count:,} times.{advice}")
    return rows[counts[rows] >= min_count]


def _sense_nodes(names: Vocabulary, rows: Rows) -> Iterator[tuple[str, dict[str, Any]]]:
    for row, (word, name, count) in zip(rows, names.table(rows).itertuples(index=False), strict=True):
        data = {"kind": "IdentityWord", "label": f"{word}|{name}", "word": word, "identity": name}
        yield f"s{row}", data | {"count": count}


def _nearest_edges(
    vectors: Matrix,
    words: NDArray[np.integer],
    candidates: Rows,
    own: Rows | None,
    asked: Viewing,
    prefix: str,
) -> tuple[Rows, list[tuple[str, str, dict[str, Any]]]]:
    """All the candidates, or ``own`` and their neighbors, and the edges from each to its nearest of those."""

    topn = asked.topn or NEIGHBORS

    def search(rows: Rows) -> tuple[Rows, Matrix]:
        best, cosines = nearest(vectors[rows], vectors[candidates], topn, (words[rows], words[candidates]))
        return np.where(best >= 0, candidates[best], -1), cosines

    with progress.task("Finding neighbors"):
        rows = candidates if own is None else np.setdiff1d(np.append(own, search(own)[0]), -1)
        targets, cosines = search(rows)
    kept = np.isin(targets, rows)
    sources, ranks = np.nonzero(kept)
    columns = (column.tolist() for column in (rows[sources], targets[kept], cosines[kept], ranks + 1))
    return rows, [
        (
            f"{prefix}{source}",
            f"{prefix}{target}",
            {"type": "SIMILAR_TO", "cosine": cosine, "rank": rank, "weight": max(cosine, 0.0)},
        )
        for source, target, cosine, rank in zip(*columns, strict=True)
    ]
