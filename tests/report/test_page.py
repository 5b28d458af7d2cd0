"""The report in a browser."""

import re
from itertools import combinations
from urllib.parse import quote, unquote, urlencode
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
    "#groups&a=航空&b=<i>nature</i>",
    "#time",
    "#map&word=bank",
    "#about",
]
LABEL_BOXES = """() => [...document.querySelectorAll("#plane :is(.words text, g rect)")]
    .map((node) => node.getBBox()).map(({ x, y, width, height }) => [x, y, x + width, y + height])"""
# Moves the mouse to the middle and the ends of each label, and lists where the tooltip names another word.
MISNAMED = """() => [...document.querySelectorAll("#plane .words text")].flatMap((label) => {
    const { x, y, width, height } = label.getBoundingClientRect();
    return [0.05, 0.25, 0.5, 0.75, 0.95].map((part) => {
        const place = { clientX: x + part * width, clientY: y + height / 2, bubbles: true };
        label.dispatchEvent(new PointerEvent("pointermove", place));
        return [label.textContent, document.querySelector("#tooltip b").textContent];
    });
}).filter(([label, named]) => label !== named)"""


def look_up(page, word):
    page.fill("#search", word)
    page.press("#search", "Enter")


def in_view(locator):
    expect(locator).to_be_in_viewport(ratio=0.99)


def pair_address(a, b, view="comparison"):
    return f"#{view}&{urlencode({'a': a, 'b': b}, quote_via=quote)}"


def test_the_first_screen_says_what_the_texts_are_and_what_differs(visit, plain_report, labeled):
    page, table = visit(path=plain_report), ise.compare(labeled, encoder="corpus")
    expect(page.locator("#about")).to_contain_text("123 texts, from 1950 to 2001")
    expect(page.locator("#about")).to_contain_text("3 groups")
    expect(page.locator("h2").first).to_have_text("Words that the groups mean differently")
    card = page.locator(".cards li").first
    first = table.set_index("word").loc[card.locator("h3").text_content()]
    in_view(card)
    assert (first["changed"], first["kind"]) == (True, "meaning")
    expect(card.locator("mark")).to_have_text([first.name] * 2)
    expect(card.locator("p").first).to_contain_text(re.compile(rf"^{re.escape(first['farthest'])}: .*\d%"))


def test_a_word_that_was_asked_for_opens_the_page(visit):
    page = visit()
    expect(page.locator("h2").first).to_have_text("“bank” has 3 meanings here")
    expect(page.locator(".meanings mark")).to_have_text(["Bank"] * 6)
    assert set(page.locator(".division:not(.time) .bars bdi").all_text_contents()) == set(SUBJECTS)
    in_view(page.locator(".bars").first)


def test_a_share_opens_its_sentences_and_the_numbers_are_those_of_meanings(visit, labeled):
    page = visit("#word=bank")
    page.locator(".bars > div", has_text="航空").locator("a").first.click()
    page.reload()
    expect(page.locator("#behind")).to_contain_text("40 of 40 mentions, or 100% (95% interval: 91 to 100%)")
    assert {source[:5] for source in page.locator("#behind cite").all_text_contents()} == {"<u>航空"}
    page.keyboard.press("Escape")
    expect(page.locator("#behind")).to_have_count(0)
    expect(page.locator(".bars > div", has_text="航空").locator("a").first).to_be_focused()

    page.locator(".time").get_by_text("Show the numbers").click()
    table = ise.meanings(labeled, "bank", by="year", step=5, encoder="corpus")
    shares = [[share["share"] for share in period] for period in zip(*table["shares"], strict=True)]
    cells = page.locator(".time td").all_text_contents()
    assert [int(cell.split("%")[0]) for cell in cells] == pytest.approx(
        [100 * s for row in shares for s in row], abs=0.51
    )
    expect(page.locator(".time th[scope]").first).to_have_text("1950–1954")


def test_thin_shares_have_labels_and_sources_are_whole(visit, tmp_path, labeled):
    """One text in ten of the first group is about the second's subject."""
    folder, documents = "a/long/path/" * 6, labeled.corpus.documents
    moved = [
        ise.Document(folder + d.id, d.text, documents[0].labels if 41 <= row < 45 else d.labels)
        for row, d in enumerate(documents)
    ]
    corpus = ise.Corpus.from_documents(moved, labeled.corpus.tokenizer)
    ise.write_report(ise.recognize(corpus), tmp_path / "r.html", encoder="corpus", compare=False)
    page = visit("#word=bank", tmp_path / "r.html")
    page.locator(".bars > div", has_text=GROUPS[0]).get_by_role("link", name=re.compile(" 9%")).click()
    expect(page.locator("#behind")).to_contain_text("4 of 44 mentions")
    expect(page.locator("#behind cite").first).to_contain_text(f"{folder}<u>{GROUPS[1]}")


def test_a_word_has_the_senses_that_the_graph_knows(visit, graph):
    page = visit()
    look_up(page, " BANK ")
    assert page.url.endswith("#word=bank")
    expect(page.locator(".sense")).to_have_count(3)
    for sense in graph.senses("bank").itertuples():
        card = page.locator(".sense", has=page.locator("header", has_text=sense.identity))
        contexts, nearest = (text.split(", ") for text in card.locator("dd").all_text_contents())
        assert (set(contexts), set(nearest)) == (set(sense.contexts), set(sense.nearest))
        assert card.locator("mark").all_text_contents() == ["Bank"]
        assert all(sense.identity in source for source in card.locator("cite").all_text_contents())


def test_a_word_without_an_answer_gets_the_reason(visit):
    page = visit()
    for typed, reason in {
        "the": "stop word",
        "toString": "not among the",
        "payload": "It has 3 mentions, and meanings are sought from 20 on",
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


def test_a_phrase_gets_its_words_and_its_sentences(visit, report):
    page = visit()
    sentence = next(text for _, text in unpacked(report.read_bytes())["sentences"] if "Bank" in text)
    after = sentence.partition("Bank ")[2].split()[0]
    for typed in (f"bank {after}", f"Bank-{after}"):
        look_up(page, typed)
        expect(page.locator("#view")).to_contain_text("this file lists single words")
        assert page.locator("#view .choices a").all_text_contents()[:2] == ["bank", after]
        expect(page.locator("#found mark").first).to_have_text(f"Bank {after}")


def test_a_word_that_is_not_listed_gets_its_result_or_a_reason_that_fits_its_counts(visit, tmp_path):
    """Both groups have "raw" often, but one only inside a compound."""
    texts = [f"the {raw} fish and red wine {n}" for raw in ("raw", "raw-cut") for n in range(24)]
    labeled = ise.recognize(ise.read(texts, label=["a"] * 24 + ["b"] * 24, language="en"))
    ise.write_report(labeled, tmp_path / "r.html", encoder="corpus")
    page = visit("#comparison&filter=raw", tmp_path / "r.html")
    expect(page.locator("#untested")).to_contain_text(
        re.compile("24 mentions in a and 24 in b, but on one side too few of them count.*compound")
    )
    page.fill("#filter", "7")
    expect(page.locator("#untested")).to_contain_text("numerals")


def test_markup_in_documents_labels_and_names_stays_text(visit, report, graph):
    page = visit("#word=payload")
    expect(page.locator(".sense blockquote").first).to_contain_text("</script><script>window.ran=1</script>")
    expect(page.locator("h1")).to_have_text(graph.name)
    for address in (
        "#overview",
        "#comparison",
        "#groups",
        "#time",
        "#map",
        f"#comparison&a={MARKUP}",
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


def test_a_comparison_opens_on_its_findings_and_says_how_it_is_sorted(visit, graph):
    page, table = visit("#comparison"), graph.compare(*GROUPS, encoder="corpus")
    found = table.loc[table["changed"], "word"].tolist()
    assert page.locator("#words tbody th").all_text_contents() == found
    expect(page.locator(".results > *").first).to_contain_text(f"{len(found)} of {len(table)} words")
    expect(page.locator("#verdict")).to_contain_text("Different meanings come first")
    page.get_by_role("button", name="effect").press("Enter")
    effects = [float(text) for text in page.locator(".effect").all_text_contents()]
    assert effects == sorted(effects, reverse=True)
    expect(page.locator("#verdict")).to_contain_text("The largest effect is first")
    expect(page.get_by_role("button", name="effect")).to_be_focused()

    # Each word is one Tab from the last, and the headings stay in view.
    for word in page.locator("#words tbody th").all_text_contents():
        page.keyboard.press("Tab")
        expect(page.locator(":focus")).to_have_text(word)
    assert page.evaluate("scrollY") > 0
    in_view(page.locator("#words thead"))
    page.fill("#filter", "bank")
    expect(page.locator("#words mark")).to_have_text(["Bank", "Bank"])


def test_a_pair_is_chosen_by_typing_or_by_an_address_in_either_order(visit, report):
    page = visit(pair_address(*GROUPS[::-1]))
    expect(page.locator("#words thead .wide")).to_have_text(list(GROUPS[::-1]))
    expect(page.locator("#words tbody tr").first.locator(".side p b")).to_have_text(list(GROUPS[::-1]))
    page.select_option("#b", "航空")
    page.locator("#a").press_sequentially("money")
    page.reload()
    expect(page.locator("h2").first).to_have_text(f"Words that {GROUPS[0]} and 航空 use differently")
    menu = page.locator("#a").element_handle()  # a new menu would forget the letters typed so far
    page.select_option("#a", GROUPS[1])
    assert menu.evaluate("(menu) => menu.isConnected")

    for address in (pair_address(GROUPS[0], "sea"), pair_address("sea", "航空", "groups"), "#sea"):
        page.goto(report.as_uri() + address)
        expect(page.locator("#notice")).to_contain_text("“sea”")
        expect(page.locator("#words, #pair")).to_have_count(0)
    page.goto(report.as_uri() + "#word=bank&group=sea&meaning=1")
    expect(page.locator("#notice")).to_contain_text("“sea”")


def test_opening_a_word_keeps_the_pair_and_every_way_back_keeps_the_place(visit):
    page = visit(pair_address("航空", GROUPS[0]) + "&sort=word")
    page.keyboard.press("Tab")
    expect(page.locator("#search")).to_be_focused()
    link, left = page.locator("#words tbody th a").last, page.url
    link.focus()
    place = link.bounding_box()
    assert page.evaluate("scrollY") > 0
    ways = (page.go_back, page.locator("nav [data-view=comparison]").click, page.locator("#back").click)
    for back in (*ways, lambda: page.keyboard.press("Escape")):
        page.keyboard.press("Enter")
        expect(page.locator("h2").first).to_be_focused()
        expect(page.locator("#between")).to_contain_text(f"Between 航空 and {GROUPS[0]}")
        back()
        assert unquote(page.url) == unquote(left)
        expect(link).to_be_focused()
        assert link.bounding_box() == pytest.approx(place, abs=1)


def test_each_test_of_a_word_leads_to_its_row(visit, report):
    page = visit("#word=bank")
    links = page.locator("#tests a").evaluate_all("(links) => links.map((link) => link.hash)")
    assert len(links) >= 4
    for address in links:
        page.goto(report.as_uri() + address)
        expect(page.locator("tr.current th")).to_have_text("bank")
        in_view(page.locator("tr.current th"))


def test_the_heat_map_has_the_distances_and_leads_to_a_comparison(visit, labeled):
    page, table = visit("#groups"), ise.distances(labeled, encoder="corpus")
    order = table.attrs["groups"]
    expect(page.locator("#heat tbody th")).to_have_text(order)
    for row in table.itertuples():
        cell = page.locator("#heat tbody tr").nth(order.index(row.a)).locator("td").nth(order.index(row.b))
        assert float(cell.text_content()) == pytest.approx(row.distance, abs=1e-3)
    page.locator("#heat [tabindex='0']").press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("#pair h3")).to_contain_text(order[2])
    page.get_by_text("Compare them word by word").click()
    expect(page.locator("#words thead .wide")).to_have_text([order[0], order[2]])


def test_the_map_hovers_picks_zooms_and_filters(visit):
    page = visit("#map")
    assert page.evaluate(MISNAMED) == []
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
    page.keyboard.press("Escape")
    expect(page.locator("#picked h3")).to_have_count(0)

    page.locator("#legend button", has_text="航空").click()
    page.reload()
    expect(page.locator("#plane .heading")).to_have_text(["航空"])
    words = set(page.locator("#plane .words text").all_text_contents())
    assert words & {"pilot", "wings", "runway", "glide"}
    assert not words & {"loan", "credit", "river", "heron"}


def test_the_map_moves_by_keyboard_and_a_pick_keeps_the_zoom(visit):
    page = visit("#map&word=bank")
    dot = page.locator("#plane .dots circle").last
    for key in ("+", "+", "ArrowLeft"):
        before = dot.get_attribute("cx")
        page.press("#plane", key)
        expect(dot).not_to_have_attribute("cx", before)
    zoomed = dot.get_attribute("cx")
    page.keyboard.press("Enter")
    expect(page.locator("#plane")).to_be_focused()
    # A word of all three groups has senses outside this view.
    for label in page.locator("#plane .words text").all_text_contents():
        page.evaluate("(word) => location.hash = `map&word=${word}`", label)
        expect(page.locator("#picked h3")).to_contain_text(label)
    assert dot.get_attribute("cx") == zoomed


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
    written = " ".join(ElementTree.parse(saved["svg"]).getroot().itertext())
    for part in ("each group's typical words", "● <i>nature</i>", "identities separate by construction"):
        assert part in written


def test_on_a_phone_all_fits_even_large_text_a_swipe_scrolls_and_a_pinch_zooms(visit, report):
    page = visit(phone=True)
    for address in VIEWS:
        page.goto(report.as_uri() + address)
        assert page.evaluate("document.documentElement.scrollWidth") == 390, address
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    for address in VIEWS:
        page.goto(report.as_uri() + address)
        assert page.evaluate("document.documentElement.scrollWidth") == 390, address
    assert all(
        len(link.evaluate("(a) => [...a.getClientRects()]")) == 1 for link in page.locator("nav a").all()
    )
    page.reload()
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
    assert len(page.locator("#loss polyline").get_attribute("points").split()) == len(
        embedding.training["loss"]
    )
    expect(page.locator("#stale")).to_be_hidden()


def test_texts_that_changed_since_their_run_are_flagged(visit, labeled, embedding, tmp_path):
    options = {"embedding": embedding, "words": "pilot", "compare": False, "encoder": "corpus"}
    ise.write_report(labeled.select(range(60)), tmp_path / "r.html", **options)
    page = visit("#word=pilot", tmp_path / "r.html")
    expect(page.locator("#view")).to_contain_text("The texts have lost this word")
    expect(page.locator("#stale")).to_be_visible()
    expect(page.locator(".sense header")).to_contain_text("航空")
    expect(page.locator("blockquote")).to_have_count(0)


@pytest.mark.parametrize(
    ("kind", "options", "said"),
    [
        ("topic", {"topics": 3}, "inferred from the texts, so there is no test"),
        ("category", None, "Comparisons were left out"),
    ],
)
def test_every_view_opens_with_topics_or_with_parts_left_out(visit, labeled, tmp_path, kind, options, said):
    asked = {"encoder": "corpus"} if options else {"meanings": False, "compare": False, "quotes": False}
    ise.write_report(ise.recognize(labeled.corpus, kind, **options or {}), tmp_path / "r.html", **asked)
    page = visit(path=tmp_path / "r.html")
    expect(page.locator("#view")).to_contain_text(said)
    for address in VIEWS:
        page.goto((tmp_path / "r.html").as_uri() + address)
        expect(page.locator("h2:visible").first).not_to_be_empty()


def test_a_corpus_too_small_to_compare_still_gets_a_report(visit, tmp_path):
    labeled = ise.recognize(ise.read(["red fish red fish", "blue fish"], label=["a", "b"]))
    ise.write_report(labeled, tmp_path / "r.html", words="fish", encoder="corpus")
    page = visit(path=tmp_path / "r.html")
    expect(page.locator("h2").first).to_have_text("“fish”")
    expect(page.locator("#view")).to_contain_text("too few different mentions")
    page.click("nav [data-view=comparison]")
    expect(page.locator("#view")).to_contain_text("There is no comparison")
