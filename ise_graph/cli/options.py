"""A command's options, made from the classes that declare them."""

from collections.abc import Callable, Collection
from dataclasses import Field
from functools import wraps
from typing import Any, TypeVar, get_args

import click

from ise_graph.options.base import Flag, Options

Command = TypeVar("Command", bound=Callable[..., Any])


def combined(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """One decorator that adds these options, in this order."""

    def add(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return add


def options_of(*classes: type[Options], without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Add their flags. The command gets only those that were given, and picks a class's by its ``among``."""
    declared = {
        field.name: (field, kind, flag)
        for options in classes
        for field, kind, flag in options.declared()
        if flag and flag.help and field.name not in without
    }

    def only_given(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def call(**values: Any) -> Any:
            source = click.get_current_context().get_parameter_source
            for name, (_, _, flag) in declared.items():
                if source(name) is click.core.ParameterSource.DEFAULT:
                    del values[name]
                elif flag.parse:
                    values[name] = flag.parse(values[name])
            return command(**values)

        return call

    return combined(*(_option(*each) for each in declared.values()), only_given)


def _option(field: Field[Any], kind: Any, flag: Flag) -> Callable[[Command], Command]:
    name, kinds = field.name.replace("_", "-"), set(get_args(kind) or [kind]) - {type(None)}
    if kinds == {bool} or field.default is False:
        spelled = flag.spelled or (f"--{name}" if field.default is False else f"--{name}/--no-{name}")
        return click.option(spelled, field.name, is_flag=True, default=field.default, help=flag.help)
    number = kinds.pop() if kinds in ({int}, {float}) else str
    return click.option(
        flag.spelled or f"--{name}",
        field.name,
        type=click.Choice(flag.choices) if flag.choices else number,
        default=None if flag.many else field.default,
        show_default=field.default is not None and not flag.many,
        metavar=flag.metavar,
        multiple=flag.many,
        help=flag.help,
    )
