"""See what a word means to whom: identity-sensitive word embeddings in Neo4j."""

import os as _os
from importlib import import_module as _import_module
from importlib.util import find_spec as _find_spec
from pathlib import Path as _Path
from typing import TYPE_CHECKING, Any

from ise_graph import errors as errors

__version__ = "0.2.0"

# onnxruntime and the hub's client report on their use unless told not to before they are imported.
for _variable in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
    _os.environ.setdefault(_variable, "1")

# A checkout keeps loaders/ and cypher/ beside the package; a wheel has them inside it.
if not (_Path(__file__).parent / "cypher").is_dir():
    __path__.append(str(_Path(__file__).parent.parent))

# Lazy, so that `ise --help` imports neither numba, scikit-learn nor neo4j.
_EXPORTS = {
    "Corpus": "corpus.corpus",
    "Database": "graph",
    "Document": "corpus.corpus",
    "Embedding": "sense.model.embedding",
    "Graph": "graph",
    "IseError": "runtime.errors",
    "LabeledCorpus": "corpus.corpus",
    "MeaningEmbedding": "sense.model.meanings",
    "Network": "sense.network",
    "SenseClassifier": "estimators",
    "SenseVectorizer": "estimators",
    "Server": "graph.server",
    "Tokenizer": "corpus.tokens",
    "analyze": "analysis.communities",
    "build_network": "sense.network",
    "compare": "comparison.questions",
    "concordance": "analysis.concordance",
    "connect": "graph",
    "contexts": "analysis.senses",
    "distances": "comparison.questions",
    "embed_meanings": "analysis.meaning_vectors",
    "evaluate": "evaluation.evaluating",
    "export": "exports",
    "inspect": "inspection",
    "load": "pipeline",
    "meaning_shares": "analysis.shares",
    "meanings": "analysis.meanings",
    "moved": "sense.training",
    "on_cluster": "cluster",
    "plot_comparison": "report.plots.charts",
    "plot_distances": "report.plots.distances",
    "plot_loss": "report.plots.charts",
    "plot_map": "report.plots.senses",
    "plot_meanings": "report.plots.shares",
    "plot_network": "report.plots.network",
    "plot_trace": "report.plots.charts",
    "read": "loaders",
    "recognize": "corpus.identities",
    "run": "pipeline",
    "run_demo": "demonstration",
    "save_figure": "report.plots.figures",
    "senses": "analysis.senses",
    "stability": "analysis.stability",
    "to_networkx": "analysis.graphs",
    "trace": "comparison.questions",
    "train": "sense.training",
    "write_plot": "report.writing",
    "write_report": "report.writing",
    "write_table": "exports.tables",
}
__all__ = sorted(_EXPORTS)

if TYPE_CHECKING:
    from ise_graph.analysis.communities import analyze as analyze
    from ise_graph.analysis.concordance import concordance as concordance
    from ise_graph.analysis.graphs import to_networkx as to_networkx
    from ise_graph.analysis.meaning_vectors import embed_meanings as embed_meanings
    from ise_graph.analysis.meanings import meanings as meanings
    from ise_graph.analysis.senses import contexts as contexts
    from ise_graph.analysis.senses import senses as senses
    from ise_graph.analysis.shares import meaning_shares as meaning_shares
    from ise_graph.analysis.stability import stability as stability
    from ise_graph.cluster import on_cluster as on_cluster
    from ise_graph.comparison.questions import compare as compare
    from ise_graph.comparison.questions import distances as distances
    from ise_graph.comparison.questions import trace as trace
    from ise_graph.corpus.corpus import Corpus as Corpus
    from ise_graph.corpus.corpus import Document as Document
    from ise_graph.corpus.corpus import LabeledCorpus as LabeledCorpus
    from ise_graph.corpus.identities import recognize as recognize
    from ise_graph.corpus.tokens import Tokenizer as Tokenizer
    from ise_graph.demonstration import run_demo as run_demo
    from ise_graph.estimators import SenseClassifier as SenseClassifier
    from ise_graph.estimators import SenseVectorizer as SenseVectorizer
    from ise_graph.evaluation.evaluating import evaluate as evaluate
    from ise_graph.exports import export as export
    from ise_graph.exports.tables import write_table as write_table
    from ise_graph.graph import Database as Database
    from ise_graph.graph import Graph as Graph
    from ise_graph.graph import connect as connect
    from ise_graph.graph.server import Server as Server
    from ise_graph.inspection import inspect as inspect
    from ise_graph.loaders import read as read
    from ise_graph.pipeline import load as load
    from ise_graph.pipeline import run as run
    from ise_graph.report.plots.charts import plot_comparison as plot_comparison
    from ise_graph.report.plots.charts import plot_loss as plot_loss
    from ise_graph.report.plots.charts import plot_trace as plot_trace
    from ise_graph.report.plots.distances import plot_distances as plot_distances
    from ise_graph.report.plots.figures import save_figure as save_figure
    from ise_graph.report.plots.network import plot_network as plot_network
    from ise_graph.report.plots.senses import plot_map as plot_map
    from ise_graph.report.plots.shares import plot_meanings as plot_meanings
    from ise_graph.report.writing import write_plot as write_plot
    from ise_graph.report.writing import write_report as write_report
    from ise_graph.runtime.errors import IseError as IseError
    from ise_graph.sense.model.embedding import Embedding as Embedding
    from ise_graph.sense.model.meanings import MeaningEmbedding as MeaningEmbedding
    from ise_graph.sense.network.building import Network as Network
    from ise_graph.sense.network.building import build_network as build_network
    from ise_graph.sense.training import moved as moved
    from ise_graph.sense.training import train as train


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = f"{__name__}.{_EXPORTS[name]}"
    if ".plots." in module and not _find_spec("matplotlib"):
        return lambda *_, **__: _import_module(
            module
        )  # the name can be imported; a call says what to install
    return getattr(_import_module(module), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
