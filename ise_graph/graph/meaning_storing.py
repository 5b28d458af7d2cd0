"""Storing meanings, and the user's corrections to them: renaming, merging and forgetting."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ise_graph.graph.meaning_upkeep import settle
from ise_graph.graph.meaning_vectors import vectors_of
from ise_graph.graph.meanings import lexicon, reader_of
from ise_graph.induction import estimate_seconds
from ise_graph.induction.lexicon import Lexicon, WordMeanings, check_recipe, meaning_number
from ise_graph.network.vocabulary import unknown_word
from ise_graph.runtime import progress
from ise_graph.runtime.errors import ExistsError, InputError, listing, require_count
from ise_graph.store.dropping import refuse_attached
from ise_graph.store.meanings import writing
from ise_graph.store.meanings.checking import findings
from ise_graph.store.meanings.pending import clear_pending
from ise_graph.store.meanings.reading import recipe_text
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.mentions import typed_forms

_LONGEST_NAME = 200
_MOST_WAITING = 200_000  # mentions that are found and not yet written
_PATIENCE = 60.0  # seconds of work that a kill may lose, besides the word under way
_STORED_PER_SECOND = 8_000  # mentions, roughly


def store_meanings(
    stored: StoredCorpus,
    words: str | Iterable[str] | None = None,
    *,
    min_count: int = 1,
    replace: bool = False,
    detach: bool = False,
    dry_run: bool = False,
    **recipe: Any,
) -> dict[str, Any]:
    require_count("min_count", min_count)
    check_recipe(recipe.get("threshold"), recipe.get("seed"))
    typed, started = None if words is None else typed_forms(words), time.monotonic()
    with stored.writing() as writer:
        settle(stored, writer)
        labeled, known = stored.labeled(), reader_of(stored).words()
        counts, missing = _chosen(stored, labeled, typed, min_count)
        finder = Lexicon(labeled.corpus, **recipe)
        kept = {word for word in counts if word in known}
        if replace and kept:
            # Finding these again would give the same, which is how a run that was cut short goes on.
            same = (recipe_text(finder.recipe), True)
            kept = {word for word in kept if (known[word].recipe, known[word].as_found) == same}
            kept -= {word for word, *_ in findings(reader_of(stored), labeled, sorted(kept))}
        elif kept:
            notify = progress.log.info if typed is None else progress.log.warning
            notify(
                f"{len(kept):,} of these words are already stored, and stay so. --replace finds them anew."
            )
        todo = [word for word in counts if word not in kept]
        _refuse_attached(stored, [word for word in todo if word in known], detach)
        mentions = sum(counts[word] for word in todo)
        summary = {"name": stored.name, "words": len(todo), "mentions": mentions, "kept": len(kept)}
        summary |= {"missing": missing, "encoder": None, "estimated_seconds": 0, "meanings": 0}
        if todo:
            encoder = finder.recipe.encoder
            seconds = math.ceil(
                estimate_seconds(labeled.corpus, todo, encoder) + mentions / _STORED_PER_SECOND
            )
            summary |= {"encoder": str(encoder), "estimated_seconds": seconds}
            progress.log.info(
                f"{len(todo):,} words with {mentions:,} mentions will take about {_duration(seconds)} with "
                f"the encoder {encoder}. If this is stopped, the same command goes on from there."
            )
        if todo and not dry_run:
            with progress.task("Storing meanings", total=mentions) as task:
                summary["meanings"] = _store(stored, writer, labeled, finder.find_all(todo), task)
        return summary | {"seconds": round(time.monotonic() - started, 1)}


def rename_meaning(stored: StoredCorpus, word: str, meaning: int | str, name: str, **recipe: Any) -> None:
    if not (isinstance(name, str) and 0 < len(name.strip()) <= _LONGEST_NAME and name.isprintable()):
        raise InputError(f"A meaning's name is 1 to {_LONGEST_NAME} printable characters, not {name!r:.60}.")
    with stored.writing() as writer:
        labeled, found = _to_edit(stored, writer, word, recipe)
        word, name = found.mentions.word, name.strip()
        number = meaning_number(word, found.names, meaning)
        for other, taken in found.names.items():
            if other != number and name in (taken, str(other)):
                raise ExistsError(
                    f"{name!r} already stands for meaning {other} of {word!r}. Choose another name, or join "
                    f"the two with `ise meanings NAME WORD --merge {other},{number}`."
                )
        if not found.stored:
            _store(stored, writer, labeled, iter([found]))
        writing.set_properties(writer, [(word, number, {"name": name})])


def merge_meanings(
    stored: StoredCorpus, word: str, meanings: Iterable[int | str], *, detach: bool = False, **recipe: Any
) -> None:
    given = list(meanings) if isinstance(meanings, Iterable) and not isinstance(meanings, str) else []
    with stored.writing() as writer:
        labeled, found = _to_edit(stored, writer, word, recipe)
        word = found.mentions.word
        numbers = list(dict.fromkeys(meaning_number(word, found.names, each) for each in given))
        if len(numbers) < 2:
            raise InputError(f"A merge needs a list of two or more different meanings, not {meanings!r:.60}.")
        _refuse_attached(stored, [word], detach, numbers[1:])
        _store(stored, writer, labeled, iter([found.merged(numbers)]))


def forget_meanings(
    stored: StoredCorpus, words: str | Iterable[str] | None = None, *, detach: bool = False
) -> int:
    typed = None if words is None else typed_forms(words)
    with stored.writing() as writer:
        known = reader_of(stored).words()
        normalize = stored.record().settings.tokenizer.normalize
        wanted = list(dict.fromkeys(known if typed is None else map(normalize, typed)))
        if missing := [word for word in wanted if word not in known]:
            progress.log.warning(f"No meanings are stored for {listing(missing, 5)}.")
        doomed = [word for word in wanted if word in known]
        _refuse_attached(stored, doomed, detach)
        with progress.task("Deleting meanings"):
            writing.delete_words(writer, doomed)
        if len(doomed) == len(known):
            clear_pending(writer)
            writer.update(meanings=None)
        return len(doomed)


def _chosen(
    stored: StoredCorpus, labeled: LabeledCorpus, typed: Sequence[str] | None, min_count: int
) -> tuple[dict[str, int], list[str]]:
    """The wanted words of the graph with their counts, commonest first, and those that it lacks."""
    corpus, floor = labeled.corpus, stored.record().settings.min_count
    every = zip(corpus.words, np.bincount(corpus.tokens, minlength=len(corpus.words)).tolist(), strict=True)
    counts = {word: count for word, count in every if count >= floor}
    wanted = list(counts if typed is None else dict.fromkeys(map(corpus.tokenizer.normalize, typed)))
    missing = [word for word in wanted if word not in counts]
    if typed and len(missing) == len(wanted):
        raise unknown_word(missing[0], list(counts))
    if missing:
        progress.log.warning(f"Left out, as they are not in the vocabulary: {listing(missing, 10)}.")
    ranked = sorted((-counts[word], word) for word in wanted if counts.get(word, 0) >= min_count)
    return {word: -count for count, word in ranked}, missing


def _store(
    stored: StoredCorpus,
    writer: Writer,
    labeled: LabeledCorpus,
    words: Iterator[WordMeanings],
    task: progress.Task | None = None,
) -> int:
    """Write the words with their vectors as they come, and count their meanings."""
    embedding = None if stored.record()["run"] is None else stored.embedding()
    due, total = 0.0, 0
    for first in words:
        waiting, mentions = [], 0
        for found in chain([first], words):
            waiting.append(found)
            mentions += len(found.numbers)
            if task:
                task.advance(len(found.numbers))
            if time.monotonic() >= due or mentions >= _MOST_WAITING:
                break
        started = time.monotonic()
        with progress.silenced():
            vectors = vectors_of(embedding, labeled, waiting) if embedding else {}
        # Vectors cost about as much for one word as for a thousand, so words wait for each other.
        pause = min(_PATIENCE, 1 + 10 * (time.monotonic() - started))
        writing.write_words(writer, waiting, vectors)
        due, total = time.monotonic() + pause, total + sum(len(found.names) for found in waiting)
    return total


def _to_edit(
    stored: StoredCorpus, writer: Writer, word: str, recipe: dict[str, Any]
) -> tuple[LabeledCorpus, WordMeanings]:
    """The meanings that ``graph.meanings`` shows with the same arguments."""
    if not isinstance(word, str):
        raise InputError(f"Meanings are stored for one word at a time, given as text, not {word!r:.60}.")
    settle(stored, writer)
    labeled = stored.labeled()
    [word], _ = _chosen(stored, labeled, typed_forms(word), 1)
    found = lexicon(stored, labeled, **recipe).of(word)
    if not found.stored and reader_of(stored).nodes([word]):
        raise ExistsError(
            f"{word!r} is stored with another encoder, threshold or seed. Leave those out to edit what is "
            "stored, or first store the word anew with --replace."
        )
    return labeled, found


def _refuse_attached(
    stored: StoredCorpus, words: Sequence[str], detach: bool, numbers: Sequence[int] | None = None
) -> None:
    nodes = [] if detach else reader_of(stored).nodes(words)
    if ids := [node["node"] for node in nodes if numbers is None or node["number"] in numbers]:
        refuse_attached(stored.connection, stored.name, np.array(ids, np.int64))


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 6_000 else f"{seconds / 3_600:.1f} hours"
