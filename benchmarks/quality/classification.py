"""F1 of every system on every labeled corpus."""

from functools import lru_cache, partial

import numpy as np

from ise_graph.corpus.identities.topics import extend_topics
from ise_graph.estimators.base import is_short, with_stop_words
from ise_graph.evaluation.classification import Trial
from ise_graph.evaluation.systems import predict
from ise_graph.sense.model.geometry import group_sums
from ise_graph.sense.model.pooling import Pooling
from ise_graph.sense.network.vocabulary import rows_among

TOPICAL, SENTIMENT = ("20ng", "arxiv_cs", "wiki_schools"), ("tweets", "mr", "sst2")
TOPICS = {"wiki_schools": 100}  # as in the paper; 80 elsewhere
EPOCHS = {("20ng", "mssg"): 3, ("arxiv_cs", "mssg"): 2, ("wiki_schools", "mssg"): 2}


def measure(space, name, preset, identity, system, seed):
    """``identity`` is "label", "topic" for the paper's number of topics, or a number of topics."""
    trial = trial_of(space, name, preset, identity, seed)
    trial.epochs = EPOCHS.get((name, system))
    if system == "no-labels":  # topics, and a pooling that never sees a label
        return trial.f1(trial.classify(Pooling(trial.vectorizer.embedding_, trial.training)))
    if system == "inferred":
        return trial.f1(trial.classify(partial(_by_inferred_topics, trial)))
    result = trial.f1(predict(trial, system))
    if system == "classifier":
        result |= {"weights": trial.classifier.weights_, **_calibration(trial)}
    return result


@lru_cache(maxsize=1)
def trial_of(space, name, preset, identity, seed):
    training, test = space.split(name, preset)
    if identity == "label":
        training = with_stop_words(training) if is_short(training) else training
        return Trial(training, test, identity="sentiment" if name in SENTIMENT else "category", seed=seed)
    topics = TOPICS.get(name, 80) if identity == "topic" else int(identity)
    trial = Trial(training, test, identity="topic", topics=topics, seed=seed)
    trial.by_topic = space.kept(f"topics/{name}-{preset}-{topics}-{seed}", lambda: trial.by_topic)
    return trial


def _by_inferred_topics(trial, corpus):
    """The mean of a document's senses, with topics from LDA itself in place of Eq. 8.

    Training tokens keep their Gibbs assignments, and test tokens are sampled with the topics held still.
    A token counts only if training saw its word in that topic.
    """
    embedding, labeled = trial.vectorizer.embedding_, trial.by_topic
    names = embedding.vocabulary
    if corpus is not trial.training:
        known = {}
        for word, topic, count in names.table().itertuples(index=False):
            known.setdefault(word, {})[topic] = count
        labeled = extend_topics(corpus, labeled.options, known)
    senses = names.rows_of(
        rows_among(corpus.words, names.words)[corpus.tokens],
        rows_among(labeled.identities, names.identities)[labeled.token_identities],
    )
    documents = np.repeat(np.arange(len(corpus)), corpus.lengths)[senses >= 0]
    shares = 1 / np.bincount(documents)[documents]
    return group_sums(embedding.vectors[senses[senses >= 0]], documents, shares, len(corpus))


def _calibration(trial):
    """The expected calibration error: how far confidence is from accuracy, over ten bins."""
    chances = trial.classifier.predict_proba(trial.test)
    confidence = chances.max(axis=1)
    right = trial.classifier.classes_[chances.argmax(axis=1)] == trial.truth
    gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)
    return {"calibration_error": float(np.abs(gaps).sum() / len(right))}
