"""Real processes throughout. A start takes seconds, so each test makes the most of one."""

import json
import os
import socket
import stat
import subprocess
import sys
import time

import neo4j
import psutil
import pytest

from ise_graph.cli.main import run
from ise_graph.runtime.errors import BusyError, InputError, ResourceError, StateError
from ise_graph.server import LocalServer, memory, process
from tests.server.others import connecting, kill, running

START = [sys.executable, "-m", "ise_graph", "server", "start", "--json"]


def query(address, cypher):
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
        return [record[0] for record in driver.execute_query(cypher).records]


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    """Two commands start at once, in a home with an awkward name whose port a stranger holds."""
    server = LocalServer(tmp_path_factory.mktemp("race") / "née [1] 中")
    environment = {**os.environ, "ISE_HOME": str(server.home), "LC_ALL": "C", "PYTHONUTF8": "1"}
    with socket.create_server(("127.0.0.1", process.free_port(server.folder))) as stranger:
        commands = [subprocess.Popen(START, env=environment, stdout=subprocess.PIPE) for _ in range(2)]
        try:
            yield server, [json.loads(each.communicate()[0]) for each in commands], stranger.getsockname()[1]
        finally:
            server.stop()


def test_commands_that_start_at_once_share_one_server_which_outlives_them(race):
    server, (first, second), _ = race
    assert first == second == server.status()
    assert first["state"] == "running"


def test_a_busy_port_is_passed_over(race):
    server, _, busy = race
    assert not server.start().uri.endswith(f":{busy}")
    assert query(server.start(), "RETURN 1") == [1]


def test_the_only_socket_is_bolt_on_loopback_and_reports_are_off(race):
    server = race[0]
    links = psutil.Process(server.status()["pid"]).net_connections("inet")
    (listener,) = [link.laddr for link in links if not link.raddr]
    assert f"bolt://{listener.ip.removeprefix('::ffff:')}:{listener.port}" == server.start().uri
    reports = "SHOW SETTINGS 'dbms.usage_report.enabled', 'client.allow_telemetry' YIELD value"
    assert query(server.start(), reports) == ["false", "false"]


def test_the_password_is_needed_and_only_in_the_users_file(race):
    server, shown, _ = race
    address, java = server.start(), psutil.Process(server.status()["pid"])
    with (
        neo4j.GraphDatabase.driver(address.uri, auth=("neo4j", "neo4j")) as driver,
        pytest.raises(neo4j.exceptions.AuthError),
    ):
        driver.verify_connectivity()
    assert stat.S_IMODE(server.folder.password_file.stat().st_mode) == 0o600
    assert address.password not in str([address, shown, java.cmdline(), java.environ()])


def test_the_server_is_not_reserved_under_another_programs_connection(race):
    server = race[0]
    about_to = f"from ise_graph.server import LocalServer; LocalServer({str(server.home)!r}).start()"
    for script in (connecting(server), about_to):
        with running(script), pytest.raises(BusyError, match="Another program"), server.reserved():
            pass
    with server.reserved():
        assert server.status()["state"] == "running"


def test_a_killed_server_and_a_killed_starter_recover_with_the_data_on_the_same_port(race):
    server = race[0]
    before = server.start()
    query(before, "CREATE (:Note {text: 'kept'})")
    kill(server)
    with subprocess.Popen(START, env={**os.environ, "ISE_HOME": str(server.home)}) as starter:
        while not (pid := server.status()["pid"]):
            assert starter.poll() in (None, 0)
            time.sleep(0.05)
        starter.kill()
    assert server.start() == before
    assert server.status()["pid"] == pid
    assert query(before, "MATCH (n:Note) RETURN n.text") == ["kept"]


def test_a_lost_password_file_is_replaced_and_the_data_kept(race):
    server = race[0]
    before = server.start()
    query(before, "CREATE (:Letter {text: 'kept'})")
    server.folder.password_file.unlink()
    assert server.start().password != before.password
    assert query(server.start(), "MATCH (n:Letter) RETURN n.text") == ["kept"]


def test_data_is_never_opened_by_another_line_of_releases(race, monkeypatch):
    server = race[0]
    own = server.folder.release()
    monkeypatch.setenv("ISE_NEO4J_VERSION", "2026" if own.line == "5.26" else "5.26")
    with pytest.raises(StateError, match=f"belongs to Neo4j {own.line}"):
        server.start()
    monkeypatch.delenv("ISE_NEO4J_VERSION")
    assert server.status()["version"] == own.version


def test_a_database_that_cannot_be_opened_does_not_pass_for_a_running_server(local_server):
    store = local_server.folder.data / "databases" / "neo4j"
    store.mkdir(parents=True)
    (store / "neostore").write_bytes(b"junk" * 5000)
    with pytest.raises(StateError, match="cannot be opened"):
        local_server.start()
    assert local_server.status()["state"] == "stopped"


def test_status_and_stop_create_nothing(local_server, capsys):
    assert run(["server", "stop"]) == 0
    assert "not running" in capsys.readouterr().out
    assert run(["server", "status", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["state"] == "stopped"
    assert not local_server.home.exists()


def test_a_start_that_fails_names_the_cause(local_server, monkeypatch):
    monkeypatch.setenv("ISE_NEO4J_PAGE_CACHE", "900000g")
    with pytest.raises(ResourceError, match="ISE_NEO4J_PAGE_CACHE"):
        local_server.start()
    assert local_server.status()["state"] == "stopped"


@pytest.mark.parametrize(("variable", "value"), [("ISE_NEO4J_HEAP", "4"), ("ISE_NEO4J_VERSION", "4.4")])
def test_a_bad_variable_is_named(local_server, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=f"{variable} must be .* not '{value}'"):
        local_server.start()


def test_a_home_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Set ISE_HOME"):
        LocalServer(tmp_path / "file").start()


@pytest.mark.parametrize("gigabytes", [2, 8, 64, 1024])
def test_the_server_leaves_half_the_machine_to_the_job(monkeypatch, gigabytes):
    monkeypatch.setattr(memory, "total_memory", lambda: gigabytes * memory.GB)
    monkeypatch.delenv("ISE_NEO4J_HEAP")
    monkeypatch.delenv("ISE_NEO4J_PAGE_CACHE")
    assert memory.heap_size() + memory.page_cache_size() <= gigabytes * memory.GB / 2
