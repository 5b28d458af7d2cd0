"""Questions about meanings in a stored corpus, answered from the stored ones where there are any."""

import shlex
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import pandas as pd

from ise_graph.analysis.concordance import concordance_table
from ise_graph.analysis.meanings import meaning_table
from ise_graph.induction.lexicon import SEED, THRESHOLD, EncoderName, Lexicon, check_recipe
from ise_graph.runtime.errors import NotFoundError, StateError
from ise_graph.store.changes.checking import check as check_graph
from ise_graph.store.meanings.checking import check_meanings
from ise_graph.store.meanings.reading import MeaningReader, StoredShelf
from ise_graph.store.records import CorpusRecord
from ise_graph.store.stored import StoredCorpus
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.mentions import typed_forms

T = TypeVar("T")

_SHOWN = ("name", "count", "contexts", "example", "encoder")


def reader_of(stored: StoredCorpus) -> MeaningReader:
    return MeaningReader(stored.connection, stored.record())


def lexicon(stored: StoredCorpus, labeled: LabeledCorpus, **recipe: Any) -> Lexicon:
    """The meanings of ``stored.labeled()``, which is ``labeled``. ``recipe`` is as for ``Lexicon``."""
    return Lexicon(labeled.corpus, shelf=StoredShelf(reader_of(stored), labeled.corpus), **recipe)


def with_lexicon(
    stored: StoredCorpus,
    answer: Callable[[LabeledCorpus, Lexicon], T],
    encoder: EncoderName | None = None,
    threshold: float = THRESHOLD,
    seed: int = SEED,
) -> T:
    """Call ``answer`` with documents and meanings of one and the same version of the corpus."""
    check_recipe(threshold, seed)

    def read(_: CorpusRecord) -> T:
        labeled = stored.labeled()
        return answer(labeled, lexicon(stored, labeled, encoder=encoder, threshold=threshold, seed=seed))

    return stored.consistently(read)


def meanings(
    stored: StoredCorpus,
    word: str | Iterable[str],
    *,
    encoder: EncoderName | None = None,
    threshold: float = THRESHOLD,
    seed: int = SEED,
    **options: Any,
) -> pd.DataFrame:
    forms = typed_forms(word)
    return with_lexicon(
        stored,
        lambda labeled, known: meaning_table(labeled, known, forms, **options),
        encoder,
        threshold,
        seed,
    )


def concordance(
    stored: StoredCorpus,
    word: str | Iterable[str],
    *,
    encoder: EncoderName | None = None,
    threshold: float = THRESHOLD,
    seed: int = SEED,
    **options: Any,
) -> pd.DataFrame:
    forms = typed_forms(word)
    return with_lexicon(
        stored,
        lambda labeled, known: concordance_table(labeled, known, forms, seed=seed, **options),
        encoder,
        threshold,
        seed,
    )


def stored_meanings(stored: StoredCorpus) -> pd.DataFrame:
    def read(record: CorpusRecord) -> pd.DataFrame:
        reader = MeaningReader(stored.connection, record)
        nodes = reader.nodes(list(reader.words()), _SHOWN)
        table = pd.DataFrame(nodes, columns=["word", "number", *_SHOWN[:2], "identities", *_SHOWN[2:]])
        return table.rename(columns={"number": "meaning"})

    return stored.consistently(read)


def check(stored: StoredCorpus) -> pd.DataFrame:
    """The problems of the graph, and then those of its meanings."""

    def read(record: CorpusRecord) -> pd.DataFrame:
        table, reader = check_graph(stored.finder(), record), MeaningReader(stored.connection, record)
        if reader.any:
            with suppress(StateError):  # an unfinished change or a damaged document, which the table has
                table = pd.concat([table, check_meanings(reader, stored.labeled())], ignore_index=True)
        return table

    return stored.consistently(read)


def none_stored(name: str, word: str | None = None) -> NotFoundError:
    command = shlex.join(["ise", "meanings", name, *(["--all"] if word is None else [word, "--store"])])
    subject = repr(name) if word is None else repr(word)
    return NotFoundError(f"{subject} has no stored meanings. Run `{command}`.")
