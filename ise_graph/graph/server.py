"""The local Neo4j, as users hold it."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ise_graph.graph.library import NamedQuery, library
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import ExistsError, InputError
from ise_graph.server import LocalServer, backup, browser
from ise_graph.store import statement
from ise_graph.store.bulk import holds_only
from ise_graph.store.stored import Store

# What a favorite asks for until the user types their own: the demo has all of these.
_EXAMPLES = {"corpus": "demo", "word": "degree", "identity": "graphs", "other": "algebra", "meaning": 1}


class Server:
    """The local Neo4j whose data is in ``home`` (default: ``ISE_HOME``). ``ise.connect()`` starts it too."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self._local = LocalServer(home)

    def __repr__(self) -> str:
        return f"<Server in {self._local.home}>"

    def start(self, *, repair: bool = False) -> dict[str, Any]:
        """Start it unless it runs, and return its status. It stays up after this program ends.

        With ``repair``, a damaged transaction log is dropped from the damage on.
        """
        self._local.start(repair=repair)
        return self.status()

    def stop(self) -> bool:
        """Stop it, also under other clients, and say whether it was running. The data stays."""
        return self._local.stop()

    def status(self) -> dict[str, Any]:
        """Its state, and how other clients reach it. Starts nothing."""
        return self._local.status()

    def backup(self, file: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write the whole database to ``file``. The server stops meanwhile."""
        backup.back_up(self._local, Path(file).expanduser(), replace=replace)

    def restore(self, file: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Make the backup in ``file`` the database. Unless that is empty, this takes ``replace``."""
        if not (path := Path(file).expanduser()).is_file():
            raise InputError(f"There is no file {path}. Give one that `ise server backup` wrote.")

        def expendable() -> bool:
            if replace or not self._local.folder.has_database():
                return True
            with closing(Store(self._local).connection) as connection:
                if holds_only(connection, None):
                    return True
            raise ExistsError(
                f"The local database in {self._local.home} holds data, which a restore would delete. Add "
                f"{option('replace', True)}, after `ise server backup` if you may want it again; or set "
                "ISE_HOME to another folder."
            )

        backup.restore(self._local, path, expendable)

    @contextmanager
    def browser(self, *, port: int | None = None) -> Iterator[str]:
        """Serve Neo4j Browser on loopback until the block ends, and give its address.

        The library's queries are among its favorites. Log in with the password that ``status`` points to.
        """
        with browser.serving(self._local.start(), _favorites(), port) as address:
            yield address


def _favorites() -> dict[str, str]:
    """The Browser names a favorite by its first comment, and shows no rows for a script of two statements."""
    queries = library().values()
    keys = dict.fromkeys(
        ["corpus", *(key for query in queries for key in (*query.required, *query.defaults))]
    )
    parameters = ", ".join(f"{key}: {json.dumps(_EXAMPLES.get(key))}" for key in keys)
    return {
        "parameters": f"// 1. Set the parameters\n:param {{{parameters}}}",
        "picture": f"// 2. Draw a word\n{statement('browser/word')}",
        **{query.name: f"// {query.name}\n{_with_defaults(query)}" for query in queries},
    }


def _with_defaults(query: NamedQuery) -> str:
    """The favorites share their parameters, so one that is null stands for each query's own default."""

    def value(match: re.Match[str]) -> str:
        if (default := query.defaults.get(match[1])) is None:
            return match[0]
        given = f"coalesce({match[0]}, {json.dumps(default)})"
        return f"toInteger({given})" if type(default) is int else given  # the Browser sends 10 as 10.0

    return re.sub(r"\$(\w+)", value, query.text)
