"""A node joins only nodes that speak its version of the messages between nodes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.server import FREE_PORTS, turnhall
from tests.support.services import query
from turnhall.store.postgres.lease import MESSAGE_VERSION

NEXT = MESSAGE_VERSION + 1


@pytest.fixture
def next_version(tmp_path):
    """The variables under which a node speaks the next version."""
    program = f"from turnhall.store.postgres import lease\nlease.MESSAGE_VERSION = {NEXT}\n"
    (tmp_path / "sitecustomize.py").write_text(program)
    return {"PYTHONPATH": str(tmp_path)}


def test_a_node_of_another_version_is_refused_and_play_goes_on(start_cluster, next_version, tmp_path):
    cluster = start_cluster(size=1)
    player, _ = cluster[0].table("memory")
    flags = ("--database", cluster.database, "--nats", cluster.nats_url, "--data", tmp_path / "data")
    refused = turnhall("serve", "--port", 0, *flags, **FREE_PORTS, **next_version)
    assert (refused.returncode, refused.stderr) == (
        1,
        f"Error: the running nodes speak version {MESSAGE_VERSION} of the messages between nodes, and this"
        f" node speaks version {NEXT}; run the same Turnhall as they do, or stop them all first\n",
    )
    player.move(0)
    assert cluster[0].log == cluster[0].banner


def test_two_nodes_that_start_together_take_over_from_dead_ones_of_another_version(
    start_cluster, start_server, next_version
):
    cluster = start_cluster(size=1)
    player, _ = cluster[0].table("memory")
    player.move(0)
    cluster[0].kill()
    flags = ("--database", cluster.database, "--nats", cluster.nats_url)
    with ThreadPoolExecutor() as pool:
        cluster += pool.map(lambda _: start_server(*flags, **next_version), range(2))
    cluster.wait_until_whole()
    leases = query(cluster.database, "SELECT message_version FROM leases")
    assert [version for (version,) in leases] == [NEXT, NEXT]
    assert cluster[1].rejoin(player).expect("update")["ack"] == 1
