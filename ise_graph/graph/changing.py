"""Adding and removing the documents of a stored corpus, and checking it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import pandas as pd

from ise_graph.corpus import Corpus, LabeledCorpus
from ise_graph.errors import InputError, listing
from ise_graph.graph.stored import StoredGraph
from ise_graph.identities import recognize
from ise_graph.progress import log
from ise_graph.store.changes.applying import change, finish_change
from ise_graph.store.changes.checking import check
from ise_graph.store.changes.finding import Finder, Node
from ise_graph.store.documents import to_labeled
from ise_graph.store.dropping import refuse_attached
from ise_graph.store.loading import finish_swap

_FITTING = ("threshold", "topics", "iterations", "seed")


class Changing(StoredGraph):
    def add(
        self, corpus: Corpus | LabeledCorpus, *, refit: bool = False, detach: bool = False
    ) -> dict[str, Any]:
        """Add documents, with the settings that the corpus was loaded with. Returns what was done.

        One whose id is stored replaces its old self, unless they are the same. Only the difference is
        written, so edits made in Cypher survive. With ``refit``, topics or polar words are fitted anew on
        all documents, which discards those edits and the vectors. ``detach`` lets relationships of your
        own be deleted with the nodes that go.
        """
        from ise_graph.graph.incoming import require_heap, sort_out

        with self._changing(detach):
            old, new = sort_out(self._finder(), self.settings, corpus)
            if self._database._local:
                require_heap(new)
            refitted = self._change(old, new, refit, detach)
            done = {"added": len(new) - len(old), "replaced": len(old), "unchanged": len(corpus) - len(new)}
            return {**self.status(), **done, "refitted": refitted}

    def remove(
        self, ids: str | Iterable[Any], *, refit: bool = False, detach: bool = False
    ) -> dict[str, Any]:
        """Remove documents by id, as ``add`` adds them. Ids that are not there are listed as "missing"."""
        if isinstance(ids, bytes | pd.DataFrame) or not isinstance(ids, str | Integral | Iterable):
            raise InputError(f"remove needs the ids of documents, not {type(ids).__name__}.")
        wanted = list(dict.fromkeys(map(str, [ids] if isinstance(ids, str | Integral) else ids)))
        with self._changing(detach):
            old = self._finder().documents(wanted)
            found = {node["id"] for node in old}
            if missing := [id for id in wanted if id not in found]:
                log.warning(f"{self.name!r} has no document with the id {listing(missing, 5)}.")
            refitted = self._change(old, [], refit, detach)
            return {**self.status(), "removed": len(old), "missing": missing, "refitted": refitted}

    def check(self) -> pd.DataFrame:
        """Compare the graph with its stored documents and its published run, and change nothing.

        A row for each kind of difference: problem, count and examples. It is empty when all holds.
        """
        return self._consistently(lambda record: check(self._finder(), record))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers off the corpus, as between an export and its publish. Raises BusyError.

        An add or a remove that was cut short is finished first.
        """
        with self._changing(detach=False):
            yield

    @contextmanager
    def _changing(self, detach: bool) -> Iterator[None]:
        with self._writer() as writer:
            finish_swap(writer)  # of a refit that was cut short
            with super().writing():
                finish_change(writer, detach=detach)
                yield

    def _finder(self) -> Finder:
        return Finder(self._connection, self.name)

    def _change(self, old: Sequence[Node], new: Sequence[Node], refit: bool, detach: bool) -> bool:
        """Returns whether the corpus was refitted."""
        if refit and self._refit(old, new, detach):
            return True
        if old or new:
            with self._writer() as writer:
                change(writer, old, new, detach=detach)
        return False

    def _refit(self, old: Sequence[Node], new: Sequence[Node], detach: bool) -> bool:
        """Load the corpus anew as it is to be, unless that would give no token another identity."""
        record, gone = self._record(), {node["id"] for node in old}
        settings = record.settings
        options = {name: value for name, value in settings.identity_options.items() if name in _FITTING}
        if not options:
            log.warning(
                f"The identities of {self.name!r} are given, not fitted, so there is nothing to refit."
            )
            return False
        nodes = [*(node for node in self._finder().documents() if node["id"] not in gone), *new]
        # In this order, words are numbered as a fresh read numbers them, which the topics depend on.
        current = to_labeled(record, sorted(nodes, key=lambda node: node.get("ise_position", 0)))
        fitted = recognize(current.corpus, settings.kind, **options)
        if _identities(fitted).equals(_identities(current)):
            log.info("Refitting gives every token the identity that it has, so nothing is discarded.")
            return False
        if not detach:
            refuse_attached(self._connection, self.name)
        log.warning(
            f"Refitting loads {self.name!r} anew. That discards your edits in Cypher, its vectors and its "
            "runs, once the new graph is whole. Until then, Ctrl-C keeps them."
        )
        network = {name: getattr(settings, name) for name in ("window", "min_count", "min_edge_weight")}
        self._database.load(self.name, fitted, **network, replace=True, detach=detach)
        return True


def _identities(labeled: LabeledCorpus) -> pd.Index:
    return pd.Index(labeled.identities, dtype=object)[labeled.token_identities]
