"""Making a stored corpus equal to its source, which is a query or files."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ise_graph.graph.changing import change_documents
from ise_graph.graph.incoming import require_heap, sort_out
from ise_graph.graph.querying import read_query, refuse_both
from ise_graph.graph.reading import read_like
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log
from ise_graph.store.changes.finding import Node
from ise_graph.store.nodes import read_nodes
from ise_graph.store.records import FORMAT
from ise_graph.store.sources.links import Links, Relinking, compare_links, relink
from ise_graph.store.stored import StoredCorpus
from ise_graph.text.corpus import Corpus

_OUTCOMES = ("added", "replaced", "removed")


@dataclass(frozen=True)
class _Difference:
    """``old`` are the stored documents that go or are replaced, and ``new`` those that come.

    ``outcomes`` has one of _OUTCOMES for each of their ids. ``refusal`` is why they need ``force``.
    """

    old: list[Node]
    new: list[Node]
    outcomes: dict[str, str]
    relinking: Relinking
    refusal: str | None


def sync(
    stored: StoredCorpus,
    source: Any = None,
    *,
    cypher: str | None = None,
    dry_run: bool = False,
    force: bool = False,
    detach: bool = False,
    **reading: Any,
) -> dict[str, Any]:
    refuse_both(source, cypher)
    for name, value in (("dry_run", dry_run), ("force", force), ("detach", detach)):
        if not isinstance(value, bool):
            raise InputError(f"{name} must be True or False, not {value!r}.")
    if dry_run:
        corpus, links = _read(stored, source, cypher, reading)
        difference = stored.when_ready(lambda _: _compare(stored, corpus, links))
        if refused := bool(difference.refusal and not force):
            log.warning(difference.refusal)
        return _summary(stored, corpus, difference) | {"dry_run": True, "needs_force": refused}

    cut = stored.cut_change()  # which `writing` finishes, and which counts as this call's work
    with stored.writing(detach) as writer:
        corpus, links = _read(stored, source, cypher, reading)
        difference = _compare(stored, corpus, links)
        if difference.refusal and not force:
            raise InputError(difference.refusal)
        if stored.store.local:
            require_heap(difference.new)
        if links and difference.new:
            writer.update(format=FORMAT)  # the first release could not finish a change that has dates
        change_documents(stored, difference.old, difference.new, False, detach)
        linked = relink(writer, difference.relinking)
        given = source is not None or cypher is not None or reading.keys() - {"need_labels"}
        if given and (columns := _to_remember(_columns(stored), corpus.columns)):
            writer.update(columns=json.dumps(columns))
        done = replace(difference, outcomes=difference.outcomes | cut)
        return _summary(stored, corpus, done) | {"linked": linked}


def _read(
    stored: StoredCorpus, source: Any, cypher: str | None, reading: Mapping[str, Any]
) -> tuple[Corpus, Links]:
    if source is None and cypher is None:
        origin = _columns(stored).get("origin", {})
        source, cypher = [Path(path) for path in origin.get("paths", ())], origin.get("cypher")
        if not (source or cypher):
            name = shlex.quote(stored.name)
            raise InputError(
                f"{stored.name!r} has no source on record. Name one, which is then remembered: "
                f"`ise sync {name} FILE...` or `ise sync {name} --cypher QUERY`."
            )
    if cypher is not None:
        return read_query(stored.connection, cypher, partial(read_like, stored), reading)
    return source if isinstance(source, Corpus) and not reading else read_like(stored, source, **reading), {}


def _compare(stored: StoredCorpus, corpus: Corpus, links: Links) -> _Difference:
    finder, wanted = stored.finder(), {each.id: links.get(each.id, ()) for each in corpus.documents}
    # Without `details`, ids that were made from the text count as given. This is the whole source, so they
    # are those of a fresh load.
    replaced, new = sort_out(finder, stored.record().settings, replace(corpus, details=None))
    present = read_nodes(stored.connection, stored.name, "documents", ["id"])["id"]
    removed = finder.documents(id for id in present if isinstance(id, str) and id not in wanted)
    outcomes = {
        node["id"]: outcome
        for outcome, nodes in zip(_OUTCOMES, (new, replaced, removed), strict=True)
        for node in nodes
    }
    # A query on a property that was renamed still returns every row, with null.
    successors = {node["id"]: node for node in new}
    emptied = sum(
        any(old.get(name) and not successors[old["id"]].get(name) for name in ("text", "label"))
        for old in replaced
    )
    relinking = compare_links(stored.connection, stored.name, wanted)
    refusal = _refusal(stored.name, len(present), len(removed), emptied)
    return _Difference([*replaced, *removed], new, outcomes, relinking, refusal)


def _refusal(name: str, total: int, removed: int, emptied: int) -> str | None:
    if 2 * (removed + emptied) <= total:
        return None
    losses = [f"delete {removed:,}"] * (removed > 0)
    losses += [f"take the text or the label from {emptied:,}"] * (emptied > 0)
    return (
        f"This sync would {' and '.join(losses)} of the {total:,} documents of {name!r}, so it changes "
        "nothing. Check that the source is whole and has the same ids and columns, or use --force."
    )


def _columns(stored: StoredCorpus) -> dict[str, Any]:
    return dict(json.loads(stored.record()["columns"]))


def _to_remember(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any] | None:
    """How the source was read, if that is news and it can be read again, as a frame cannot."""
    before, origin = old.get("origin", {}), dict(new.get("origin", {}))
    if origin.get("paths"):
        # What was once said about the files' layout was used again, without being given again.
        kept = dict(before.get("given", {}))
        if origin["paths"] != before.get("paths"):
            kept.pop("label_file", None)
        origin["given"] = kept | origin["given"]
    elif "cypher" not in origin:
        return None
    # A query without rows has no columns to choose from.
    columns = {**(new if "text" in new else old), "origin": origin}
    return None if columns == old else columns


def _summary(stored: StoredCorpus, corpus: Corpus, difference: _Difference) -> dict[str, Any]:
    ids = {kind: [id for id, own in difference.outcomes.items() if own == kind] for kind in _OUTCOMES}
    return {
        **stored.status(),
        **{kind: len(own) for kind, own in ids.items()},
        "unchanged": sum(document.id not in difference.outcomes for document in corpus.documents),
        "linked": len(difference.relinking.missing),
        "unlinked": len(difference.relinking.stale),
        "ids": ids,
        "dry_run": False,
        "needs_force": False,
    }
