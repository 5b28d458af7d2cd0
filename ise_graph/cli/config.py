"""``--config FILE``: options from TOML. Flags win over a command's table, and that over top-level keys."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import click

from ise_graph.runtime.errors import InputError, suggestion

# Elsewhere a name such as --min-count or --format means something else.
_JOBS = ("run", "load", "embed", "add", "remove", "sync", "update", "inspect")
_EVERYWHERE = ("uri", "username", "database", "json")


def _apply(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is None or context.parent is None:
        return
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} is not valid TOML in UTF-8: {error}. Mend it and run this again."
        ) from error
    group = cast(click.Group, context.parent.command)
    options = {name: _options(command) for name, command in group.commands.items()}
    tables = {key: value for key, value in content.items() if isinstance(value, dict)}
    shared = {key: value for key, value in content.items() if key not in tables}

    _check(path, shared, {flag: None for name in _JOBS for flag in options[name]}, "an option of a job")
    _check(path, tables, options, "a command")
    for name, table in tables.items():
        _check(path, table, options[name], f"an option of `ise {name}`")

    if context.info_name not in _JOBS:
        shared = {key: value for key, value in shared.items() if key in _EVERYWHERE}
    own = _options(context.command)
    chosen = {_flag(key): value for key, value in (shared | tables.get(str(context.info_name), {})).items()}
    context.default_map = {
        str(own[flag].name): _as_typed(path, flag, own[flag], value)
        for flag, value in chosen.items()
        if flag in own
    }


def _flag(key: str) -> str:
    return key.replace("_", "-")


def _options(command: click.Command) -> dict[str, click.Option]:
    options = [option for option in command.params if isinstance(option, click.Option)]
    return {flag[2:]: option for option in options for flag in option.opts if flag.startswith("--")}


def _check(path: Path, keys: Mapping[str, Any], known: Mapping[str, Any], what: str) -> None:
    for key in keys:
        if key == "password":
            raise InputError(f"{path} holds a password. Remove it and set NEO4J_PASSWORD instead.")
        if _flag(key) not in known:
            raise InputError(
                f"{path}: {key!r} is not {what}.{suggestion(key, known) or ' See `ise --help`.'}"
            )


def _as_typed(path: Path, flag: str, option: click.Option, value: Any) -> str | list[str]:
    """As on the command line, so that click checks it the same way."""
    if option.multiple:
        return [str(item) for item in (value if isinstance(value, list) else [value])]
    if isinstance(value, list | dict):
        raise InputError(f"{path}: {flag!r} takes one value, not {value!r}.")
    return str(value)


config_option = click.Option(
    ["--config"],
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    envvar="ISE_CONFIG",
    is_eager=True,
    expose_value=False,
    callback=_apply,
    help="Read options from a TOML file. Default: ISE_CONFIG.",
)
