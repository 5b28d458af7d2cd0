"""The report in a browser."""

import re
from itertools import combinations
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from PIL import Image

import ise_graph as ise
from tests.report.pages import GROUPS, MARKUP, SUBJECTS, unpacked

expect = pytest.importorskip("playwright.sync_api").expect

VIEWS = [
    "#comparison",
    "#overview",
    "#word=bank&numbers=year&group=航空&meaning=1",
    "#map&word=bank",
    "#about",
]
LABEL_BOXES = """() => [...document.querySelectorAll("#plane :is(.words text, g rect)")]
    .map((node) => node.getBBox()).map(({ x, y, width, height }) => [x, y, x + width, y + height])"""
# Moves the mouse to each dot's center, and says which word the tooltip names there.
HOVERED = """() => [...document.querySelectorAll("#plane .dots circle")].map((dot) => {
    const { x, y, width } = dot.getBoundingClientRect();
    const center = { clientX: x + width / 2, clientY: y + width / 2, bubbles: true };
    dot.dispatchEvent(new PointerEvent("pointermove", center));
    return document.querySelector("#tooltip b").textContent;
})"""


def look_up(page, word):
    page.fill("#search", word)
    page.press("#search", "Enter")


def in_view(locator):
    expect(locator).to_be_in_viewport(ratio=0.99)


def test_the_first_screen_says_what_the_texts_are_and_shows_a_words_meanings(visit):
    page = visit()
    expect(page.locator("#about")).to_contain_text("123 texts, from 1950 to 2001")
    expect(page.locator("#about")).to_contain_text("3 groups")
    expect(page.locator("h2").first).to_have_text("“bank” has 3 meanings here")
    expect(page.locator(".meanings mark")).to_have_text(["Bank"] * 3)
    assert set(page.locator(".division:not(.time) .bars bdi").all_text_contents()) == set(SUBJECTS)
    in_view(page.locator(".meanings"))
    in_view(page.locator(".bars").first)


def test_a_share_opens_its_sentences_and_the_numbers_are_those_of_meanings(visit, labeled):
    page = visit("#word=bank")
    page.locator(".bars > div", has_text="航空").locator("a").first.click()
    page.reload()
    expect(page.locator("#behind")).to_contain_text("40 of 40 mentions, or 100% (95% interval: 91 to 100%)")
    expect(page.locator("#behind cite")).to_have_text([re.compile("<u>航空")] * 3)

    page.locator(".time").get_by_text("Show the numbers").click()
    table = ise.meanings(labeled, "bank", by="year", step=5, encoder="corpus")
    shares = [[share["share"] for share in period] for period in zip(*table["shares"], strict=True)]
    cells = page.locator(".time td").all_text_contents()
    assert [int(cell.split("%")[0]) for cell in cells] == pytest.approx(
        [100 * s for row in shares for s in row], abs=0.51
    )
    expect(page.locator(".time th[scope]").first).to_have_text("1950–1954")


def test_a_word_has_the_senses_that_the_graph_knows(visit, graph):
    page = visit()
    look_up(page, " BANK ")
    assert page.url.endswith("#word=bank")
    expect(page.locator(".sense")).to_have_count(3)
    for sense in graph.senses("bank").itertuples():
        card = page.locator(".sense", has=page.locator("header", has_text=sense.identity))
        contexts, nearest = (text.split(", ") for text in card.locator("dd").all_text_contents())
        assert (set(contexts), set(nearest)) == (set(sense.contexts), set(sense.nearest))
        assert card.locator("mark").all_text_contents() == ["Bank", "Bank"]
        assert all(sense.identity in source for source in card.locator("cite").all_text_contents())


def test_a_word_without_an_answer_gets_the_reason(visit):
    page = visit()
    for typed, reason in {
        "the": "stop word",
        "toString": "not in the vocabulary",
        "payload": "no meanings for",
    }.items():
        look_up(page, typed)
        expect(page.locator("#view")).to_contain_text(reason)
    look_up(page, "mortgege")
    page.locator("#view .choices a").first.click()
    expect(page.locator("h2").first).to_contain_text("mortgage")
    page.fill("#search", "her")
    page.press("#search", "ArrowDown")
    page.keyboard.press("Enter")
    assert page.url.endswith("#word=heron")
    page.click("nav [href='#comparison']")
    page.fill("#filter", "pilot")
    expect(page.locator("#untested")).to_contain_text(f"It has 0 in {GROUPS[0]} and 0 in {GROUPS[1]}")


def test_markup_in_documents_labels_and_names_stays_text(visit, report, graph):
    page = visit("#word=payload")
    expect(page.locator(".sense blockquote").first).to_contain_text("</script><script>window.ran=1</script>")
    expect(page.locator("h1")).to_have_text(graph.name)
    for address in (
        "#overview",
        "#comparison",
        "#map",
        f"#word={MARKUP}",
        f"#comparison&filter={MARKUP}",
        "#__proto__",
        "#word=%",
    ):
        page.goto(report.as_uri() + address)
        assert page.evaluate("[window.ran, document.scripts.length]") == [None, 2]
        assert page.locator("i, u, img").count() == 0
    expect(page.locator("#legend")).to_contain_text("<i>nature</i>")
    assert not re.search(rb"https?://", report.read_bytes())


def test_a_comparison_sorts_by_what_it_shows_and_switches_pairs(visit, graph):
    page, table = visit("#comparison"), graph.compare(*GROUPS)
    words = page.locator("#words tbody th")
    assert words.all_text_contents() == table["word"].head(15).tolist()
    expect(page.locator("#verdict")).to_contain_text(f"{(table['q'] <= 0.05).sum()} of {len(table)} words")
    for descending in (True, False):
        page.get_by_role("button", name="effect").press("Enter")
        effects = [float(text) for text in page.locator(".effect").all_text_contents()]
        assert effects == sorted(effects, reverse=descending)
        expect(page.get_by_role("button", name="effect")).to_be_focused()
    page.fill("#filter", "bank")
    expect(page.locator("#words mark")).to_have_text(["Bank", "Bank"])
    page.fill("#filter", "")
    row = table.loc[table["log2_ratio"].abs().idxmax()]
    expect(
        page.locator("tr", has=page.locator("th", has_text=row["word"])).locator(".frequency")
    ).to_contain_text(f"as frequent in {GROUPS[int(row['log2_ratio'] < 0)]}")

    page.select_option("#pair", label=f"{GROUPS[0]} and 航空")
    page.reload()
    expect(page.locator("h2").first).to_contain_text("航空")
    colors = "(dots) => Object.fromEntries(dots.map((dot) => [dot.textContent, dot.getAttribute('style')]))"
    compared = page.locator("#words .dot").evaluate_all(colors)
    page.click("nav [href='#map']")
    assert len(compared) == 2
    assert compared.items() <= page.locator("#legend .dot").evaluate_all(colors).items()


def test_back_returns_to_the_same_row_and_the_keyboard_keeps_its_place(visit):
    page = visit("#comparison&sort=word")
    page.keyboard.press("Tab")
    expect(page.locator("#search")).to_be_focused()
    link = page.locator("#words tbody th a").last
    link.focus()
    word, place = link.text_content(), link.bounding_box()
    assert page.evaluate("scrollY") > 0
    page.keyboard.press("Enter")
    assert unquote(page.url).endswith(f"#word={word}")
    expect(page.locator("h2").first).to_be_focused()
    page.go_back()
    expect(link).to_be_focused()
    assert link.bounding_box() == pytest.approx(place, abs=1)
    in_view(visit(f"#{page.url.partition('#')[2]}").locator("tr.current th"))


def test_the_map_hovers_picks_zooms_and_filters(visit, report):
    page = visit("#map")
    assert page.evaluate(HOVERED) == [point[0] for point in unpacked(report.read_bytes())["points"]]
    label = page.locator("#plane .words text").first
    word, box = label.text_content(), label.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert unquote(page.url).endswith(f"#map&word={word}")
    expect(page.locator("#picked h3")).to_contain_text(word)

    dot = page.locator("#plane .dots circle").last
    before = dot.get_attribute("cx")
    page.mouse.wheel(0, -400)
    expect(dot).not_to_have_attribute("cx", before)
    page.click("#fit")
    expect(dot).to_have_attribute("cx", before)

    page.locator("#legend button", has_text="航空").click()
    page.reload()
    expect(page.locator("#plane .heading")).to_have_text(["航空"])
    words = set(page.locator("#plane .words text").all_text_contents())
    assert words & {"pilot", "wings", "runway", "glide"}
    assert not words & {"loan", "credit", "river", "heron"}


def test_the_maps_labels_do_not_overlap_and_its_view_is_saved(visit):
    page, saved = visit("#map&word=bank"), {}
    expect(page.locator("#plane .mark")).to_have_count(3)
    boxes = page.evaluate(LABEL_BOXES)
    assert len(boxes) > 20
    for a, b in combinations(boxes, 2):
        assert min(a[2], b[2]) <= max(a[0], b[0]) or min(a[3], b[3]) <= max(a[1], b[1]) + 1
    for kind in ("png", "svg"):
        with page.expect_download() as download:
            page.click(f"#save-{kind}")
        saved[kind] = download.value.path()
    assert len(Image.open(saved["png"]).getcolors(1 << 24)) > 50
    assert "<i>nature</i>" in ElementTree.parse(saved["svg"]).getroot().itertext()


def test_on_a_phone_all_fits_a_swipe_scrolls_and_a_pinch_zooms(visit, report):
    page = visit(phone=True)
    for address in VIEWS:
        page.goto(report.as_uri() + address)
        assert page.evaluate("document.documentElement.scrollWidth") == 390, address
    page.goto(report.as_uri() + "#map&word=bank")
    in_view(page.locator("#search"))
    touch = page.context.new_cdp_session(page)

    def slide(*fingers):
        for step in range(5):
            points = [
                {"id": n, "x": x + step * dx, "y": y + step * dy} for n, (x, y, dx, dy) in enumerate(fingers)
            ]
            touch.send(
                "Input.dispatchTouchEvent",
                {"type": "touchMove" if step else "touchStart", "touchPoints": points},
            )
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    width = page.locator("#plane .dots").bounding_box()["width"]
    slide((170, 400, -20, 0), (220, 400, 20, 0))
    page.wait_for_function(
        "(width) => document.querySelector('.dots').getBBox().width > 2 * width", arg=width
    )
    slide((200, 500, 0, -40))
    page.wait_for_function("() => scrollY > 50")


@pytest.mark.slow
@pytest.mark.parametrize("phone", [False, True])
def test_every_view_passes_an_accessibility_check(visit, report, phone):
    axe, page = pytest.importorskip("axe_playwright_python.sync_playwright").Axe(), visit(phone=phone)
    for address in VIEWS[:1] if phone else VIEWS:
        page.goto(report.as_uri() + address)
        results = axe.run(page)
        assert not results.violations_count, f"{address}\n{results.generate_report()}"


def test_the_run_opens_by_its_address(visit, embedding):
    page = visit("#run")
    expect(page.locator("#settings")).to_contain_text(f"samples{embedding.training['samples']:,}")
    expect(page.locator("#settings")).to_be_in_viewport()
    page.wait_for_function("() => document.querySelector('#loss').naturalWidth > 0")
    expect(page.locator("#stale")).to_be_hidden()


def test_texts_that_changed_since_their_run_are_flagged(visit, labeled, embedding, tmp_path):
    options = {"embedding": embedding, "words": "pilot", "compare": False, "encoder": "corpus"}
    ise.write_report(labeled.select(range(60)), tmp_path / "r.html", **options)
    page = visit(path=tmp_path / "r.html")
    expect(page.locator("#stale")).to_be_visible()
    expect(page.locator(".sense header")).to_contain_text("航空")
    expect(page.locator("blockquote")).to_have_count(0)


def test_a_corpus_too_small_to_compare_still_gets_a_report(visit, tmp_path):
    labeled = ise.recognize(ise.read(["red fish red fish", "blue fish"], label=["a", "b"]))
    ise.write_report(labeled, tmp_path / "r.html", words="fish", encoder="corpus")
    page = visit(path=tmp_path / "r.html")
    expect(page.locator("h2").first).to_have_text("“fish” has one meaning here")
    page.click("nav [href='#comparison']")
    expect(page.locator("#view")).to_contain_text("There is no comparison")
