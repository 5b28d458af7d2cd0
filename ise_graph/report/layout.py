"""The map of the paper's Figure 3: which senses it shows, where, and in what color."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.special import kl_div
from scipy.stats import rankdata
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from ise_graph.corpus.identities import NON_POLAR, UNLABELED
from ise_graph.runtime import progress
from ise_graph.runtime.errors import require_count
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network.vocabulary import NEIGHBOR_MIN_COUNT, Vocabulary

# Each is dark enough to be text on white. The first few also differ for color-blind readers.
PALETTE = (
    *("#1f66b3", "#cf4420", "#12855f", "#8e44ad", "#a87400", "#c7307d", "#0b8499", "#7a4b2a", "#5f7f0c"),
    *("#33379b", "#9c1c2e", "#d06a00", "#1d5c45", "#6c6fd6", "#6b2366", "#3d8fd1", "#cc5c6c", "#3b9435"),
    *("#3e5468", "#7d7336"),
)
# Meanings have lighter colors of their own, so that none is taken for a group. Dark text can stand on each.
MEANING_COLORS = ("#7dbbe6", "#f2b04e", "#63c6a5", "#dfa0c6", "#e8dc6b", "#b3a6ea", "#ee9480", "#b4bec8")
GRAY = "#737a84"
MARKED_SENSES = 6  # of one word

_PAPER_SENSES = 50  # of each identity
_FEWEST_POINTS, _MOST_POINTS = 500, 3_000
_MOST_IDENTITIES = 300
_FEWEST_FOR_TSNE = 10
_NOT_A_WORD = re.compile(r"^[a-z]$|\d")


@dataclass(frozen=True)
class SenseMap:
    """Sense ``rows[p]`` lies at ``points[p]``, within the unit square. The first most deserve a label.

    ``colors`` has one for each identity, and ``centers`` the place of each identity on the map.
    """

    rows: NDArray[np.int64]
    points: NDArray[np.float64]
    colors: list[str]
    centers: dict[int, NDArray[np.float64]]
    caption: str


def lay_out(
    embedding: Embedding,
    marked: Sequence[int] = (),
    identities: Sequence[str] | None = None,
    per_identity: int | None = None,
    seed: int = 1,
) -> SenseMap:
    """Project each identity's most typical senses, and the ``marked`` ones, by t-SNE."""
    require_count("seed", seed, 0)
    names = embedding.vocabulary
    sizes = np.bincount(names.sense_identities, names.sense_counts, len(names.identities))
    shown = np.argsort(-sizes, kind="stable")[:_MOST_IDENTITIES].tolist()
    if identities:
        shown = sorted({names.identity_row(str(identity)) for identity in identities})
    if per_identity is None:
        per_identity = min(max(_PAPER_SENSES, _FEWEST_POINTS // len(shown)), _MOST_POINTS // len(shown) or 1)
    require_count("per_identity", per_identity)

    rows = np.array(list(dict.fromkeys([*marked, *_typical(names, sizes, shown, per_identity)])), np.int64)
    points, method = _project(normalize(embedding.vectors[rows]), seed)
    owners = names.sense_identities[rows]
    centers = {int(owner): _densest(points[owners == owner]) for owner in np.unique(owners)}
    which = "each identity" if len(shown) == len(sizes) else f"{len(shown):,} of {len(sizes):,} identities"
    caption = (
        f"{method} of {len(rows):,} of {len(names):,} senses: up to {per_identity:,} typical of {which}. "
        "Near points have similar vectors; long distances mean little. Training pulls each sense toward its "
        "identity, so identities separate by construction."
    )
    return SenseMap(rows, points, _colors(names.identities, centers), centers, caption)


def meaning_color(number: int) -> str:
    """By its number, so that a meaning has one color in every figure and in the report."""
    return MEANING_COLORS[(number - 1) % len(MEANING_COLORS)]


def marked_senses(embedding: Embedding, word: str, identities: Sequence[str] | None = None) -> list[int]:
    """A word's commonest senses, without those too rare to be placed well unless it has no others."""
    names = embedding.vocabulary
    rows = names.sense_rows(embedding.settings.tokenizer.normalize(word))
    if identities:
        rows = rows[np.isin(names.sense_identities[rows], [names.identity_row(str(i)) for i in identities])]
    rows = rows[np.argsort(-names.sense_counts[rows], kind="stable")][:MARKED_SENSES]
    return rows[names.sense_counts[rows] >= NEIGHBOR_MIN_COUNT].tolist() or rows.tolist()


def _typical(names: Vocabulary, sizes: NDArray[np.number], shown: Sequence[int], limit: int) -> list[int]:
    """Every identity's best sense, then every identity's second best, and so on.

    Counts alone would fill each identity with the same common words, so they are scored against the word's
    rate in the corpus, as in the `typical` query. Numbers and lone letters come last.
    """
    expected = names.word_counts[names.sense_words] * sizes[names.sense_identities] / sizes.sum()
    scores = kl_div(names.sense_counts, expected) * np.sign(names.sense_counts - expected)
    rare = names.sense_counts < NEIGHBOR_MIN_COUNT
    odd = np.array([bool(_NOT_A_WORD.search(word)) for word in names.words])[names.sense_words]
    order = np.lexsort((-names.sense_counts, -scores.round(6), odd, rare, names.sense_identities))
    owners = names.sense_identities[order]
    ranks = np.arange(len(order)) - np.searchsorted(owners, owners)
    kept = (ranks < limit) & np.isin(owners, shown)
    return order[kept][np.argsort(ranks[kept], kind="stable")].tolist()


def _project(vectors: NDArray[np.float32], seed: int) -> tuple[NDArray[np.float64], str]:
    points, method = _principal(vectors), "PCA"
    if len(vectors) >= _FEWEST_FOR_TSNE and points.any():
        start = points / points[:, 0].std() * 1e-4
        perplexity = min(10, (len(vectors) - 1) / 3)
        # A low perplexity and little exaggeration, or each identity shrinks to a knot too small to label.
        tsne = TSNE(
            perplexity=perplexity, init=start, early_exaggeration=4, max_iter=500, random_state=seed % 2**32
        )
        with progress.task("Drawing the map"):
            points, method = _principal(tsne.fit_transform(vectors)), "t-SNE"
        # Halfway to their ranks, the points keep their order and leave less of the page empty.
        points = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9) + rankdata(
            points, axis=0
        ) / len(points)
    extent = np.ptp(points, axis=0)
    return np.divide(
        points - points.min(axis=0), extent, out=np.full_like(points, 0.5), where=extent > 0
    ), method


def _principal(vectors: NDArray[np.floating]) -> NDArray[np.float64]:
    """The two widest directions, the wider first, as a screen is wide."""
    centered = np.asarray(vectors, float) - vectors.mean(axis=0, dtype=float)
    axes = np.linalg.svd(centered, full_matrices=False)[2][:2]
    return np.pad(centered @ axes.T, ((0, 0), (0, 2 - len(axes)))).round(9)


def _densest(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The point nearest to half of the others. The mean of a split identity would lie on another."""
    return points[np.argmin(np.median(cdist(points, points), axis=1))]


def _colors(identities: Sequence[str], centers: dict[int, NDArray[np.float64]]) -> list[str]:
    """In order while the palette lasts. After that, each takes the color that lies farthest away."""
    colored = [row for row, name in enumerate(identities) if name not in (NON_POLAR, UNLABELED)]
    colored.sort(key=lambda row: row not in centers and len(identities) > len(PALETTE))
    if [identities[row].lower()[:3] for row in colored] == ["neg", "pos"]:
        colored.reverse()  # red for praise would mislead
    chosen: dict[int, int] = {}
    nearest = np.full((len(identities), len(PALETTE)), np.inf)
    mapped, places = list(centers), np.array(list(centers.values()))
    for turn, row in enumerate(colored):
        chosen[row] = (
            int(np.argmax(nearest[row])) if row in centers and turn >= len(PALETTE) else turn % len(PALETTE)
        )
        if row in centers:
            distances = np.linalg.norm(places - centers[row], axis=1)
            nearest[mapped, chosen[row]] = np.minimum(nearest[mapped, chosen[row]], distances)
    return [PALETTE[chosen[row]] if row in chosen else GRAY for row in range(len(identities))]
