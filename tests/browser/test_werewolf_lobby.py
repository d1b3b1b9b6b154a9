"""Werewolf's lobby: the deck that is shown is the one that is dealt."""

import re

from playwright.sync_api import expect

from tests.browser.visitors import DESKTOP, room_code, set_option
from tests.browser.werewolf_pages import LONG, TANNER, WITCH, place
from turnhall.games.werewolf.cards import RECOMMENDED_DECKS


def toggle(host, *roles):
    for role in roles:
        host.locator(".ww-box").get_by_role("button", name=role).first.click()


def shown_deck(host):
    cards = host.locator(".ww-box [aria-pressed=true]").evaluate_all(
        "(all) => all.map((card) => card.dataset.key)"
    )
    return sorted(int(card.removeprefix("card-")) for card in cards)


def sit_down(server, code, name):
    client = server.guest(name)
    client.ask("join", "room", code=code)
    client.ask("ready", "room", code=code)
    return client


def test_the_shown_deck_is_dealt_whenever_people_come_and_go(visitors, server):
    host = visitors.host("werewolf")
    picker, start = host.locator(".ww-deck"), host.get_by_role("button", name="Start")
    toggle(host, "Tanner", "Witch")
    guest = visitors.join(room_code(host), "Bo", device=DESKTOP)
    guest.get_by_role("button", name="I’m ready").click()
    expect(guest.locator(".ww-deck")).to_contain_text("8 of 8 cards · 5 players")
    chen, dara, emil = (sit_down(server, room_code(host), name) for name in ("Chen", "Dara", "Emil"))
    expect(start).to_be_enabled()

    toggle(host, "Mason")
    expect(picker).to_contain_text("needs exactly 7 players. Here so far: 5. To play now, take 2 cards out")
    expect(guest.locator(".ww-glossary:visible")).to_contain_text("Mason ×2")
    expect(start).to_be_disabled()
    visitors.inspect(guest, "werewolf-deck")
    toggle(host, "Mason", "Seer")
    expect(picker).to_contain_text("7 of 8 cards")
    expect(host.get_by_text("Add one more card")).to_be_visible()
    expect(start).to_be_disabled()
    visitors.inspect(host, "werewolf-deck")
    toggle(host, "Seer")
    start.click()
    deck = [*RECOMMENDED_DECKS[3], TANNER, WITCH]
    assert chen.expect("update")["view"]["deck"] == shown_deck(host) == deck

    host.get_by_role("button", name="Stop the match").click()
    host.locator("dialog .danger").click()
    chen.until("result")
    emil.ask("leave", "left", code=emil.code)
    host.get_by_role("button", name="Back to the room").click()
    expect(picker).to_contain_text("To play now, take one card out")
    toggle(host, "Witch")
    expect(guest.locator(".ww-count")).to_have_text("7 of 7 cards · 4 players")

    # A draft that is a card short becomes the deck when a player leaves.
    toggle(host, "Tanner")
    expect(start).to_be_disabled()
    dara.ask("leave", "left", code=dara.code)
    start.click()
    dealt = chen.expect("update", lambda update: "result" not in update)["view"]["deck"]
    assert dealt == shown_deck(host) == list(RECOMMENDED_DECKS[3])


def test_the_automatic_deck_follows_the_table_and_a_night_step_is_long_enough_for_people(visitors):
    host = visitors.named("Ada")
    host.locator("[data-game=werewolf]").get_by_role("button", name="Open table").click()
    expect(host.locator("[name=reading_seconds]")).to_have_value("90")
    picker = host.locator(".ww-deck")
    picker.get_by_role("button", name="7 players").click()
    toggle(host, "Robber", "Troublemaker")
    expect(picker).to_contain_text("The Insomniac has nothing to learn")
    picker.get_by_role("button", name="Automatic").click()
    expect(picker).to_contain_text("6 of 6 cards · 3 players")
    for seats in range(2, 11):
        host.get_by_role("button", name="+ Strong bot").click()
        expect(host.locator(".members li")).to_have_count(seats)
    assert shown_deck(host) == list(RECOMMENDED_DECKS[10])
    expect(picker).to_contain_text("Bots vote, but do not talk.")

    set_option(host, "step_seconds", 0.1)
    expect(host.get_by_role("button", name="Start")).to_be_disabled()
    set_option(host, "step_seconds", 5)
    host.get_by_role("button", name="Start").click()
    host.set_viewport_size({"width": 320, "height": 568})
    names = host.locator(".ww-seats .ww-name :is(.ww-short, bdi:not(:has(*)))")
    expect(names).to_have_count(10)
    assert len(set(names.all_inner_texts())) == 10
    for seat in range(10):
        assert place(host, seat).evaluate("(place) => place.scrollWidth <= place.clientWidth")
    visitors.inspect(host, "werewolf-ten-names")


def test_the_host_extends_the_day_and_a_missed_vote_is_told(visitors, server):
    def day(seconds):
        times = {"step_seconds": 0.01, "confirm_seconds": 0, "day_seconds": seconds}
        clients = server.table("werewolf", 3, deck=RECOMMENDED_DECKS[3], reading_seconds=LONG, **times)
        pages = [visitors.open(f"/r/{client.code}#seat={client.token}") for client in clients[:2]]
        clients[2].move([])
        for page in pages:
            page.get_by_role("button", name="I have read it").click()
        return pages

    host, guest = day(LONG)
    expect(host.locator(".status")).to_contain_text("Day breaks")
    for _ in range(5):
        host.get_by_role("button", name="+1 minute").click()
    expect(guest.get_by_role("timer")).to_have_text(re.compile(r"1[1-5]:\d\d"))
    expect(guest.get_by_role("button", name="+1 minute")).to_have_count(0)

    _, guest = day(0.1)
    expect(guest.locator(".notice")).to_have_text("Your time ran out, so you picked nobody.")
