import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from ise_graph.runtime.errors import ServerError
from ise_graph.server.jars import fetch_jars
from ise_graph.server.releases import VARIABLE, choose_release

JARS = {f"org/example/{name}/1/{name}-1.jar": name.encode() * 50_000 for name in "abc"}
CHECKSUMS = {path: hashlib.sha256(data).hexdigest() for path, data in JARS.items()}
FIRST = next(iter(JARS))


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.lstrip("/")
        self.server.asked.append(path)
        fault = self.server.faults.pop(0) if path == FIRST and self.server.faults else None
        self.send_response(404 if fault == "missing" else 200)
        self.send_header("Content-Length", len(JARS[path]))
        self.end_headers()
        self.wfile.write({"cut": JARS[path][:100], "wrong": b"x" * 50_000}.get(fault, JARS[path]))

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.asked, server.faults = [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("ISE_MAVEN_MIRROR", f"http://me:hunter2@127.0.0.1:{server.server_port}/")
        monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def contents(folder):
    return sorted(file.read_bytes() for file in folder.iterdir() if file.suffix != ".lock")


def test_each_jar_is_downloaded_once_however_many_ask(mirror, tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(fetch_jars, [tmp_path] * 3, [CHECKSUMS] * 3))
    assert contents(tmp_path) == sorted(JARS.values())
    assert sorted(mirror.asked) == sorted(JARS)


def test_a_cut_download_is_tried_again(mirror, tmp_path):
    mirror.faults = ["cut"]
    fetch_jars(tmp_path, CHECKSUMS)
    assert contents(tmp_path) == sorted(JARS.values())


@pytest.mark.parametrize(("fault", "cause"), [("wrong", "SHA256"), ("missing", "404")])
def test_a_bad_jar_is_never_kept_and_the_next_run_fetches_only_that(mirror, tmp_path, fault, cause):
    mirror.faults = [fault] * 3
    with pytest.raises(ServerError, match=cause) as caught:
        fetch_jars(tmp_path, CHECKSUMS)
    assert "hunter2" not in str(caught.value)
    assert contents(tmp_path) == sorted(JARS.values())[1:]
    mirror.asked.clear()
    fetch_jars(tmp_path, CHECKSUMS)
    assert mirror.asked == [FIRST]


def test_a_damaged_cache_is_mended(mirror, tmp_path):
    fetch_jars(tmp_path, CHECKSUMS)
    (tmp_path / "a-1.jar").write_bytes(b"damaged")
    (tmp_path / "b-1.part").write_bytes(b"left by a killed command")
    (tmp_path / "unlisted.jar").write_bytes(b"would be on the class path")
    fetch_jars(tmp_path, CHECKSUMS)
    assert contents(tmp_path) == sorted(JARS.values())


@pytest.mark.parametrize("line", ["5.26", "2026"])
def test_a_release_lists_its_own_server_and_no_file_name_twice(line, tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, line)
    release = choose_release(tmp_path, None)
    names = [path.rsplit("/", 1)[1] for path in release.checksums()]
    assert f"neo4j-{release.version}.jar" in names
    assert len(names) == len(set(names))
