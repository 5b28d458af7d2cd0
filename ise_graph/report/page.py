"""Gather a stored corpus's results into one HTML file that needs nothing else."""

import base64
import gzip
import hashlib
import html
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING, Any

import pandas as pd

from ise_graph.identities import NON_POLAR, UNLABELED
from ise_graph.report.content import gather, omissions
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.files import StrPath, check_target, new_path
from ise_graph.runtime.progress import log
from ise_graph.text.corpus import LabeledCorpus

if TYPE_CHECKING:
    from ise_graph.graph import Graph

MOST_BYTES = 9_500_000
_SCRIPTS = ("dom.js", "map.js", "search.js", "comparison.js", "main.js")


def write_report(
    graph: "Graph",
    path: StrPath,
    *,
    words: str | Sequence[str] = (),
    compare: tuple[str, str] | bool = True,
    by: str | None = None,
    cluster: str | None = None,
    quotes: bool = True,
    seed: int = 1,
    replace: bool = False,
) -> None:
    """Write one offline HTML file: a map of senses, a word search, a comparison, and the run.

    The page opens on the first of ``words``, all of which are on the map. ``compare`` names two
    groups, and ``by`` and ``cluster`` are those of ``graph.compare``; by default the two largest
    are compared. Without ``quotes``, the file holds no passage of the corpus.
    """
    check_target(path, replace)
    embedding = graph.embedding()
    words = [words] if isinstance(words, str) else words
    words = [embedding.settings.tokenizer.normalize(word) for word in words]
    for word in words:
        embedding.vocabulary.word_row(word)
    labeled, notes = graph.labeled(), []
    try:
        table = comparison(graph, compare, by, cluster, seed, labeled) if compare else None
    except InputError as error:
        if compare is not True or by or cluster:
            raise
        table, notes = None, [f"There is no comparison of groups. {error}"]
        log.warning(notes[0])
    content = gather(graph.name, embedding, graph.export(), labeled, table, words, quotes, seed)
    page = render(content, notes)
    with new_path(path, replace) as file:
        file.write_bytes(page)


def comparison(
    graph: "Graph",
    groups: tuple[str, str] | bool,
    by: str | None,
    cluster: str | None,
    seed: int,
    labeled: LabeledCorpus | None = None,
) -> pd.DataFrame:
    """The comparison of two named groups, or else of the two largest."""
    if not isinstance(groups, bool):
        if isinstance(groups, str) or len(groups) != 2:
            raise InputError(f"compare takes the names of two groups, not {groups!r}.")
        return graph.compare(*groups, by=by, cluster=cluster, seed=seed)
    if by:
        raise InputError(f"Say which two values of {by!r} to compare, with --compare A B.")
    sizes = _group_sizes(labeled or graph.labeled())
    if len(sizes) < 2:
        raise InputError("The corpus has fewer than two groups. Name two with --by COLUMN --compare A B.")
    a, b = sorted(name for name, _ in sizes.most_common(2))
    table = graph.compare(a, b, cluster=cluster, seed=seed)
    if len(sizes) > 2:
        note = f"These are the two largest of {len(sizes):,} groups; --compare A B chooses others."
        table.attrs["notes"] = [*table.attrs["notes"], note]
    return table


def render(content: Mapping[str, Any], notes: Sequence[str] = ()) -> bytes:
    """The page, with as many entries as fit. Users' text is packed, and reaches the page only as text."""
    assets = files("ise_graph.report") / "assets"
    script = "\n".join((assets / name).read_text("utf-8") for name in _SCRIPTS)
    template = Template((assets / "page.html").read_text("utf-8"))
    fixed = {
        "name": html.escape(content["name"]),
        "style": (assets / "page.css").read_text("utf-8"),
        "script": script,
        "digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    entries, fewest = content["entries"], len({point[0] for point in content["points"]})
    while True:
        data = {**content, "entries": entries}
        data["omissions"] = [*omissions(data), *notes]
        text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        packed = base64.b64encode(gzip.compress(text.encode(errors="replace"), 6, mtime=0)).decode()
        page = template.substitute(fixed, data=packed).encode()
        if len(page) <= MOST_BYTES or len(entries) <= fewest:
            return page
        # Later entries are smaller, so more than their share of the excess must go.
        entries = entries[: max(fewest, int(len(entries) * min((MOST_BYTES / len(page)) ** 2, 0.95)))]


def _group_sizes(labeled: LabeledCorpus) -> Counter[str]:
    """Tokens in each group: documents' labels where they have them, as ``graph.compare`` takes them."""
    sizes = Counter[str]()
    if labeled.kind in ("category", "sentiment"):
        for document, length in zip(labeled.corpus.documents, labeled.corpus.lengths.tolist(), strict=True):
            sizes[document.label or UNLABELED] += length
    else:
        for row, count in pd.Series(labeled.token_identities).value_counts().sort_index().items():
            sizes[labeled.identities[row]] = count
    del sizes[UNLABELED], sizes[NON_POLAR]
    return sizes
