"""A loopback proxy that stops a command at an exact point, without the command's help."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from ise_graph.store import statement

COMMIT = b"\x00\x02\xb0\x12\x00\x00"  # Bolt's COMMIT message
NOOP = b"\x00\x00"


class Proxy:
    """Forwards to the test's Neo4j. The first transaction that runs the statement ``trap`` is committed,
    but its reply is held back, so the client cannot know that. With ``cut_every``, so is the reply to every
    n-th commit, and the connection is dropped.
    """

    def __init__(self, uri, trap=None, cut_every=None):
        self._server, self._trap, self._cut_every = urlsplit(uri), trap, cut_every
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets, self._sent, self._commits = [], bytearray(), 0
        self.uri, self.cuts = f"bolt://127.0.0.1:{self._listener.getsockname()[1]}", 0
        self.trapped, self.released = threading.Event(), threading.Event()
        threading.Thread(target=self._accept, daemon=True).start()

    def saw(self, text):
        return text in self._sent

    def close(self):
        _hang_up(self._listener, *self._sockets)
        self.released.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                try:
                    server = socket.create_connection((self._server.hostname, self._server.port or 7687))
                except OSError:
                    client.close()
                    continue
                self._sockets += [client, server]
                held = threading.Event()
                for forward, end in ((self._requests, client), (self._replies, server)):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=forward, args=(client, server, held), daemon=True).start()

    def _requests(self, client, server, held):
        armed = False
        with suppress(OSError):
            while data := client.recv(1 << 16):
                self._sent += data[:2000]
                armed |= self._trap is not None and _opening(self._trap) in data
                if data == COMMIT:
                    self._commits += 1
                    if armed or (self._cut_every and self._commits % self._cut_every == 0):
                        held.set()
                    armed = False
                server.sendall(data)
        _hang_up(client, server)

    def _replies(self, client, server, held):
        with suppress(OSError):
            while data := server.recv(1 << 16):
                if held.is_set() and self._cut_every:
                    self.cuts += 1
                    break
                if held.is_set():
                    self.trapped.set()
                    while not self.released.wait(5):
                        client.sendall(NOOP)  # or the driver would give up waiting, and try again
                client.sendall(data)
        _hang_up(client, server)


def _opening(name):
    return statement(name).encode()[:100]


def _hang_up(*sockets):
    for each in sockets:
        with suppress(OSError), each:
            each.shutdown(socket.SHUT_RDWR)
