"""Comparing a stored graph with what its documents, its run's snapshot and its meanings' would give."""

import shlex
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.identities import NON_POLAR, UNLABELED
from ise_graph.runtime import progress
from ise_graph.runtime.errors import StateError
from ise_graph.sense.network.vocabulary import rows_among
from ise_graph.store.batches import slices
from ise_graph.store.content import Content, rare_words
from ise_graph.store.documents import to_labeled
from ise_graph.store.edges import read_edges
from ise_graph.store.meanings.showing import View
from ise_graph.store.meanings.snapshot import read_state
from ise_graph.store.model import ABSENT, KEYS, TARGETS, Columns, Ids, Key, Node, as_amounts, quote
from ise_graph.store.records import SIZES
from ise_graph.store.runs import read_snapshot
from ise_graph.store.stored import StoredCorpus, ids_of
from ise_graph.store.vectors import match

_NOUNS = {"senses": "sense", "words": "word", "identities": "identity", "rare_words": "rare word"}
_EXAMPLES = 3
_TOLERANCE = 1e-4  # Neo4j sums in float32
_WORDS_AT_ONCE = 1_000


def check(stored: StoredCorpus) -> pd.DataFrame:
    """For each kind of problem, how often it occurs and its first few examples."""
    own, record = _Check(stored), stored.record
    if record.state == "changing":
        own.report("an add or a remove is not finished", f"if it was cut short, run it again, or {own.embed}")
    else:
        own.graph()
        if record.run is not None:
            own.vectors(record.run)
        try:
            if record.meanings:
                own.meanings()
        except StateError:
            if not own.found:  # or it is a damaged document, which is among them
                raise
    rows = [(problem, *rest) for problem, rest in own.found.items()]
    return pd.DataFrame(rows, columns=["problem", "count", "examples"]).astype({"count": "int64"})


class _Check:
    """Problems are reported in an order that does not depend on node ids, so equal graphs get equal tables.

    ``keys`` and ``ids`` are of the expected nodes, by kind.
    """

    def __init__(self, stored: StoredCorpus) -> None:
        self.stored, self.record = stored, stored.record
        self.embed = f"`ise embed {shlex.quote(stored.name)}`"
        self.found: dict[str, tuple[int, list[str]]] = {}
        self.keys: dict[str, list[Key]] = {}
        self.ids: dict[str, Ids] = {}

    def report(self, problem: str, examples: str | Iterable[str], count: int = 1) -> None:
        if count:
            before, shown = self.found.get(problem, (0, []))
            more = islice([examples] if isinstance(examples, str) else examples, _EXAMPLES - len(shown))
            self.found[problem] = (before + count, [*shown, *more])

    def graph(self) -> None:
        record = self.record
        with progress.task("Checking documents"):
            self._tokens(labeled := to_labeled(record, self._sound_documents()))
        self.keys["documents"] = [[document.id] for document in labeled.corpus.documents]
        self.ids["documents"] = ids_of(self.stored.look_up("documents", self.keys["documents"]))
        sizes = dict.fromkeys(SIZES, 0) | {"documents": len(labeled)}
        # No load makes a corpus without a word, but removing documents can.
        if np.bincount(labeled.corpus.tokens, minlength=1).max() < record.settings.min_count:
            rare = rare_words(labeled, np.ones(len(labeled.corpus.tokens), bool))
            for kind in _NOUNS:
                self._nodes(kind, rare if kind == "rare_words" else dict.fromkeys(KEYS[kind], ()))
        else:
            content = Content(labeled, record.settings)
            with progress.task("Checking nodes and edges"):
                for kind in _NOUNS:
                    self._nodes(kind, content.columns(kind))
                for type, rows, weights in content.edges():
                    present = np.flatnonzero(self.ids["senses"][rows] != ABSENT)  # the others are reported
                    self._edges(type, rows.start + present, weights[present])
            sizes = content.sizes
        for name, size in record.sizes.items():
            if size != sizes[name]:
                self.report(
                    "corpus size differs",
                    f"{name}: {size!r} on the Corpus node, {sizes[name]} by the documents",
                )

    def _sound_documents(self) -> Iterator[Node]:
        for node in sorted(self.stored.documents(), key=lambda node: str(node.get("id"))):
            try:
                labeled = to_labeled(self.record, [node])
                texts = [node["id"], node["text"], *labeled.corpus.words, *labeled.identities]
            except StateError:
                texts = [None]
            if all(isinstance(text, str) for text in texts):
                yield node
            else:
                self.report("document is damaged", repr(node.get("id")))

    def _tokens(self, labeled: LabeledCorpus) -> None:
        corpus = labeled.corpus
        again = Corpus.from_documents(corpus.documents, corpus.tokenizer)
        tokens = rows_among(again.words, corpus.words)[again.tokens]
        for row, document in enumerate(corpus.documents):
            own = slice(*corpus.offsets[row : row + 2])
            if not np.array_equal(corpus.tokens[own], tokens[slice(*again.offsets[row : row + 2])]):
                self.report("document's text does not give its tokens", repr(document.id))
            if labeled.kind in ("category", "sentiment"):
                label = UNLABELED if document.label is None else document.label
                used = {
                    labeled.identities[each] for each in np.unique(labeled.token_identities[own]).tolist()
                }
                if others := used - {label, NON_POLAR}:
                    example = f"{document.id!r} is {label!r}, its tokens {min(others)!r}"
                    self.report("document's label is not its tokens' identity", example)

    def _nodes(self, kind: str, expected: Columns) -> None:
        keys = self.keys[kind] = list(zip(*(expected[name] for name in KEYS[kind]), strict=True))
        ids = self.ids[kind] = np.full(len(keys), ABSENT)
        columns = {name: pd.Series(own).tolist() for name, own in expected.items() if name not in KEYS[kind]}
        noun, rows, width = _NOUNS[kind], {key: row for row, key in enumerate(keys)}, len(KEYS[kind])
        stored = self.stored.nodes(kind, list(columns)).itertuples(name=None)
        for node, *values in sorted(stored, key=lambda row: str(row[1 : 1 + width])):
            key = tuple(values[:width])
            row = rows.get(key) if all(isinstance(part, str) for part in key) else None
            if row is None:
                self.report(f"{noun} is not from the documents", quote(key))
                continue
            ids[row] = node
            for (name, own), value in zip(columns.items(), values[width:], strict=True):
                if value != own[row]:
                    self.report(f"{noun}'s `{name}` differs", f"{quote(key)}: {value!r}, not {own[row]!r}")
        missing = np.flatnonzero(ids == ABSENT)
        self.report(f"{noun} is missing", (quote(keys[row]) for row in missing), len(missing))

    def _edges(self, type: str, senses: Ids, expected: csr_array) -> None:
        for part, *found in read_edges(
            self.stored, type, self.ids["senses"][senses], np.diff(expected.indptr)
        ):
            self._compare(type, senses[part], expected[part], *found)

    def _compare(self, type: str, senses: Ids, expected: csr_array, *found: Any) -> None:
        """A pair is numbered by its target's node id and its sense's place."""
        ends, wanted, (sources, targets, values) = self.ids[TARGETS[type]], expected.tocoo(), found
        pairs, stored = ends[wanted.col] * len(senses) + wanted.row, targets * len(senses) + sources
        weights, pairs = wanted.data[pairs >= 0], pairs[pairs >= 0]
        places = pd.Index(pairs).get_indexer(stored)

        def report(problem: str, pairs: Ids, details: Any = lambda place: "") -> None:
            if not len(pairs):
                return
            nodes, sources = np.divmod(pairs, len(senses))
            rows = pd.Series(np.arange(len(ends)), ends)[ends != ABSENT].reindex(nodes, fill_value=ABSENT)

            def describe(place: int) -> str:
                row = rows.iloc[place]
                target = "another node" if row == ABSENT else quote(self.keys[TARGETS[type]][row])
                return f"{quote(self.keys['senses'][senses[sources[place]]])} to {target}{details(place)}"

            self.report(f"{type} {problem}", map(describe, np.lexsort((rows, sources))), len(pairs))

        times = np.bincount(places[places >= 0], minlength=len(pairs))
        needed = weights >= (self.record.compact if type == "CO_OCCURS" else 0)
        report("is missing", pairs[(times == 0) & needed])
        report("is there more than once", pairs[times > 1])
        report("is not from the documents", stored[places < 0])
        known = np.flatnonzero(places >= 0)
        wrong = known[as_amounts(values)[known] != weights[places[known]]]
        right = weights[places[wrong]]
        report(
            "has another weight", stored[wrong], lambda at: f": {values[wrong[at]]!r}, not {int(right[at])}"
        )

    def vectors(self, run: int) -> None:
        stored, record, advice = self.stored, self.record, f"run {self.embed}"
        index, copied = f"ise_{record.uid}_{record.slot}", record.copied_run == run
        indexes = {row["name"]: row["state"] for row in stored.connection.execute("database/indexes")}
        if indexes.get(index) != "ONLINE":
            self.report("vector index is not online", f"{index}: {advice}")
        if not copied:
            self.report("a publish has not finished copying `embedding`", f"if it was cut short, {advice}")
        try:
            embedding = read_snapshot(stored, run)
        except StateError:
            self.report("snapshot is damaged", f"run {run}: {advice}")
            return
        probe = np.random.default_rng(0).normal(size=embedding.vector_size) / embedding.vector_size**0.5
        for kind, own in match(stored, embedding).items():
            scores = 1 / (1 + np.square(own.vectors - probe.astype(np.float32)).sum(axis=1))
            expected = dict(zip(own.nodes[own.filled].tolist(), scores[own.rows[own.filled]], strict=True))
            wrong = {}
            with progress.task(f"Checking the vectors of {kind}"):
                parts = stored.read_rows(
                    "changes/vectors_of", {"ids": own.nodes}, slot=record.slot, probe=probe
                )
                for node, has_vector, score, same in (row for part in parts for row in part["rows"]):
                    if node in expected and not has_vector:
                        wrong[node] = " has lost its vector"
                    elif has_vector and (
                        node not in expected or abs(score / expected[node] - 1) > _TOLERANCE
                    ):
                        wrong[node] = "'s vector is not the published one"
                    elif copied and not same:
                        wrong[node] = "'s `embedding` is not the published vector"
            if wrong:
                keys = stored.nodes(kind).map(str).loc[list(wrong)].sort_values(list(KEYS[kind]))
                for node, *key in keys.itertuples():
                    self.report(_NOUNS[kind] + wrong[node], quote(key))

    def meanings(self) -> None:
        state = read_state(self.stored)
        if self.record.meanings_behind or state.fresh.any():
            advice = f"if a command was cut short, run it again, or {self.embed}"
            self.report("changed documents do not have their meanings yet", advice)
            return
        view, words = View(state, bool(self.record.compact)), sorted(state.meanings.words)
        with progress.task("Checking meanings", total=len(words)) as task:
            for part in slices(len(words), _WORDS_AT_ONCE):
                self._meanings_of(view, words[part])
                task.advance(part.stop - part.start)
        for row in self.stored.read_rows("meanings/unjoined", {"words": words}):
            self.report("meaning's MEANING_OF differs", map(repr, row["words"]), len(row["words"]))

    def _meanings_of(self, view: View, words: list[str]) -> None:
        nodes = {(n["word"], n["number"]): n for n in self.stored.meaning_nodes(words, ["count", "ise_uses"])}
        rows = self.stored.read_rows("meanings/uses", {"words": words}, size=200, keys=["starts", "ends"])
        uses = {
            (row["word"], row["number"]): zip(row["documents"], row["lists"], strict=True) for row in rows
        }
        for word in words:
            in_vocabulary, found = len(view.meanings.positions(word)) >= self.record.settings.min_count, None
            for own in view.counted(word):
                key, title = (word, own["number"]), f"{word!r} {own['number']}"
                count = own["properties"]["count"]
                if not (node := nodes.get(key)):
                    self.report("word's meanings are damaged", title)
                    continue
                if node["count"] != count:
                    self.report("meaning's `count` differs", f"{title}: {node['count']!r}, not {count}")
                expressed = dict(zip(own["identities"], own["counts"], strict=True)) if in_vocabulary else {}
                if node["identities"] != expressed:
                    self.report("meaning's EXPRESSES differ", title)
                if node["ise_uses"] in ("edges", None):
                    edges = view.edges(found := found or view.whole(word), own["number"])
                    lists = map(list, zip(edges["starts"], edges["ends"], strict=True))
                    expected = zip(edges["documents"], lists, strict=True)
                    if sorted(map(repr, uses[key])) != sorted(map(repr, expected)):
                        self.report("word's USED_IN are not its mentions", repr(word))
