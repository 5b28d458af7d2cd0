"""``ise.write_report`` and ``ise.write_plot``, from a graph or from memory."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.demo import is_demo
from ise_graph.corpus.identities.groups import Grouping
from ise_graph.corpus.mentions import find_mentions, typed_forms
from ise_graph.graph.graph import Graph
from ise_graph.options.base import takes
from ise_graph.options.questions import Sharing
from ise_graph.options.reporting import NOT_FOR_PLOT, NOT_FOR_REPORT, Reporting
from ise_graph.options.training import Counting
from ise_graph.report.content import gather
from ise_graph.report.divisions import Division, divide
from ise_graph.report.findings import ask, choose_pairs
from ise_graph.report.page import render
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.files import StrPath, check_target, new_path
from ise_graph.runtime.kinds import require_kind
from ise_graph.runtime.progress import log
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network import build_network
from ise_graph.sense.training import train
from ise_graph.study import Study

_PLOTS = ("map", "comparison", "loss")


@takes(Reporting, without=NOT_FOR_REPORT)
def write_report(
    graph: Graph | LabeledCorpus, path: StrPath, *, embedding: Embedding | None = None, **options: Any
) -> None:
    """Write one offline HTML file: every word's meanings and who uses which, comparisons, and a map.

    It is of a ``Graph``, or of a labeled corpus and its ``embedding``, which is trained if not given.
    ``name`` is its title, and ``about`` a sentence on what the texts are. It opens on the first of
    ``words``, which may be rare words or phrases, or else on the words that groups mean most differently.

    Meanings that are not stored are found with ``encoder``.
    They are shown over the column ``time``, by default the first that holds dates or years.
    ``compare`` names the first pair of groups, and ``by`` and ``cluster`` are those of ``ise.compare``.
    Without ``quotes``, the file holds no passage of the corpus.
    """
    require_kind("write_report", graph, LabeledCorpus, Graph)
    if embedding is not None:
        require_kind("embedding", embedding, Embedding)
    asked = Reporting(**options)
    check_target(path, asked.replace)
    study = Study.of(graph, asked, "write_report")
    labeled, name, about = study.labeled, asked.name, asked.about
    if isinstance(graph, Graph):
        name, network, embedding = name or graph.name, graph.export(), embedding or graph.embedding()
    else:
        network = build_network(graph, **Counting.among(vars(embedding.settings) if embedding else {}))
        embedding = embedding or train(network, seed=asked.seed)
    words = list(map(embedding.settings.tokenizer.normalize, typed_forms(asked.words) if asked.words else ()))
    for word in words:
        if word not in embedding.vocabulary.word_index:  # a stop word or a phrase has meanings, but no senses
            find_mentions(labeled.corpus, word) if asked.meanings else embedding.vocabulary.word_row(word)
    asked = replace(asked, words=words)
    divisions, findings = divide(labeled, asked.by, asked.time, asked.cluster), {}
    if asked.compare:
        with _each_notice_once():
            findings = ask(divisions, study, asked, network.settings.window)
        if not findings["comparisons"]:
            log.warning(f"There is no comparison of groups. {findings['problems']['comparisons']}")
    with threadpool_limits(1):  # the matrices are small, and threads would wait for each other
        content = gather(divisions, study, network, embedding, findings, asked)
    if about is None and is_demo(json.dumps(dict(labeled.corpus.columns))):
        about = "The texts are docstrings of the Python libraries networkx, scikit-learn, scipy and numpy."
    page = render(content | {"name": name or "Report", "about": about})
    with new_path(path, asked.replace) as file:
        file.write_bytes(page)


@takes(Reporting, without=NOT_FOR_PLOT)
def write_plot(
    graph: Graph, path: StrPath, plot: str = "map", *, compare: tuple[str, str] | None = None, **options: Any
) -> None:
    """Write a graph's "map", "comparison" or "loss" as an image. The options are ``write_report``'s."""
    from ise_graph.report.plots.charts import plot_comparison, plot_loss
    from ise_graph.report.plots.figures import check_figure_path, save_figure
    from ise_graph.report.plots.senses import plot_map

    if not isinstance(graph, Graph):
        raise InputError(
            f"write_plot takes a Graph, not a {type(graph).__name__}. For what is in memory, draw the plot "
            "and save it, as in ise.save_figure(ise.plot_map(embedding), path)."
        )
    if plot not in _PLOTS:
        raise InputError(f"The plot is one of {listing(_PLOTS)}, not {plot!r}.")
    asked = Reporting(**options)
    check_figure_path(path, asked.replace)
    if plot == "comparison":
        labeled = graph.labeled()
        a, b = choose_pairs(Division(labeled, Grouping(labeled, asked.by), asked.by), compare or True)[0]
        figure = plot_comparison(graph.compare(a, b, meanings=asked.meanings, **Sharing.among(options)))
    elif plot == "loss":
        figure = plot_loss(graph.embedding())
    else:
        figure = plot_map(graph.embedding(), words=asked.words, seed=asked.seed)
    save_figure(figure, path, replace=asked.replace)


@contextmanager
def _each_notice_once() -> Iterator[None]:
    """Every pair of groups has much the same caveats."""
    seen: dict[str, logging.LogRecord] = {}
    log.addFilter(is_new := lambda record: seen.setdefault(record.getMessage(), record) is record)
    try:
        yield
    finally:
        log.removeFilter(is_new)
