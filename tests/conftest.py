import gc
import os
import tomllib
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from tests.support.local import LocalHall
from tests.support.preloaded import Templates
from tests.support.server import PLUGINS, Server, turnhall
from tests.support.services import Cluster, Nats, Postgres
from turnhall.conformance import transcript
from turnhall.store.postgres.store import PostgresStore
from turnhall.store.sqlite import SqliteStore

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

GOLDEN = Path(__file__).parent / "golden"
HARDLY_WAITING = {"contest", "engine", "games", "hall", "room", "store"}
"""The folders whose tests compute all the time, and whose files are short."""


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the golden playthroughs")
    parser.addoption(
        "--no-skips", action="store_true", help="fail a test that lacks a tool, in place of skipping it"
    )


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Keep the cores busy to the end. Going by a file's own name mixes browsers with servers that wait."""
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: (item.path.parent.name in HARDLY_WAITING, item.path.name, item.path))


def pytest_collection_finish():
    """What is loaded by now lives to the end, and searching it for garbage took a tenth of a test's time."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips") and "recordings" not in item.fixturenames:
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    return report


@pytest.fixture(scope="session", autouse=True)
def _server_templates():
    with closing(Templates(PLUGINS)) as Server.templates:
        yield


@pytest.fixture
def assert_golden(request):
    """Compare one seeded match with its stored transcript, so that a change of rules shows as a diff."""

    def check(rules, seats, options):
        path = GOLDEN / f"{rules.name}.txt"
        played = transcript(rules, seats, options, seed="golden")
        if request.config.getoption("--update-golden"):
            path.write_text(played, encoding="utf-8")
        assert played.splitlines() == path.read_text(encoding="utf-8").splitlines()

    return check


@pytest.fixture
def local(tmp_path):
    hall = LocalHall(tmp_path / "data")
    yield hall
    hall.store.close()


@pytest.fixture
def start_server(tmp_path_factory):
    """Starts servers that are this test's own."""
    servers = []

    def start(*arguments, **settings):
        servers.append(Server(tmp_path_factory.mktemp("server"), *arguments, **settings))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def make_game(tmp_path):
    """Runs `turnhall new game`. Gives its folder, and the variables under which it counts as installed."""

    def make(name):
        assert turnhall("new", "game", name, cwd=tmp_path).returncode == 0
        project = tomllib.loads((tmp_path / name / "pyproject.toml").read_text())["project"]
        record = tmp_path / name / f"{project['name']}-1.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 1\n")
        target = project["entry-points"]["turnhall.games"][name]
        (record / "entry_points.txt").write_text(f"[turnhall.games]\n{name} = {target}\n")
        return tmp_path / name, {"PYTHONPATH": str(tmp_path / name)}

    return make


@pytest.fixture(scope="module")
def module_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"))
    yield server
    server.close()


@pytest.fixture
def server(module_server):
    """A server with default settings that the tests of one file share. None may make it log an error."""
    logged = len(module_server.log)
    yield module_server
    assert module_server.log[logged:] == ""


@pytest.fixture(scope="session")
def recordings():
    """The folder with GAME/recordings/ from the original servers, which is not part of the project."""
    folder = os.environ.get("TURNHALL_RECORDINGS")
    if not folder:
        pytest.skip("TURNHALL_RECORDINGS is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as service:
        yield service


@pytest.fixture(scope="session")
def nats():
    with closing(Nats()) as service:
        yield service


@pytest.fixture(params=["sqlite", "postgres"])
def open_store(request, tmp_path):
    """Opens one store again and again, closing it each time first."""
    if request.param == "sqlite":
        kind, place = SqliteStore, tmp_path / "data"
    else:
        kind, place = PostgresStore, request.getfixturevalue("postgres").new_database()
    with ExitStack() as opened:

        def reopen():
            opened.close()
            return opened.enter_context(closing(kind(place)))

        yield reopen


@pytest.fixture
def start_cluster(postgres, nats, tmp_path_factory):
    """Starts clusters that are this test's own. No node may log a traceback."""
    clusters = []

    def start(*arguments, database=None, nats_url=nats.url, **settings):
        database = database or postgres.new_database()
        clusters.append(Cluster(database, nats_url, tmp_path_factory.mktemp, *arguments, **settings))
        return clusters[-1]

    yield start
    for cluster in clusters:
        cluster.close()
    assert [node.log for cluster in clusters for node in cluster if "Traceback" in node.log] == []
