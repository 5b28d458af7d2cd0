"""The entry point: finds the command, and turns errors into a message and an exit code."""

import errno
import logging
import sys
import time
from importlib import import_module

import click

from ise_graph import __version__
from ise_graph.cli.config import config_option
from ise_graph.cli.output import printable
from ise_graph.runtime.errors import InputError, IseError, ResourceError
from ise_graph.runtime.progress import console, log

INTERRUPTED = 130

# Command -> its module in this package, where the function has the command's name.
_COMMANDS = {
    "demo": "demo",
    "run": "embedding",
    "load": "embedding",
    "embed": "embedding",
    "inspect": "inspection",
    "senses": "exploring",
    "similar": "exploring",
    "query": "exploring",
    "tag": "tagging",
    "compare": "comparing",
    "meanings": "analytics",
    "analyze": "analytics",
    "report": "reporting",
    "export": "exporting",
    "evaluate": "evaluating",
    "add": "changing",
    "remove": "changing",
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
        return ise.main(arguments, "ise", standalone_mode=False) or 0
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
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return _fail(ResourceError(f"The disk is full ({error}). Free some space and run this again."))
        return _fail(InputError(f"{error}. Check the path and its permissions."))
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def main() -> None:
    sys.exit(run())


def _fail(error: IseError) -> int:
    console.print(f"Error: {printable(str(error))}", style="red", soft_wrap=True)
    return error.exit_code
