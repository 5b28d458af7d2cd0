"""What a word means, and who uses which meaning."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ise_graph.analysis.shares import SHARE_COLUMNS, share_table
from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.identities import UNLABELED
from ise_graph.corpus.identities.filters import Where, meeting
from ise_graph.corpus.identities.groups import Grouping
from ise_graph.corpus.mentions import Mentions, find_mentions, mentions_of_token, typed_forms
from ise_graph.meaning.meanings import ENOUGH, WordMeanings
from ise_graph.options.base import takes
from ise_graph.options.questions import Sharing
from ise_graph.runtime import progress
from ise_graph.runtime.about import About
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.study import Source, Study

_EXAMPLES = 3
_COLUMNS = [
    "word",
    "meaning",
    "name",
    "count",
    "share",
    "unassigned",
    "status",
    "identities",
    "contexts",
    "examples",
]


@takes(Sharing)
def meanings(labeled: Source, word: str | Iterable[str] | None = None, **options: Any) -> pd.DataFrame:
    """A row for each meaning of a word, a phrase or a list of forms, or of every word with 20 mentions.

    The columns are word, meaning (a number), name, count, share (of all the word's mentions), unassigned
    (how many of those fit no meaning), status ("several meanings", "one meaning" or "too few mentions"),
    identities (those that use it, most first), contexts, examples and encoder. For one word, ``shares`` has
    its share in each identity or, with ``by``, in each value of that column, which ``step`` gathers into
    periods; ``ise.meaning_shares`` unpacks it. Its intervals resample documents, or the values of the column
    ``cluster``, which is as in ``ise.compare``. ``where`` keeps some documents, after the meanings are found
    in all.

    ``threshold`` is from 0 to 1 and by default 0.5; higher gives finer meanings. ``encoder`` is a model
    on the hub, a folder or "corpus". ``attrs["notes"]`` holds caveats.
    """
    asked, forms = Sharing(**options), None if word is None else typed_forms(word)
    if forms is None and (asked.by or asked.step or asked.cluster):
        raise InputError("Shares by group are given for one word at a time. Name the word.")
    study = Study.of(labeled, asked, "meanings")
    return _of_all(study, asked.where) if forms is None else _of_one(study, forms, asked)


def _of_one(study: Study, forms: list[str], asked: Sharing) -> pd.DataFrame:
    labeled, mentions = study.labeled, find_mentions(study.corpus, forms)
    documents, notes = meeting(study.corpus, asked.where)
    if not (kept := documents[mentions.rows]).any():
        raise NotFoundError(
            f"{mentions.word!r} is in no document that meets {option('where')}. Widen its conditions."
        )
    grouping = Grouping(labeled, asked.by, asked.cluster, asked.step)  # refuses before the slow part
    found = study.word(forms, mentions).select(kept)
    if not found.names:
        raise NotFoundError(
            f"{mentions.word!r} stands only in code, tables or letters that the encoder lacks, so its "
            "meanings cannot be read. `ise concordance --no-meanings` lists it; "
            f"{option('encoder', 'corpus')} reads it."
        )
    shares, table = share_table(labeled, found, grouping, asked.by), _table(_rows(labeled, found))
    own = [shares.loc[shares["meaning"] == n, SHARE_COLUMNS].to_dict("records") for n in table["meaning"]]
    table.insert(len(_COLUMNS), "shares", own)
    if found.inventory.evidence < ENOUGH:
        notes.append(
            f"With so few different mentions ({found.inventory.evidence}), meanings can hardly be told apart."
        )
    about = About.of(shares)
    return replace(about, notes=[*notes, *about.notes], stored=found.stored).on(table)


def _of_all(study: Study, where: Where | None) -> pd.DataFrame:
    labeled, rows = study.labeled, []
    kept, notes = meeting(study.corpus, where)
    known = study.all
    with progress.task("Choosing examples", total=len(known.words)) as task:
        for word in sorted(known.words):
            found = known.of(mentions_of_token(labeled.corpus, word))
            if (own := kept[found.mentions.rows]).any():
                rows += _rows(labeled, found.select(own))
            task.advance()
    return About(notes=notes).on(_table(rows))


def _rows(labeled: LabeledCorpus, found: WordMeanings) -> list[tuple[object, ...]]:
    counts = np.bincount(found.numbers, minlength=found.inventory.last + 1).tolist()
    return [
        (
            *(found.mentions.word, number, name, counts[number], counts[number] / len(found.numbers)),
            *(counts[0], found.inventory.status, _identities(labeled, found, number)),
            found.inventory.contexts[number],
            [sentence for _, sentence in found.examples(number, _EXAMPLES)],
            found.encoder,
        )
        for number, name in sorted(found.names.items())
    ]


def _table(rows: list[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[*_COLUMNS, "encoder"]).astype({"meaning": "Int64"})


def identities_of(labeled: LabeledCorpus, mentions: Mentions) -> list[str]:
    """Each mention's identity. A stop word has that of the token at which it stands, or else a label."""
    documents, inside = labeled.corpus.documents, mentions.among_tokens.tolist()
    labels = labeled.kind == "category"
    return [
        labeled.identities[labeled.token_identities[position]]
        if known
        else (labels and documents[row].label) or UNLABELED
        for row, position, known in zip(
            mentions.rows.tolist(), mentions.positions.tolist(), inside, strict=True
        )
    ]


def _identities(labeled: LabeledCorpus, found: WordMeanings, number: int) -> list[str]:
    counts = Counter(identities_of(labeled, found.mentions.select(found.numbers == number)))
    return sorted(counts, key=lambda name: (-counts[name], name))
