"""What a program can see of ise-graph. `make.py` records it of the release, and the tests of today's code."""

import inspect
import io
import json
from contextlib import chdir, redirect_stdout
from dataclasses import fields, is_dataclass

import click
import pandas as pd

import ise_graph as ise
import ise_graph.errors
from ise_graph.cli import main

# {name} is the stored graph, and {in} the folder of artefacts. Those that write come last.
COMMANDS = """
inspect {in}/shop.csv --text body --label product --json
status --json
status {name} --json
status {name} --check --json
runs {name} --json
senses {name} light --json
similar {name} light lamps --json
similar {name} light lamps --stability 2 --json
query --json
query {name} identities --json
query {name} senses word=light --json
query {name} similar word=light identity=lamps --json
query {name} similar_within word=light identity=lamps --json
query {name} counterpart word=light identity=lamps other=bags --json
query {name} typical identity=lamps --json
query {name} similar_identities identity=lamps --json
query {name} ambiguous min_count=5 --json
query {name} contexts word=light identity=lamps --json
query {name} shared_contexts word=light identity=lamps other=bags --json
query {name} documents word=light identity=lamps --json
tag {name} light --json
tag {name} --file {in}/more.csv --text body --id id --json
compare {name} lamps bags --json
compare {name} lamps bags --word light --json
compare {name} --word light --by year --json
meanings {name} light --json
evaluate {in}/shop.csv {in}/shop.csv --text body --label product --vector-size 8 --samples 20000 --json
evaluate {in}/model {in}/ratings.csv --json
server status --json
export {name} senses.csv
export {name} senses.csv
senses {name} unheard
senses {name}-missing light
senses {name}
query {name} RETURN(
load {in}/more.csv --name {name} --text body --label product
analyze {name} --json
embed {name} --if-changed --json
add {name} {in}/more.csv --json
remove {name} m0 --json
embed {name} --warm-start --samples 20000 --json
rollback {name} --json
drop {name} --yes --json
load {in}/shop.csv --name {name} --text body --label product --json
run {in}/shop.csv --name {name} --text body --label product --replace --samples 20000 --json
""".strip().splitlines()


def python_names(embedding):
    """Every public name, with its parameters if it can be called."""
    public = {name: getattr(ise, name) for name in ise.__all__}
    public |= {
        "Embedding.vocabulary": type(embedding.vocabulary),
        "Embedding.settings": type(embedding.settings),
    }
    found = {}
    for name, value in public.items():
        # Users get a Database or a Graph from a function, and never call the class.
        found[name] = None if name in ("Database", "Graph") else _parameters(value)
        if inspect.isclass(value):
            own = [base for base in value.__mro__ if base.__module__.startswith("ise_graph")]
            members = {member for base in own for member in vars(base)}
            members |= {field.name for field in fields(value)} if is_dataclass(value) else set()
            for member in sorted(members - {member for member in members if member.startswith("_")}):
                found.setdefault(f"{name}.{member}", _parameters(getattr(value, member, None)))
    return found


def _parameters(value):
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return None
    found = {}
    for place, parameter in enumerate(inspect.signature(value).parameters.values()):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            found["*" if parameter.kind == parameter.VAR_POSITIONAL else "**"] = {}
            continue
        facts = {} if parameter.default is parameter.empty else {"default": _stable(parameter.default)}
        facts |= {} if parameter.kind == parameter.KEYWORD_ONLY else {"place": place}
        facts |= {} if parameter.kind == parameter.POSITIONAL_ONLY else {"by name": True}
        found[parameter.name] = facts
    return found


def _stable(default):
    return repr(sorted(default)) if isinstance(default, frozenset) else repr(default)


def exceptions():
    """The exit code and the base classes of each error."""
    return {
        name: {"exit code": error.exit_code, "is a": {base.__name__: True for base in error.__mro__}}
        for name, error in vars(ise_graph.errors).items()
        if inspect.isclass(error) and issubclass(error, ise.IseError)
    }


def commands(command=main.ise, path="ise"):
    """Every command, with its flags and, by their place, its arguments."""
    context = click.Context(command)
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    found = {path: {}}
    for parameter in command.params:
        info = parameter.to_info_dict()
        facts = {key: info[key] for key in ("nargs", "multiple", "envvar", "is_flag") if info.get(key)}
        facts |= {} if info["required"] else {"default": repr(info["default"])}
        if choices := info["type"].get("choices"):
            facts["choices"] = dict.fromkeys(choices, True)
        names = [*parameter.opts, *parameter.secondary_opts]
        for name in [f"argument {arguments.index(parameter)}"] if parameter in arguments else names:
            found[path][name] = facts
    for name in command.list_commands(context) if isinstance(command, click.Group) else []:
        found |= commands(command.get_command(context, name), f"{path} {name}")
    return found


def outputs(name, artefacts, scratch):
    """The exit code and JSON keys of each of `COMMANDS`, run in turn on a graph that they use up."""
    found = {}
    for line in COMMANDS:
        arguments = [part.format_map({"name": name, "in": artefacts}) for part in line.split()]
        with chdir(scratch), redirect_stdout(io.StringIO()) as printed:
            code = main.run(arguments)
        keys = json_keys(json.loads(printed.getvalue())) if "--json" in line and not code else {}
        found[f"{line} (again)" if line in found else line] = {"exit code": code, "keys": keys}
    return found


def json_keys(value):
    """The keys of an object at every depth. Those of a list's items are under "[]"."""
    if isinstance(value, list):
        return {"[]": {key: inner for item in value for key, inner in json_keys(item).items()}}
    return {key: json_keys(inner) for key, inner in value.items()} if isinstance(value, dict) else {}


def columns(db, graph, classifier):
    """The columns of each table that Python returns, and the keys of its `attrs`."""
    embedding = graph.embedding()
    tables = {
        "db.corpora": db.corpora(),
        "graph.runs": graph.runs(),
        "graph.check": graph.check(),
        "graph.senses": graph.senses("light"),
        "graph.most_similar": graph.most_similar("light", "lamps"),
        "graph.compare": graph.compare("lamps", "bags"),
        "graph.compare(word)": graph.compare("lamps", "bags", word="light"),
        "graph.trace": graph.trace("light", by="year"),
        "graph.meanings": graph.meanings("light"),
        "graph.analyze": graph.analyze(),
        "embedding.senses": embedding.senses("light"),
        "embedding.most_similar": embedding.most_similar("light", "lamps"),
        "embedding.disambiguate": embedding.disambiguate("a light bag"),
        "moved": ise.moved(embedding, embedding),
        "classifier.explain": classifier.explain("a light bag"),
    }
    return {
        name: {"columns": dict.fromkeys(table, True), "attrs": dict.fromkeys(table.attrs, True)}
        for name, table in tables.items()
    }


def answers(graph):
    """What a stored graph says. None of it takes training, so only rounding depends on the machine."""
    labeled = graph.labeled()
    tables = {
        "runs": graph.runs()[["id", "seed", "vector_size", "fingerprint"]],
        "senses": graph.query("senses", word="light"),
        "similar": graph.most_similar("light", "lamps"),
        "contexts": graph.query("contexts", word="light", identity="bags"),
        "analysis": graph.query(
            "MATCH (s:IdentityWord {corpus: $corpus, word: 'light'})-[r:SIMILAR_TO]->() "
            "RETURN s.identity AS identity, s.community AS community, count(r) AS edges ORDER BY identity"
        ),
        "documents": pd.DataFrame(
            {"id": document.id, "text": document.text, "label": document.labels[0], **document.metadata}
            for document in labeled.corpus.documents[:5]
        ),
    }
    return {name: table.to_dict("list") for name, table in tables.items()}


def broken_promises(released, today, path=""):
    """What `today` lacks or has changed, in nested dicts. What it adds is allowed."""
    if not (isinstance(released, dict) and isinstance(today, dict)):
        return [] if released == today else [f"{path}: {released} is now {today}"]
    return [
        broken
        for key, value in released.items()
        for broken in (
            broken_promises(value, today[key], f"{path} / {key}" if path else key)
            if key in today
            else [f"{path} / {key} is gone" if path else f"{key} is gone"]
        )
    ]
