from contextlib import closing
from functools import cache
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from tests.client.llm.stand_in import StandIn
from turnhall.cli import main
from turnhall.client.llm import endpoint

_tls = cache(httpx.create_ssl_context)
"""To load the certificates would take most of each test's time."""


@pytest.fixture
def api(monkeypatch):
    """The stand-in, named by this process's variables."""
    monkeypatch.setattr(endpoint, "FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr(httpx, "create_ssl_context", _tls)
    with closing(StandIn()) as stand_in:
        for name, value in stand_in.variables.items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture
def run(api, monkeypatch, tmp_path):
    """Runs a command in this process, which has the example games."""
    tests = Path(__file__).parents[2]
    for folder in (tests / "support/examples", tests / "support/forms", tests.parent / "examples/outbid"):
        monkeypatch.syspath_prepend(folder)
    (record := tmp_path / "site" / "outbid-1.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: outbid\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[turnhall.games]\noutbid = turnhall_outbid:OutbidGame\n")
    monkeypatch.syspath_prepend(record.parent)
    monkeypatch.chdir(tmp_path)

    def run(line, *more, status=0):
        result = CliRunner().invoke(main, [*line.split(), *map(str, more)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
