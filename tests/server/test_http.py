import pytest


def finished_match(server, **room):
    client = server.guest("Solo")
    client.ask("create", "update", game="memory", seats=1, auto_start=True, **room)
    client.move(3, note="a hunch")
    return client.ask("resign", "update", match=client.update["match"])["match"]


def test_games_are_listed_with_their_option_schemas(server):
    games = {game["name"]: game for game in server.get("/api/games").json()}
    assert sorted(games) == ["bomberman", "hangman", "memory", "nope", "werewolf"]
    assert games["memory"]["options"]["properties"]["side"]["maximum"] == 10
    assert games["memory"]["bots"] == ["random", "search", "strong"]
    assert server.get("/api/games/memory").json() == games["memory"]
    missing = server.get("/api/games/chess")
    assert missing.status_code == 404
    assert "there are: bomberman" in missing.json()["detail"]


def test_listed_rooms_are_shown_and_private_ones_are_not(server):
    host = server.guest()
    shown = host.ask("create", "room", game="nope", name="Open den", password="hunter2")["code"]
    hidden = host.ask("create", "room", game="nope", private=True)["code"]
    assert server.get("/api/rooms", game="nope").json() == [
        {
            "code": shown,
            "game": "nope",
            "name": "Open den",
            "players": 1,
            "seats": 6,
            "locked": True,
            "playing": False,
            "walk_in": False,
        }
    ]
    assert hidden not in server.get("/api/rooms").text


def test_a_finished_match_has_its_log_and_notes(server):
    match = server.get(f"/api/matches/{finished_match(server)}").json()
    assert [player["name"] for player in match["players"]] == ["Solo"]
    assert [(entry["type"], entry.get("note")) for entry in match["log"]] == [
        ("move", "a hunch"),
        ("leave", None),
    ]
    assert server.get("/api/matches", limit=1).json()[0]["id"] == match["id"]


@pytest.mark.parametrize("room", [{"private": True}, {"password": "pw"}])
def test_a_closed_rooms_match_is_found_only_by_its_id(server, room):
    match = finished_match(server, **room)
    assert match not in server.get("/api/matches").text
    assert server.get(f"/api/matches/{match}").status_code == 200


def test_a_bad_query_names_its_parameter(server):
    response = server.get("/api/matches", limit=100_000)
    assert response.status_code == 400
    assert "limit" in response.text


def test_an_unknown_path_is_a_json_404(server):
    assert server.get("/api/nothing").json() == {"error": "404 Not Found"}


@pytest.mark.parametrize("path", ["/schema", "/schema/openapi.json"])
def test_openapi_does_not_offer_a_sites_id_for_its_user(server, path):
    document = server.get(path).text
    assert ("PlayerRecord" in document, "site_user" in document) == (True, False)


def test_openapi_describes_every_route(server):
    paths = server.get("/schema/openapi.json").json()["paths"]
    assert paths.keys() >= {"/healthz", "/api/games", "/api/rooms", "/api/matches", "/api/matches/{match}"}
