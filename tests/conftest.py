import os
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from tests.support.local import LocalHall
from tests.support.server import Server
from turnhall.conformance import transcript

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

GOLDEN = Path(__file__).parent / "golden"


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the golden playthroughs")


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
