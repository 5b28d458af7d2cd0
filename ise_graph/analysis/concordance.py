"""Every mention of a word, in its sentence."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ise_graph.analysis.meanings import identities_of
from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.identities.filters import meeting
from ise_graph.corpus.identities.groups import Grouping
from ise_graph.corpus.mentions import Mentions, find_mentions, typed_forms
from ise_graph.meaning.meanings import CERTAIN, SEED, meaning_number
from ise_graph.options.base import takes
from ise_graph.options.questions import Listing
from ise_graph.runtime.about import About
from ise_graph.study import Source, Study


@takes(Listing)
def concordance(labeled: Source, word: str | Iterable[str], **options: Any) -> pd.DataFrame:
    """A row for each mention of a word, a phrase or a list of forms, in the order of the corpus.

    The columns are document (its id), start and end (in its text), identity, sentence (exactly as
    written, from sentence_start on, but for a mark over what ``drop`` matched), word (as written), meaning
    (missing if none fits), name and confidence, label, and the documents' metadata.
    ``meanings=False`` leaves the meanings out, and needs no encoder.

    ``meaning`` (numbers or names), ``identity`` and ``where`` keep some mentions, and ``sample`` draws
    that many of those at random, by ``seed``. The other arguments are as in ``ise.meanings``.
    """
    asked, forms = Listing(**options), typed_forms(word)
    study = Study.of(labeled, asked, "concordance")
    labeled, mentions = study.labeled, find_mentions(study.corpus, forms)
    documents, notes = meeting(study.corpus, asked.where)
    kept = documents[mentions.rows]
    if asked.identity is not None:
        kept &= Grouping(labeled).holds(asked.identity, mentions)
    found = study.word(forms, mentions) if asked.meanings else None
    if found and (meaning := asked.meaning) is not None:
        wanted = meaning if isinstance(meaning, Iterable) and not isinstance(meaning, str) else [meaning]
        kept &= np.isin(found.numbers, [meaning_number(mentions.word, found.names, each) for each in wanted])
    (chosen,) = np.nonzero(kept)
    if asked.sample is not None:
        random = np.random.default_rng(SEED if asked.seed is None else asked.seed)
        chosen = np.sort(random.permutation(chosen)[: asked.sample])

    columns = _columns(labeled, mentions.select(chosen))
    if found:
        numbers = found.numbers[chosen].astype(np.int64)
        confidence = np.where(
            (numbers > 0) & (found.confidence[chosen] == 0), np.nan, found.confidence[chosen] / CERTAIN
        )
        columns["meaning"] = pd.arrays.IntegerArray(numbers, numbers == 0)
        columns |= {"name": list(map(found.names.get, numbers.tolist())), "confidence": confidence.round(2)}
    table = pd.DataFrame(
        columns | _metadata(labeled, mentions.select(chosen), {*columns, "meaning", "name", "confidence"})
    )
    encoder = found.encoder if found else ""
    return About(notes=notes, word=mentions.word, mentions=int(kept.sum()), encoder=encoder).on(table)


def _columns(labeled: LabeledCorpus, mentions: Mentions) -> dict[str, Any]:
    documents, sentences = labeled.corpus.documents, mentions.sentence_spans

    def cut(starts: Iterable[int], ends: Iterable[int]) -> list[str]:
        return [text[start:end] for text, start, end in zip(mentions.texts, starts, ends, strict=True)]

    return {
        "document": [documents[row].id for row in mentions.rows.tolist()],
        "start": mentions.starts,
        "end": mentions.ends,
        "identity": identities_of(labeled, mentions),
        "sentence": cut(*sentences.T),
        "sentence_start": sentences[:, 0],
        "word": cut(mentions.starts, mentions.ends),
    }


def _metadata(labeled: LabeledCorpus, mentions: Mentions, taken: set[str]) -> dict[str, Any]:
    """A column whose name is one of ours gets "meta_" before it."""
    every = labeled.corpus.documents
    documents = [every[row] for row in mentions.rows.tolist()]
    columns: dict[str, Any] = {"label": [document.label for document in documents]}
    keys = {key for document in every for key in document.metadata}
    for key in sorted(keys):
        name = key
        while name in taken or name in columns or (name != key and name in keys):
            name = f"meta_{name}"
        values = [document.metadata.get(key) for document in documents]
        # pandas would make floats of whole numbers among blanks, and 2**53 + 1 is no float.
        columns[name] = pd.Series(values, dtype=object if None in values else None)
    return columns
