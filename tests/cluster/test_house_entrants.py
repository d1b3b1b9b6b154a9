"""House bots as entrants, on whichever node has their room."""

from tests.support import tables
from tests.support.server import wait_until


def test_a_gauntlet_of_house_bots_outlives_its_coordinator(start_cluster):
    cluster = start_cluster(size=2)
    first, heir = cluster
    bots = [{"username": "house:strong"}] * 2
    terms = {"format": "gauntlet", "against": ["house:random"], "best_of": 4, "pause_seconds": 0.2}
    path = "/api" + tables.start_tournament(heir, bots, game="memory", options={"side": 4}, **terms)
    wait_until(lambda: heir.get(f"{path}/matches").json())
    first.kill()
    wait_until(lambda: heir.get(path).json()["tournament"]["status"] == "finished")
    one, other = heir.get(f"{path}/standings").json()
    assert (one["legs"], one["timeouts"], one["forfeits"]) == (4, 0, 0)
    assert (one["moves"], one["share"]) == (other["moves"], other["share"])
