"""Whether the distance between a word's two senses agrees with people about how much its meaning differs."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

import ise_graph as ise
from ise_graph.sense.model.geometry import dots, unit
from ise_graph.sense.training.crew import Threads
from ise_graph.sense.training.refining import refine
from tests.training.plain import train_unrefined

LANGUAGES = {"semeval_en": "en", "nordiachange1": "no", "semcor_genre": "en"}
SEEDS = (1, 2)
SYSTEMS = {"default": "default", "unrefined": "default", "paper": "paper"}  # and each one's preset


def measure(space, name, system):
    """``agreement``, as the mean over seeds."""
    preset, runs = SYSTEMS[system], []
    network = ise.build_network(labeled(space, name, preset))
    for seed in SEEDS:
        trained = space.kept(f"models/{name}-{preset}-{seed}", partial(train_unrefined, network, seed=seed))
        with Threads(network) as edges:
            runs.append(agreement(space, name, trained if system == "unrefined" else refine(trained, edges)))
    return pd.DataFrame(runs).mean().to_dict()


def labeled(space, name, preset):
    """The set's sentences, labeled by period or genre, with each target in its base form."""

    def read():
        uses = pd.read_json(space.data / "judged" / name / "docs.jsonl.xz", lines=True, dtype=False)
        if "lemmas" in uses:
            texts = uses["lemmas"].tolist()
        else:
            spans = uses[["text", "start", "end", "word"]].itertuples(index=False)
            texts = [f"{text[:start]} {_base(word)} {text[end:]}" for text, start, end, word in spans]
        return ise.recognize(
            ise.read(texts, label=uses["label"].tolist(), language=LANGUAGES[name], preset=preset)
        )

    return space.kept(f"corpora/{name}-{preset}", read)


def agreement(space, name, embedding):
    """Spearman's correlation of people's scores with the distances, and of the distances with the counts."""
    gold = pd.read_csv(space.data / "judged" / name / "gold.tsv", sep="\t", keep_default_na=False)
    names = embedding.vocabulary
    words = pd.Index(names.words).get_indexer(
        [embedding.settings.tokenizer.normalize(_base(word)) for word in gold["word"]]
    )
    both = (words >= 0) & (np.diff(names.sense_offsets)[words] == 2)
    first = names.sense_offsets[words[both]]
    distances = 1 - dots(unit(embedding.vectors[first]), unit(embedding.vectors[first + 1]))
    return {
        "words": int(both.sum()),
        "spearman": float(spearmanr(distances, gold["graded"][both].astype(float)).statistic),
        "with_count": float(spearmanr(distances, names.word_counts[words[both]]).statistic),
    }


def _base(word):
    return word.removesuffix("_nn").removesuffix("_vb")
