"""Identities that the input gives: a label for each document, or a tag for each token."""

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.runtime.errors import InputError

UNLABELED = "(unlabeled)"


def token_labels(corpus: Corpus) -> tuple[list[str], NDArray[np.int32]]:
    """The sorted labels, and for each token the row of its document's label."""
    labels = [UNLABELED if document.label is None else document.label for document in corpus.documents]
    rows = {name: row for row, name in enumerate(sorted(set(labels)))}
    return list(rows), np.repeat(np.array([rows[label] for label in labels], np.int32), corpus.lengths)


def by_category(corpus: Corpus) -> LabeledCorpus:
    return LabeledCorpus(corpus, "category", *token_labels(corpus))


def by_tags(corpus: Corpus) -> LabeledCorpus:
    if corpus.tags is None:
        raise InputError(
            "The 'tags' identity needs a tag for each token, and this corpus has none. "
            "Read a CoNLL-U file, or pass token lists and tags= to ise.read."
        )
    return LabeledCorpus(corpus, "tags", corpus.tag_names, corpus.tags)
