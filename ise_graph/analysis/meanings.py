"""What a word means, and who uses which meaning."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.analysis.shares import SHARE_COLUMNS, share_table
from ise_graph.identities import UNLABELED
from ise_graph.identities.filters import Where, filtered
from ise_graph.identities.groups import Grouping, Step
from ise_graph.induction.lexicon import SEED, THRESHOLD, EncoderName, Lexicon, WordMeanings
from ise_graph.runtime.errors import NotFoundError
from ise_graph.runtime.kinds import require_kind
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.mentions import Mentions, find_mentions

_EXAMPLES = 3
_FEW_MENTIONS = 30


def meanings(
    labeled: LabeledCorpus,
    word: str | Iterable[str],
    *,
    by: str | None = None,
    step: Step | None = None,
    cluster: str | None = None,
    where: Where | None = None,
    threshold: float = THRESHOLD,
    encoder: EncoderName | None = None,
    seed: int = SEED,
) -> pd.DataFrame:
    """A row for each meaning of a word, a phrase or a list of forms, found from its mentions alone.

    The columns are meaning (a number), name, count, share, identities (those that use it, most first),
    contexts, examples, shares and encoder. ``shares`` has its share in each identity or, with ``by``,
    in each value of that column, which ``step`` gathers into periods; ``ise.meaning_shares`` unpacks it.
    Its intervals resample documents, or the values of the column ``cluster``, which is as in
    ``ise.compare``. ``where`` keeps some documents, after the meanings are found in all.

    ``threshold`` is from 0 to 1 and by default 0.5; higher gives finer meanings. ``encoder`` is a model
    on the hub, a folder or "corpus". ``attrs["notes"]`` holds caveats.
    """
    require_kind("meanings", labeled, LabeledCorpus)
    lexicon = Lexicon(labeled.corpus, encoder=encoder, threshold=threshold, seed=seed)
    return meaning_table(labeled, lexicon, word, by=by, step=step, cluster=cluster, where=where)


def meaning_table(
    labeled: LabeledCorpus,
    lexicon: Lexicon,
    word: str | Iterable[str],
    *,
    by: str | None = None,
    step: Step | None = None,
    cluster: str | None = None,
    where: Where | None = None,
) -> pd.DataFrame:
    """As ``meanings``, from a lexicon that may hold stored ones."""
    mentions = find_mentions(labeled.corpus, word)
    kept, notes = mentions_where(labeled, mentions, where)
    if not kept.any():
        raise NotFoundError(f"{mentions.word!r} is in no document that meets --where. Widen its conditions.")
    grouping = Grouping(labeled, by, cluster, step)  # a wrong column is refused before the slow part
    found = lexicon.of(mentions).select(kept)
    shares = share_table(labeled, found, by=by, grouping=grouping)
    rows = [
        (
            number,
            found.names[number],
            count := int(np.count_nonzero(found.numbers == number)),
            count / len(found.numbers),
            _identities(labeled, found, number),
            found.contexts[number],
            [sentence for _, sentence in found.examples(number, _EXAMPLES)],
            shares.loc[shares["meaning"] == number, SHARE_COLUMNS].to_dict("records"),
        )
        for number in sorted(found.names)
    ]
    columns = ["meaning", "name", "count", "share", "identities", "contexts", "examples", "shares"]
    table = pd.DataFrame(rows, columns=columns).astype({"meaning": "Int64"})
    if len(mentions) < _FEW_MENTIONS:
        notes.append(f"With so few mentions ({len(mentions)}), meanings can hardly be told apart.")
    recipe = {"threshold": found.recipe.threshold, "seed": found.recipe.seed, "stored": found.stored}
    table.attrs = shares.attrs | recipe | {"notes": notes + shares.attrs["notes"]}
    return table.assign(encoder=found.encoder)


def mentions_where(
    labeled: LabeledCorpus, mentions: Mentions, where: Where | None
) -> tuple[NDArray[np.bool_], list[str]]:
    """Which mentions are in documents that meet the conditions, and a note that counts the documents."""
    chosen, notes = filtered(labeled, where)
    kept, documents = {id(document) for document in chosen.corpus.documents}, labeled.corpus.documents
    return np.array([id(documents[row]) in kept for row in mentions.rows.tolist()]), notes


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
