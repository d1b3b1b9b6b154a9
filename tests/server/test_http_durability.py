"""An HTTP route waits for the disk without having to ask for it."""

import asyncio
import time

import httpx
import pytest
from litestar import get, post

from tests.support.local import GAMES
from turnhall.hall.builder import open_single_hall
from turnhall.hall.clock import FairClock
from turnhall.hall.policy import Policy
from turnhall.protocol.http import NEEDS_NO_COMMIT
from turnhall.store.interface import StoreError
from turnhall.store.records import AccountRecord
from turnhall.store.sqlite import SqliteStore
from turnhall.web.app import create_app


@pytest.fixture
def serve(tmp_path):
    """Runs a scenario against the web application, with three careless routes added to it."""
    store = SqliteStore(tmp_path / "data")

    async def run(scenario):
        loop = asyncio.get_running_loop()
        hall = open_single_hall(Policy(GAMES), store, loop, FairClock(loop))

        @post("/careless/{status:int}")
        async def change(status: int) -> None:
            hall.accounts.save(AccountRecord("new", "New", 0))
            if status != 201:
                hall.accounts.check_free("New")

        @get("/careless")
        async def read() -> int:
            return len(hall.accounts.by_id)

        @get("/static-page", opt=NEEDS_NO_COMMIT)
        async def page() -> str:
            return "a page"

        transport = httpx.ASGITransport(create_app(hall, [change, read, page], None, "", rate_limits=False))
        async with httpx.AsyncClient(transport=transport, base_url="http://hall") as client:
            await scenario(client, hall, store)
        vars(store).pop("commit", None)
        await hall.stop()

    yield lambda scenario: asyncio.run(run(scenario))
    store.close()


@pytest.mark.parametrize("status", [201, 409])
def test_an_answer_or_a_refusal_comes_only_after_the_commit(serve, status):
    async def scenario(client, hall, store):
        committed, commit = [], store.commit

        def slow_commit(changes):
            time.sleep(0.1)
            commit(changes)
            committed.extend(changes.accounts)

        store.commit = slow_commit
        assert (await client.post(f"/careless/{status}")).status_code == status
        assert committed == ["new"]

    serve(scenario)


def test_while_nothing_can_be_saved_only_a_route_that_has_opted_out_answers(serve):
    async def scenario(client, hall, store):
        def fail(changes):
            raise StoreError("the disk is full")

        store.commit = fail
        assert not await hall.barrier.check_health()
        assert (await client.get("/careless")).status_code == 503
        assert (await client.post("/careless/201")).status_code == 503
        assert (await client.get("/static-page")).text == "a page"
        assert hall.accounts.by_id == {}

    serve(scenario)
