"""SCWS from meanings alone. They are found in SCWS's own passages, and no rating is seen."""

import numpy as np

import ise_graph as ise
from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.evaluation.ratings import read_ratings
from ise_graph.evaluation.similarity import agreement, paired_cosines
from ise_graph.meaning.encoders.choosing import choose_encoder
from ise_graph.meaning.finding import clustered, read_words
from ise_graph.meaning.meanings import Recipe
from ise_graph.sense.model.geometry import unit

RATINGS = "scws/ratings.txt"
TUNING = slice(None, None, 4)
SYSTEMS = ("meanings", "mentions", "words", "mix")
MENTION_SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)  # the tuning quarter chooses one


def measure(space, system):
    pairs = np.array(read_ratings(space.data / RATINGS))
    found = space.kept("meanings/scws", lambda: _vectors(space.data / RATINGS))
    if system != "mix":
        return scores(space, _cosines(found[system]), pairs) | {"counts": found["counts"]}
    mixes = {
        share: _cosines(share * found["mentions"] + (1 - share) * found["meanings"])
        for share in MENTION_SHARES
    }
    share = max(mixes, key=lambda share: agreement(mixes[share][TUNING], pairs[TUNING])["spearman"])
    return scores(space, mixes[share], pairs) | {"mention_share": share}


def scores(space, cosines, pairs):
    """On the quarter for tuning and, unless this is for validation, on the rest and on all."""
    result = {"quarter": agreement(cosines[TUNING], pairs[TUNING])}
    if not space.validation:
        result["rest"] = agreement(np.delete(cosines, TUNING), np.delete(pairs, TUNING))
        result["scws"] = agreement(cosines, pairs)
    return result


def _cosines(vectors):
    return paired_cosines(vectors, vectors.any(axis=1))


def _vectors(path):
    """For each rated mention: its meaning's center, its own vector, and the mean of its word's mentions."""
    corpus, rated = _passages(path)
    recipe, rows, sizes, several = Recipe(choose_encoder("en")), {}, [], []
    for own in read_words(corpus, np.isin(corpus.tokens, corpus.tokens[rated]), recipe.encoder):
        vectors = unit(own.vectors.astype(np.float32))
        centers = unit(clustered(own, recipe, None).inventory.centers.astype(np.float32))
        for at in np.flatnonzero(np.isin(own.mentions.positions, rated)):
            # The likeliest meaning, even if none fits well. An unread mention takes the commonest.
            center = centers[(centers @ vectors[at]).argmax()] if len(centers) else vectors[at]
            rows[own.mentions.positions[at]] = center, vectors[at], vectors.mean(axis=0)
        sizes.append(len(vectors))
        several.append(len(centers) > 1)
    columns = np.array([rows[position] for position in rated]).swapaxes(0, 1)
    counts = {
        "passages": len(corpus),
        "tokens": len(corpus.tokens),
        "words": len(sizes),
        "median_mentions": float(np.median(sizes)),
        "with_several_meanings": sum(several),
    }
    return dict(zip(("meanings", "mentions", "words"), columns, strict=True)) | {"counts": counts}


def _passages(path):
    """The different passages with every word kept, and the first token of each rated mention."""
    parts = [
        passage.replace("</b>", "<b>").split("<b>")
        for line in path.read_text(encoding="utf-8").splitlines()
        for passage in line.split("\t")[5:7]
    ]
    rows = {}
    documents = [rows.setdefault(" ".join("".join(part).split()), len(rows)) for part in parts]
    tokenizer = ise.read(list(rows)[:100], language="en", stop_words="none", need_labels=False).tokenizer
    corpus = Corpus.from_documents([Document(str(row), text) for text, row in rows.items()], tokenizer)
    return corpus, corpus.offsets[documents] + [len(tokenizer(part[0])) for part in parts]
