from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest

import ise_graph as ise
from ise_graph.graph import server
from tests.report.conftest import browser  # noqa: F401
from tests.shop import reviews


@pytest.mark.slow
def test_neo4j_browser_logs_in_runs_a_favorite_and_talks_to_nothing_else(
    browser,  # noqa: F811
    address,
    db,
    name,
    monkeypatch,
):
    graph = ise.load(reviews(), name=name, db=db)
    monkeypatch.setattr(server, "LocalServer", lambda home: SimpleNamespace(start=lambda: address))
    monkeypatch.setattr(server, "_EXAMPLES", {"corpus": name, "word": "light"})
    answered, identity = [], graph.query("senses", word="light")["identity"][0]
    with ise.Server().browser(port=0) as url, browser.new_context() as context:
        listening = [link.laddr for link in psutil.Process().net_connections() if link.status == "LISTEN"]
        assert ("127.0.0.1", urlsplit(url).port) in listening
        page = context.new_page()
        page.set_default_timeout(60_000)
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
        for favorite, shown in (("1. Set the parameters", "See :help param"), ("senses", f'"{identity}"')):
            page.get_by_text(favorite, exact=True).click()
            page.get_by_test_id("editor-Run").click()
            page.get_by_text(shown).first.wait_for()
    assert {urlsplit(each).hostname for each in answered if each.startswith("http")} == {"127.0.0.1"}
