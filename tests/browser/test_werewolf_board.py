"""Werewolf's board. A night step always runs its whole time, so it is either very long here or very short."""

import re
from itertools import combinations

from playwright.sync_api import expect

from tests.browser.visitors import DESKTOP, room_code, set_option
from turnhall.games.werewolf.cards import CARDS, RECOMMENDED_DECKS, deck_warnings
from turnhall.games.werewolf.deck import RoleRegistry

DOPPELGANGER, WOLF, SEER, TROUBLEMAKER, DRUNK, TANNER, HUNTER, WITCH = 0, 1, 6, 8, 9, 14, 15, 16
SLEEPERS = [11, 12, 13, TANNER, HUNTER]
LONG = 600

# After its next move, the page is as on a locked phone:
# nothing arrives, nothing is closed, and no new connection gets through.
FALL_ASLEEP = """() => {
  const Real = WebSocket, send = Real.prototype.send;
  Real.prototype.send = function (text) {
    send.call(this, text);
    if (JSON.parse(text).type !== "move") return;
    Real.prototype.send = send;
    this.send = this.close = () => {};
    this.onmessage = this.onclose = null;
    window.WebSocket = class { close() {} };
  };
  window.wakeUp = () => {
    window.WebSocket = Real;
    document.dispatchEvent(new Event("visibilitychange"));
  };
}"""

# Every part of the scene. Names are left out, since one is marked as one's own, and so are the hint's words.
LOOKS = """() => [...document.querySelectorAll(".ww-scene *:not(.ww-name, .ww-name *)")].map((part) => {
  const style = getComputedStyle(part);
  const paint = ["color", "background", "border", "outline", "opacity", "font", "visibility", "animation"];
  const { x, y, width, height } = part.getBoundingClientRect();
  const words = part.childElementCount || part.matches(".ww-hint") ? "" : part.textContent;
  return [part.tagName, words, x, y, width, height, ...paint.map((name) => style[name])];
})"""


def deal(server, deck, dealt=(), **options):
    """Clients by seat, at a table that is dealt again until players hold these roles."""
    while True:
        clients = server.table("werewolf", len(deck) - 3, deck=deck, **options)
        holders = {client.update["view"]["dealt"]: client for client in clients}
        if holders.keys() >= set(dealt):
            return clients, *(holders[role] for role in dealt)
        for client in clients:
            client.close()


def take_seat(visitors, client, **settings):
    page = visitors.open(f"/r/{client.code}#seat={client.token}", **settings)
    expect(page.locator(".ww-hold")).to_be_visible()
    return page


def seat_of(client):
    return client.update["seat"]


def place(page, position):
    return page.locator(f"[data-key=place-{position}]")


def choose(page, *positions):
    for position in positions:
        place(page, position).click()
    page.locator(".ww-confirm").click()


def hold(page):
    page.locator(".ww-hold").hover()
    page.mouse.down()
    return page.locator(".ww-secret")


def own_role(page):
    role = hold(page).locator(".ww-dealt strong").inner_text()
    page.mouse.up()
    expect(page.locator(".ww-secret")).to_be_empty()
    return role


def closing_dialog(page, role):
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(f"{role}: the action is over")
    return dialog.get_by_role("button", name="Continue")


def test_five_phones_play_at_the_open_table_and_one_sleeps_through_a_step(visitors):
    names = ["Ada", "Bo", "Chen", "Dara", "Emil"]
    pages = []
    for name in names:
        page = visitors.named(name)
        page.locator("[data-game=werewolf]").get_by_role("button", name="Open table").click()
        expect(page.locator(".lobby")).to_be_visible()
        pages.append(page)
    host, *guests = pages
    for option, seconds in {"step_seconds": 0.5, "confirm_seconds": LONG, "day_seconds": LONG}.items():
        set_option(host, option, seconds)
        expect(guests[0].locator(f"[name={option}]")).to_have_value(str(seconds))
    for page in guests:
        page.get_by_role("button", name="I’m ready").click()
    host.get_by_role("button", name="Start").click()
    go_on = closing_dialog(host, "Werewolf")
    dealt = [own_role(page) for page in pages]
    visitors.inspect(host, "werewolf-dialog")

    host.evaluate(FALL_ASLEEP)
    go_on.tap()
    for page in guests:
        closing_dialog(page, "Werewolf").tap()
    closing_dialog(guests[0], "Seer")
    expect(host.locator(".ww-order [aria-current]")).to_contain_text("Werewolf")
    host.evaluate("wakeUp()")
    closing_dialog(host, "Seer")
    expect(place(host, 0)).to_contain_text("Adayou")
    assert own_role(host) == dealt[0]

    for role in ("Seer", "Robber", "Troublemaker"):
        for page in pages:
            closing_dialog(page, role).tap()
    for page in pages:
        expect(page.locator(".status")).to_contain_text("Day breaks")
    place(host, 1).tap()
    expect(host.locator(".ww-confirm")).to_have_text("Vote for Bo")
    visitors.inspect(host, "werewolf-day")
    host.locator(".ww-confirm").tap()
    expect(host.locator(".status")).to_have_text("Your vote is sealed")
    for page in guests:
        choose(page, 0)

    # Nobody swapped, so the deal says who has won now that Ada is dead.
    headline = "The werewolf team wins" if "Werewolf" in dealt else "Nobody wins"
    for page in pages:
        expect(page.locator(".result h2")).to_have_text(
            "The village wins" if dealt[0] == "Werewolf" else headline
        )
    expect(host.locator(".ww-seats .ww-label")).to_have_text(dealt)
    expect(place(host, 0).get_by_role("img", name="4 votes")).to_be_visible()
    expect(place(host, 0).get_by_role("img", name="died")).to_be_visible()
    visitors.inspect(host, "werewolf-result")


def test_the_actors_screen_looks_like_a_sleepers_but_for_the_small_print(visitors, server):
    clients, witch = deal(server, [*SLEEPERS, WITCH], ["witch"], step_seconds=LONG)
    sleeper, third = (client for client in clients if client is not witch)
    pages = [take_seat(visitors, witch), take_seat(visitors, sleeper, dark=True)]

    def both_show(*hints):
        for page, hint in zip(pages, hints, strict=True):
            expect(page.locator(".ww-hint")).to_contain_text(hint)
        assert pages[0].evaluate(LOOKS) == pages[1].evaluate(LOOKS)

    for position, ask in ((4, "Pick a centre card"), (seat_of(third), "Hold your card, then pick who")):
        for page in pages:
            place(page, position).tap()
        both_show(f"It is your turn. {ask}", f"Only pretend. {ask}")
        for page in pages:
            page.locator(".ww-confirm").tap()
    both_show("Done.", "Done.")

    pages[0].reload()
    notes = hold(pages[0])
    expect(notes).to_contain_text(re.compile("Witch.*What you saw then.*Saw the card of Centre 2"))
    expect(notes).to_contain_text(f"Swapped the cards of Centre 2 and Seat {seat_of(third)}")
    visitors.inspect(pages[0], "werewolf-card")
    expect(hold(pages[1])).to_contain_text("You have seen nothing")


def test_the_seer_looks_at_two_centre_cards_by_keyboard_and_a_spectator_sees_none(visitors, server):
    _, seer = deal(server, [SEER, 7, TROUBLEMAKER, *SLEEPERS], ["seer"], step_seconds=LONG)
    page = take_seat(visitors, seer, device=DESKTOP)
    place(page, 5).press("Enter")
    expect(page.locator(".ww-confirm")).to_be_disabled()
    for key in ("Tab", "Space"):
        page.keyboard.press(key)
    visitors.inspect(page, "werewolf-night")
    page.locator(".ww-confirm").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.down("Space")
    expect(page.locator(".ww-notes")).to_contain_text(re.compile("Centre 1: .*Centre 2: "))
    page.keyboard.up("Space")
    expect(page.locator(".ww-secret")).to_be_empty()

    watcher = visitors.open(f"/m/{seer.update['match']}")
    expect(watcher.locator(".status")).to_have_text("Seer, wake up")
    expect(watcher.locator(".ww-up, .board button:visible")).to_have_count(0)
    visitors.inspect(watcher, "werewolf-spectator")


def test_ten_players_fit_a_phone_and_a_compulsory_choice_is_not_skipped(visitors, server):
    deck = [DOPPELGANGER, WOLF, 3, 4, 5, SEER, 7, TROUBLEMAKER, DRUNK, 10, TANNER, HUNTER, WITCH]
    _, copier = deal(server, deck, ["doppelganger"], step_seconds=LONG)
    page = take_seat(visitors, copier, locale="de-DE")
    page.locator(".ww-skip").tap()
    hint = page.locator(".ww-hint")
    expect(hint).to_contain_text("Diese Wahl ist Pflicht")
    place(page, (seat_of(copier) + 1) % 10).tap()
    assert hint.evaluate("(hint) => hint.scrollHeight <= hint.clientHeight")
    assert page.locator(".ww-scene").bounding_box()["height"] < 590
    visitors.inspect(page, "werewolf-ten")
    page.locator(".ww-confirm").tap()
    expect(hold(page).locator(".ww-notes .ww-chip")).not_to_have_count(0)


def test_the_hunter_shoots_and_the_reveal_and_the_replay_retell_a_swap(visitors, server):
    times = {"step_seconds": 0.1, "confirm_seconds": 0, "day_seconds": LONG, "move_seconds": LONG}
    clients, hunter, drunk = deal(server, [DRUNK, *SLEEPERS, WOLF, 2], ["hunter", "drunk"], **times)
    page = take_seat(visitors, hunter)
    victim = seat_of(drunk)
    for client in clients:
        if client is not hunter:
            client.expect("update", lambda update: update["view"]["phase"] == "day")
            client.move([seat_of(hunter)])
    expect(page.locator(".status")).to_contain_text("Day breaks")
    choose(page, victim)
    expect(page.locator(".status")).to_contain_text("You die as the Hunter")
    place(page, victim).tap()
    visitors.inspect(page, "werewolf-hunt")
    page.get_by_role("button", name=f"Shoot Seat {victim}").tap()
    # A Drunk cannot draw the Hunter's card from the centre, so nobody else shoots.
    expect(page.locator(".status")).to_have_text("2 players died")
    reveal = drunk.until("result")["view"]["reveal"]
    drawn = reveal["final"][victim].title()

    page.get_by_role("button", name="Go through the night").tap()
    for _ in reveal["history"]:
        expect(place(page, victim)).to_contain_text("Drunk")
        page.get_by_role("button", name="Next step").press("Enter")
    expect(page.locator(".ww-told")).to_contain_text(f"Swapped the cards of Seat {victim} and Centre")
    expect(place(page, victim)).to_contain_text(drawn)
    visitors.inspect(page, "werewolf-retelling")

    replay = visitors.open(f"/m/{drunk.update['match']}", device=DESKTOP)
    expect(place(replay, victim)).to_contain_text("Drunk")
    replay.get_by_role("slider").fill(str(int(replay.get_by_role("slider").get_attribute("max")) - 1))
    expect(place(replay, victim)).to_contain_text(drawn)
    visitors.inspect(replay, "werewolf-replay")
    replay.get_by_label("Reveal everything").uncheck()
    expect(replay.locator(".ww-up, .ww-story, .ww-badge")).to_have_count(0)
    replay.get_by_label("Seen by").select_option(label=f"Seat {victim}")
    assert own_role(replay) == "Drunk"


def test_one_tap_starts_a_night_against_bots(visitors):
    page = visitors.against_bots("werewolf")
    expect(page.locator(".ww-seats .ww-place")).to_have_count(5)
    expect(page.locator(".ww-order .ww-label")).to_have_text(
        ["Werewolf", "Seer", "Robber", "Troublemaker", "Villager"]
    )
    assert own_role(page).lower() in CARDS
    page.get_by_role("button", name="Stop the match").click()
    page.locator("dialog .danger").click()
    expect(page.locator(".status")).to_have_text("The match ended early")
    expect(page.locator(".ww-confirm")).to_be_hidden()


def test_the_host_picks_a_deck_which_is_sent_once_complete_and_extends_the_day(visitors):
    host = visitors.host("werewolf")
    guest = visitors.join(room_code(host), "Bo", device=DESKTOP)
    picker, seen = host.locator(".ww-deck"), guest.locator(".ww-deck")

    def toggle(role):
        picker.get_by_role("button", name=role).first.click()

    picker.get_by_role("button", name="7 players").click()
    for deck in (picker, seen):
        expect(deck).to_contain_text("10 of 10 cards · 7 players")
    toggle("Robber")
    toggle("Troublemaker")
    expect(picker).to_contain_text("Add 2 more cards")
    expect(picker).to_contain_text("The Insomniac has nothing to learn")
    guest.get_by_role("button", name="I’m ready").click()
    expect(host.locator(".members .tag.good")).to_be_visible()
    expect(picker).to_contain_text("8 of 10 cards")
    expect(seen.locator(".ww-glossary:visible")).to_contain_text("Robber")
    visitors.inspect(host, "werewolf-deck")
    toggle("Mason")
    expect(seen.locator(".ww-glossary:visible")).to_contain_text("Mason ×2")
    visitors.inspect(guest, "werewolf-deck")

    picker.get_by_role("button", name="Automatic").click()
    expect(seen).to_contain_text("6 of 6 cards · 3 players")
    for option, seconds in {"step_seconds": 0.1, "confirm_seconds": 0, "day_seconds": LONG}.items():
        set_option(host, option, seconds)
    host.get_by_role("button", name="Strong bot").click()
    host.get_by_role("button", name="Start").click()
    for _ in range(5):
        host.get_by_role("button", name="+1 minute").click()
    expect(guest.get_by_role("timer")).to_have_text(re.compile(r"1[1-5]:\d\d"))
    expect(guest.get_by_role("button", name="+1 minute")).to_have_count(0)


def test_the_boards_box_agrees_with_the_rules(visitors):
    decks = [*map(list, combinations(range(len(CARDS)), 3)), list(range(len(CARDS)))]
    cards, recommended, nights, warnings = visitors.open().evaluate(
        """async (decks) => {
          const box = await import(new URL("boards/werewolf/box.js", document.baseURI));
          const roles = decks.map(box.rolesIn);
          return [box.CARDS, box.RECOMMENDED, roles.map(box.nightOrder), roles.map(box.warningsFor)];
        }""",
        decks,
    )
    assert tuple(cards) == CARDS
    assert {int(seats): tuple(deck) for seats, deck in recommended.items()} == RECOMMENDED_DECKS
    assert nights == [
        ["doppelganger" if step.for_copy else step.role for step in RoleRegistry(deck).steps]
        for deck in decks
    ]
    assert warnings == [deck_warnings(deck) for deck in decks]
