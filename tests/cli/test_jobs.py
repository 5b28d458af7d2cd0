import errno
import subprocess
import sys

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.corpus.presets import get_preset
from ise_graph.runtime.errors import InputError

QUICK = ("--samples", 50_000, "--vector-size", 8)


def test_run_does_the_whole_job_and_the_other_commands_read_it(command, db, name, file, tmp_path):
    summary = command("run", file, "--name", name, *QUICK, "--json")
    assert (summary["documents"], summary["identities"], summary["run"]) == (241, 3, 1)
    in_memory = ise.train(ise.build_network(ise.recognize(ise.read(file))), samples=50_000, vector_size=8)
    assert np.array_equal(db.graph(name).embedding().vectors, in_memory.vectors)

    assert "bulb" in command("senses", name, "LIGHT")
    assert "Did you mean 'light'" in command("senses", name, "ligth", code=3)
    nearest = command("similar", name, "light", "1984", "--topn", 2, "--json")
    assert {row["word"] for row in nearest} == {"beer", "calorie"}
    assert command("query", name, "similar", "word=light", "identity=1984", "topn=2", "--json") == nearest
    saved = tmp_path / "mine.cypher"
    saved.write_text("MATCH (s:IdentityWord {corpus: $corpus, word: $word}) RETURN s.identity AS i LIMIT $n")
    assert command("query", name, saved, "word=2001", "n=1", "--json") == [{"i": "1984"}]
    assert "[bold]x\ufffd[0m" in command("query", "RETURN $t AS t", "t=[bold]x\x1b[0m")
    assert "Invalid input" in command("query", "RETRUN 1", code=2)
    assert name in command("status")

    assert "--replace" in command("run", file, "--name", name, code=4)
    assert "--yes" in command("drop", name, code=2)
    command("drop", name, "--yes")
    assert "no corpus" in command("status", name, code=3)


def test_embed_follows_the_graph_and_keeps_its_settings(command, db, name, file):
    command("load", file, "--name", name)
    assert "ise embed" in command("similar", name, "light", code=3)
    command("embed", name, *QUICK, "--if-changed")
    first = db.graph(name).embedding()
    assert command("embed", name, "--if-changed", "--json")["trained"] is False

    db.write(
        "MATCH (:IdentityWord {corpus: $c, word: 'bulb'})-[r:CO_OCCURS]->(:Word {text: 'glow'}) "
        "SET r.weight = 900",
        c=name,
    )
    assert command("embed", name, "--if-changed", "--samples", 50_000, "--json")["vector_size"] == 8
    assert not np.array_equal(db.graph(name).embedding().vectors, first.vectors)
    command("rollback", name)
    assert np.array_equal(db.graph(name).embedding().vectors, first.vectors)

    warm = command("embed", name, "--warm-start", "--samples", 20_000, "--json")
    assert warm["warm_start"]
    assert len(warm["moved"]) == 10
    assert [run["status"] for run in command("runs", name, "--json")] == ["previous", "retired", "published"]


def test_a_run_that_diverges_publishes_nothing_and_can_be_run_again(command, db, name, file):
    command("run", file, "--name", name, *QUICK, "--learning-rate", 1e30, code=9)
    assert db.graph(name).status()["run"] is None
    command("run", file, "--name", name, *QUICK, "--window", 2, code=4)
    assert command("run", file, "--name", name, *QUICK, "--json")["run"] == 1


def test_embed_all_goes_on_after_a_failure(command, db, name, file, request, monkeypatch):
    corpora, other = ise.Database.corpora, f"{name}-next"
    monkeypatch.setattr(ise.Database, "corpora", lambda own: corpora(own).query(f"name in {[name, other]}"))
    for each in (name, other):
        command("load", file, "--name", each)
    request.addfinalizer(lambda: db.drop(other))
    command("query", "--write", f"MATCH (c:Corpus {{name: '{name}'}}) SET c.state = 'loading'")
    failed, done = command("embed", "--all", *QUICK, "--json", code=8)
    assert (failed["exit_code"], done["name"], done["run"]) == (8, other, 1)

    def unreadable(graph, **_):
        raise PermissionError(errno.EACCES, "Permission denied", graph.name)

    command("query", "--write", f"MATCH (c:Corpus {{name: '{name}'}}) SET c.state = 'ready'")
    monkeypatch.setattr(ise.Graph, "update", unreadable)
    failures = command("update", "--all", "--json", code=2)
    assert [(each["name"], each["exit_code"]) for each in failures] == [(name, 2), (other, 2)]


def test_options_come_from_a_toml_file_and_flags_win(command, name, file, tmp_path):
    config = tmp_path / "job.toml"
    config.write_text(
        f"seed = 7\nsamples = 1\nmin-count = 1\n"
        f'[run]\nname = "{name}"\ntext = "body"\nsamples = 9000\nvector_size = 4'
    )
    summary = command("run", file, "--config", config, "--vector-size", 6, "--json")
    assert [summary[key] for key in ("name", "seed", "samples", "vector_size")] == [name, 7, 9000, 6]
    nearest = command("similar", name, "light", "--topn", 99, "--config", config, "--json")
    assert (summary["min_count"], min(row["count"] for row in nearest) >= 5) == (1, True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sede = 1", "Did you mean 'seed'"),
        ("[embed]\nwindow = 3", "not an option of `ise embed`"),
        ("[embde]", "Did you mean 'embed'"),
        ('password = "hunter2"', "NEO4J_PASSWORD"),
        ("seed = 1.5", "not a valid integer"),
        ("seed =", "not valid TOML"),
    ],
)
def test_a_bad_toml_file_is_named(command, tmp_path, content, message):
    (tmp_path / "job.toml").write_text(content)
    error = command("embed", "x", "--config", tmp_path / "job.toml", code=2)
    assert message in error
    assert "hunter2" not in error


def test_an_option_of_another_identity_is_refused(command, file):
    assert "--identity topic" in command("load", file, "--identity", "category", "--topics", 5, code=2)


def test_help_imports_nothing_heavy():
    code = "import sys; from ise_graph.cli.main import run; run(['--help']); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "Commands:" in output
    assert not {"numba", "sklearn", "neo4j", "pandas", "numpy"} & set(output.split())


def test_embed_keeps_a_rate_that_only_another_preset_has_as_its_default(command, db, name, file):
    def trained_with(*options):
        command("embed", name, "--samples", 2_000, *options)
        training = db.graph(name).embedding().training
        return [training[key] for key in ("preset", "learning_rate", "negative", "vector_size")]

    command("load", file, "--name", name)
    default = get_preset("default")
    own = ["paper", default.learning_rate, 3, default.vector_size]
    assert default.learning_rate != get_preset("paper").learning_rate
    assert (
        trained_with("--preset", own[0], "--learning-rate", own[1], "--negative", 3, "--vector-size", own[3])
        == own
    )
    assert trained_with() == own
    assert trained_with("--negative", 4) == [*own[:2], 4, own[3]]
    assert trained_with("--preset", "default") == ["default", own[1], default.negative, own[3]]


def test_too_many_dimensions_are_refused_before_anything_is_read_or_trained(command, db, name, file):
    assert "4096" in command("run", "no such file.csv", "--name", name, "--vector-size", 5000, code=2)
    with pytest.raises(InputError, match="4096"):
        ise.run(file, name=name, db=db, vector_size=5000)
    assert command("load", file, "--name", name, "--compact", "--json")["compact"] is True
    assert "4096" in command("embed", name, "--vector-size", 5000, "--samples", 10**12, code=2)
