"""The user's own words: single ones, phrases and sets of forms, and their meanings."""

from collections.abc import Iterable, Sequence

import numpy as np

from ise_graph.comparison.contexts import Encodings, Term
from ise_graph.meaning.encoders.choosing import successor
from ise_graph.meaning.lexicon import Lexicon
from ise_graph.meaning.reading import read, unit
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, NotFoundError, listing
from ise_graph.text.corpus import Corpus
from ise_graph.text.mentions import Mentions, find_mentions, typed_forms

Wanted = str | Sequence[str]  # a word or a phrase, or several forms that count as one


def entries(words: Iterable[Wanted] | str | None, argument: str) -> list[Wanted]:
    """An argument that takes one word or many, as a list."""
    if words is None or isinstance(words, str):
        return [] if words is None else [words]
    if not isinstance(words, Iterable) or isinstance(words, bytes):
        raise InputError(f"{argument} takes a list of words, such as ['light', 'bright'], not {words!r:.60}.")
    return [typed_forms(entry) for entry in words]


def find_terms(corpus: Corpus, wanted: Sequence[Wanted]) -> tuple[list[Term], list[str]]:
    """Each term once, and a note on those that the corpus lacks. It is an error if it lacks them all."""
    terms, absent = dict[str, Term](), []
    for forms in wanted:
        try:
            mentions = _with_contexts(corpus, forms)
        except NotFoundError as error:
            absent.append(error)
        else:
            spans = np.column_stack([mentions.starts, mentions.ends])
            terms[mentions.word] = Term(mentions.word, mentions.positions, mentions.widths, spans=spans)
    if absent and not terms:
        raise absent[0]
    told = " ".join(map(str, absent[:5]))
    return list(terms.values()), [f"{len(absent):,} of the words were left out. {told}"] if absent else []


def _with_contexts(corpus: Corpus, forms: Wanted) -> Mentions:
    """Without the mentions in documents that have only stop words."""
    mentions = find_mentions(corpus, forms)
    return mentions.select(mentions.among_tokens)


def excluded_words(corpus: Corpus, exclude: Iterable[Wanted] | str | None) -> set[str]:
    """As the vocabulary spells them."""
    return {
        corpus.tokenizer.normalize(form)
        for entry in entries(exclude, "exclude")
        for form in typed_forms(entry)
    }


def with_meanings(corpus: Corpus, terms: Sequence[Term], lexicon: Lexicon) -> list[Term]:
    """The terms with their meanings, found in the lexicon's corpus, of which ``corpus`` is a part."""
    ids = {document.id for document in corpus.documents}
    kept = np.array([document.id in ids for document in lexicon.corpus.documents])
    if kept.sum() != len(corpus):
        raise InputError(f"These meanings are of another corpus, which lacks some of {listing(ids, 3)}.")
    done = []
    with progress.task("Finding meanings", total=len(terms)) as task:
        for term in terms:
            mentions = _with_contexts(lexicon.corpus, forms := term.name.split(", "))
            meanings = lexicon.of(forms, mentions).select(kept[mentions.rows])
            vectors = read(meanings.mentions, successor(meanings.inventory.recipe.encoder))
            rows = np.where(vectors.any(axis=1), np.arange(len(vectors)), -1)
            done.append(
                term._replace(meanings=meanings, encodings=Encodings(rows, unit(vectors).astype(np.float16)))
            )
            task.advance()
    return done
