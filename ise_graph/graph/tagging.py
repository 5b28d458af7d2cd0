"""The sense and the stored meaning of each word in new text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ise_graph.corpus.corpus import Corpus, Document, LabeledCorpus
from ise_graph.graph.meanings import current
from ise_graph.meaning.following import assign_text, recentered
from ise_graph.meaning.meanings import CERTAIN
from ise_graph.meaning.word_vectors import read_as
from ise_graph.runtime.errors import InputError
from ise_graph.store.meanings.reading import MeaningReader
from ise_graph.store.records import CorpusRecord
from ise_graph.store.stored import StoredCorpus


def tag(
    stored: StoredCorpus,
    text: str | Sequence[str] | Corpus | LabeledCorpus,
    *,
    probabilities: bool = False,
    meanings: bool = True,
) -> pd.DataFrame:
    given = text.corpus if isinstance(text, LabeledCorpus) else text
    if isinstance(given, list | tuple) and all(isinstance(each, str) for each in given):
        documents: Sequence[Document] = [Document(str(row), each) for row, each in enumerate(given)]
    elif isinstance(given, str | Corpus):
        documents = [Document("", given)] if isinstance(given, str) else given.documents
    else:
        raise InputError(
            f"tag takes a text, a list of texts or what ise.read returns, not {type(text).__name__}."
        )

    def read(record: CorpusRecord) -> pd.DataFrame:
        reader, tokenizer = MeaningReader(stored.connection, record), record.settings.tokenizer
        with_meanings = meanings and reader.any
        ready = isinstance(given, Corpus) and given.tokenizer == tokenizer
        corpus = given if isinstance(given, Corpus) and ready else Corpus.from_documents(documents, tokenizer)
        if record["run"] is None and with_meanings:
            table = _tokens(corpus)
        else:
            table = stored.embedding().disambiguate(corpus, probabilities=probabilities)
        if with_meanings:
            table = table.assign(**_meanings(reader, corpus))
        return table.drop(columns="document") if isinstance(given, str) else table

    return stored.consistently(read)


def _tokens(corpus: Corpus) -> pd.DataFrame:
    """A corpus that has no vectors yet can tell meanings, but not senses."""
    ids = np.array([document.id for document in corpus.documents], object)
    return pd.DataFrame(
        {
            "document": np.repeat(ids, corpus.lengths),
            "position": np.arange(len(corpus.tokens)) - np.repeat(corpus.offsets[:-1], corpus.lengths),
            "word": np.array(corpus.words, object)[corpus.tokens],
        }
    )


def _meanings(reader: MeaningReader, corpus: Corpus) -> dict[str, object]:
    _, known = current(reader)
    known = recentered(known, known.words.keys() & corpus.words, np.ones(len(known.numbers), bool))
    read_as(corpus, known.corpus)
    found = assign_text(known.words, corpus)
    pairs = zip(corpus.tokens.tolist(), found.numbers.tolist(), strict=True)
    names = [found.words[corpus.words[token]].names[number] if number else None for token, number in pairs]
    return {
        "meaning": pd.arrays.IntegerArray(found.numbers.astype(np.int64), found.numbers == 0),
        "name": np.array(names, object),
        "confidence": np.where(found.tokens_of(found.words), found.confidence / CERTAIN, np.nan).round(2),
    }
