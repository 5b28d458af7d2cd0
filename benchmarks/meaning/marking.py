"""Labelled uses as mentions. As a script, under the Python of release 346cea6, it gives that one's answers.

python marking.py USES.json LANGUAGE numbers|vectors OUTPUT.npy
"""

import sys

import numpy as np
import pandas as pd

import ise_graph as ise
from ise_graph.corpus.mentions import Mentions


def marked(uses, language):
    """The uses in the order of a corpus that is made of their texts, and their mentions."""
    texts = {text: row for row, text in enumerate(dict.fromkeys(uses["text"]))}
    documents = [ise.Document(str(row), text, ("all",), {}) for text, row in texts.items()]
    corpus = ise.Corpus.from_documents(documents, ise.read(["a b"], language=language).tokenizer)
    uses = uses.assign(row=uses["text"].map(texts)).sort_values(["row", "start"])
    rows, starts, ends = (uses[column].to_numpy(np.int64) for column in ("row", "start", "end"))
    before = [len(corpus.tokenizer(text[:start])) for text, start in zip(uses["text"], starts, strict=True)]
    positions = np.minimum(corpus.offsets[rows] + before, corpus.offsets[rows + 1] - 1)
    return uses, Mentions(corpus, "word", rows, positions, np.ones_like(rows), starts, ends)


def released(uses, language, wanted):
    from dataclasses import replace

    from ise_graph.induction import choose_encoder, find_many
    from ise_graph.induction.passages import passages_of

    uses, mentions = marked(uses, language)
    encoder = choose_encoder(mentions.corpus)
    if wanted == "vectors":
        vectors = encoder.encode(passages_of(mentions))
        return (vectors - vectors.mean(axis=0))[np.argsort(uses.index)]
    words, numbers = uses.groupby("word").indices, np.zeros(len(uses), int)
    each = [replace(mentions.select(own), word=word.split()[0]) for word, own in words.items()]
    for own, found in zip(words.values(), find_many(mentions.corpus, each, encoder), strict=True):
        numbers[uses.index[own]] = found.numbers
    return numbers


if __name__ == "__main__":
    np.save(sys.argv[4], released(pd.read_json(sys.argv[1]), *sys.argv[2:4]))
