import os
import shutil

import numpy as np
import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from tests.report.pages import GROUPS, MARKUP, SHARED, SUBJECTS

collect_ignore = [] if os.environ.get("ISE_TEST_FIREFOX") else ["test_firefox.py"]

# Chromium must not call home.
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def labeled():
    """Three groups that each use "bank" in their own way, under names that are markup of several kinds."""
    random, rows = np.random.default_rng(0), []
    for label, subject in SUBJECTS.items():
        for number in range(40):
            own, shared = random.choice(subject.split(), 10), random.choice(SHARED.split(), 12)
            text = " ".join([*own[:5], "😀", "Bank", *own[5:], *shared])
            columns = {"label": label, "half": "ab"[number % 2], "year": 1950 + number + len(rows) // 10}
            rows.append({"id": f"<u>{label}{number}", "text": text, **columns})
        rows.append({"id": label, "text": f"payload {MARKUP}", "label": label, "half": "a", "year": 1950})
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


@pytest.fixture(scope="package")
def report(graph, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    options = ["--word", "bank", "--compare", *GROUPS, "--encoder", "corpus", "--about", MARKUP]
    assert run(["report", graph.name, "-o", str(path), *options]) == 0
    return path


@pytest.fixture(scope="package")
def plain_report(labeled, embedding, tmp_path_factory):
    """With no word and no pair asked for."""
    path = tmp_path_factory.mktemp("report") / "plain.html"
    ise.write_report(labeled, path, embedding=embedding, encoder="corpus")
    return path


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("ISE_TEST_CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("No Chromium: put it on PATH, or set ISE_TEST_CHROMIUM.")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def visit(browser, report):
    """Opens an address of a report. Any script error, console message or request fails the test."""
    problems = []

    def open_page(address="", path=report, phone=False):
        size = {"width": 390, "height": 760} if phone else {"width": 1280, "height": 800}
        page = browser.new_page(viewport=size, offline=True, has_touch=phone, is_mobile=phone)
        page.on("pageerror", problems.append)
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(path.as_uri()) or problems.append(sent.url))
        page.goto(path.as_uri() + address)
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not problems
