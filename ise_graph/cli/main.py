"""The entry point: finds the command, and turns errors into a message and an exit code."""

import errno
import io
import logging
import os
import sys
import time
from importlib import import_module

import click

from ise_graph import __version__
from ise_graph.cli.config import config_option
from ise_graph.cli.output import printable
from ise_graph.runtime.advice import in_command
from ise_graph.runtime.errors import InputError, IseError, ResourceError, ServerError
from ise_graph.runtime.progress import console, log

INTERRUPTED = 130
_BAD_PATH = (FileNotFoundError, FileExistsError, PermissionError, IsADirectoryError, NotADirectoryError)
_UNREACHABLE = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH)

# Command -> its module in this package, where the function has the command's name.
_COMMANDS = {
    "demo": "demo",
    "run": "embedding",
    "load": "embedding",
    "embed": "embedding",
    "update": "embedding",
    "changes": "embedding",
    "search": "searching",
    "inspect": "inspection",
    "senses": "exploring",
    "similar": "exploring",
    "query": "exploring",
    "tag": "tagging",
    "compare": "comparing",
    "distances": "comparing",
    "meanings": "meanings",
    "concordance": "concordance",
    "analyze": "analytics",
    "report": "reporting",
    "export": "exporting",
    "evaluate": "evaluating",
    "add": "changing",
    "remove": "changing",
    "sync": "syncing",
    "compact": "embedding",
    "status": "managing",
    "runs": "managing",
    "rollback": "managing",
    "drop": "managing",
    "server": "server",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command = getattr(import_module(f"ise_graph.cli.{_COMMANDS[cmd_name]}"), cmd_name)
        if not isinstance(command, click.Group) and config_option not in command.params:
            command.params.append(config_option)
        return command


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text, notice = printable(record.getMessage()), record.levelno >= logging.WARNING
        if not console.is_terminal:
            text = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {record.levelname} {text}"
        console.print(text, style="yellow" if notice else "dim", soft_wrap=True)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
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
    except IseError as error:
        return _fail(error)
    except MemoryError:
        return _fail(ResourceError("Out of memory. Raise --min-count, or use fewer documents or identities."))
    except OSError as error:
        return _fail(_explained(error))


def _explained(error: OSError) -> IseError:
    """A scheduler tells by the exit code whether trying again can help, so only a bad path is bad input."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return ResourceError(f"The disk is full ({error}). Free some space and run this again.")
    if error.errno in (errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.EFBIG):
        return ResourceError(f"A system limit was reached ({error}). Raise it, and try again.")
    if isinstance(error, ConnectionError | TimeoutError) or error.errno in _UNREACHABLE:
        return ServerError(f"A connection failed ({error}). Run this again.")
    if isinstance(error, _BAD_PATH) or error.errno in (errno.ENAMETOOLONG, errno.ELOOP, errno.EROFS):
        return InputError(f"{error}. Check the path and its permissions.")
    if error.errno == errno.EINVAL and error.filename:  # Windows, for a name with a character such as ?
        return InputError(f"{error}. Choose a path that this system allows.")
    return IseError(f"The operating system reported a failure ({error}). Check the disk, and run this again.")


def _fail(error: IseError) -> int:
    console.print(f"Error: {printable(str(error))}", style="red", soft_wrap=True)
    return error.exit_code
