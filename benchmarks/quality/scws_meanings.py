"""SCWS from the vectors of meanings: each rated word takes the meaning that it has in its passage.

Finding meanings is what takes time, so only the rated words get them, and from a sample of their mentions.
"""

from functools import partial

import numpy as np

from ise_graph.induction import assign_many, choose_encoder, find_many
from ise_graph.model.geometry import dots, unit
from ise_graph.text.corpus import Corpus, Document
from ise_graph.text.mentions import Mentions, locate
from ise_graph.training import train_meanings

MOST_MENTIONS = {"corpus": 200, "pretrained": 100}  # a word
_WORDS_A_FILE = 100


def cosines(space, embedding, labeled, path, encoder):
    """For each pair of the ratings file, the cosine of its two meanings, or NaN if a word is unknown."""
    positions, numbers, rated = meanings(
        space, labeled.corpus, embedding.vocabulary.word_index, path, encoder
    )
    found = train_meanings(embedding, labeled, positions, numbers)
    rows = {key: row for row, key in enumerate(zip(found.table["word"], found.table["meaning"], strict=True))}
    chosen = np.array([rows.get(key, -1) for key in rated])
    vectors, known = unit(found.vectors[chosen]), chosen >= 0
    return np.where(known[::2] & known[1::2], dots(vectors[::2], vectors[1::2]).round(5), np.nan)


def meanings(space, corpus, vocabulary, path, encoder):
    """The sampled tokens and their meanings' numbers, and the word and number of each rated mention."""
    asked, size = _rated_mentions(path, corpus.tokenizer)
    words, found = sorted(word for word in asked if word in vocabulary), []
    for first in range(0, len(words), _WORDS_A_FILE):
        some = [asked[word] for word in words[first : first + _WORDS_A_FILE]]
        found += space.kept(f"meanings/scws-{encoder}-{first}", partial(_find, corpus, some, encoder))
    positions, numbers, assigned = zip(*found, strict=True)
    rated = [None] * size
    for word, own in zip(words, assigned, strict=True):
        for row, number in zip(asked[word].rows, own.tolist(), strict=True):
            rated[row] = (word, number)
    return np.concatenate(positions), np.concatenate(numbers), rated


def _find(corpus, asked, name):
    """For each word: its sample's positions and meanings, and the meanings of its rated mentions."""
    encoder = choose_encoder(corpus, "corpus" if name == "corpus" else None)
    assert (str(encoder) == "corpus") == (name == "corpus"), "The pretrained encoder could not be had."
    samples = [_sample(corpus, mentions.word, MOST_MENTIONS[name]) for mentions in asked]
    found = list(find_many(corpus, samples, encoder))
    assigned = assign_many(zip([own.inventory for own in found], asked, strict=True), encoder)
    return [(own.mentions.positions, own.numbers, rated) for own, rated in zip(found, assigned, strict=True)]


def _sample(corpus, word, size):
    places = np.flatnonzero(corpus.tokens == corpus.words.index(word))
    positions = np.sort(np.random.default_rng(0).permutation(places)[:size])
    rows = np.searchsorted(corpus.offsets, positions, side="right") - 1
    return Mentions(corpus, word, rows, positions, np.ones_like(rows), *locate(corpus, positions).T)


def _rated_mentions(path, tokenizer):
    """The rated mentions by word, in a corpus of two documents a pair, and the number of those."""
    texts, spans = [], {}
    for line in path.read_text(encoding="utf-8").splitlines():
        fields = line.split("\t")
        for word, passage in ((fields[1], fields[5]), (fields[3], fields[6])):
            before, _, rest = passage.partition("<b> ")
            mention, _, after = rest.partition(" </b>")
            span = (len(texts), len(before), len(before) + len(mention))
            spans.setdefault(tokenizer.normalize(word), []).append(span)
            texts.append(before + mention + after)
    corpus, mentions = Corpus.from_documents([Document("", text) for text in texts], tokenizer), {}
    for word, own in spans.items():
        rows, starts, ends = np.array(own).T
        pairs = zip(rows, starts, strict=True)
        positions = corpus.offsets[rows] + [len(tokenizer(texts[row][:start])) for row, start in pairs]
        mentions[word] = Mentions(corpus, word, rows, positions, np.ones_like(rows), starts, ends)
    return mentions, len(texts)
