"""Uses of words that people labelled, as tables of word, text, start, end and sense."""

import numpy as np
import pandas as pd
import py3langid

from benchmarks.encoders import senses

COLUMNS = ["word", "text", "start", "end", "sense"]


def held_out(data, wordnet, uses=100):
    """SemCor's held-out lemmas with 25 uses in one part of speech. A sense is a lexicographer file."""
    synsets = senses.wordnet(wordnet)
    rows = [
        (f"{lemma} {key[-1]}", text, start, end, synsets[key].file)
        for text, targets in senses.semcor(data)
        for lemma, start, end, key in targets
        if senses.is_held_out(lemma) and key[-1] in "nv"  # the others have one file each
    ]
    return _at_most(
        pd.DataFrame(rows, columns=COLUMNS).groupby("word").filter(lambda own: len(own) >= 25), uses
    )


def coarse(data, uses=400):
    table = pd.read_json(data / "judged/coarsewsd20/docs.jsonl.xz", lines=True)
    return _at_most(table[table["split"] == "test"][COLUMNS], uses)


def in_context(data, pairs=600):
    """MCL-WiC's pairs by language. Rows 2n and 2n + 1 are a pair, and ``sense`` says whether they agree."""
    py3langid.set_languages(["ar", "en", "fr", "ru", "zh"])
    rows, found = senses.rows(data / "senses/mcl_wic.jsonl.xz"), {}
    for at in np.random.default_rng(0).permutation(len(rows)):
        own = found.setdefault(py3langid.classify(rows[at]["a"][0] + rows[at]["b"][0])[0], [])
        if len(own) < 2 * pairs:
            own += [("", *rows[at][side], rows[at]["same"]) for side in "ab"]
    return {language: pd.DataFrame(own, columns=COLUMNS) for language, own in sorted(found.items())}


def _at_most(table, uses):
    return table.sample(frac=1, random_state=0).groupby("word").head(uses).reset_index(drop=True)
