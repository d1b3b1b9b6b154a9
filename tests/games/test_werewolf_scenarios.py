"""The model-labelled scenarios, played through real moves."""

import json
from pathlib import Path

import pytest

from tests.games.werewolf_table import kind, reveal, table_with, vote

SCENARIOS = json.loads(Path(__file__).with_name("werewolf_scenarios.json").read_text())["scenarios"]
GROUPS = {"werewolf": "werewolves", "minion": "werewolves", "mason": "masons"}


def rules_for(scenario):
    witch_keeps = any(c["acting_as"] == "witch" and c["targets"] == [c["seat"]] for c in scenario["night"])
    if witch_keeps or scenario.get("hunter_mode") == "vote":
        return ["rulebook"]
    return ["notes"] if "hunter_mode" in scenario else ["notes", "rulebook"]


def play_night(table, choices, places):
    """Every prompt of the night must be the next listed choice, and every choice must be asked for."""
    choices = list(choices)
    while table.view(None)["phase"] != "day":
        if not table.awaited:
            table.tick()
        elif table.view(None)["phase"] == "confirm":
            table.move(table.awaited[0], [])
        else:
            choice = choices.pop(0)
            assert table.awaited == [choice["seat"]]
            assert table.view(choice["seat"])["acting"] == choice["acting_as"]
            table.move(choice["seat"], [places.index(target) for target in choice["targets"]])
    assert choices == []


def lessons(actions, places):
    for action in actions:
        if action["kind"] == "meet":
            yield {GROUPS[action["role"]]: [card["position"] for card in action["seen"]]}
        else:
            yield from ({"card_at": places[card["position"]], "is": card["role"]} for card in action["seen"])


@pytest.mark.parametrize(
    ("scenario", "rules"),
    [
        pytest.param(each, rules, id=f"{each['id']}-{rules}")
        for each in SCENARIOS
        for rules in rules_for(each)
    ],
)
def test_scenario(scenario, rules):
    deal, centre, expect = scenario["deal"], scenario["centre"], scenario["expect"]
    places = [*range(len(deal)), *centre]
    table = table_with(" ".join([*deal, *centre.values()]), rules=rules, confirm_seconds=5)
    play_night(table, scenario["night"], places)

    public_view, public_events = table.view(None), table.events(None)
    assert public_view["actions"] == []
    for seat, dealt in enumerate(deal):
        view = table.view(seat)
        actions = view["actions"]
        assert list(lessons(actions, places)) == expect["learns"][str(seat)]
        assert all(action["seat"] == seat for action in actions)
        # Nothing else is learned: the rest of the view, and of the events, is what a spectator has.
        assert view == public_view | {"dealt": dealt, "actions": actions}
        private = [event for event in table.events(seat) if event not in public_events]
        assert [event["action"] for event in private if event["type"] != "woken"] == actions
        assert {(e["step"], e["role"]) for e in private if e["type"] == "woken"} == {
            (action["step"], action["role"]) for action in actions
        }

    vote(table, *scenario["votes"])
    if rules == "notes":
        for hunter, victim in scenario.get("hunter_shots", {}).items():
            assert kind(table, int(hunter)) == "shoot"
            table.move(int(hunter), [victim])

    shown = reveal(table)
    assert (shown["dealt"], shown["dealt_centre"]) == (deal, list(centre.values()))
    assert (shown["final"], shown["centre"]) == (expect["final_cards"], list(expect["final_centre"].values()))
    assert (shown["roles"], shown["votes"]) == (expect["final_roles"], scenario["votes"])
    assert (shown["dead"], shown["winners"]) == (expect["dead"], expect["winners"])
    assert shown["teams"] == sorted(expect["winning_teams"])
    assert table.result.scores == [int(seat in expect["winners"]) for seat in range(len(deal))]
