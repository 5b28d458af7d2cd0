"""``ise.read``: a source to documents, and those to tokens."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.labels import label_key, report_merged
from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.tokens import Tokenizer
from ise_graph.corpus.tokens.choosing import choose_tokenizer, report_markup
from ise_graph.corpus.tokens.languages import LANGUAGES
from ise_graph.options.base import takes
from ise_graph.options.reading import FileOptions, TokenOptions, Words
from ise_graph.runtime.advice import either, option
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log, task

from .documents import ROLES
from .gathering import read_lines
from .reading import read_documents
from .spec import Origin


@takes(FileOptions, TokenOptions)
def read(
    source: Any,
    *,
    tokenizer: Tokenizer | None = None,
    like: Mapping[str, Any] | None = None,
    origin: Mapping[str, Any] | None = None,
    **options: Any,
) -> Corpus:
    """Read a file, a folder, several paths, a frame, or an iterable of texts, token lists or records.

    ``text``, ``label``, ``id`` and ``tags`` name a column, or number it from 1. Several text columns are
    joined, and several label columns crossed. The last three also take a value for each document, or
    False for none. What is not given is found where that is clear, and is an error where it is not.

    ``stop_words`` is "auto" (the language's), "none", a file with a word a line, or the words.
    ``phrases`` is True to learn them, or a file or list of your own. ``markup`` is "auto", "skip" or
    "keep", for links, HTML and escapes. ``drop`` leaves out text such as "(Applause.)" or "[*]", and
    ``lemmas`` gives each word its base form. A given ``tokenizer`` is used as it is.

    Without ``need_labels``, an unclear label column means no labels. ``like`` is another corpus's
    ``columns``, whose choices hold wherever they fit this source; ``origin`` is the entry of that name.
    """
    if not isinstance(like := like or {}, Mapping):
        raise InputError(f"like= takes the columns of a corpus or a graph, not {type(like).__name__}.")
    files, rules = FileOptions(**FileOptions.among(options)), TokenOptions.among(options)
    with task("Reading"):
        reading = read_documents(source, files, like, Origin.of(origin or like.get("origin")))
    texts, preset = [document.text for document in reading.documents], TokenOptions(**rules).preset
    if tokenizer is None:
        if reading.details.get("token_lists"):
            rules["pretokenized"] = True
        tokenizer = tokenizer_for(texts, **rules)
    elif not isinstance(tokenizer, Tokenizer):
        raise InputError(
            "tokenizer= takes an ise.Tokenizer. To split texts your own way, pass lists of tokens."
        )
    elif like:
        report_markup(texts, tokenizer)
    with task("Tokenizing"):
        corpus = Corpus.from_documents(reading.documents, tokenizer, get_preset(preset).name)
        corpus = replace(corpus, columns=reading.columns, details=reading.details)
        if reading.tags is not None:
            corpus = _with_tags(corpus, reading.tags)
    log.info(_summary(corpus, reading.details))
    return corpus


def tokenizer_for(
    texts: Sequence[str], preset: str = "default", stop_words: Words | None = None, **rules: Any
) -> Tokenizer:
    """The tokenizer that suits the texts, with the files that the `TokenOptions` name read."""
    options = TokenOptions(preset=preset, **rules)
    stop_words = "auto" if stop_words is None else stop_words
    keyword = stop_words if isinstance(stop_words, str) and stop_words in ("auto", "none") else None
    own = [*(() if keyword else _stop_words(stop_words)), *_stop_words(options.extra_stop_words)]
    if not isinstance(options.phrases, bool):
        options = replace(options, phrases=read_entries(options.phrases, option("phrases")))
    return choose_tokenizer(texts, replace(options, stop_words=keyword, extra_stop_words=own))


def align_labels(corpus: Corpus, known: Iterable[str]) -> Corpus:
    """The corpus with its labels spelled as the ``known`` ones, where they differ only in case."""
    spelled = {label_key(label): label for label in known}
    found = {label for document in corpus.documents for label in document.labels}
    changed = {label: new for label in found if (new := spelled.get(label_key(label), label)) != label}
    if not changed:
        return corpus
    report_merged(changed)
    documents = [
        replace(d, labels=tuple(changed.get(own, own) for own in d.labels)) for d in corpus.documents
    ]
    return replace(corpus, documents=documents)


def read_entries(words: Words, purpose: str) -> list[str]:
    """The given words, or those of a file with an entry a line. ``purpose`` names them in an error."""
    if not isinstance(words, str | os.PathLike):
        return list(map(str, words))
    if not Path(words).expanduser().is_file():
        raise InputError(
            f"There is no file {os.fspath(words)!r} for {purpose}. Give one with an entry a line."
        )
    lines = read_lines(words).columns["text"]
    return [line for line in lines if not line.startswith("# ")]


def _stop_words(words: Words) -> list[str]:
    if isinstance(words, str) and words.lower() in {*LANGUAGES, *map(str.lower, LANGUAGES.values())}:
        raise InputError(f"For the stop words of {words!r}, use {option('language')} {words}.")
    entries = read_entries(words, "stop words, which are 'auto', 'none' or a file")
    return [word for entry in entries for word in entry.replace(",", " ").split()]


def _with_tags(corpus: Corpus, tags: list[list[str]]) -> Corpus:
    if corpus.tokenizer.phrases or corpus.tokenizer.drop or corpus.tokenizer.markup:
        raise InputError(
            f"A phrase or a pattern would span tokens that each have a tag. Leave out {option('phrases')}, "
            f"{option('drop')} and {option('markup')}, or use {either('--tags none', 'tags=False')}."
        )
    size = cache(lambda token: len(corpus.tokenizer(token)))
    kept = [
        tag
        for document, own in zip(corpus.documents, tags, strict=True)
        for token, tag in zip(document.text.split(), own, strict=True)
        for _ in range(size(token))
    ]
    rows = {name: row for row, name in enumerate(sorted(set(kept)))}
    return replace(corpus, tags=np.array([rows[tag] for tag in kept], np.int32), tag_names=list(rows))


def _summary(corpus: Corpus, details: Mapping[str, Any]) -> str:
    chosen = [
        f"{role} {' + '.join(map(repr, found if isinstance(found, list) else [found]))}"
        for role, found in corpus.columns.items()
        if found and role in ROLES
    ]
    labels = len({document.label for document in corpus.documents} - {None})
    empty = int((corpus.lengths == 0).sum())
    tokenizer = corpus.tokenizer
    return (
        f"Read {len(corpus):,} documents{f' ({empty:,} without tokens)' if empty else ''} "
        f"with {labels:,} labels from {details['source']} "
        f"({details['format']}; {', '.join(chosen)}). "
        f"Language: {LANGUAGES.get(tokenizer.language or '', 'not clear')}; "
        f"{len(tokenizer.stop_words):,} stop words; {len(corpus.tokens):,} tokens kept."
    )
