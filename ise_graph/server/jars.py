"""Neo4j's jars: downloaded once into the user's cache, and checked before every use."""

import hashlib
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import platformdirs

from ise_graph.runtime.errors import ServerError
from ise_graph.runtime.progress import task
from ise_graph.server.locks import held

if TYPE_CHECKING:
    import requests

_CONNECTIONS = 8
_ATTEMPTS = 3
_TIMEOUT_SECONDS = 30
_WAY_OUT = (
    "Run the command again to go on from here. Behind a firewall, set HTTPS_PROXY, SSL_CERT_FILE or "
    "ISE_MAVEN_MIRROR; or set NEO4J_URI to use a server of your own."
)


def cache_folder() -> Path:
    chosen = os.environ.get("ISE_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("ise-graph", False)


def fetch_jars(folder: Path, checksums: dict[str, str]) -> None:
    """Make ``folder`` hold exactly the listed jars, downloading those that are missing or damaged."""
    folder.mkdir(parents=True, exist_ok=True)
    targets = {path: folder / PurePosixPath(path).name for path in checksums}
    with held(folder / "download.lock", "another command's download of Neo4j"):
        # The class path takes every jar in the folder, so an unlisted one would run unchecked.
        for stray in {*folder.glob("*.[jJ][aA][rR]"), *folder.glob("*.part")} - set(targets.values()):
            stray.unlink()
        missing = [path for path, target in targets.items() if _digest(target) != checksums[path]]
        if not missing:
            return
        repository = _repository()
        pool = ThreadPoolExecutor(_CONNECTIONS)
        with _session() as session, task("Downloading Neo4j (only once)", len(missing)) as step:
            try:
                for _ in pool.map(
                    lambda path: _download(session, f"{repository}/{path}", targets[path], checksums[path]),
                    missing,
                ):
                    step.advance()
            finally:
                pool.shutdown(cancel_futures=True)


def _digest(file: Path) -> str | None:
    if not file.is_file():
        return None
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _repository() -> str:
    if mirror := os.environ.get("ISE_MAVEN_MIRROR"):
        return mirror.rstrip("/")
    from jgo.constants import MAVEN_CENTRAL_URL

    return str(MAVEN_CENTRAL_URL)


def _session() -> "requests.Session":
    import requests

    session = requests.Session()
    session.verify = os.environ.get("SSL_CERT_FILE") or True  # requests reads only its own variables
    return session


def _download(session: "requests.Session", url: str, target: Path, checksum: str) -> None:
    import requests

    partial = target.with_suffix(".part")
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt**2 / 4)
        try:
            with session.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as reply, partial.open("wb") as file:
                reply.raise_for_status()
                file.writelines(reply.iter_content(1 << 16))
        except requests.RequestException as error:
            problem = str(error)
        else:
            if _digest(partial) == checksum:
                partial.replace(target)
                return
            problem = "what arrived does not match its SHA-256, so it was thrown away"
        partial.unlink(missing_ok=True)
    # A mirror's or a proxy's address may hold a password.
    raise ServerError(re.sub(r"//[^/\s]*@", "//", f"Could not download {url}: {problem}. {_WAY_OUT}"))
