"""docs/api.md is current, and its short forms lose nothing."""

import inspect
import re

import ise_graph as ise
from docs import make_api

PAGE = re.sub(r"\n +", " ", make_api.PAGE.read_text("utf-8"))
CALLS = dict(re.findall(r"^- `(\w+\.\w+)(.*?)`", PAGE, re.MULTILINE))
SHARED = dict(re.findall(r"^- `(\*\*\w+)`.*?`(.*?)`", PAGE, re.MULTILINE))


def arguments(text):
    """Name -> as it is spelled, with its default."""
    return {name: name + default for name, default in re.findall(r"(\w+)(=(?:\w*\(.*?\)|[^,)]+))?", text)}


def test_the_reference_says_what_the_docstrings_say():
    """After a change, run `uv run python docs/make_api.py`."""
    assert make_api.PAGE.read_text("utf-8") == make_api.page()


def test_the_reference_has_every_public_name():
    assert {name for name in CALLS if name.startswith("ise.")} == {f"ise.{name}" for name in ise.__all__}
    assert {f"Graph.{name}" for name in dir(ise.Graph) if not name.startswith("_")} <= CALLS.keys()


def test_every_argument_and_default_can_be_read_from_the_reference():
    calls = {name: call for name, call in CALLS.items() if call}
    assert len(calls) > len(ise.__all__)
    for name, call in calls.items():
        owner, member = name.split(".")
        function = getattr(ise if owner == "ise" else getattr(ise, owner), member)
        declared = inspect.signature(function).parameters
        expected = {
            key: str(each.replace(annotation=each.empty)).lstrip("*") for key, each in declared.items()
        }
        expected.pop("self", None)
        sets = [each for each in re.findall(r"\*\*\w+", call) if each[2:] not in declared]
        listed = arguments(", ".join([*(SHARED[each] for each in sets), call]))
        assert {key: listed[key] for key in listed if f"**{key}" not in sets} == expected, name
