import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import ise_graph as ise

# Chromium must not call home.
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")

MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>"
SUBJECTS = {
    "money $\\frac$": "loan interest credit deposit teller account mortgage savings",
    "<i>nature</i>": "river muddy reeds heron flooded willow fishing shore",
    "航空": "turn wings pilot angle roll steep runway glide",
}
SHARED = "today often little constructor __proto__ maybe seen place"


@pytest.fixture(scope="session")
def labeled():
    """Three groups that each use "bank" in their own way, under names that are markup of several kinds."""
    random, rows = np.random.default_rng(0), []
    for label, subject in SUBJECTS.items():
        for number in range(40):
            own, shared = random.choice(subject.split(), 10), random.choice(SHARED.split(), 12)
            text = " ".join([*own[:5], "😀", "Bank", *own[5:], *shared])
            rows.append({"id": f"<u>{label}{number}", "text": text, "label": label, "half": "ab"[number % 2]})
        rows.append({"id": label, "text": f"payload {MARKUP}", "label": label, "half": "a"})
    return ise.recognize(ise.read(pd.DataFrame(rows), text="text", label="label", id="id", language="en"))


@pytest.fixture(scope="session")
def embedding(labeled):
    return ise.train(ise.build_network(labeled), vector_size=16, workers=1)


@pytest.fixture(scope="package")
def graph(db, labeled, embedding):
    name = f"report <b>&{os.getpid()}"
    stored = db.load(name, labeled, replace=True)
    stored.publish(embedding)
    yield stored
    db.drop(name)


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("ISE_TEST_CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("No Chromium: put it on PATH, or set ISE_TEST_CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a report. Any script error, console message or request fails the test."""
    problems = []
    with browser.new_context(viewport={"width": 1280, "height": 800}, offline=True) as context:

        def open_page(path):
            page = context.new_page()
            page.on("pageerror", problems.append)
            page.on("console", lambda message: problems.append(message.text))
            page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))
            page.goto(path.as_uri())
            page.wait_for_selector("body[data-ready]")
            return page

        yield open_page
    assert not problems
