"""The worker that a server runs on its own cores."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from turnhall.cli.server import own_worker
from turnhall.cli.settings import Settings


def test_a_pool_that_fails_is_logged_and_started_again(monkeypatch, caplog):
    run = AsyncMock(side_effect=[OSError("No space left on device"), asyncio.CancelledError])
    monkeypatch.setattr("turnhall.worker.Pool", lambda *_: SimpleNamespace(run=run))
    monkeypatch.setattr(own_worker, "check_can_run_bots", lambda _: None)
    monkeypatch.setattr(own_worker, "_RETRY_SECONDS", 0)
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(own_worker.play_hand_ins(Settings(), None, AsyncMock()))
    assert (run.await_count, "No space left" in caplog.text) == (2, True)
