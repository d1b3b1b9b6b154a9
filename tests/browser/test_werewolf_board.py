"""Werewolf's board. A night step always runs its whole time, so it is either very long here or very short."""

import re
from itertools import combinations

from playwright.sync_api import expect

from tests.browser.visitors import DESKTOP, SMALL_PHONE
from tests.browser.werewolf_pages import (
    DOPPELGANGER,
    DRUNK,
    HUNTER,
    LONG,
    MINION,
    ROBBER,
    SEER,
    SLEEPERS,
    TANNER,
    TROUBLEMAKER,
    WITCH,
    WOLF,
    choose,
    closing_dialog,
    deal,
    hold,
    own_role,
    place,
    seat_of,
    take_seat,
)
from turnhall.games.werewolf.cards import CARDS, RECOMMENDED_DECKS, deck_warnings
from turnhall.games.werewolf.deck import RoleRegistry
from turnhall.games.werewolf.roles import ROLES

SCREENS = [(320, 568), (568, 320), (360, 640), (375, 553), (844, 390), (1280, 800)]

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


def fits_every_screen(page):
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 0)")
        expect(page.locator(".ww-scene")).to_be_in_viewport(ratio=0.999)
        assert page.locator(".ww-hint").evaluate("(hint) => hint.scrollHeight <= hint.clientHeight")
    page.set_viewport_size({"width": 320, "height": 568})


def test_five_phones_read_their_cards_play_and_are_told_who_won_and_one_sleeps_through_a_step(
    visitors, server
):
    opener = server.guest("Opener")
    code = opener.ask("enter", "room", game="werewolf")["code"]
    times = {"reading_seconds": LONG, "step_seconds": 0.5, "confirm_seconds": LONG, "day_seconds": LONG}
    opener.ask("configure", "room", code=code, options=times)
    pages = []
    for name in ["Ada", "Bo", "Chen", "Dara", "Emil"]:
        page = visitors.named(name)
        page.locator("[data-game=werewolf]").get_by_role("button", name="Open table").click()
        expect(page.locator(".lobby")).to_be_visible()
        pages.append(page)
    opener.ask("leave", "left", code=code)
    host, *guests = pages
    for page in guests:
        page.get_by_role("button", name="I’m ready").click()
    host.get_by_role("button", name="Start").click()

    dealt = [own_role(page) for page in pages]
    for page, role in zip(pages, dealt, strict=True):
        team = "the werewolves.*no Werewolf dies" if role == "Werewolf" else "the village.*a Werewolf dies"
        expect(hold(page)).to_contain_text(re.compile(f"Your team: {team}"))
        page.mouse.up()
    for page in guests:
        page.get_by_role("button", name="I have read it").tap()
        expect(page.locator(".ww-hint")).to_have_text("Waiting for the others.")
    expect(host.locator(".status")).to_have_text("Read your card")
    host.get_by_role("button", name="I have read it").tap()
    go_on = closing_dialog(host, "Werewolf")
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
    village_won = dealt[0] == "Werewolf"
    otherwise = "The werewolf team wins" if "Werewolf" in dealt else "Nobody wins"
    for page, role in zip(pages, dealt, strict=True):
        own = "You won!" if village_won != (role == "Werewolf") else "You lost."
        headline = "The village wins" if village_won else otherwise
        expect(page.locator(".result h2")).to_have_text(f"{own} {headline}")
        expect(page.locator(".ww-about")).to_contain_text(f"Your role at dawn: {role}.")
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
    expect(notes).to_contain_text(re.compile("Witch.*What you saw then.*You saw the card of Centre 2"))
    expect(notes).to_contain_text(f"You swapped the cards of Centre 2 and Seat {seat_of(third)}")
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


def test_ten_players_fit_every_screen_and_a_compulsory_choice_is_not_skipped(visitors, server):
    deck = [DOPPELGANGER, WOLF, MINION, 4, 5, SEER, ROBBER, TROUBLEMAKER, DRUNK, 10, TANNER, HUNTER, WITCH]
    _, copier, seer = deal(server, deck, ["doppelganger", "seer"], step_seconds=LONG)
    page = take_seat(visitors, copier, locale="de-DE")
    page.locator(".ww-skip").tap()
    hint = page.locator(".ww-hint")
    expect(hint).to_contain_text("Diese Wahl ist Pflicht")
    choose(page, seat_of(seer))
    expect(hint).to_contain_text("Du bist dran. Halte deine Karte: Was bist du geworden?")
    fits_every_screen(page)
    visitors.inspect(page, "werewolf-ten")
    expect(hold(page)).to_contain_text(re.compile("Du wurdest zu: Seherin.*Dein Team: das Dorf"))


def test_a_doppelganger_is_told_to_look_and_a_robber_reads_of_his_new_team(visitors, server):
    deck = [DOPPELGANGER, WOLF, ROBBER, *SLEEPERS, 2]
    _, copier, wolf = deal(server, deck, ["doppelganger", "werewolf"], step_seconds=LONG)
    page, pretender = take_seat(visitors, copier), take_seat(visitors, wolf)
    choose(page, seat_of(wolf))
    choose(pretender, seat_of(copier))
    expect(page.locator(".ww-hint")).to_contain_text("Hold your card to see what you became. Then pretend")
    expect(pretender.locator(".ww-hint")).to_contain_text(
        "Only pretend. Hold your card to see what you became"
    )
    expect(hold(page)).to_contain_text(re.compile("You became: Werewolf.*Your team: the werewolves"))

    _, robber, tanner = deal(server, [ROBBER, *SLEEPERS], ["robber", "tanner"], step_seconds=LONG)
    page = take_seat(visitors, robber)
    choose(page, seat_of(tanner))
    card = hold(page)
    expect(card).to_contain_text(re.compile("You became: Tanner.*You win only by dying"))
    expect(card).to_contain_text(f"You swapped your card with Seat {seat_of(tanner)}. You saw your own card")


def test_the_night_is_kept_out_of_the_title_and_the_notices_and_a_leaver_only_watches(visitors, server):
    times = {"step_seconds": 0.5, "confirm_seconds": LONG, "day_seconds": LONG, "reading_seconds": LONG}
    clients, drunk = deal(server, [DRUNK, 11, 12, 13, TANNER, MINION], ["drunk"], **times)
    leaver, other = (client for client in clients if client is not drunk)
    page, leavers_page = take_seat(visitors, drunk), take_seat(visitors, leaver)
    expect(page).to_have_title(re.compile("Your turn"))
    leavers_page.get_by_role("button", name="Resign").click()
    leavers_page.locator("dialog .danger").click()
    expect(leavers_page.locator(".ww-hint")).to_contain_text("You are watching")
    expect(leavers_page.locator(".ww-confirm")).to_be_hidden()
    other.ask("leave", "left", code=other.code)
    page.get_by_role("button", name="I have read it").tap()
    closing_dialog(page, "Minion").tap()

    go_on = closing_dialog(page, "Drunk")
    expect(page.locator(".ww-hint")).to_contain_text("Your time ran out")
    expect(page).not_to_have_title(re.compile("Your turn"))
    assert page.locator(".notice", has_text="ran out").count() == 0
    expect(hold(page)).to_contain_text(re.compile("Your team: not known.*chance chose"))
    page.mouse.up()
    go_on.tap()
    expect(page.locator(".status")).to_contain_text("Day breaks")
    expect(page).to_have_title(re.compile("Your turn"))


def test_a_speech_is_written_ahead_is_shown_as_text_and_outlasts_a_reload_and_resigning_wins_nothing(
    visitors, server
):
    times = {"step_seconds": 0.01, "confirm_seconds": 0, "move_seconds": LONG}
    (first, second, third), *_ = deal(server, [MINION, *SLEEPERS], talk_rounds=1, **times)
    page = take_seat(visitors, second, device=SMALL_PHONE)
    field = page.get_by_role("textbox", name="What you say to everyone")
    field.fill("Not me.")
    field.press("Enter")
    first.until("prompt")
    first.move("<b>I</b> am a Villager.")
    expect(page.locator(".status")).to_have_text("Your turn to speak")
    visitors.inspect(page, "werewolf-talk")
    field.press("Enter")
    expect(field).to_be_empty()
    page.reload()
    expect(page.locator(".ww-speech p")).to_have_text(["<b>I</b> am a Villager.", "Not me."])

    for client in (first, third):
        client.ask("leave", "left", code=client.code)
    expect(page.locator(".card .ww-speech")).to_have_count(3)
    page.get_by_role("button", name="Resign").click()
    page.locator("dialog .danger").click()
    expect(page.locator(".result h2")).to_have_text("Nobody wins")
    expect(page.locator(".ranking")).to_have_count(0)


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
    expect(page.locator(".ww-told")).to_contain_text(f"Seat {victim} · Drunk Swapped cards with Centre")
    expect(place(page, victim)).to_contain_text(drawn)
    visitors.inspect(page, "werewolf-retelling")

    replay = visitors.open(f"/m/{drunk.update['match']}", device=DESKTOP)
    expect(place(replay, victim)).to_contain_text("Drunk")
    replay.get_by_role("slider").fill(str(int(replay.get_by_role("slider").get_attribute("max")) - 1))
    expect(place(replay, victim)).to_contain_text(drawn)
    visitors.inspect(replay, "werewolf-replay")
    fits_every_screen(replay)
    replay.set_viewport_size(DESKTOP["viewport"])
    replay.get_by_label("Reveal everything").uncheck()
    expect(replay.locator(".ww-up, .ww-story, .ww-badge")).to_have_count(0)
    replay.get_by_label("Seen by").select_option(label=f"Seat {victim}")
    assert own_role(replay) == "Drunk"

    slider, board = replay.get_by_role("slider"), replay.locator(".board")
    slider.fill("0")
    forwards = [board.inner_html()]
    for _ in range(int(slider.get_attribute("max"))):
        replay.get_by_role("button", name="One step on").press("Enter")
        forwards.append(board.inner_html())
    for looks in forwards[-2::-1]:
        replay.get_by_role("button", name="One step back").press("Enter")
        assert board.inner_html() == looks
    for step in range(1, len(forwards), 3):
        slider.fill(str(step))
        assert board.inner_html() == forwards[step]


def test_one_tap_deals_against_bots_who_wait_while_one_reads(visitors):
    page = visitors.against_bots("werewolf")
    expect(page.locator(".ww-seats .ww-place")).to_have_count(5)
    expect(page.locator(".ww-order .ww-label")).to_have_text(
        ["Werewolf", "Seer", "Robber", "Troublemaker", "Villager"]
    )
    assert own_role(page).lower() in CARDS
    fits_every_screen(page)
    expect(page.locator(".ww-about")).to_contain_text("Bots vote, but do not talk.")
    visitors.inspect(page, "werewolf-reading")
    page.get_by_role("button", name="+1 minute").click()
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"2:\d\d"))
    page.get_by_role("button", name="I have read it").click()
    expect(page.locator(".status")).to_contain_text("wake up")
    page.get_by_role("button", name="Stop the match").click()
    page.locator("dialog .danger").click()
    expect(page.locator(".status")).to_have_text("The match ended early")
    expect(page.locator(".ww-confirm")).to_be_hidden()


def test_the_boards_box_agrees_with_the_rules(visitors):
    decks = [*map(list, combinations(range(len(CARDS)), 3)), list(range(len(CARDS)))]
    cards, teams, recommended, nights, warnings = visitors.open().evaluate(
        """async (decks) => {
          const box = await import(new URL("boards/werewolf/box.js", document.baseURI));
          const roles = decks.map(box.rolesIn);
          const teams = box.CARDS.map(box.teamOf);
          return [box.CARDS, teams, box.RECOMMENDED, roles.map(box.nightOrder), roles.map(box.warningsFor)];
        }""",
        decks,
    )
    assert tuple(cards) == CARDS
    assert teams == [ROLES[card].team for card in CARDS]
    assert {int(seats): tuple(deck) for seats, deck in recommended.items()} == RECOMMENDED_DECKS
    assert nights == [
        ["doppelganger" if step.for_copy else step.role for step in RoleRegistry(deck).steps]
        for deck in decks
    ]
    assert warnings == [deck_warnings(deck) for deck in decks]
