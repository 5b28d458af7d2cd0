"""SCWS from the vectors of meanings: each rated word takes the meaning that it has in its passage.

Finding meanings is what takes time, so only the rated words get them, and from a sample of their mentions.
"""

from functools import partial

import numpy as np

from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.corpus.locating import numbers_of, positions_of
from ise_graph.corpus.mentions import Mentions
from ise_graph.meaning.encoders.choosing import choose_encoder
from ise_graph.meaning.finding import Read, assigned, clustered, read_words
from ise_graph.meaning.meanings import Recipe
from ise_graph.meaning.reading import read
from ise_graph.meaning.word_vectors import read_as
from ise_graph.sense.model.geometry import dots, unit
from ise_graph.sense.training import train_meanings

MOST_MENTIONS = {"corpus": 200, "pretrained": 100}  # a word
_WORDS_A_FILE = 100


def cosines(space, embedding, labeled, path, encoder):
    """For each pair of the ratings file, the cosine of its two meanings, or NaN if a word is unknown."""
    positions, numbers, rated = meanings(
        space, labeled.corpus, embedding.vocabulary.word_index, path, encoder
    )
    found = train_meanings(embedding, labeled, positions[numbers > 0], numbers[numbers > 0])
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
    positions, numbers, given = zip(*found, strict=True)
    rated = [None] * size
    for word, own in zip(words, given, strict=True):
        for row, number in zip(asked[word].rows, own.tolist(), strict=True):
            rated[row] = (word, number)
    return np.concatenate(positions), np.concatenate(numbers), rated


def _find(corpus, asked, name):
    """For each word: its sample's positions and meanings, and the meanings of its rated mentions."""
    encoder = choose_encoder("en", "corpus" if name == "corpus" else None)
    sampled = np.zeros(len(corpus.tokens), bool)
    for word in numbers_of(corpus, [mentions.word for mentions in asked]):
        sampled[np.random.default_rng(0).permutation(positions_of(corpus, word))[: MOST_MENTIONS[name]]] = (
            True
        )
    reads = read_words(corpus, sampled, encoder)
    found = {own.mentions.word: clustered(own, Recipe(encoder), None) for own in reads}
    read_as(asked[0].corpus, corpus)
    rated = [assigned(Read(own, read(own, encoder)), found[own.word].inventory) for own in asked]
    # A mention that fits no meaning takes the commonest.
    return [
        (found[own.word].mentions.positions, found[own.word].numbers, given.numbers.clip(1))
        for own, given in zip(asked, rated, strict=True)
    ]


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
