"""What a word means, and who uses which meaning."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.analysis.shares import SHARE_COLUMNS, share_table
from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.identities import UNLABELED
from ise_graph.corpus.identities.filters import Where, filtered
from ise_graph.corpus.identities.groups import Grouping, Step
from ise_graph.corpus.mentions import Mentions, find_mentions, mentions_of_token, typed_forms
from ise_graph.meaning.encoders.choosing import EncoderName
from ise_graph.meaning.lexicon import Lexicon
from ise_graph.meaning.meanings import ENOUGH, WordMeanings
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.runtime.kinds import require_kind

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


def meanings(
    labeled: LabeledCorpus,
    word: str | Iterable[str] | None = None,
    *,
    by: str | None = None,
    step: Step | None = None,
    cluster: str | None = None,
    where: Where | None = None,
    threshold: float | None = None,
    encoder: EncoderName | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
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
    require_kind("meanings", labeled, LabeledCorpus)
    lexicon = Lexicon(labeled.corpus, encoder=encoder, threshold=threshold, seed=seed)
    return meaning_table(labeled, lexicon, word, by=by, step=step, cluster=cluster, where=where)


def meaning_table(
    labeled: LabeledCorpus,
    lexicon: Lexicon,
    word: str | Iterable[str] | None,
    *,
    by: str | None = None,
    step: Step | None = None,
    cluster: str | None = None,
    where: Where | None = None,
) -> pd.DataFrame:
    """As ``meanings``, from a lexicon that may hold stored ones."""
    if word is None:
        if by or step or cluster:
            raise InputError("Shares by group are given for one word at a time. Name the word.")
        return _of_all(labeled, lexicon, where)
    mentions = find_mentions(labeled.corpus, forms := typed_forms(word))
    kept, notes = mentions_where(labeled, mentions, where)
    if not kept.any():
        raise NotFoundError(
            f"{mentions.word!r} is in no document that meets {option('where')}. Widen its conditions."
        )
    grouping = Grouping(labeled, by, cluster, step)  # a wrong column is refused before the slow part
    found = lexicon.of(forms, mentions).select(kept)
    if not found.names:
        raise NotFoundError(
            f"{mentions.word!r} stands only in code, tables or letters that the encoder lacks, so its "
            "meanings cannot be read. `ise concordance --no-meanings` lists it; "
            f"{option('encoder', 'corpus')} reads it."
        )
    shares, table = share_table(labeled, found, by=by, grouping=grouping), _table(_rows(labeled, found))
    own = [shares.loc[shares["meaning"] == n, SHARE_COLUMNS].to_dict("records") for n in table["meaning"]]
    table.insert(len(_COLUMNS), "shares", own)
    if found.inventory.evidence < ENOUGH:
        notes.append(
            f"With so few different mentions ({found.inventory.evidence}), meanings can hardly be told apart."
        )
    _, threshold, seed = found.inventory.recipe
    table.attrs = shares.attrs | {"threshold": threshold, "seed": seed, "stored": found.stored}
    table.attrs["notes"] = notes + shares.attrs["notes"]
    return table


def _of_all(labeled: LabeledCorpus, lexicon: Lexicon, where: Where | None) -> pd.DataFrame:
    kept, notes = _documents_where(labeled, where)
    known, rows = lexicon.all, []
    with progress.task("Choosing examples", total=len(known.words)) as task:
        for word in sorted(known.words):
            found = known.of(mentions_of_token(labeled.corpus, word))
            if (own := kept[found.mentions.rows]).any():
                rows += _rows(labeled, found.select(own))
            task.advance()
    table = _table(rows)
    table.attrs = {"notes": notes}
    return table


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


def _documents_where(labeled: LabeledCorpus, where: Where | None) -> tuple[NDArray[np.bool_], list[str]]:
    chosen, notes = filtered(labeled, where)
    kept = {id(document) for document in chosen.corpus.documents}
    return np.array([id(document) in kept for document in labeled.corpus.documents], bool), notes


def mentions_where(
    labeled: LabeledCorpus, mentions: Mentions, where: Where | None
) -> tuple[NDArray[np.bool_], list[str]]:
    """Which mentions are in documents that meet the conditions, and a note that counts the documents."""
    kept, notes = _documents_where(labeled, where)
    return kept[mentions.rows], notes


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
