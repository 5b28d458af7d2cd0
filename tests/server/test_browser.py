import json
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest

import ise_graph as ise
from ise_graph.graph import server
from ise_graph.graph.library import library
from tests.report.conftest import browser  # noqa: F401
from tests.shop import reviews

# What the Browser remembers after it has drawn our nodes without our style.
EARLIER_VISIT = {
    f"node.{label}": {"caption": "{embedding}"} for label in ("IseSense", "Word", "IdentityWord")
}


@pytest.mark.slow
def test_neo4j_browser_draws_captions_runs_every_favorite_and_talks_to_nothing_else(
    browser,  # noqa: F811
    address,
    db,
    name,
    monkeypatch,
):
    graph = ise.run(reviews(), name=name, db=db, encoder="corpus", vector_size=8, samples=100_000)
    monkeypatch.setattr(server, "LocalServer", lambda home: SimpleNamespace(start=lambda: address))
    examples = {
        "corpus": name,
        "word": "light",
        "identity": "lamps",
        "other": "bags",
        "meaning": 1,
        "topn": 2,
    }
    monkeypatch.setattr(server, "_EXAMPLES", examples)
    answered = []
    with ise.Server().browser(port=0) as url, browser.new_context() as context:
        listening = [link.laddr for link in psutil.Process().net_connections() if link.status == "LISTEN"]
        assert ("127.0.0.1", urlsplit(url).port) in listening
        context.add_init_script(
            f"localStorage['neo4j.grass'] ??= JSON.stringify({json.dumps(EARLIER_VISIT)})"
        )
        page = context.new_page()
        page.set_default_timeout(150_000)
        page.on("response", lambda response: answered.append(response.url))
        assert "connect-src 'self' ws://" in page.goto(url).headers["content-security-policy"]
        assert (
            address.password not in page.content() + context.request.get(url.split("?")[0] + "ise.js").text()
        )
        page.get_by_test_id("password").fill(address.password)
        page.get_by_test_id("connect").click()
        page.get_by_text("You are connected as user").first.wait_for()
        page.get_by_test_id("navigationFavorites").click()
        page.get_by_text("ise-graph", exact=True).click()

        def click(favorite):
            page.get_by_test_id("frame").evaluate_all("all => all.forEach(frame => frame.dataset.old = 1)")
            page.get_by_text(favorite, exact=True).first.click()
            page.get_by_test_id("editor-Run").first.click()
            return page.locator("[data-testid=frame]:not([data-old])")

        click("1. Set the parameters").get_by_text("See :help params").wait_for()
        (nodes := click("2. Draw a word").locator("svg g.node")).first.wait_for()
        captions = {"".join(text.split()) for text in nodes.all_text_contents()}
        identities = set(graph.query("senses", word="light")["identity"])
        assert {"light", *identities, *(f"lightin{each}" for each in identities)} <= captions
        names = {name.replace(" ", "")[:12] for name in graph.meanings("light")["name"]}  # long ones are cut
        assert names <= {caption[:12] for caption in captions}
        for query in library().values():
            given = {key: examples[key] for key in (*query.required, *query.defaults) if key in examples}
            rows = len(graph.query(query.name, **given))
            assert rows
            click(query.name).get_by_text(f"Started streaming {rows} record").wait_for()
    assert {urlsplit(each).hostname for each in answered if each.startswith("http")} == {"127.0.0.1"}
