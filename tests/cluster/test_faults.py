"""Three nodes under play of all five games and a tournament, with the players spread over them."""

import signal

import pytest

from tests.support.crowd import Crowd, appoint_organiser
from tests.support.server import PATIENCE, wait_until
from tests.support.services import query


@pytest.fixture
def cluster(start_cluster):
    return start_cluster()


@pytest.fixture
def crowd(cluster):
    with Crowd([node.url for node in cluster], appoint_organiser(cluster[1]), seed=1) as playing:
        playing.wait_for_play()
        yield playing


def leases(cluster):
    return {row["token"] for row in query(cluster.database, "SELECT token FROM leases")}


def test_the_coordinator_is_killed_and_then_an_owner_is_frozen_past_its_lease(cluster, crowd):
    killed = cluster.coordinator()
    killed.kill()
    cluster.wait_until_whole()
    crowd.wait_for_play()
    killed.start()

    frozen, before = cluster.coordinator(), leases(cluster)
    wait_until(lambda: frozen.figures()["turnhall_matches"], "a match on the node")
    frozen.process.send_signal(signal.SIGSTOP)
    wait_until(lambda: before - leases(cluster), "its lease to end")
    wait_until(lambda: not query(cluster.database, "SELECT FROM rooms WHERE owner IS NULL OR arriving"))
    frozen.process.send_signal(signal.SIGCONT)
    cluster.wait_until_whole()
    assert "its lease ran out" in frozen.log
    crowd.wait_for_play()
    assert crowd.audit() == []


def test_nats_and_then_postgres_restart(cluster, crowd, nats, postgres):
    before = leases(cluster)
    for service, complaint in ((nats, "NATS is away"), (postgres, "The store is failing")):
        service.crash()
        try:
            wait_until(lambda: any(complaint in node.log for node in cluster), complaint)  # noqa: B023
        finally:
            service.start()
        crowd.wait_for_play()
    assert crowd.audit() == []
    assert leases(cluster) == before


def test_a_rolling_restart(cluster, crowd):
    for node in cluster:
        node.process.terminate()
        assert node.process.wait(PATIENCE) == 0
        assert len(leases(cluster)) == 2
        node.restart()
        crowd.wait_for_play()
    assert crowd.audit() == []
