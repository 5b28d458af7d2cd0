"""The paragraph that a paper's methods section needs, written from what was in fact done."""

from importlib.metadata import version

import pandas as pd

from ise_graph.comparison.ranking import CHANGE
from ise_graph.comparison.uses import Reader
from ise_graph.corpus.identities.filters import describe

_SOURCES = (
    "Benjamini and Hochberg (1995), Controlling the false discovery rate, Journal of the Royal Statistical "
    "Society B 57(1)"
)


def scale_of(reader: Reader) -> str:
    if reader.options.meanings:
        scale = "Effect: 0 is the same meanings, used alike, and 1 is uses with nothing in common."
        if reader.encoder.runtime == "corpus":
            scale += " The corpus's own vectors take another subject or style for another meaning."
        return scale
    return (
        "Effect: 0 is the same contexts, and 1 is about as unlike as those of two unrelated words. "
        "This finds different contexts, which need not be different meanings."
    )


def method_paragraph(table: pd.DataFrame, reader: Reader, question: str, unit: str, controls: str) -> str:
    """``question`` says what was compared, ``unit`` what was taken as independent."""
    corpus, options = reader.corpus, reader.options
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn"))
    question += ", shuffled as a placebo" * options.placebo
    question += f", where {describe(options.where)}" if options.where else ""
    parts = [
        f"We compared {question}, in a corpus of {len(corpus):,} documents and {len(corpus.tokens):,} tokens "
        f"(without {len(corpus.tokenizer.stop_words):,} stop words), using ise-graph {version('ise-graph')} "
        f"({libraries}) with seed {options.seed}."
    ]
    if options.meanings:
        parts.append(
            f"Each mention of a word was given a vector by the encoder {reader.encoder}, and the mentions "
            "were clustered into meanings, both without regard to the groups. In tests, a vector was "
            "extended by an indicator of its meaning, which weighs more the rarer the meaning is."
        )
    else:
        parts.append(
            "Each mention of a word was given the sum of its neighbors' vectors, which factorize positive "
            "pointwise mutual information without regard to the groups. This measures a difference in "
            "contexts, which need not be one in meaning. The difference that all words share was "
            f"{'discounted' if options.remove_shift and 'effect' in table else 'kept'}."
        )
    parts.append(
        "The effect is a cosine distance between the groups' mean vectors, estimated from the products of "
        f"different {unit} alone, so that sampling noise adds nothing to it."
    )
    if controls:
        parts.append(f"A linear model controlled for {controls}.")
    if "distance" in table:
        parts.append(
            "It was pooled over the words that two groups share, weighted by the product of their rates, and "
            f"intervals come from leaving out a tenth of the {unit} at a time."
        )
    elif table["p"].isna().all():
        parts.append("The groups were inferred from the same text, so no test was made.")
    else:
        chosen = "farthest" in table or "since" in table
        parts.append(
            f"P-values are those of permuting {unit} between the groups, approximated by a gamma "
            "distribution with the same three moments"
            + ", and corrected by Simes's method for choosing each word's clearest contrast"
            * chosen
            + f". Q-values control the false discovery rate over {table['p'].count():,} tests (Benjamini and "
            f"Hochberg 1995). A word counts as changed if q <= 0.05 and its effect is above {CHANGE:g}"
            + ", beyond the difference that all words share" * (options.meanings and "shared" in table)
            + f". Reference: {_SOURCES}."
        )
    return " ".join(parts)
