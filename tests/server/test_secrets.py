"""What a viewer is sent must not depend on what is hidden from them."""

import json
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from turnhall import OfflineMatch
from turnhall.games.memory import Memory


def masked(messages):
    """Messages as text, with ids, codes, tokens and running clocks blanked."""
    text = json.dumps(messages, ensure_ascii=False)
    text = re.sub(r'"(token|code|name)": "(eyJ[^"]*|[A-Z0-9]{5})"', r'"\1": "?"', text)
    text = re.sub(r'"rooms": \["\w+"\]', '"rooms": ["?"]', text)
    return re.sub(r'\b[0-9a-f]{16,24}\b|(?<="ms": )\d+', "?", text)


def hangman_traffic(server, secret):
    """All that the guesser, who is the host, and a spectator can get before the end, in one fixed script."""
    guesser, setter = server.table("hangman")
    guesser.send("abort", code=guesser.code)
    for client in (guesser, setter):
        client.until("result")
        client.send("rematch", code=client.code)
        client.drain()
    guesser.drain()
    watcher = server.guest()
    watcher.ask("watch", "update", code=guesser.code)
    guesser.heard.clear()

    setter.move(secret)
    guesser.until("prompt")
    match = guesser.update["match"]
    for letter in "axa":
        guesser.move(letter)
    for bad in ("", "ab", "7", 7, "??"):
        guesser.refused("move", match=match, prompt=guesser.prompt["id"], move=bad)
    watcher.refused("move", match=match, prompt=1, move="b")
    again = server.rejoin(guesser, history=True)
    again.drain()
    late = server.guest(history=True)
    late.ask("watch", "update", code=guesser.code)
    watcher.drain()
    pages = [server.get(f"/api/matches/{match}").text]
    listings = server.get("/api/rooms").text + server.get("/api/matches").text
    return masked([guesser.heard, again.heard, watcher.heard, late.heard, pages]), listings


def test_a_guesser_and_spectators_get_the_same_whatever_the_word(server):
    first, first_listings = hangman_traffic(server, "quizzacious")
    second, second_listings = hangman_traffic(server, "żółтоaвγκης")
    assert '"guessed"' in first
    # A guesser is meant to learn that the keys of the alphabet will not be enough, and no more.
    assert first != second
    assert first == second.replace('"unlisted": true', '"unlisted": false')
    assert "quizzacious" not in first + first_listings + second_listings + server.log


def test_an_opening_deal_is_in_nothing_that_is_sent(server):
    def traffic():
        clients = server.table("memory", 3)
        leaver = clients[2]
        leaver.ask("leave", "left", code=leaver.code)
        leaver.ask("watch", "update", code=leaver.code)
        assert "seat" not in leaver.update
        for client in clients:
            client.drain()
        return masked([client.heard for client in clients])

    assert traffic() == traffic()


def test_a_hand_is_seen_by_its_seat_alone(server):
    host, out, leaver, _ = clients = server.table("nope", 4)
    watcher = server.guest()
    watcher.ask("watch", "update", code=host.code)
    leaver.ask("leave", "left", code=host.code)
    leaver.ask("watch", "update", code=host.code)
    out.send("resign", match=out.update["match"])
    out.drain()
    for client in (*clients, watcher):
        client.drain()
    public = watcher.update["view"]
    assert not public["hand"]
    assert leaver.update["view"] == public
    assert len(host.update["view"]["hand"]) == 7
    for client in (host, out):
        assert client.update["view"] | {"hand": public["hand"]} == public
    assert not out.update["view"]["hand"]
    assert json.dumps(public).count('"type"') == 1, "only the top card is shown"


def test_the_seed_is_long_fresh_not_chosen_and_shown_only_after_the_end(server):
    seeds = set()
    for _ in range(5):
        client = server.guest()
        assert client.refused("create", game="memory", options={"seed": "1"})["code"] == "bad_options"
        client.ask("create", "update", game="memory", seats=1, auto_start=True, seed="1")
        match = client.update["match"]
        assert server.get(f"/api/matches/{match}").status_code == 404
        assert match not in server.get("/api/matches").text
        value = client.move(5)["events"][0]["value"]
        client.ask("resign", "update", match=match)
        seed = server.get(f"/api/matches/{match}").json()["setup"]["seed"]
        assert len(bytes.fromhex(seed)) >= 16
        assert OfflineMatch(Memory, 1, seed=seed).game.values[5] == value
        assert seed not in "".join(client.frames) + server.log
        seeds.add(seed)
    assert len(seeds) == 5


def test_a_villagers_night_is_the_same_wherever_the_seer_is_and_whatever_she_does(server):
    options = {"deck": [1, 2, 6, 11, 12, 13], "step_seconds": 0.5, "confirm_seconds": 0}

    def night(seer_acts):
        """The Seer's part in one deal, and all that its Villagers were sent, clocks included."""
        clients = server.table("werewolf", 3, **options)
        dealt = {client.update["view"]["dealt"]: client for client in clients}
        case = "centre"
        if seer := dealt.get("seer"):
            seer.until("prompt")
            if seer_acts:
                seer.answer(seer.prompt["moves"][-1])
            while seer.update.get("prompt", {}).get("kind") != "vote":
                seer.next()
            case = "acted" if "ack" in seer.update else "silent"
        traces = set()
        for client in clients:
            if client.update["view"]["dealt"] == "villager":
                client.until("prompt")["prompt"].pop("moves")  # the other seats, which depend on one's own
                updates = [message for message in client.heard if message["type"] == "update"]
                traces.add(json.dumps([update | {"match": "?", "seat": "?"} for update in updates]))
        return case, traces

    nights = defaultdict(set)
    with ThreadPoolExecutor(12) as pool:
        for _ in range(20):
            for case, traces in pool.map(night, [True, False] * 6):
                nights[case] |= traces
            if all(nights[case] for case in ("centre", "acted", "silent")):
                break
    assert len(nights["centre"]) == 1
    assert nights["centre"] == nights["acted"] == nights["silent"]


def test_no_role_is_told_or_refused_anything_that_depends_on_the_deal(server):
    """Between them the decks have every role. A seat's own turn aside, it gets what a spectator gets."""
    decks = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16], [1, 2, 11, 12, 14, 15]

    def night(deck):
        seats = len(deck) - 3
        clients = server.table("werewolf", seats, deck=deck, step_seconds=0.01, confirm_seconds=0)
        watcher = server.guest(history=True)
        watcher.ask("watch", "update", code=clients[0].code)
        traces = []
        for client in (*clients, watcher):
            while client.update["view"]["phase"] != "day":
                client.next()
            match, seat = client.update["match"], client.update.get("seat")
            events = [event for message in client.heard for event in message.get("events", ())]
            assert {event["action"]["seat"] for event in events if event["type"] == "acted"} <= {seat}
            public = [event for event in events if event["type"] not in ("woken", "acted", "timed_out")]
            traces.append((tuple(deck), "events", json.dumps(public)))
            if client.prompt:
                refusals = [
                    client.refused("move", match=match, prompt=client.prompt["id"], move=move)
                    for move in ([99], [seat], [], "wolf")
                ]
                traces.append((tuple(deck), "refusals", json.dumps(refusals)))
            client.close()
        return traces, {client.update["view"]["dealt"] for client in clients}

    traces, roles = set(), set()
    for number, deck in enumerate(decks * 100):
        told, dealt = night(deck)
        traces.update(told)
        roles |= dealt
        if len(roles) == 13 and number >= 5:
            break
    assert len(roles) == 13
    assert len(traces) == 2 * len(decks)
