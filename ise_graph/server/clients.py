"""Who else is using the server, so that it is never stopped under them."""

import os
import time

import psutil

from ise_graph.server.folder import Folder

_CONNECT_SECONDS = 30


def announce(folder: Folder) -> None:
    """Say that this process is about to connect, which no connection shows yet."""
    (folder.path / "clients").mkdir(exist_ok=True)
    _arriving(folder)
    (folder.path / "clients" / str(os.getpid())).touch()


def any_other(folder: Folder, server: psutil.Process) -> bool:
    if _arriving(folder) - {os.getpid()}:
        return True
    ours = {link.laddr.port for link in psutil.Process().net_connections("tcp")}
    return any(
        link.status == psutil.CONN_ESTABLISHED and link.raddr and link.raddr.port not in ours
        for link in server.net_connections("tcp")
    )


def _arriving(folder: Folder) -> set[int]:
    """The live processes that announced themselves a moment ago. Clears the other announcements."""
    recent = set()
    for file in (folder.path / "clients").glob("[0-9]*"):
        if psutil.pid_exists(int(file.name)) and time.time() - file.stat().st_mtime < _CONNECT_SECONDS:
            recent.add(int(file.name))
        else:
            file.unlink()
    return recent
