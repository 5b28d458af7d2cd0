import base64
import gzip
import json
import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

import ise_graph as ise
from ise_graph.cli.main import run
from ise_graph.report import content, entries, page

GROUPS = ("money $\\frac$", "<i>nature</i>")
LABEL_BOXES = """() => [...document.querySelectorAll("#map .words text, #map .heading rect, #map .mark rect")]
    .map((node) => node.getBBox()).map(({ x, y, width, height }) => [x, y, x + width, y + height])"""


def unpacked(html):
    return json.loads(gzip.decompress(base64.b64decode(re.search(rb'octet-stream">([^<]*)', html)[1])))


@pytest.fixture(scope="module")
def report(graph, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    assert run(["report", graph.name, "-o", str(path), "--compare", *GROUPS]) == 0
    return path


def test_a_search_shows_what_the_graph_knows_and_marks_the_map(visit, report, graph):
    opened = visit(report)
    opened.fill("#search", " BANK ")
    senses = graph.senses("bank")
    expect(opened.locator(".sense")).to_have_count(3)
    expect(opened.locator("#map .mark")).to_have_count(3)
    for sense in senses.itertuples():
        card = opened.locator(".sense", has=opened.locator("h3", has_text=sense.identity))
        contexts, nearest = (text.split(", ") for text in card.locator("dd").all_text_contents())
        assert (set(contexts), set(nearest)) == (set(sense.contexts), set(sense.nearest))
        assert card.locator("mark").all_text_contents() == ["Bank", "Bank"]
        assert all(sense.identity in source for source in card.locator("cite").all_text_contents())
    opened.locator(".sense dd button").first.click()
    expect(opened.locator("#search")).not_to_have_value(" BANK ")
    opened.fill("#search", "mortg")
    opened.press("#search", "Enter")
    expect(opened.locator("#result h2")).to_contain_text("mortgage")
    opened.fill("#search", "toString")
    expect(opened.locator("#result")).to_contain_text("not in the vocabulary")
    expect(opened.locator("#map .mark")).to_have_count(0)


def test_markup_in_documents_labels_and_names_stays_text(visit, report, graph):
    opened = visit(report)
    opened.fill("#search", "payload")
    expect(opened.locator(".sense blockquote").first).to_contain_text(
        "</script><script>window.ran=1</script>"
    )
    expect(opened.locator("h1")).to_have_text(graph.name)
    expect(opened.locator("#legend")).to_contain_text("<i>nature</i>")
    assert opened.evaluate("[window.ran, document.scripts.length]") == [None, 2]
    assert opened.locator("i, u, img:not(#loss)").count() == 0
    assert not re.search(rb"https?://", report.read_bytes())


def test_the_map_hovers_picks_zooms_and_filters(visit, report):
    opened = visit(report)
    label = opened.locator("#map .words text").first
    word, box = label.text_content(), label.bounding_box()
    opened.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(opened.locator("#tooltip b")).to_have_text(word)
    opened.mouse.down()
    opened.mouse.up()
    expect(opened.locator("#search")).to_have_value(word)

    dot = opened.locator("#map .dots circle").last
    before = dot.get_attribute("cx")
    opened.mouse.wheel(0, -400)
    expect(dot).not_to_have_attribute("cx", before)
    opened.click("#fit")
    expect(dot).to_have_attribute("cx", before)

    opened.locator("#legend button", has_text="航空").click()
    expect(opened.locator("#map .heading")).to_have_text(["航空"])
    words = set(opened.locator("#map .words text").all_text_contents())
    assert words & {"pilot", "wings", "runway", "glide"}
    assert not words & {"loan", "credit", "river", "heron"}


def test_labels_do_not_overlap(visit, report):
    opened = visit(report)
    opened.fill("#search", "bank")
    boxes = opened.evaluate(LABEL_BOXES)
    assert len(boxes) > 20
    for a, b in combinations(boxes, 2):
        assert min(a[2], b[2]) <= max(a[0], b[0]) or min(a[3], b[3]) <= max(a[1], b[1]) + 1


def test_the_view_saves_as_png_and_svg(visit, report):
    opened, saved = visit(report), {}
    for kind in ("png", "svg"):
        with opened.expect_download() as download:
            opened.click(f"#save-{kind}")
        saved[kind] = download.value.path()
    assert len(Image.open(saved["png"]).getcolors(1 << 24)) > 50
    assert "<i>nature</i>" in ElementTree.parse(saved["svg"]).getroot().itertext()


def test_the_comparison_and_the_run_are_those_of_the_graph(visit, report, graph, embedding):
    opened, table = visit(report), graph.compare(*GROUPS)
    first = opened.locator("#comparison tbody td:first-child")
    assert first.all_text_contents() == table["word"].head(15).tolist()
    expect(opened.locator("#verdict")).to_contain_text(f"{(table['q'] <= 0.05).sum()} of {len(table)} words")
    opened.locator("#comparison th button", has_text="word").click()
    assert first.first.text_content() == min(table["word"])
    opened.fill("#filter", "bank")
    expect(first).to_have_text(["bank"])
    assert opened.locator("#comparison mark").all_text_contents() == ["Bank", "Bank"]
    expect(opened.locator("#settings")).to_contain_text(f"samples{embedding.training['samples']:,}")
    assert opened.evaluate("document.querySelector('#loss').naturalWidth") > 0
    expect(opened.locator("#stale")).to_be_hidden()


def test_without_quotes_no_passage_or_document_id_is_in_the_file(graph, tmp_path):
    ise.write_report(graph, tmp_path / "r.html", quotes=False)
    data = unpacked((tmp_path / "r.html").read_bytes())
    assert "two largest of 3" in data["comparison"]["notes"][-1]
    assert not re.search("Bank|<u>|<script", json.dumps(data))


def test_a_report_too_large_drops_rare_words_and_says_so(labeled, embedding, monkeypatch):
    monkeypatch.setattr("ise_graph.report.layout._FEWEST_POINTS", 0)
    monkeypatch.setattr("ise_graph.report.layout._PAPER_SENSES", 2)
    network = ise.build_network(labeled)
    whole = content.gather("c", embedding, network, labeled, None)
    monkeypatch.setattr(page, "MOST_BYTES", len(page.render(whole)) - 2000)
    html = page.render(whole)
    kept = [entry["word"] for entry in unpacked(html)["entries"]]
    assert len(html) <= page.MOST_BYTES
    assert {point[0] for point in whole["points"]} <= set(kept)
    assert f"knows {len(kept)} of {len(embedding.vocabulary.words)} words" in unpacked(html)["omissions"][1]

    monkeypatch.setattr(entries, "MOST_SENSES", 20)
    fewer = content.gather("c", embedding, network, labeled, None)["entries"]
    assert 17 < sum(len(sense) > 2 for entry in fewer for sense in entry["senses"]) <= 20


def test_a_graph_that_changed_since_its_run_is_flagged(visit, labeled, embedding, tmp_path):
    fewer = labeled.select(range(60))
    gathered = content.gather("c", embedding, ise.build_network(fewer), fewer, None, ["pilot"])
    (tmp_path / "r.html").write_bytes(page.render(gathered))
    opened = visit(tmp_path / "r.html")
    expect(opened.locator("#stale")).to_be_visible()
    expect(opened.locator(".sense h3")).to_contain_text("航空")
    expect(opened.locator("blockquote")).to_have_count(0)


def test_a_corpus_too_small_to_compare_still_gets_a_report(visit, db, name, tmp_path):
    graph = db.load(name, ise.recognize(ise.read(["red fish red fish", "blue fish"], label=["a", "b"])))
    graph.publish(ise.train(graph.export(), vector_size=4, samples=1000, workers=1))
    ise.write_report(graph, tmp_path / "r.html", words="fish")
    opened = visit(tmp_path / "r.html")
    expect(opened.locator(".sense")).to_have_count(2)
    expect(opened.locator("#omitted")).to_contain_text("There is no comparison")
