"""Search by meaning as a retriever of neo4j-graphrag."""

from typing import TYPE_CHECKING, Any

from ise_graph.graph import Graph
from ise_graph.graph.graph import stored_of
from ise_graph.graph.searching import in_other_meanings
from ise_graph.runtime.errors import InputError, import_extra, require_count
from ise_graph.runtime.kinds import require_kind
from ise_graph.store.access import consistently
from ise_graph.store.values import Record, element_of

if not TYPE_CHECKING:
    import_extra("neo4j_graphrag", "graphrag", "MeaningRetriever")

from neo4j_graphrag.retrievers.base import Retriever
from neo4j_graphrag.types import RawSearchResult, RetrieverResultItem

_SPARE = 5  # times as many hits are asked of another retriever, as some are dropped


class MeaningRetriever(Retriever):
    """Gives the hits of ``graph.search``, or those of another ``retriever`` that are not in other meanings.

    That one's records need a node or a column ``elementId``: of a document, or of the node it came from.
    """

    def __init__(self, graph: Graph, retriever: Retriever | None = None) -> None:
        require_kind("MeaningRetriever", graph, Graph)
        # The base class would only keep a driver, and the graph has its own.
        self._graph, self._retriever = graph, retriever
        self.result_formatter = retriever.get_result_formatter() if retriever else _item

    def get_search_results(self, query_text: str, top_k: int = 5, **options: Any) -> RawSearchResult:
        """The ``top_k`` best hits. ``options`` go to ``graph.search``, or to the other retriever."""
        require_count("top_k", top_k)
        if self._retriever is None:
            table = self._graph.search(query_text, topn=top_k, **options)
            return RawSearchResult(records=list(map(Record, table.to_dict("records"))), metadata=table.attrs)
        found = self._retriever.get_search_results(query_text=query_text, top_k=_SPARE * top_k, **options)
        elements = [element for record in found.records if (element := element_of(record))]
        if len(elements) < len(found.records):
            raise InputError(
                "The retriever's records do not say which nodes they are. Have its query return the node, or "
                "`elementId(node) AS elementId`."
            )
        other, notes = consistently(stored_of(self._graph), in_other_meanings, query_text, elements)
        kept = [record for record in found.records if element_of(record) not in other]
        return RawSearchResult(records=kept[:top_k], metadata={**(found.metadata or {}), "notes": notes})


def _item(record: Record) -> RetrieverResultItem:
    metadata = dict(record)
    return RetrieverResultItem(content=metadata.pop("passage"), metadata=metadata)
