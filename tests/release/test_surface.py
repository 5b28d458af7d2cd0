"""A program written against the release finds all that it uses. Additions pass."""

import pickle

import pytest

import ise_graph as ise
from ise_graph.cli import main
from tests.release import surface
from tests.release.stored import ARTEFACTS, RECORDED
from tests.release.surface import broken_promises

# What has changed on purpose. CHANGELOG.md tells users of each.
CHANGED = {
    "Graph.meanings / threshold / default: 0.5 is now None",
    "ise meanings / --threshold / default: 0.5 is now None",
    "ise similar / --min-count / default: None is now 5",  # which None stood for
    # No manual showed these, and attrs["groups"] has both.
    *(f"graph.compare{call} / attrs / {side} is gone" for call in ("", "(word)") for side in "ab"),
    "ise report / --no-quotes / default: False is now True",  # of --quotes; either way, it quotes
}


def unannounced(released, today):
    return sorted({*broken_promises(released, today), *newly_required(released, today)} - CHANGED)


def newly_required(released, today):
    """Parameters that an old call does not give, and that have no default."""
    return [
        f"{name} / {parameter} is now required"
        for name in released
        for parameter, facts in (today.get(name) or {}).items()
        if released[name] is not None and parameter not in released[name] and facts and "default" not in facts
    ]


def test_the_comparison_allows_additions_and_nothing_else():
    released = {"f": {"a": {"place": 0}, "b": {"default": "1"}}}
    assert broken_promises(released, {"f": released["f"] | {"c": {"default": "2"}}, "g": {}}) == []
    assert broken_promises(released, {"f": {"b": {"default": "2"}}}) == [
        "f / a is gone",
        "f / b / default: 1 is now 2",
    ]
    assert newly_required(released, {"f": released["f"] | {"c": {"place": 2}}}) == ["f / c is now required"]


def test_functions_and_classes_keep_their_parameters_and_defaults():
    today = surface.python_names(ise.Embedding.load(ARTEFACTS / "model"))
    assert unannounced(RECORDED["python"], today) == []


def test_errors_keep_their_bases_and_exit_codes():
    assert broken_promises(RECORDED["exceptions"], surface.exceptions()) == []


def test_commands_keep_their_arguments_flags_and_defaults():
    today = surface.commands()
    # These now take any number of values where the release took one, or two. Its calls must still parse.
    for command, values in {"compare": ("lamps", "bags"), "meanings": ("light",)}.items():
        ours, released = today[f"ise {command}"], RECORDED["commands"][f"ise {command}"]
        assert ours["argument 1"]["nargs"] == -1
        for count in range(1, len(values) + 1):
            parsed = main.ise.get_command(None, command).make_context(command, ["shop", *values[:count]])
            assert values[:count] in parsed.params.values()
        ours |= {f"argument {place}": released[f"argument {place}"] for place in range(1, len(values) + 1)}
    assert unannounced(RECORDED["commands"], today) == []


@pytest.mark.slow
def test_commands_keep_their_json_keys_and_exit_codes(released_graph, tmp_path):
    today = surface.outputs(released_graph.name, ARTEFACTS, tmp_path)
    assert broken_promises(RECORDED["outputs"], today) == []


@pytest.mark.slow
def test_tables_keep_their_columns(db, released_graph):
    classifier = pickle.loads((ARTEFACTS / "classifier.pickle").read_bytes())
    assert {*broken_promises(RECORDED["columns"], surface.columns(db, released_graph, classifier))} <= CHANGED
