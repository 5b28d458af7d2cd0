"""Comparing the stored meanings with the documents that they were found in."""

import shlex
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from ise_graph.runtime import progress
from ise_graph.runtime.errors import StateError
from ise_graph.store.batches import slices
from ise_graph.store.changes.finding import Finder, Node
from ise_graph.store.changes.problems import Problems
from ise_graph.store.meanings.reading import MeaningReader, StoredShelf, Uses
from ise_graph.store.statements import statement
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.mentions import mentions_of_token

Finding = tuple[str, str, str]  # a word, its problem, and an example of that

_WORDS_AT_ONCE = 1_000


def check_meanings(reader: MeaningReader, labeled: LabeledCorpus) -> pd.DataFrame:
    problems, name = Problems(), reader.record["name"]
    if reader.record["meanings_pending"]:
        advice = f"if the add or remove was cut short, run it again, or `ise embed {shlex.quote(name)}`"
        problems.one("changed documents do not have their meanings yet", advice)
        return problems.table()
    for _, problem, example in findings(reader, labeled, list(reader.words())):
        problems.one(problem, example)
    return problems.table()


def findings(reader: MeaningReader, labeled: LabeledCorpus, words: list[str]) -> Iterator[Finding]:
    """What is wrong with these stored words."""
    shelf, min_count = StoredShelf(reader, labeled.corpus), reader.record.settings.min_count
    with progress.task("Checking meanings", total=len(words)) as task:
        for part in slices(len(words), _WORDS_AT_ONCE):
            nodes = _by_word(reader.nodes(words[part], ["count", "ise_recipe", "ise_inventory"]))
            rows = _by_word(list(reader.rows("meanings/uses", words[part], ["ise_places", "starts", "ends"])))
            for word in sorted(nodes.keys() & rows.keys()):
                try:
                    reader.model_in(nodes[word])
                    with reader.undamaged(word):
                        uses = [shelf.uses_in(row, 2) for row in rows[word]]
                        yield from _of_word(labeled, min_count, nodes[word], uses)
                except StateError:
                    yield word, "word's meanings are damaged", repr(word)
            task.advance(part.stop - part.start)
    finder = Finder(reader.connection, reader.record["name"])
    for _, [row] in finder.each(statement("meanings/unjoined"), "words", words):
        yield from ((word, "meaning's MEANING_OF differs", repr(word)) for word in row["words"])


def _by_word(rows: list[Node]) -> dict[str, list[Node]]:
    return {word: list(own) for word, own in groupby(rows, lambda row: row["word"])}


def _of_word(
    labeled: LabeledCorpus, min_count: int, nodes: list[Node], uses: list[Uses]
) -> Iterator[Finding]:
    word = nodes[0]["word"]
    mentions = mentions_of_token(labeled.corpus, word)
    stored = np.hstack([np.vstack([use.positions, use.values]) for use in uses])
    expected = np.vstack([mentions.positions, mentions.starts, mentions.ends])
    if not np.array_equal(stored[:, np.argsort(stored[0])], expected):
        yield word, "word's USED_IN are not its mentions", repr(word)
    for node, use in zip(nodes, uses, strict=True):
        title, count = f"{word!r} {use.number}", len(use.positions)
        if node["count"] != count:
            yield word, "meaning's `count` differs", f"{title}: {node['count']!r}, not {count}"
        counts = Counter(labeled.identities[row] for row in labeled.token_identities[use.positions].tolist())
        if node["identities"] != (counts if len(mentions) >= min_count else {}):
            yield word, "meaning's EXPRESSES differ", title
