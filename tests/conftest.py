import os
from pathlib import Path

import pytest
from hypothesis import settings

from turnhall.conformance import transcript

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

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


@pytest.fixture(scope="session")
def recordings():
    """The folder with GAME/recordings/ from the original servers, which is not part of the project."""
    folder = os.environ.get("TURNHALL_RECORDINGS")
    if not folder:
        pytest.skip("TURNHALL_RECORDINGS is not set")
    return Path(folder)
