"""Choose the recognizer for a kind of identity, and check that the corpus suits it."""

from collections.abc import Mapping

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.identities.labels import UNLABELED, by_category, by_tags
from ise_graph.corpus.identities.sentiment import by_sentiment, extend_sentiment
from ise_graph.corpus.identities.topics import by_topic, extend_topics
from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.settings import Settings
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.kinds import require_kind
from ise_graph.runtime.progress import log

KINDS = ("category", "sentiment", "topic", "tags")


def recognize(
    corpus: Corpus,
    identity: str = "category",
    *,
    threshold: float | None = None,
    topics: int | None = None,
    iterations: int | None = None,
    seed: int = 1,
) -> LabeledCorpus:
    """Give every token an identity of one kind: "category", "sentiment", "topic" or "tags".

    ``threshold`` is the ratio above which a word is polar. ``topics``, ``iterations`` and ``seed``
    go to LDA. What is not given comes from the corpus's preset.
    """
    require_kind("recognize", corpus, Corpus)
    if not isinstance(identity, str) or identity not in KINDS:
        raise InputError(f"There is no kind of identity {identity!r}. Choose one of {listing(KINDS)}.")
    preset = get_preset(corpus.preset)
    if identity == "tags":
        return by_tags(corpus)
    if identity == "topic":
        topics = preset.topics if topics is None else topics
        return by_topic(corpus, topics, preset.topic_iterations if iterations is None else iterations, seed)
    _check_labels(corpus, identity)
    _report_unlabeled(corpus)
    if identity == "category":
        return by_category(corpus)
    return by_sentiment(corpus, preset.polarity_threshold if threshold is None else threshold)


def recognize_more(
    corpus: Corpus, settings: Settings, known: Mapping[str, Mapping[str, int]]
) -> LabeledCorpus:
    """Give identities to documents that join a stored corpus, without fitting anything again.

    ``known[word][identity]`` is a sense's stored count. Only sentiment and topic read it, and only
    for the words of ``corpus``.
    """
    if settings.kind == "tags":
        return by_tags(corpus)
    if settings.kind == "topic":
        return extend_topics(corpus, settings.identity_options, known)
    _report_unlabeled(corpus)
    if settings.kind == "category":
        return by_category(corpus)
    return extend_sentiment(corpus, settings.identity_options, known)


def _check_labels(corpus: Corpus, kind: str) -> None:
    labels = {document.label for document in corpus.documents} - {None, UNLABELED}
    advice = (
        f"Name the label column with {option('label')}, or use {option('identity', 'topic')}, which needs "
        "no labels."
    )
    if not labels:
        raise InputError(f"The {kind!r} identity needs labels, and no document has one. {advice}")
    if len(labels) == 1:
        problem = (
            f"Every labeled document has the label {listing(labels)}, so there are no groups to compare."
        )
        if kind == "sentiment":
            raise InputError(f"{problem} {advice}")
        log.warning(f"{problem} {advice}")
    elif len(corpus) >= 20 and len(labels) > 0.9 * len(corpus):
        log.warning(
            f"{len(corpus):,} documents have {len(labels):,} different labels, which look like ids. {advice}"
        )


def _report_unlabeled(corpus: Corpus) -> None:
    if missing := sum(document.label is None for document in corpus.documents):
        log.warning(f"{missing:,} of {len(corpus):,} documents have no label; their identity is {UNLABELED}.")
