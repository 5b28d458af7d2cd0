"""The report in Firefox, which Playwright cannot drive unless it is a build of its own.

ISE_TEST_FIREFOX=/usr/bin/firefox-esr uv run --with marionette_driver pytest tests/report/test_firefox.py
"""

import os
import socket

import pytest

# Firefox must not call home.
PREFERENCES = {"network.proxy.type": 0, "network.dns.disabled": True}


@pytest.mark.slow
def test_every_view_works_in_firefox(report, tmp_path):
    driver = pytest.importorskip("marionette_driver.marionette")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    firefox = driver.Marionette(
        bin=os.environ["ISE_TEST_FIREFOX"],
        port=port,
        headless=True,
        prefs=PREFERENCES,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "log"),
    )

    def find(selector):
        return firefox.find_element("css selector", selector)

    try:
        firefox.start_session({"timeouts": {"implicit": 60_000}})
        firefox.navigate(report.as_uri())
        find(".bar a").click()
        assert "40 of 40 mentions" in find("#behind").text

        find("nav [data-view=comparison]").click()
        link = find("#words tr:last-child th a")
        word = link.text
        link.click()
        assert word in find("h2").text
        firefox.go_back()
        assert firefox.execute_script("return document.activeElement.textContent") == word

        find("nav [data-view=map]").click()
        find("#search").send_keys("Bank\ue007")  # Enter
        assert firefox.get_url().endswith("#map&word=bank")
        assert len(firefox.find_elements("css selector", "#plane .mark")) == 3
    finally:
        firefox.cleanup()
