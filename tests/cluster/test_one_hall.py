"""Whichever node a client comes to, it finds the same hall."""

from contextlib import closing

import httpx
import pytest

from tests.gateways.hangman_client import Parlour, fresh_name
from tests.support import tables
from tests.support.server import wait_until
from tests.support.services import Cluster, query
from tests.support.tokens import TICKET_KEY, ticket


@pytest.fixture(scope="module")
def shared(postgres, nats, tmp_path_factory):
    flags = ("--nope-move-pause", 0, "--memory-pause", 0.001, "--ladder-seconds", 0)
    flags += ("--ticket-key", TICKET_KEY)
    with closing(Cluster(postgres.new_database(), nats.url, tmp_path_factory.mktemp, *flags)) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared):
    yield shared
    assert [node.log for node in shared] == [node.banner for node in shared]


def owners(cluster, condition="true"):
    return {row["owner"] for row in query(cluster.database, f"SELECT owner FROM rooms WHERE {condition}")}


def test_a_match_is_played_watched_and_listed_from_three_nodes(cluster):
    first, second = cluster.table("memory", side=2)
    watcher = cluster[2].guest()
    assert "seat" not in watcher.ask("watch", "update", code=first.code.lower())
    for node in cluster:
        assert first.code in [room["code"] for room in node.get("/api/rooms").json()]
        assert first.code in [room["code"] for room in node.guest().ask("list_rooms", "rooms")["rooms"]]
        assert node.get(f"/api/matches/{first.update['match']}/state").json() == {"room": first.code}
    assert second.refused("move", match=first.update["match"], prompt=1, move=0)["code"] == "stale_prompt"
    second.send("chat", code=first.code, text="hello")
    assert [client.expect("chat")["text"] for client in (first, second, watcher)] == ["hello"] * 3
    first.move(0)
    assert watcher.expect("update")["view"] == second.expect("update")["view"] == first.update["view"]
    second.send("resign", match=first.update["match"])
    assert watcher.until("result")["result"]["ranks"] == [1, 2]
    assert cluster[2].get(f"/api/matches/{first.update['match']}").json()["result"]["ranks"] == [1, 2]


def test_a_sites_user_finds_their_match_on_any_node_and_is_erased_on_all(cluster):
    host, signed = cluster[0].guest(), ticket("one@example.org", "Student One")
    code = host.ask("create", "room", game="memory", seats=2, auto_start=True)["code"]
    user = cluster[1].connect().hello(ticket=signed)
    match = user.ask("join", "update", code=code)["match"]
    assert cluster[2].connect().hello(ticket=signed).expect("update")["match"] == match
    assert cluster[0].rejoin(user).expect("update")["match"] == match

    def stored():
        return repr([*query(cluster.database, f"SELECT * FROM rooms WHERE code = '{code}'")])

    assert "one@example.org" in stored()
    cluster[2].operate("POST", "/admin/erasures", player="site:one@example.org").raise_for_status()
    assert "one@example.org" not in stored()
    assert all("erased" in node.connect().refused("hello", token=user.token)["message"] for node in cluster)
    (new_id,) = {node.connect().hello(ticket=signed).id for node in cluster}
    assert new_id != user.id


def test_chat_watchers_and_devices_are_known_on_another_node(cluster):
    host, watcher = cluster[0].guest(device="phone"), cluster[1].guest("Bo")
    watcher.ask("watch", "room", code=host.ask("create", "room", game="memory")["code"])
    host.ask("chat", "chat", code=host.code, text="hello")
    assert [line["text"] for line in watcher.ask("read_chat", "chat_history", code=host.code)["lines"]] == [
        "hello"
    ]
    assert watcher.ask("list_watchers", "watchers", code=host.code)["count"] == 1
    laptop = cluster[1].connect()
    assert laptop.refused("hello", token=host.token, device="laptop", yields=True)["code"] == "replaced"
    assert cluster[1].rejoin(host, device="phone", yields=True).expect("room")["code"] == host.code


def test_turns_only_holds_for_a_room_on_another_node(cluster):
    host, bot = cluster[0].guest(), cluster[1].guest(turns_only=True)
    code = host.ask("create", "room", game="memory", auto_start=True)["code"]
    bot.ask("join", "update", code=code)
    host.expect("update")
    host.move(0)
    host.send("resign", match=host.update["match"])
    assert [event["type"] for event in bot.expect("update")["events"]] == ["flipped", "left"]


def test_replies_keep_the_order_of_requests_that_go_to_different_nodes(cluster):
    codes = [node.guest().ask("create", "room", game="memory", seats=8)["code"] for node in cluster]
    client = cluster[1].guest()
    for ref, code in enumerate([*codes, "NOSUCH", "\0 *.>", *codes]):
        client.send("join", code=code, ref=ref)
    client.send("list_rooms", ref=8)
    client.send("ping", ref=9)
    replies = [client.next() for _ in range(10)]
    assert [reply["ref"] for reply in replies] == [*range(10)]
    assert [reply["code"] for reply in replies[:5]] == [*codes, "no_such_room", "no_such_room"]


def test_any_ref_crosses_between_nodes(cluster):
    assert cluster[1].guest().ask("follow", "pong", game="hangman", ref=10**30)["ref"] == 10**30


def test_a_connection_to_another_node_takes_the_seats_over(cluster):
    first, second = cluster.table("memory")
    back = cluster[2].rejoin(first)
    assert back.heard[0]["rooms"] == [first.code]
    assert first.expect("error")["code"] == "replaced"
    assert back.expect("update")["prompt"]["id"] == first.prompt["id"]
    back.move(0)
    back.close()
    second.expect("room", lambda room: not room["members"][0]["connected"])


def test_rooms_are_paged_oldest_first_across_the_nodes(cluster):
    codes = [node.guest().ask("create", "room", game="bomberman")["code"] for node in cluster * 2]
    page = cluster[1].get("/api/rooms", game="bomberman", offset=2, limit=3).json()
    assert [room["code"] for room in page] == codes[2:5]


def test_an_account_or_a_revoked_token_counts_everywhere_at_once(cluster):
    person = {"username": "wanderer", "password": "secret-1", "firstname": "Aa", "lastname": "Bb"}
    assert httpx.post(f"{cluster[1].url}/api/auth/register", json=person, trust_env=False).is_success
    assert cluster[2].connect().refused("hello", name="Wanderer")["code"] == "name_taken"
    assert httpx.post(f"{cluster[2].url}/api/auth/register", json=person, trust_env=False).status_code == 409
    assert httpx.post(f"{cluster[2].url}/api/auth/login", json=person, trust_env=False).json()["accessToken"]
    token = cluster[1].operate("POST", "/tokens", username="wanderer").json()["token"]
    bot = cluster[2].connect().hello(token=token)
    assert [row["connected"] for row in cluster[1].operate("GET", "/accounts").json() if row["id"] == bot.id]
    cluster[1].operate("DELETE", "/tokens?username=wanderer").raise_for_status()
    assert bot.expect("error")["code"] == "bad_token"


def test_an_organiser_on_any_node_closes_rooms_bans_and_erases(cluster):
    first, second = cluster.table("memory")
    assert first.code in [room["code"] for room in cluster[2].operate("GET", "/admin/rooms").json()]
    assert cluster[2].operate("DELETE", "/admin/rooms/NOSUCH").status_code == 404
    cluster[2].operate("DELETE", f"/admin/rooms/{first.code}").raise_for_status()
    assert second.until("result")["result"]["ending"] == "aborted"

    host, guest = cluster.table("memory", order=(1, 2))
    assert cluster[1].operate("POST", "/admin/erasures", player=guest.id).json()["matches"] == 1
    assert guest.expect("error")["code"] == "bad_token"
    assert "Seat 1" not in cluster[0].get(f"/api/matches/{host.update['match']}").text
    cluster[2].operate("POST", "/admin/bans", player=host.id).raise_for_status()
    assert "banned" in cluster[0].connect().refused("hello", token=host.token)["message"]


def test_a_tournaments_matches_span_the_nodes_and_obey_its_organiser(cluster):
    rows = tables.enrol(cluster[1], 8)
    bots = [cluster[n % 3].connect().hello(token=row["token"], concurrency=7) for n, row in enumerate(rows)]
    path = tables.start_tournament(cluster[2], rows, game="memory")
    live = wait_until(lambda: len(found := cluster[1].get(f"/api{path}").json()["live"]) == 28 and found)
    wait_until(lambda: None not in owners(cluster, "rated"))
    assert len(owners(cluster, "rated")) == 3
    cluster[1].operate("POST", f"{path}/actions/pause").raise_for_status()
    paused = {bot.expect("update", lambda u: u.get("paused"))["match"] for bot in bots for _ in range(7)}
    assert paused == {match["match"] for match in live}
    cluster[1].operate("POST", f"{path}/actions/resume").raise_for_status()
    cluster[2].operate("POST", f"{path}/actions/void", match=live[0]["match"]).raise_for_status()
    for row in rows[1:]:
        cluster[2].operate("POST", f"{path}/actions/disqualify", names=[row["username"]]).raise_for_status()
    wait_until(lambda: cluster[1].get(f"/api{path}").json()["tournament"]["status"] == "finished")
    assert live[0]["match"] not in cluster[1].get(f"/api{path}/matches").text
    assert cluster[0].get(f"/api/matches/{live[0]['match']}").json()["result"]["ending"] == "aborted"
    assert query(cluster.database, "SELECT FROM rulings UNION ALL SELECT FROM outcomes") == []


def test_the_ladder_pairs_players_of_different_nodes(cluster):
    rows = tables.enrol(cluster[0], 2)
    bots = [node.connect().hello(token=row["token"]) for node, row in zip(cluster[1:], rows, strict=True)]
    for bot in bots:
        bot.ask("ladder", "pong", game="hangman")
    match = bots[0].expect("update")["match"]
    bots[0].ask("ladder", "pong", game="hangman", queued=False)
    bots[0].send("resign", match=match)
    ratings = wait_until(lambda: [r for r in cluster[2].get("/api/ratings/hangman").json() if r["matches"]])
    assert [row["name"] for row in ratings] == [rows[1]["username"], rows[0]["username"]]


@pytest.mark.parametrize("kind", ["HangmanTable", "MemoryTable", "WerewolfTable", "NopeTable"])
def test_a_games_own_wire_plays_in_a_room_of_another_node(cluster, kind):
    table = getattr(tables, kind)(cluster.front(1, owner=0), 600)
    table.send()
    table.confirm()
    table.clear()
    assert table.stored()["log"]


def test_hangmans_list_has_the_waiting_rooms_of_all_nodes_and_tells_namesakes_apart(cluster):
    name, parlour = fresh_name(), Parlour(cluster[2])
    older, younger = (cluster[node].guest() for node in (0, 1))
    for host in (older, younger):
        host.ask("create", "room", game="hangman", name=name, auto_start=True)
    player, alias = parlour.player(), f"{name} #{younger.code}"
    assert [shown for shown in player.rooms() if shown in (name, alias)] == [name, alias]
    assert parlour.player().join(name) == "200 OK"
    assert [shown for shown in player.rooms() if shown in (name, alias)] == [alias]
    parlour.close()


def test_a_token_counts_as_used_and_a_pseudonym_shows_on_every_node(cluster):
    *used, unused = tables.enrol(cluster[1], 4)
    players = [node.connect().hello(token=row["token"]) for node, row in zip(cluster, used, strict=True)]
    codes = [player.ask("create", "room", game="memory")["code"] for player in players]
    replaced = {row["username"] for row in cluster[2].operate("POST", "/roster/unused-tokens").json()}
    assert replaced & {row["username"] for row in (*used, unused)} == {unused["username"]}
    given = cluster[1].operate("POST", "/pseudonyms", usernames=[row["username"] for row in used]).json()
    rooms = [cluster[0].guest().ask("watch", "room", code=code) for code in codes]
    assert [room["members"][0]["name"] for room in rooms] == [given[row["username"]] for row in used]
