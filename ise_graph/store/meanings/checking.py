"""Comparing the nodes of meanings with the snapshot that they show."""

import shlex
from collections.abc import Iterator

import pandas as pd

from ise_graph.runtime import progress
from ise_graph.store.batches import slices
from ise_graph.store.changes.finding import Finder
from ise_graph.store.changes.problems import Problems
from ise_graph.store.meanings.reading import MeaningReader
from ise_graph.store.meanings.showing import View
from ise_graph.store.statements import statement

_WORDS_AT_ONCE = 1_000


def check_meanings(reader: MeaningReader) -> pd.DataFrame:
    problems, record = Problems(), reader.record
    state = reader.state()
    if (
        record["meanings_pending"]
        or state.fresh.any()
        or (record["meanings_run"] and not record["meanings_shown"])
    ):
        advice = f"if a command was cut short, run it again, or `ise embed {shlex.quote(record['name'])}`"
        problems.one("changed documents do not have their meanings yet", advice)
        return problems.table()
    view, words = View(state, bool(record["compact"])), sorted(state.meanings.words)
    with progress.task("Checking meanings", total=len(words)) as task:
        for part in slices(len(words), _WORDS_AT_ONCE):
            for problem, example in _findings(reader, view, words[part]):
                problems.one(problem, example)
            task.advance(part.stop - part.start)
    for _, [row] in Finder(reader.connection, record["name"]).each(
        statement("meanings/unjoined"), "words", words
    ):
        for word in row["words"]:
            problems.one("meaning's MEANING_OF differs", repr(word))
    return problems.table()


def _findings(reader: MeaningReader, view: View, words: list[str]) -> Iterator[tuple[str, str]]:
    nodes = {(n["word"], n["number"]): n for n in reader.nodes(words, ["count", "ise_uses"])}
    uses = {(u["word"], u["number"]): u for u in reader.rows("meanings/uses", words, ["starts", "ends"])}
    for word in words:
        expected, found = view.counted(word), None
        in_vocabulary = len(view.meanings.positions(word)) >= reader.record.settings.min_count
        for own in expected:
            key, count = (word, own["number"]), own["properties"]["count"]
            title = f"{word!r} {own['number']}"
            if not (node := nodes.get(key)):
                yield "word's meanings are damaged", title
                continue
            if node["count"] != count:
                yield "meaning's `count` differs", f"{title}: {node['count']!r}, not {count}"
            if node["identities"] != dict(
                zip(own["identities"], own["counts"], strict=True) if in_vocabulary else {}
            ):
                yield "meaning's EXPRESSES differ", title
            if node["ise_uses"] in ("edges", None):
                edges = view.edges(found := found or view.whole(word), own["number"])
                lists = map(list, zip(edges["starts"], edges["ends"], strict=True))
                written = zip(uses[key]["documents"], uses[key]["lists"], strict=True)
                if sorted(map(repr, written)) != sorted(
                    map(repr, zip(edges["documents"], lists, strict=True))
                ):
                    yield "word's USED_IN are not its mentions", repr(word)
