"""Comparing the stored meanings with the documents that they were found in."""

import shlex
from collections import Counter
from itertools import groupby

import numpy as np
import pandas as pd

from ise_graph.runtime import progress
from ise_graph.runtime.errors import StateError
from ise_graph.store.changes.finding import Finder, Node
from ise_graph.store.changes.problems import Problems
from ise_graph.store.meanings.reading import MeaningReader, StoredShelf, Uses
from ise_graph.store.statements import statement
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.mentions import mentions_of_token

_WORDS_AT_ONCE = 1_000


def check_meanings(reader: MeaningReader, labeled: LabeledCorpus) -> pd.DataFrame:
    problems, name = Problems(), reader.record["name"]
    if reader.record["meanings_pending"]:
        advice = f"if the add or remove was cut short, run it again, or `ise embed {shlex.quote(name)}`"
        problems.one("changed documents do not have their meanings yet", advice)
        return problems.table()
    words, shelf = list(reader.words()), StoredShelf(reader, labeled.corpus)
    with progress.task("Checking meanings", total=len(words)) as task:
        for first in range(0, len(words), _WORDS_AT_ONCE):
            some = words[first : first + _WORDS_AT_ONCE]
            nodes = _by_word(reader.nodes(some, ["count", "ise_recipe", "ise_inventory"]))
            rows = _by_word(list(reader.rows("meanings/uses", some, ["ise_places", "starts", "ends"])))
            for word in nodes.keys() & rows.keys():
                try:
                    reader.model_in(nodes[word])
                    with reader.undamaged(word):
                        uses = [shelf.uses_in(row, 2) for row in rows[word]]
                        _check_word(labeled, reader.record.settings.min_count, nodes[word], uses, problems)
                except StateError:
                    problems.one("word's meanings are damaged", repr(word))
            task.advance(len(some))
    for _, [row] in Finder(reader.connection, name).each(statement("meanings/unjoined"), "words", words):
        problems.add("meaning's MEANING_OF differs", len(row["words"]), map(repr, row["words"]))
    return problems.table()


def _by_word(rows: list[Node]) -> dict[str, list[Node]]:
    return {word: list(own) for word, own in groupby(rows, lambda row: row["word"])}


def _check_word(
    labeled: LabeledCorpus, min_count: int, nodes: list[Node], uses: list[Uses], problems: Problems
) -> None:
    word = nodes[0]["word"]
    mentions = mentions_of_token(labeled.corpus, word)
    stored = np.hstack([np.vstack([use.positions, use.values]) for use in uses])
    expected = np.vstack([mentions.positions, mentions.starts, mentions.ends])
    if not np.array_equal(stored[:, np.argsort(stored[0])], expected):
        problems.one("word's USED_IN are not its mentions", repr(word))
    for node, use in zip(nodes, uses, strict=True):
        title, count = f"{word!r} {use.number}", len(use.positions)
        if node["count"] != count:
            problems.one("meaning's `count` differs", f"{title}: {node['count']!r}, not {count}")
        counts = Counter(labeled.identities[row] for row in labeled.token_identities[use.positions].tolist())
        if node["identities"] != (counts if len(mentions) >= min_count else {}):
            problems.one("meaning's EXPRESSES differ", title)
