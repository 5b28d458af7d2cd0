"""The entry point: finds the command, and turns errors into a message and an exit code."""

import io
import logging
import os
import sys
import time
from importlib import import_module

import click

from ise_graph import __version__
from ise_graph.cli.config import config_option
from ise_graph.cli.failures import FAILURES, explained
from ise_graph.cli.output import printable
from ise_graph.cli.server import server
from ise_graph.runtime.advice import in_command
from ise_graph.runtime.progress import console, log

INTERRUPTED = 130
_HELP = {"help_option_names": ["-h", "--help"], "max_content_width": 110}

# The modules of this package that define commands, in the order of the help.
_MODULES = (
    *("demo", "embedding", "searching", "inspection", "exploring", "tagging", "comparing", "meanings"),
    *("concordance", "analytics", "reporting", "exporting", "evaluating", "changing", "managing"),
)


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text, notice = printable(record.getMessage()), record.levelno >= logging.WARNING
        if not console.is_terminal:
            text = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {record.levelname} {text}"
        console.print(text, style="yellow" if notice else "dim", soft_wrap=True)


def _commands() -> list[click.Command]:
    """All but `ise server` take --config."""
    defined = (each for name in _MODULES for each in vars(import_module(f"ise_graph.cli.{name}")).values())
    commands = [each for each in defined if isinstance(each, click.Command)]
    for command in commands:
        command.params.append(config_option)
    return [*commands, server]


@click.group(cls=_InOrder, commands=_commands(), context_settings=_HELP)
@click.version_option(__version__, prog_name="ise")
def ise() -> None:
    """See what a word means to whom. Start with `ise demo`."""


def run(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit code."""
    handler, level = _Notices(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with in_command():
            return _exit_code(arguments)
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected, Windows would write its local code page, and cron often ASCII.
            chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="backslashreplace")
    sys.exit(run())


def _exit_code(arguments: list[str] | None) -> int:
    try:
        # On Windows, click would expand * and ~ in words and queries. The loaders expand them in paths.
        return ise.main(arguments, "ise", standalone_mode=False, windows_expand_args=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        console.print("Interrupted.")
        return INTERRUPTED
    except FAILURES as failure:
        ours = explained(failure)
        console.print(f"Error: {printable(str(ours))}", style="red", soft_wrap=True)
        return ours.exit_code
