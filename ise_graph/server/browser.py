"""Neo4j Browser, served from its jar. It is a static page, which logs in to the server through Bolt."""

import json
import mimetypes
import threading
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, urlsplit

from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.machine import cache_folder
from ise_graph.server.folder import HOST
from ise_graph.server.jars import fetch_jars
from ise_graph.server.local import Address

_VERSION = "5.24.0"
_JAR = f"org/neo4j/client/neo4j-browser/{_VERSION}/neo4j-browser-{_VERSION}.jar"
_SHA256 = "064b3291c4236002c9ea04c89592ebebc80fe1f790eda36642599c9a1ee80bb8"
_MOUNT = b'<div id="mount"></div>'


@contextmanager
def serving(address: Address, queries: Mapping[str, str], port: int | None) -> Iterator[str]:
    """Serve the Browser on loopback, with ``queries`` among its favorites, and give its address."""
    if port is None:  # always the same, since a web browser keeps the user's favorites by address
        port = int(address.uri.rpartition(":")[2]) + 1
    folder = cache_folder() / f"neo4j-browser-{_VERSION}"
    fetch_jars(folder, {_JAR: _SHA256})
    favorites = json.dumps([{"id": f"ise-{name}", "content": text} for name, text in queries.items()])
    setup = (Path(__file__).parent / "browser.js").read_text("utf-8") + f"setUp({favorites});\n"
    with zipfile.ZipFile(folder / Path(_JAR).name) as jar, _Site(port, jar, setup, address) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        try:
            login = address.uri.replace("//", f"//{address.username}@")
            yield f"http://{HOST}:{site.server_port}/?connectURL={quote(login, safe='')}"
        finally:
            site.shutdown()


class _Site(ThreadingHTTPServer):
    def __init__(self, port: int, jar: zipfile.ZipFile, setup: str, address: Address) -> None:
        try:
            super().__init__((HOST, port), _Request)
        except (OSError, OverflowError) as error:
            raise InputError(
                f"Cannot serve on port {port} ({error}). Choose another with {option('port')}."
            ) from error
        self.jar, self.setup, self.bolt = jar, setup, address.uri
        # The page can reach us and the server, so none of its reports or remote guides leaves the machine.
        self.policy = (
            "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
            f"connect-src 'self' ws://{urlsplit(address.uri).netloc}"
        )

    def content(self, path: str, as_json: bool) -> tuple[str, bytes]:
        """A file's name and bytes. KeyError if there is none."""
        if path == "/" and as_json:  # how the Browser finds its server
            return "discovery.json", json.dumps({"bolt_direct": self.bolt}).encode()
        if path == "/":
            page = self.jar.read("browser/index.html")
            return "index.html", page.replace(_MOUNT, _MOUNT + b'<script src="ise.js"></script>')
        return path, self.setup.encode() if path == "/ise.js" else self.jar.read(f"browser{path}")


class _Request(BaseHTTPRequestHandler):
    server: _Site

    def do_GET(self) -> None:
        as_json = self.headers.get("Accept") == "application/json"
        try:
            name, body = self.server.content(urlsplit(self.path).path, as_json)
        except KeyError:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", mimetypes.guess_type(name)[0] or "application/octet-stream")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", self.server.policy)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        pass
