import io
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy.spatial.distance import cdist

import ise_graph as ise
from ise_graph.corpus.settings import Settings
from ise_graph.report.layout import PALETTE, lay_out
from ise_graph.report.plots.charts import plot_comparison, plot_loss, plot_trace
from ise_graph.report.plots.senses import plot_map
from ise_graph.runtime.errors import ExistsError, InputError, NotFoundError
from ise_graph.sense.network.vocabulary import Vocabulary

# Not every machine has a font for Chinese.
pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing from font")


def clustered(identities, words, size=12, spread=0.2):
    """Every word in every identity, near that identity's vector."""
    random = np.random.default_rng(0)
    sense_words, owners = np.divmod(np.arange(words * identities, dtype=np.int32), identities)
    counts = random.integers(1, 50, len(owners))
    labels = [
        [f"{kind}{row:03}" for row in range(count)] for kind, count in (("w", words), ("i", identities))
    ]
    names = Vocabulary(labels[0], np.bincount(sense_words, counts), labels[1], sense_words, owners, counts)
    centers = random.normal(size=(identities, size)).astype(np.float32)
    vectors = centers[owners] + spread * random.normal(size=(len(owners), size)).astype(np.float32)
    return ise.Embedding(names, vectors, vectors[:words], centers, Settings(ise.Tokenizer(), "topic", 5, 1))


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def test_the_map_keeps_near_senses_together_and_repeats_colors_far_apart():
    embedding = clustered(40, 6)
    chart = lay_out(embedding)
    owners = embedding.vocabulary.sense_identities[chart.rows]
    assert (owners[np.argsort(cdist(chart.points, chart.points))[:, 1]] == owners).mean() > 0.95
    centers, colors = np.array(list(chart.centers.values())), np.array(chart.colors)
    assert set(colors) == set(PALETTE)
    assert (colors[np.argsort(cdist(centers, centers))[:, 1]] != colors).all()


def test_the_map_shows_the_typical_senses_and_repeats_with_its_seed(embedding):
    chart = lay_out(embedding, identities=["航空"], per_identity=8)
    words = {"turn", "wings", "pilot", "angle", "roll", "steep", "runway", "glide"}
    assert set(embedding.vocabulary.table(chart.rows)["word"]) == words
    assert "1 of 3 identities" in chart.caption
    assert np.array_equal(lay_out(embedding).points, lay_out(embedding).points)


@given(st.integers(1, 3), st.integers(1, 4), st.integers(1, 3), st.sampled_from([0, 0.2]))
def test_even_a_degenerate_embedding_lies_in_the_unit_square(identities, words, size, spread):
    points = lay_out(clustered(identities, words, size, spread)).points
    assert points.shape == (identities * words, 2)
    assert ((points >= 0) & (points <= 1)).all()


def test_labels_do_not_overlap_or_leave_the_figure():
    figure = plot_map(clustered(10, 15), words=["w001"], size=(9, 6))
    figure.canvas.draw()
    boxes = [Text.get_window_extent(label) for label in figure.axes[0].texts]
    assert len(boxes) > 40
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_dollar_signs_and_markup_are_drawn_as_written(embedding):
    figure = plot_map(embedding, words="Bank")
    assert sum(text.startswith("bank · ") for text in texts(figure)) == 3
    assert "money $\\frac$" in texts(figure)
    image = io.BytesIO()
    figure.savefig(image, format="svg")
    assert ElementTree.fromstring(image.getvalue()).tag.endswith("svg")
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_letters_that_no_font_has_get_a_notice(monkeypatch, embedding, caplog):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    plot_map(embedding, per_identity=2)
    assert "No installed font has '空航'" in caplog.text


def test_a_comparison_fills_only_the_discoveries():
    table = pd.DataFrame(
        {"word": ["$\\x$", "b"], "effect": [0.5, 0.2], "low": 0, "high": 1, "q": [0.01, 0.3]}
    )
    table = table.assign(contexts_a=[["$\\y$"], []], contexts_b=[["z"] * 40, ["y"]])
    table.attrs = {"groups": ["$\\a$", "right"], "notes": ["Placebo: shuffled."]}
    figure = plot_comparison(table)
    figure.savefig(io.BytesIO())
    assert {"$\\x$", "$\\y$", "$\\a$", "right"} <= set(texts(figure))
    assert "Placebo: shuffled." in figure.get_supxlabel()
    assert [color[0] < 1 for color in figure.axes[0].collections[1].get_facecolors()] == [True, False]


def test_a_trace_and_the_loss_plot_their_values(labeled, embedding):
    table = ise.trace(labeled, "bank", meanings=False)
    figure = plot_trace(table)
    figure.savefig(io.BytesIO())
    assert np.array_equal(figure.axes[0].lines[0].get_ydata(), table["effect"], equal_nan=True)
    assert "\n".join(table["contexts"][0][:3]) in texts(figure)
    table = ise.trace(labeled, "bank", encoder="corpus").assign(meanings=[["bank (shore, river)"] * 3] * 3)
    assert texts(plot_trace(table)).count("100% shore") == 3
    assert list(plot_loss(embedding).axes[0].lines[0].get_ydata()) == embedding.training["loss"]


def test_a_comparison_of_all_groups_and_one_over_time_are_drawn_too(labeled):
    table = ise.compare(labeled, word="bank", meanings=False)
    assert {"stands out", table["farthest"][0]} <= set(texts(plot_comparison(table)))
    table = ise.compare(labeled, "航空", words=["bank"], over="year", step=20, meanings=False)
    figure = plot_trace(table)
    assert "bank, 航空" in texts(figure)
    assert np.array_equal(figure.axes[0].lines[0].get_ydata(), table["effect"], equal_nan=True)
    with pytest.raises(InputError, match="one word"):
        plot_trace(pd.concat([table, table.assign(word="pilot")]))


def test_what_cannot_be_plotted_is_refused_clearly(embedding):
    with pytest.raises(NotFoundError, match="Did you mean 'bank'"):
        plot_map(embedding, words="banks")
    with pytest.raises(NotFoundError, match="no identity"):
        plot_map(embedding, identities=["sea"])
    with pytest.raises(InputError, match=r"graph\.compare"):
        plot_comparison(embedding.senses("bank"))
    with pytest.raises(InputError, match="no loss"):
        plot_loss(clustered(1, 1))
    for plot in (plot_map, plot_loss):
        with pytest.raises(InputError, match=r"ise\.train"):
            plot(embedding.vocabulary)
    with pytest.raises(InputError, match=r"ise\.meanings"):
        ise.plot_meanings(embedding)
    with pytest.raises(InputError, match="one matplotlib Axes"):
        plot_loss(embedding, ax=Figure())


def test_shares_are_bars_by_group_and_lines_over_time(labeled):
    table = ise.meanings(labeled, "bank", encoder="corpus")
    figure = ise.plot_meanings(table)
    shares = [[share["share"] for share in groups] for groups in table["shares"]]
    assert [[bar.get_width() for bar in bars] for bars in figure.axes[0].containers[1::2]] == [
        pytest.approx(row) for row in shares
    ]
    assert "money $\\frac$ (40)" in texts(figure)
    assert "Encoder: corpus" in figure.get_supxlabel().replace("\n", " ")

    table = ise.meanings(labeled, "bank", by="year", step=10, encoder="corpus")
    lines = ise.plot_meanings(table).axes[0].lines
    assert [list(line.get_ydata()) for line in lines] == [
        [share["share"] for share in row] for row in table["shares"]
    ]


def test_every_plot_draws_on_given_axes_and_is_saved_in_one_call(labeled, embedding, tmp_path):
    figure = Figure((12, 12))
    plots = {
        plot_map: embedding,
        plot_loss: embedding,
        plot_comparison: ise.compare(labeled, "money $\\frac$", "航空", encoder="corpus"),
        plot_trace: ise.trace(labeled, "bank", encoder="corpus"),
        ise.plot_meanings: ise.meanings(labeled, "bank", encoder="corpus"),
    }
    for (plot, source), ax in zip(plots.items(), figure.subplots(3, 2).flat, strict=False):
        assert plot(source, ax=ax) is figure
        assert ax.has_data()
    assert len(figure.axes) == 6
    ise.save_figure(figure, tmp_path / "all.SVG")
    assert ElementTree.parse(tmp_path / "all.SVG").getroot().tag.endswith("svg")
    with pytest.raises(ExistsError):
        ise.save_figure(figure, tmp_path / "all.SVG")
    with pytest.raises(InputError, match=r"\.pdf"):
        ise.save_figure(figure, tmp_path / "all.docx")


def test_without_matplotlib_every_plot_says_what_to_install():
    program = """
import sys; sys.modules["matplotlib"] = None
import ise_graph as ise
for name in [name for name in ise.__all__ if name.startswith("plot_")] + ["save_figure"]:
    plot = getattr(ise, name)
    try:
        plot(None)
    except ise.IseError as error:
        print(error)
"""
    lines = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert len(lines) == 8
    assert all('pip install ".[plots]"' in line for line in lines)
