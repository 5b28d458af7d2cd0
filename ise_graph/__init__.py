"""See what a word means to whom: identity-sensitive word embeddings in Neo4j."""

from importlib import import_module as _import_module
from pathlib import Path as _Path
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# A checkout keeps loaders/ and cypher/ beside the package; a wheel has them inside it.
if not (_Path(__file__).parent / "cypher").is_dir():
    __path__.append(str(_Path(__file__).parent.parent))

# Lazy, so that `ise --help` imports neither numba, scikit-learn nor neo4j.
_EXPORTS = {
    "Corpus": "corpus",
    "Database": "graph",
    "Document": "corpus",
    "Embedding": "embedding",
    "Graph": "graph",
    "IseError": "errors",
    "LabeledCorpus": "corpus",
    "Network": "network",
    "SenseClassifier": "estimators",
    "SenseVectorizer": "estimators",
    "Tokenizer": "tokens",
    "build_network": "network",
    "connect": "graph",
    "export": "exports",
    "moved": "training",
    "on_cluster": "jobs",
    "plot_comparison": "report",
    "plot_loss": "report",
    "plot_map": "report",
    "plot_trace": "report",
    "read": "loaders",
    "recognize": "identities",
    "train": "training",
    "write_report": "report",
}
__all__ = sorted(_EXPORTS)

if TYPE_CHECKING:
    from ise_graph.corpus import Corpus as Corpus
    from ise_graph.corpus import Document as Document
    from ise_graph.corpus import LabeledCorpus as LabeledCorpus
    from ise_graph.embedding import Embedding as Embedding
    from ise_graph.errors import IseError as IseError
    from ise_graph.estimators import SenseClassifier as SenseClassifier
    from ise_graph.estimators import SenseVectorizer as SenseVectorizer
    from ise_graph.exports import export as export
    from ise_graph.graph import Database as Database
    from ise_graph.graph import Graph as Graph
    from ise_graph.graph import connect as connect
    from ise_graph.identities import recognize as recognize
    from ise_graph.jobs import on_cluster as on_cluster
    from ise_graph.loaders import read as read
    from ise_graph.network import Network as Network
    from ise_graph.network import build_network as build_network
    from ise_graph.report import plot_comparison as plot_comparison
    from ise_graph.report import plot_loss as plot_loss
    from ise_graph.report import plot_map as plot_map
    from ise_graph.report import plot_trace as plot_trace
    from ise_graph.report import write_report as write_report
    from ise_graph.tokens import Tokenizer as Tokenizer
    from ise_graph.training import moved as moved
    from ise_graph.training import train as train


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_import_module(f"{__name__}.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
