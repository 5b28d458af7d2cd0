"""The sense and the stored meaning of each word in new text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ise_graph.graph.meaning_upkeep import assign_stored
from ise_graph.runtime.errors import InputError
from ise_graph.store.meanings.reading import MeaningReader
from ise_graph.store.records import CorpusRecord
from ise_graph.store.stored import StoredCorpus
from ise_graph.text.corpus import Corpus, Document, LabeledCorpus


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
    words = sorted(corpus.words[token] for token in np.unique(corpus.tokens).tolist())
    named = {(node["word"], node["number"]): node["name"] for node in reader.nodes(words, ["name"])}
    numbers, names = np.zeros(len(corpus.tokens), np.int64), np.full(len(corpus.tokens), None, object)
    for mentions, own in assign_stored(corpus, reader.models(sorted({word for word, _ in named}))):
        numbers[mentions.positions] = own
        names[mentions.positions] = [named[mentions.word, number] for number in own.tolist()]
    return {"meaning": pd.arrays.IntegerArray(numbers, numbers == 0), "name": names}
