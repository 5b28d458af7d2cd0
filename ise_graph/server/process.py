"""The server's process. It is found by its command line, so there is no pid file to go stale."""

import socket
import subprocess
import sys
import threading
import time
import zlib
from contextlib import suppress

import psutil

from ise_graph.runtime.errors import ServerError
from ise_graph.runtime.progress import task
from ise_graph.server.folder import HOST, Folder
from ise_graph.server.java import java_environment

# Clear of a Neo4j of the user's own on 7687, and of the ports that systems lend to clients.
_PORTS = range(17687, 27687)
_BOLT_GREETING = bytes.fromhex("6060b017 00040405") + bytes(12)
_STOP_SECONDS = 300

# Windows has no SIGTERM, but Java stops cleanly on a Ctrl-C in its own hidden console. Attaching to a
# console resets the handlers, so the sender can ignore its own Ctrl-C only after that.
_WINDOWS_CTRL_C = (
    "import ctypes, sys; k = ctypes.windll.kernel32; k.FreeConsole(); "
    "sys.exit(not (k.AttachConsole(int(sys.argv[1])) and k.SetConsoleCtrlHandler(None, True) "
    "and k.GenerateConsoleCtrlEvent(0, 0)))"
)


def find(folder: Folder) -> psutil.Process | None:
    return _find_java(_mark(folder))


def tool_mark(folder: Folder) -> str:
    """The Java option by which the admin tool is found."""
    return f"-Dise.staging={folder.staging}"


def clear_staging(folder: Folder) -> None:
    """Undo or finish a replacement. Its Java outlives a killed command, and would go on writing."""
    while orphan := _find_java(tool_mark(folder)) or find(Folder(folder.staging)):
        end(orphan, patience=0)
    folder.settle()


def launch(folder: Folder, java: list[str]) -> psutil.Process:
    """Start the server apart from this process, so that it outlives the command and its Ctrl-C."""
    with folder.log.open("wb") as log:
        child = subprocess.Popen(
            [*java, _mark(folder), f"--config-dir={folder.config.parent}", "--console-mode"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=folder.path,
            env=java_environment(folder.path),
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    process = psutil.Process(child.pid)
    threading.Thread(target=child.wait, daemon=True).start()  # leaves no zombie under a long-lived caller
    return process


def alive(process: psutil.Process) -> bool:
    try:
        # A killed Java shows as a zombie while its other threads still hold the port and the store.
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.NoSuchProcess:
        return False


def end(process: psutil.Process, patience: float = _STOP_SECONDS) -> None:
    """Stop cleanly if possible. After a kill, Neo4j recovers from its log at the next start."""
    with suppress(psutil.NoSuchProcess):
        if sys.platform != "win32":
            process.terminate()
            process.resume()
        elif subprocess.run([sys.executable, "-c", _WINDOWS_CTRL_C, str(process.pid)]).returncode:
            process.kill()
        deadline = time.monotonic() + patience
        while alive(process):
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.05)


def stop(folder: Folder) -> bool:
    """Whether the server was running."""
    if running := find(folder):
        with task("Stopping Neo4j"):
            end(running)
    return running is not None


def answers(port: int) -> bool:
    """Whether a Bolt server listens there."""
    try:
        with socket.create_connection((HOST, port), timeout=2) as connection:
            connection.sendall(_BOLT_GREETING)
            return connection.recv(4)[3:] == b"\x05"
    except OSError:
        return False


def free_port(folder: Folder) -> int:
    """The port of the last start if it is free, so that other clients find the server again."""
    first = folder.port() or _PORTS[zlib.crc32(bytes(folder.path)) % len(_PORTS)]
    for port in range(first, first + 200):
        if _is_free(port):
            return port
    raise ServerError(f"No port from {first} to {port} is free on {HOST}. Free one, or set NEO4J_URI.")


def _is_free(port: int) -> bool:
    """The connections of a server that has just stopped linger on its port, and must not count.

    Outside Windows that takes SO_REUSEADDR, with which macOS also binds beside a listener on all addresses.
    So both are tried. Neither socket listens.
    """
    for host in (HOST, "") if sys.platform == "darwin" else (HOST,):
        with socket.socket() as probe:
            if sys.platform != "win32":  # where it would take the port from a listener
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((host, port))
            except OSError:
                return False
    return True


def _mark(folder: Folder) -> str:
    return f"--home-dir={folder.path}"


def _find_java(argument: str) -> psutil.Process | None:
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.name().startswith("java") and argument in process.cmdline():
                return process
    return None
