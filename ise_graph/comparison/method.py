"""The paragraph that a paper's methods section needs, written from what was in fact done."""

from importlib.metadata import version

import pandas as pd

from ise_graph.comparison.contexts import REPEATED_TOKENS, Term
from ise_graph.comparison.contrast import Study
from ise_graph.comparison.design import Design
from ise_graph.comparison.measures import CHANGE, FEW_MENTIONS
from ise_graph.comparison.vectors import VECTOR_SIZE

_SOURCES = {
    "contexts": "Rodriguez, Spirling and Stewart (2023), Embedding regression: models for context-specific "
    "description and inference, American Political Science Review 117(4)",
    "vectors": "Levy and Goldberg (2014), Neural word embedding as implicit matrix factorization, NIPS",
    "flips": "Hemerik, Goeman and Finos (2020), Robust testing in generalized linear models by sign flipping "
    "score contributions, Journal of the Royal Statistical Society B 82(3)",
    "q": "Benjamini and Hochberg (1995), Controlling the false discovery rate, Journal of the Royal "
    "Statistical Society B 57(1)",
}


def method_paragraph(
    table: pd.DataFrame,
    study: Study,
    design: Design | None,
    term: Term | None,
    *,
    question: str,
    unit: str,
    shuffles: str,
    family: int,
) -> str:
    """``question`` says what was compared, and ``term`` is any of the terms, if they were named."""
    corpus, window = study.contexts.corpus, study.contexts.window
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn"))
    parts = [
        f"We compared {question}, in a corpus of {len(corpus):,} documents and {len(corpus.tokens):,} tokens "
        f"(without {len(corpus.tokenizer.stop_words):,} stop words), using ise-graph {version('ise-graph')} "
        f"({libraries}) with seed {study.seed}."
    ]
    cited = []
    if term and term.meanings:
        recipe = term.meanings.inventory.recipe
        parts.append(
            f"A word's mentions were clustered into meanings without regard to the groups (encoder "
            f"{recipe.encoder}, "
            f"threshold {recipe.threshold:g}, seed {recipe.seed}). The effect is a cosine distance between "
            "the groups' shares of the meanings, each divided by the root of its overall share, and is "
            "corrected for sampling noise. What that leaves to 1 is multiplied by the same distance between "
            f"the groups' mean encoder vectors and by {FEW_MENTIONS} / ({FEW_MENTIONS} + n), for n mentions, "
            f"and added. A word counts as changed if q <= 0.05 and its effect is above {CHANGE:g}."
        )
    else:
        cited += ["contexts", "vectors"]
        parts.append(
            f"As in embedding regression (Rodriguez et al. 2023), a group's use of a word is the mean "
            f"vector of the {2 * window} "
            f"tokens on each side of its mentions, weighted by 1 / distance; a run of {REPEATED_TOKENS} "
            f"tokens that occurs n times "
            f"weighs 1 / n. The vectors ({VECTOR_SIZE} dimensions) factorize positive pointwise mutual "
            f"information (Levy and "
            f"Goldberg 2014) in a window of {window}, without regard to the groups. The effect is a "
            f"cosine distance between the groups' "
            "means, corrected for sampling noise. It measures a difference in contexts, which need not be "
            "one in meaning. "
            "In the test, the difference that all words share was "
            f"{'discounted' if study.remove_shift else 'kept'}."
        )
    if design and design.described:
        parts.append(f"A linear model controlled for {' and '.join(design.described)}.")
    if table["p"].isna().all():
        parts.append("The groups were inferred from the same text, so no test was made.")
    else:
        cited += ["flips", "q"] if design else ["q"]
        test = (
            f"flipping the signs of the scores of {unit} (Hemerik et al. 2020)"
            if design
            else f"permuting {unit} between the groups"
        )
        parts.append(
            f"P-values come from {test}, {shuffles} times, and q-values control the false discovery rate "
            f"over "
            f"{max(family, table['p'].count()):,} tests (Benjamini and Hochberg 1995)."
        )
    if cited:
        parts.append(f"References: {'. '.join(_SOURCES[name] for name in cited)}.")
    return " ".join(parts)
