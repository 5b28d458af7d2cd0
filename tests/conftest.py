"""Which tests run, and the Neo4j that they use, which is never the user's own."""

import os
import shutil
import tempfile
import uuid
from contextlib import ExitStack, suppress

import neo4j
import pytest
from hypothesis import HealthCheck, settings

import ise_graph as ise
from ise_graph.runtime.errors import NotFoundError
from ise_graph.server import Address, LocalServer
from ise_graph.server.releases import DEFAULT
from tests.release.dump import restore_dump
from tests.release.stored import ARTEFACTS

# Slow as a whole: they start servers of their own.
SLOW = (
    "tests/cluster/",
    "tests/faults/",
    "tests/server/test_backup.py",
    "tests/server/test_bulk.py",
    "tests/server/test_local.py",
)
# These go first, so that neither process is left to finish one alone.
LONGEST = ("tests/test_notebooks.py", "tests/server/", "tests/faults/", "tests/changes/", "tests/release/")
# The only reason for which CI may skip a test.
OPT_IN = "ISE_TEST_ALL_FAULTS"
# Nearly halves the work of a short-lived server. .ci/install-check runs one as a user's does.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
# Each new index makes Neo4j plan every statement again, which is most of what the shared server does. It
# lives long enough to repay optimizing the planner, by Java's usual thresholds.
LASTING_JAVA = (
    "-XX:TieredStopAtLevel=4 -XX:Tier4InvocationThreshold=5000 -XX:Tier4MinInvocationThreshold=600 "
    "-XX:Tier4CompileThreshold=15000 -XX:Tier4BackEdgeThreshold=40000"
)

settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=500, derandomize=False)
settings.load_profile("quick")


def pytest_configure(config):
    """Hide the user's server and data before any test is even imported. The jar cache stays shared."""
    patch, home = pytest.MonkeyPatch(), tempfile.mkdtemp(prefix="ise-tests-")
    for variable in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"):
        patch.delenv(variable, raising=False)
    patch.setenv("ISE_HOME", home)
    patch.setenv("ISE_NEO4J_HEAP", "1g")
    patch.setenv("ISE_NEO4J_PAGE_CACHE", "256m")
    patch.setenv("JAVA_TOOL_OPTIONS", QUICK_JAVA)
    config.add_cleanup(patch.undo)
    config.add_cleanup(lambda: shutil.rmtree(home))
    config.add_cleanup(LocalServer(home).stop)


@pytest.hookimpl(tryfirst=True)  # before pytest selects by marks
def pytest_collection_modifyitems(config, items):
    """A bare `pytest` leaves out the slow tests. With a path, -k or -m, it runs what was asked for."""
    for item in items:
        if item.nodeid.startswith(SLOW):
            item.add_marker(pytest.mark.slow)
    if config.args_source != config.ArgsSource.ARGS and not config.option.keyword:
        config.option.markexpr = config.option.markexpr or "not slow"
    items.sort(key=lambda item: not item.nodeid.startswith(LONGEST))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return failed_if_skipped_in_ci((yield))


def failed_if_skipped_in_ci(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        *_, reason = report.longrepr
        if OPT_IN not in reason:
            report.outcome = "failed"
            report.longrepr = f"With CI=true, no test may be skipped: install all, as .ci/run does. {reason}"
    return report


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    """NEO4J_TEST_URI, else a container where Docker answers, else a throwaway local server."""
    with ExitStack() as stack:
        if uri := os.environ.get("NEO4J_TEST_URI"):
            username = os.environ.get("NEO4J_TEST_USERNAME", "neo4j")
            yield Address(uri, username, os.environ.get("NEO4J_TEST_PASSWORD", ""))
        elif "ISE_NEO4J_VERSION" not in os.environ and docker_answers():
            from testcontainers.community.neo4j import Neo4jContainer

            password = uuid.uuid4().hex
            container = Neo4jContainer(f"neo4j:{DEFAULT.version}", username="neo4j", password=password)
            container.with_env("NEO4J_dbms_usage__report_enabled", "false")
            container.with_env("NEO4J_client_allow__telemetry", "false")
            yield Address(stack.enter_context(container).get_connection_url(), "neo4j", password)
        else:
            server = LocalServer(tmp_path_factory.mktemp("shared-server"))
            stack.callback(server.stop)
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("_JAVA_OPTIONS", LASTING_JAVA)  # which overrides the command line
                started = server.start()
            yield started


def docker_answers():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return False


@pytest.fixture(scope="session")
def db(address):
    """A Database on the test server. NEO4J_* point at it, so commands use it too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_URI", address.uri)
        patch.setenv("NEO4J_USERNAME", address.username)
        patch.setenv("NEO4J_PASSWORD", address.password)
        if database := os.environ.get("NEO4J_TEST_DATABASE"):
            patch.setenv("NEO4J_DATABASE", database)
        with ise.connect() as database:
            yield database


@pytest.fixture
def name(db):
    """A corpus name that nothing else uses, dropped afterwards."""
    unique = f"test-{uuid.uuid4().hex[:12]}"
    yield unique
    with suppress(NotFoundError):
        db.drop(unique)


@pytest.fixture
def released_graph(address, db, name):
    """A copy of the graph that the release f45e3bf made of tests/release/artefacts/shop.csv."""
    with (
        neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver,
        driver.session(database=os.environ.get("NEO4J_TEST_DATABASE")) as session,
    ):
        restore_dump(session, name, ARTEFACTS / "graph.json.gz")
    return db.graph(name)


@pytest.fixture
def local_server(tmp_path, monkeypatch):
    """A server of this test's own, not yet started, which `ise.connect()` and commands will use."""
    for variable in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("ISE_HOME", str(tmp_path / "home"))
    server = LocalServer()
    yield server
    server.stop()
