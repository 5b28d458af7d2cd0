"""A local server that is killed, or runs out of disk or heap."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress

import pandas as pd
import psutil
import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from ise_graph.server import LocalServer
from tests.faults.jobs import TRAPS, Job, documents, recognized, wait_until, wide
from tests.faults.proxy import Proxy
from tests.server.others import kill

DISK = 256 << 20
HEAP = "192m"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One small server for all these tests, on a small disk of its own where mounting is allowed."""
    home = tmp_path_factory.mktemp("small-disk")
    with ExitStack() as stack:
        mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK}", "tmpfs", home]
        if shutil.which("mount") and subprocess.run(mount, capture_output=True).returncode == 0:
            stack.callback(subprocess.run, ["umount", "--lazy", home], check=True)
        stack.callback((local := LocalServer(home)).stop)
        yield local


@pytest.fixture(autouse=True)
def environment(local_server, server, monkeypatch):
    monkeypatch.setenv("ISE_HOME", str(server.home))
    monkeypatch.setenv("ISE_NEO4J_HEAP", HEAP)
    monkeypatch.setenv("ISE_NEO4J_PAGE_CACHE", "64m")


@contextmanager
def full_disk(server):
    """Fills the server's own small disk. Without one, the kernel is told to let none of its files grow."""
    if os.path.ismount(server.home):
        with suppress(OSError), (server.home / "ballast").open("wb", buffering=0) as ballast:
            for _ in range(DISK >> 12):
                ballast.write(bytes(1 << 12))
        assert shutil.disk_usage(server.home).free == 0
        try:
            yield
        finally:
            (server.home / "ballast").unlink()
        return
    process = psutil.Process(server.status()["pid"])
    soft, hard = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, hard))
    yield
    with suppress(psutil.NoSuchProcess):
        process.rlimit(psutil.RLIMIT_FSIZE, (soft, hard))


def under_way(begin, server, place, kinds):
    """One job of each kind, all stopped in the middle, so that one restart serves them all."""
    with ise.connect() as db:
        jobs = [
            begin(db, server.start(), kind, TRAPS[kind][place]) for kind in kinds if place < len(TRAPS[kind])
        ]
    for job in jobs:
        job.wait_until_under_way()
    return jobs


def assert_all_recover(jobs):
    with ise.connect() as db:
        for job in jobs:
            job.assert_vectors_are_whole(db)
            job.assert_finished_by_running_again(db)


@pytest.mark.parametrize(
    ("kinds", "place"),
    [
        pytest.param(["replace", "add", "publish"], 0, id="some"),
        *(pytest.param(list(TRAPS), place, marks=wide, id=f"all-{place}") for place in range(5)),
    ],
)
def test_commands_whose_server_is_killed_say_so_and_finish_when_run_again(server, begin, kinds, place):
    jobs = under_way(begin, server, place, kinds)
    kill(server)
    for job in jobs:
        job.proxy.released.set()
    for job in jobs:
        code, output = job.outcome()
        assert (code, "Run the same command again" in output) == (6, True), output
    assert_all_recover(jobs)


@pytest.mark.skipif(sys.platform != "linux", reason="needs tmpfs or prlimit")
@pytest.mark.parametrize(
    "kinds", [["add"], pytest.param(["run", "replace", "publish", "drop"], marks=wide)], ids="+".join
)
def test_commands_on_a_full_disk_say_so_and_finish_once_there_is_room(server, begin, kinds):
    jobs = under_way(begin, server, 0, kinds)
    with full_disk(server):
        for job in jobs:
            job.proxy.released.set()
        for job in jobs:
            code, output = job.outcome()
            assert (code in (6, 7), "disk" in output) == (True, True), output
    assert run(["server", "stop"]) == 0  # as the message says
    # Through the proxy they did not know the server for the local one, so a torn log is cut only on request.
    assert run(["server", "start", "--repair"]) == 0
    assert_all_recover(jobs)


@wide
@pytest.mark.skipif(sys.platform != "linux", reason="needs tmpfs or prlimit")
def test_a_full_disk_under_the_local_server_is_named(server, tmp_path, capsys):
    with ise.connect() as db:
        job = Job("add", db, "local", tmp_path)
    with full_disk(server):
        code, error = run(job.arguments), capsys.readouterr().err
    assert (code in (6, 7), "disk" in error, "`ise server stop`" in error) == (True, True, True), error
    assert run(["server", "stop"]) == 0
    assert_all_recover([job])


@wide  # tests/store/test_writers.py has a transaction too large for a real heap
def test_a_document_too_large_for_the_heap_is_named_and_added_once_the_heap_is_larger(
    server, tmp_path, monkeypatch, capsys
):
    first, file = documents(range(30), 0), tmp_path / "huge.jsonl"
    huge = pd.DataFrame({"id": ["huge"], "text": ["w1 w2 w3 " * 600_000], "label": ["a"]})
    huge.to_json(file, orient="records", lines=True)
    with ise.connect() as db:
        job = Job("publish", db, "heap", tmp_path)
    code, error = run(["add", job.name, str(file)]), capsys.readouterr().err
    assert (code, "ISE_NEO4J_HEAP" in error) == (7, True), error

    # One huge allocation ends the server at once, where many small ones would keep it collecting garbage.
    doubling = "RETURN size(reduce(text = 'x', step IN range(1, 29) | text + text))"
    code, error = run(["query", job.name, doubling]), capsys.readouterr().err
    assert (code, "ISE_NEO4J_HEAP" in error) == (7, True), error

    monkeypatch.setenv("ISE_NEO4J_HEAP", "1g")
    assert run(["server", "stop"]) == 0
    with ise.connect() as db:
        job.assert_vectors_are_whole(db)
        assert db.graph(job.name).status()["state"] == "ready"
        assert run(["add", job.name, str(file)]) == 0
        assert db.graph(job.name).export() == ise.build_network(recognized(pd.concat([first, huge])))


@wide
@pytest.mark.timeout(3600)
def test_a_demo_that_is_killed_while_loading_and_while_publishing_is_finished(
    local_server, monkeypatch, capsys
):
    monkeypatch.setenv("ISE_HOME", str(local_server.home))
    monkeypatch.setenv("ISE_NEO4J_HEAP", "1g")
    address = local_server.start()
    for trap in ("changes/create_nodes", "publish/vectors"):
        with closing(Proxy(address.uri, trap)) as proxy:
            command = [sys.executable, "-m", "ise_graph", "demo", "--uri", proxy.uri]
            with subprocess.Popen(command, env=os.environ | {"NEO4J_PASSWORD": address.password}) as demo:
                wait_until(lambda: proxy.trapped.is_set() or demo.poll() is not None, 3000)
                demo.kill()
            assert proxy.trapped.is_set()
    assert run(["demo", "--json"]) == 0
    commonest = json.loads(capsys.readouterr().out)["examples"]["degree"][0]
    assert (commonest["identity"], len(commonest["nearest"])) == ("graphs", 4)  # so the vectors are there
    assert run(["status", "demo", "--check"]) == 0
