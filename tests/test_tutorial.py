"""The tutorial, the code of the guides and the manual's links, as they are written."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from tests.shop import reviews

DOCS = Path(__file__).parent.parent / "docs"


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_of_the_manual_leads_somewhere():
    links = [
        (page, page.parent / (path or page.name), anchor)
        for page in [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")]
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    ]
    broken = [
        (page.name, target.name, anchor)
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []
    assert {target for page, target, _ in links if page.name == "README.md"} >= set(DOCS.glob("*.md"))


@pytest.mark.slow
def test_the_tutorial_and_the_notebook_guide_find_what_they_say(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    variables, shown = {}, {}
    for language, code in blocks("tutorial.md") + blocks("notebooks.md"):
        if language == "python":
            exec(code, variables)
            continue
        for line in code.splitlines():
            arguments = [name if word == "manuals" else word for word in shlex.split(line)[1:]]
            assert run(arguments + ["--json"] * (arguments[0] == "compare")) == 0, line
            shown.setdefault(arguments[0], []).append(capsys.readouterr().out)

    shares = pd.read_csv("degree.csv").sort_values("share").groupby("group").last()
    contexts = variables["table"].set_index("meaning")["contexts"]
    assert "freedom" in contexts[shares["meaning"]["statistics"]]
    assert "node" in contexts[shares["meaning"]["graphs"]]
    assert "freedom" in shown["meanings"][0]
    assert [row["changed"] for row in json.loads(shown["compare"][0])] == [True]
    assert Path("degree.png").read_bytes().startswith(b"\x89PNG")
    assert Path("degree.pdf").read_bytes().startswith(b"%PDF")
    assert ise.Embedding.load("manuals-model").vector("degree", "graphs").any()


@pytest.mark.slow
def test_the_nightly_job_in_python_trains_only_after_a_change(db, name, tmp_path):
    (code,) = [code for language, code in blocks("batch.md") if language == "python"]
    file, trained = tmp_path / "reviews.csv", []
    reviews()[:-2].to_csv(file, index=False)
    ise.run(file, name=name, db=db, vector_size=8, samples=20_000)
    reviews().to_csv(file, index=False)
    for _ in range(2):
        exec(code.replace('"reviews"', repr(name)), variables := {})
        trained.append(variables["summary"]["trained"])
    assert trained == [True, False]
