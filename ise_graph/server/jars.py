"""Neo4j's jars: downloaded once into the user's cache, and checked before every use."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

from ise_graph.runtime.errors import ServerError
from ise_graph.runtime.progress import task
from ise_graph.server.locks import held

_CONNECTIONS = 8
_RETRIES = 2
_WAY_OUT = (
    "Run the command again to go on from here. Behind a firewall, set HTTPS_PROXY, SSL_CERT_FILE or "
    "ISE_MAVEN_MIRROR; or set NEO4J_URI to use a server of your own."
)


def fetch_jars(folder: Path, checksums: dict[str, str]) -> None:
    """Make ``folder`` hold exactly the listed jars, downloading those that are missing or damaged."""
    import pooch
    import requests

    folder.mkdir(parents=True, exist_ok=True)
    paths = {PurePosixPath(path).name: path for path in checksums}
    repository, lock = _repository(), folder / "download.lock"
    jars = pooch.create(
        folder,
        repository,
        registry={name: checksums[path] for name, path in paths.items()},
        urls={name: f"{repository}/{path}" for name, path in paths.items()},
        retry_if_failed=_RETRIES,
    )
    pooch.get_logger().setLevel("WARNING")  # it would print each address, and a mirror's may hold a password
    # requests reads only its own variables.
    downloader = pooch.HTTPDownloader(chunk_size=1 << 16, verify=os.environ.get("SSL_CERT_FILE") or True)

    with held(lock, "another command's download of Neo4j"):
        present = {file.name for file in folder.iterdir() if file.is_file() and file != lock}
        # The class path takes every jar in the folder, so an unlisted one would run unchecked.
        for stray in present - paths.keys():
            (folder / stray).unlink()
        pool = ThreadPoolExecutor(_CONNECTIONS)
        doing = "Checking Neo4j's files" if present >= paths.keys() else "Downloading Neo4j (only once)"
        try:
            with task(doing, len(paths)) as step:
                for _ in pool.map(lambda name: jars.fetch(name, downloader=downloader), paths):
                    step.advance()
        except (ValueError, requests.RequestException) as error:
            message = f"Could not download Neo4j from {repository}: {str(error).rstrip('.')}. {_WAY_OUT}"
            # A mirror's or a proxy's address may hold a password.
            raise ServerError(re.sub(r"//[^/\s]*@", "//", message)) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _repository() -> str:
    if mirror := os.environ.get("ISE_MAVEN_MIRROR"):
        return mirror.rstrip("/")
    from jgo.constants import MAVEN_CENTRAL_URL

    return str(MAVEN_CENTRAL_URL)
