"""Storing meanings, and the user's corrections to them: renaming, merging and forgetting."""

import math
import shlex
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace as changed
from typing import Any

import numpy as np

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.mentions import mentions_of_token, typed_forms
from ise_graph.meaning.encoders.choosing import EncoderName
from ise_graph.meaning.encoders.fetching import UnavailableError
from ise_graph.meaning.finding import find
from ise_graph.meaning.meanings import ENOUGH, Meanings, Rule, WordMeanings, meaning_number
from ise_graph.meaning.reading import estimate_seconds
from ise_graph.options.questions import Finding, Storing
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import ExistsError, InputError, listing
from ise_graph.runtime.machine import readable_time
from ise_graph.sense.network.vocabulary import unknown_word
from ise_graph.store.chunks import MEANINGS, delete_arrays
from ise_graph.store.meanings.showing import delete_words
from ise_graph.store.meanings.snapshot import State, read_state
from ise_graph.store.meanings.upkeep import publish, settled
from ise_graph.store.records import STAGING
from ise_graph.store.replacing import refuse_attached
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer
from ise_graph.study import Study

_LONGEST_NAME = 200
_MENTIONS_PER_SECOND = 15_000  # that are clustered, named and stored, roughly


def store_meanings(stored: StoredCorpus, typed: Sequence[str] | None, asked: Storing) -> dict[str, Any]:
    """Without a writer, this is a dry run."""
    min_count = asked.min_count or (ENOUGH if typed is None else 1)
    writer, started = stored if isinstance(stored, Writer) else None, time.monotonic()
    state = settled(writer) if writer else read_state(stored)
    known, corpus = state.meanings, state.labeled.corpus
    counts, missing = _chosen(stored, corpus, typed, min_count)
    study = Study(state.labeled, asked, known)
    kept = set() if asked.replace else counts.keys() & known.words
    if others := [word for word in kept if not study.accepts(known.words[word].recipe)]:
        raise ExistsError(
            f"{listing(sorted(others), 3)} {'is' if len(others) == 1 else 'are'} stored with another "
            f"encoder, threshold or seed. To find the meanings anew, add {option('replace', True)}."
        )
    if kept:
        progress.log.info(
            f"{len(kept):,} of these words are already stored. {option('replace', True)} finds them anew."
        )
    todo = [word for word in counts if word not in kept]
    mentions = sum(counts[word] for word in todo)
    summary = {"name": stored.name, "words": len(todo), "mentions": mentions, "kept": len(kept)}
    summary |= {"missing": missing, "encoder": None, "estimated_seconds": 0, "meanings": 0}
    if todo:
        encoder = study.recipe.encoder
        seconds = math.ceil(estimate_seconds(corpus, mentions, encoder) + mentions / _MENTIONS_PER_SECOND)
        summary |= {"encoder": str(encoder), "estimated_seconds": seconds}
        progress.log.info(
            f"The meanings of {len(todo):,} words with {mentions:,} mentions will take about "
            f"{readable_time(seconds)} with the encoder {encoder}. If this is stopped, the same command "
            "goes on from there."
        )
    if writer:
        after = known if typed else changed(known, rule=Rule(study.recipe, min_count))
        after = _pinned(find(after, todo, study.recipe) if todo else after, counts if typed else ())
        if not asked.detach:
            _refuse_attached(stored, {w: after.words[w].names for w in todo if w in known.words})
        publish(writer, state, after, todo)
        if not typed:
            writer.update(meanings_wanted=None)
        summary["meanings"] = sum(len(after.words[word].names) for word in todo)
    return summary | {"seconds": round(time.monotonic() - started, 1)}


def store_all(writer: Writer, encoder: EncoderName | None) -> None:
    """The last step of a job. Without the model, what the job has done so far stands."""
    try:
        store_meanings(writer, None, Storing(encoder=encoder))
    except UnavailableError as error:
        progress.log.warning(
            f"The vectors are published, but the meanings are missing. {error} Then run the same command "
            f"again, or `ise meanings {shlex.quote(writer.name.removeprefix(STAGING))} --all`."
        )


def rename_meaning(writer: Writer, word: str, meaning: int | str, name: str, finding: Finding) -> None:
    if not (isinstance(name, str) and 0 < len(name.strip()) <= _LONGEST_NAME and name.isprintable()):
        raise InputError(f"A meaning's name is 1 to {_LONGEST_NAME} printable characters, not {name!r:.60}.")
    if (name := name.strip()).lstrip("#+-").isdigit():
        raise InputError(f"{name!r} would be taken for a meaning's number. Choose a name with letters.")
    state, known, found = _to_edit(writer, word, finding)
    word, old = found.mentions.word, found.inventory
    number = meaning_number(word, old.names, meaning)
    for other, taken in old.names.items():
        if other != number and name.casefold().split() == taken.casefold().split():
            raise ExistsError(
                f"{name!r} already stands for meaning {other} of {word!r}. Choose another name, or join "
                f"the two with `ise meanings NAME WORD --merge {other},{number}`."
            )
    renamed = changed(old, names={**old.names, number: name}, named=old.named | {number})
    publish(writer, state, known.updated([changed(found, inventory=renamed)]))


def merge_meanings(
    writer: Writer, word: str, meanings: Iterable[int | str], detach: bool, finding: Finding
) -> None:
    given = list(meanings) if isinstance(meanings, Iterable) and not isinstance(meanings, str) else []
    state, known, found = _to_edit(writer, word, finding)
    word = found.mentions.word
    numbers = list(dict.fromkeys(meaning_number(word, found.names, each) for each in given))
    if len(numbers) < 2:
        raise InputError(f"A merge needs a list of two or more different meanings, not {meanings!r:.60}.")
    merged = found.merged(numbers)
    if not detach:
        _refuse_attached(writer, {word: merged.names})
    publish(writer, state, known.updated([merged]))


def forget_meanings(writer: Writer, words: str | Iterable[str] | None, detach: bool) -> int:
    typed = None if words is None else typed_forms(words)
    state = settled(writer) if typed else None  # forgetting all must work on damaged ones too
    known = state.meanings.words if state else writer.meaning_words()
    wanted = list(dict.fromkeys(map(writer.record.settings.tokenizer.normalize, typed) if typed else known))
    if missing := [word for word in wanted if word not in known]:
        progress.log.warning(f"No meanings are stored for {listing(missing, 5)}.")
    doomed = [word for word in wanted if word in known]
    if not detach:
        _refuse_attached(writer, dict.fromkeys(doomed, ()))
    if state and len(doomed) < len(known):
        publish(writer, state, state.meanings.without(doomed))
        return len(doomed)
    writer.update(meanings_shown=None)  # so that after a cut, the nodes are written again from the snapshot
    with progress.task("Deleting meanings"):
        delete_words(writer, doomed)
    writer.update(
        **dict.fromkeys(f"meanings{part}" for part in ("", "_run", "_shown", "_pending", "_wanted"))
    )
    delete_arrays(writer, MEANINGS)
    return len(doomed)


def _chosen(
    stored: StoredCorpus, corpus: Corpus, typed: Sequence[str] | None, min_count: int
) -> tuple[dict[str, int], list[str]]:
    """The wanted words of the graph with their counts, and those that it lacks."""
    floor = stored.record.settings.min_count
    every = zip(corpus.words, np.bincount(corpus.tokens, minlength=len(corpus.words)).tolist(), strict=True)
    counts = {word: count for word, count in every if count >= floor}
    wanted = list(counts if typed is None else dict.fromkeys(map(corpus.tokenizer.normalize, typed)))
    missing = [word for word in wanted if word not in counts]
    if typed and len(missing) == len(wanted):
        raise unknown_word(missing[0], list(counts))
    if missing:
        progress.log.warning(f"Left out, as they are not in the vocabulary: {listing(missing, 10)}.")
    return {word: counts[word] for word in wanted if counts.get(word, 0) >= min_count}, missing


def _pinned(known: Meanings, words: Iterable[str]) -> Meanings:
    return changed(known, words={**known.words, **{w: changed(known.words[w], pinned=True) for w in words}})


def _to_edit(writer: Writer, word: str, finding: Finding) -> tuple[State, Meanings, WordMeanings]:
    """The meanings that ``graph.meanings`` shows with the same arguments."""
    if not isinstance(word, str):
        raise InputError(f"Meanings are stored for one word at a time, given as text, not {word!r:.60}.")
    state = settled(writer)
    known, corpus = state.meanings, state.labeled.corpus
    [word], _ = _chosen(writer, corpus, typed_forms(word), 1)
    study = Study(state.labeled, finding, known)
    if word not in known.words:
        known = find(known, [word], study.recipe)
    elif not study.accepts(known.words[word].recipe):
        raise ExistsError(
            f"{word!r} is stored with another encoder, threshold or seed. Leave those out to edit what is "
            f"stored, or first store the word anew with {option('replace', True)}."
        )
    known = _pinned(known, [word])
    return state, known, known.of(mentions_of_token(corpus, word))


def _refuse_attached(stored: StoredCorpus, kept: Mapping[str, Iterable[int]]) -> None:
    """``kept`` has, for each word that changes, the numbers whose nodes stay."""
    nodes = stored.meaning_nodes(kept)
    if ids := [node["node"] for node in nodes if node["number"] not in kept[node["word"]]]:
        refuse_attached(stored, np.array(ids, np.int64))
