"""Nope in the browser. Tests that need certain cards play a subclass whose deal is an option."""

import random
import re

import msgspec
import pytest
from playwright.sync_api import expect

from tests.browser.board_checks import assert_on_one_screen, looks_of_step
from tests.browser.visitors import DESKTOP, PHONE
from tests.games.test_nope import NOPE, TAKE, card, cards, put
from tests.support.server import Server
from turnhall.catalog import board_folder
from turnhall.games.nope import Nope
from turnhall.games.nope.cards import DECKS, Demand, demand_of
from turnhall.games.nope.legality import Position
from turnhall.games.nope.moves import Put

REASONS_OF_EVERY_STEP = """() => {
  const slider = document.querySelector(".replay-position input");
  return Array.from({length: Number(slider.max) + 1}, (_, step) => {
    slider.value = step;
    slider.dispatchEvent(new Event("input"));
    return [...document.querySelectorAll(".reasons q")].map((reason) => reason.textContent);
  }).flat();
}"""
STACKED = """
from turnhall.games.nope.cards import Card
from turnhall.games.nope.rules import Nope, NopeOptions

class Deal(NopeOptions, frozen=True):
    top: tuple[Card, ...] = ()
    hands: tuple[tuple[Card, ...], ...] = ()
    draws: tuple[Card, ...] = ()

class Stacked(Nope):
    name = "stacked"
    options_type = Deal

    def setup(self):
        super().setup()
        self.discards = list(self.options.top)
        self.hands = [list(hand) for hand in self.options.hands]
        self.pile += reversed(self.options.draws)
        self.withdraw(0)
        self.pass_turn(-1)
"""
HOSTILE = "<img src=x onerror=alert(1)>"
RIVALS = ["Bo", "Cy", "Dagmara", "Eli", "Fen"]
SEVEN = "green 1, green 2, yellow-green 3, yellow 1, blue-green 2, red-green 1, yellow 2"
PAIRS = ["red-yellow", "blue-green", "yellow-blue", "red-blue", "red-green", "yellow-green"]
TWENTY_FIVE = ", ".join(
    [f"{pair} {value}" for pair in PAIRS for value in (1, 2, 3)]
    + ["red 1, green 2, yellow 3, joker, reboot, blue see-through, multi selection"]
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "stacked.py").write_text(STACKED)
    (folder / "board").symlink_to(board_folder(Nope))
    package = folder / "stacked-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: stacked\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[turnhall.games]\nstacked = stacked:Stacked\n")
    running = Server(folder, "--no-rate-limits", PYTHONPATH=str(folder))
    yield running
    running.close()


def sit_down(
    visitors, top, hand, others=(SEVEN,), draws="", rules="contest", names=RIVALS, seconds=600, **settings
):
    """Ada's page, in the last seat and first to move, and a client for each seat before hers."""
    rivals = [visitors.server.guest(name) for name in names[: len(others)]]
    hands = [cards(each) for each in (*others, hand)]
    options = {
        "rules": rules,
        "move_seconds": seconds,
        "top": cards(top),
        "hands": hands,
        "draws": cards(draws),
    }
    room = rivals[0].ask("create", "room", game="stacked", seats=len(hands), options=options, auto_start=True)
    for rival in rivals[1:]:
        rival.ask("join", "room", code=room["code"])
    page = visitors.join(room["code"], "Ada", **settings)
    for rival in rivals:
        rival.expect("update")
    return page, rivals


def deal(visitors, *table, **settings):
    """The same, once her page asks her to move."""
    page, rivals = sit_down(visitors, *table, **settings)
    expect(page.locator(".nope .status.mine")).to_be_visible()
    return page, rivals


def held(page, name):
    return page.locator(".hand").get_by_role("button", name=name, exact=True)


def action(page, name):
    return page.locator(".dock").get_by_role("button", name=name, exact=True)


def names_in(place):
    return place.locator(".face[role=img]").evaluate_all("faces => faces.map((face) => face.ariaLabel)")


def playable(page):
    return names_in(page.locator(".hand [aria-disabled=false]"))


def press_by_keyboard(page, button):
    for _ in range(50):
        page.keyboard.press("Tab")
        if button.evaluate("button => button === document.activeElement"):
            break
    expect(button).to_be_focused()
    page.keyboard.press("Enter")


def play(rival, move, **fields):
    rival.until("prompt")
    rival.move(move, **fields)


def test_one_tap_plays_the_house_to_a_result(visitors):
    page = visitors.against_bots("nope")
    expect(page.locator(".hand button")).to_have_count(8)
    expect(page.locator(".nope .goal")).to_have_text("The last player with cards wins.")
    expect(page.get_by_role("timer")).to_contain_text("9:")
    # A page out of view does not linger over the bot's moves.
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
    result = page.locator(".result h2")
    choices = [
        page.locator(f".nope {choice}")
        for choice in (
            "[data-key=put][aria-disabled=false]",
            ".hand [aria-disabled=false][aria-pressed=false]",
            "[data-key=pass][aria-disabled=false]",
        )
    ]
    while True:
        page.locator(".result h2, .nope .status.mine").wait_for()
        if result.count():
            break
        next(choice for choice in choices if choice.count()).first.click()
    expect(result).to_contain_text("cards")
    expect(page.locator(".seats .gone")).to_have_count(1)
    visitors.inspect(page, "nope-result")

    replay = visitors.open("/" + page.locator(".result a[href^='m/']").get_attribute("href"), locale="de")
    expect(replay.locator(".counter")).to_be_visible()
    reasons = replay.evaluate(REASONS_OF_EVERY_STEP)
    assert {reason.split()[0] for reason in reasons} == {"Ich"}


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_a_set_lands_in_the_order_chosen(visitors, device):
    hand = "red 1, red-yellow 2, blue 3, green 2, yellow-green 1, joker, blue-green 1, green see-through"
    page, (bo, _) = deal(visitors, "yellow-blue 1, red-blue 3", hand, [SEVEN] * 2, device=device)
    expect(page.locator(".demand p")).to_have_text("3 cards red or blue, in any mix")
    assert playable(page) == ["red 1", "red-yellow 2", "blue-green 1", "blue 3", "joker"]
    expect(action(page, "Take")).to_be_disabled()
    for name in ("blue-green 1", "joker"):
        held(page, name).click()
    expect(page.locator(".status")).to_contain_text("Choose one more card")
    expect(action(page, "Put")).to_be_disabled()
    for name in ("red-yellow 2", "red 1"):
        held(page, name).click()
    assert names_in(page.locator(".tray")) == ["joker", "red-yellow 2", "red 1"]
    action(page, "Move to the top: red-yellow 2").click()
    action(page, "Move to the top: red 1").click()
    action(page, "Move to the top: joker").click()
    expect(page.locator(".status")).to_contain_text("On top: joker")
    action(page, "Move to the top: red-yellow 2").click()
    visitors.inspect(page, "nope-set")
    action(page, "Put").click()
    # The prompt lists this set with the joker first.
    assert bo.until("prompt")["view"]["last_move"] == put("red 1, joker, red-yellow 2")
    expect(page.locator(".status")).to_contain_text("Bo’s turn")
    assert names_in(page.locator(".discards")) == ["red 1", "joker", "red-yellow 2"]


def test_take_nope_and_put_by_keyboard_with_a_reload_between(visitors):
    page, (bo,) = deal(visitors, "red 2", "blue 1, green 3, green 1", draws="yellow 3, red 1", device=DESKTOP)
    assert playable(page) == []
    press_by_keyboard(page, action(page, "Take"))
    expect(page.locator(".hand button").filter(has_text="new")).to_have_accessible_name("yellow 3 new")
    expect(action(page, "Nope!")).to_be_focused()
    page.keyboard.press("Enter")
    play(bo, TAKE)
    play(bo, put("red 1, red-green 1"))
    expect(page.locator(".earlier li")).to_contain_text(["Bo takes a card", "Ada says", "Ada takes a card"])
    page.reload()
    expect(page.locator(".latest")).to_contain_text("Bo puts")
    assert names_in(page.locator(".latest")) == ["red 1", "red-green 1"]
    assert playable(page) == ["green 1", "green 3"]
    press_by_keyboard(page, held(page, "green 1"))
    press_by_keyboard(page, action(page, "Take back: green 1, top"))
    expect(held(page, "green 1")).to_be_focused()
    press_by_keyboard(page, held(page, "green 3"))
    press_by_keyboard(page, action(page, "Put"))
    assert bo.until("prompt")["view"]["top"] == card("green 3")


def test_the_next_card_is_one_key_away(visitors):
    hand = "red 1, red 2, yellow 1, green 1, green 3, red-blue 1, blue 1"
    page, (bo,) = deal(visitors, "red 2", hand, device=DESKTOP)
    for key, name in (("ArrowRight", "red 1"), ("Enter", "red 1"), ("ArrowLeft", "red-blue 1")):
        page.keyboard.press(key)
        expect(held(page, name)).to_be_focused()
    page.keyboard.press("Enter")
    expect(action(page, "Put")).to_be_focused()
    page.keyboard.press("Enter")
    play(bo, put("red-green 1"))
    expect(held(page, "red 2")).to_be_focused()
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator(".status")).to_contain_text("That card has no colour that is demanded.")


def test_a_press_that_does_nothing_says_why_in_the_readers_language(visitors):
    hand = "red 1, red 2, blue 1, blue 2, green 1"
    page, (bo,) = deal(visitors, "red-blue 2", hand, ["blue 3, yellow 1"], rules="boxed", locale="de")

    def refused(button):
        button.click(force=True)  # It is marked as disabled.
        return expect(page.locator(".status .refused"))

    refused(held(page, "Grün 1")).to_have_text("Diese Karte hat keine geforderte Farbe.")
    refused(action(page, "Ziehen")).to_contain_text("also musst du legen")
    held(page, "Rot 1").click()
    expect(page.locator(".refused")).to_have_count(0)
    refused(action(page, "Legen")).to_contain_text("Wähle erst so viele Karten")
    refused(held(page, "Blau 1")).to_contain_text("dieselbe geforderte Farbe")
    held(page, "Rot 2").click()
    action(page, "Legen").click()
    refused(held(page, "Blau 1")).to_have_text("Du kannst gerade nicht spielen.")
    assert bo.until("prompt")["view"]["last_move"] == put("red 1, red 2")


def test_the_board_gives_the_reason_that_the_rules_would(visitors):
    chance, cases, sentences = random.Random(1), [], []
    while len(cases) < 300:
        rules = chance.choice(list(DECKS))
        top, *hand = chance.sample(DECKS[rules], 9)
        demand = demand_of(top)
        sets = [move.cards for move in Position(rules, hand, demand, taken=False).moves()]
        picked = chance.choice(sets)[:-1][: chance.randrange(3)]
        added = chance.choice(hand)
        wanted = (*picked, added)
        if added not in picked and not any(set(wanted) <= set(each) for each in sets):
            # With the count set aside, the rules can object only to the colours.
            so_far = Position(rules, hand, Demand(demand.colors, len(wanted)), taken=False)
            cases.append((added, picked, demand, rules))
            sentences.append(so_far.refusal(Put(wanted)))
    folder = visitors.server.get("/api/games/nope").json()["folder"]
    keys = visitors.open().evaluate(
        f"""async (cases) => {{
          const {{ obstacleTo }} = await import("/boards/{folder}/obstacles.js");
          return cases.map((each) => obstacleTo(...each));
        }}""",
        msgspec.json.decode(msgspec.json.encode(cases)),
    )
    assert len(set(keys)) == 3
    for key, sentence in zip(keys, sentences, strict=True):
        pattern = re.sub(r"\{\w+\}", ".+", key)
        assert re.fullmatch(pattern, f"refusal.{sentence}" if sentence else "nope.too_few")


def test_a_timeout_says_what_was_done(visitors):
    page, _ = sit_down(visitors, "red 1", "red 2, blue 1", seconds=2)
    expect(page.locator(".notice")).to_contain_text("so the demand was served from your hand")


def test_twenty_five_cards_and_six_players_fit_a_phone(visitors):
    names = ["龍" * 32, *RIVALS[1:]]
    page, _ = deal(
        visitors, "yellow-blue 3", TWENTY_FIVE, [SEVEN] * 5, rules="boxed", names=names, locale="pl"
    )
    expect(page.locator(".hand button")).to_have_count(25)
    held(page, "1, czerwony i żółty").click()
    assert "1, czerwony i niebieski" not in playable(page)
    assert "3, żółty" in playable(page)
    visitors.inspect(page, "nope-crowded")
    hand, dock = (page.locator(part).bounding_box() for part in (".hand", ".dock"))
    assert hand["y"] + hand["height"] <= dock["y"] <= 740 - dock["height"]
    assert_on_one_screen(page, ".seats", ".felt", ".status", ".hand", ".dock")


def test_a_selection_card_names_a_neighbour_a_count_and_a_colour(visitors):
    page, (_, cy) = deal(visitors, "red-blue 2", f"{SEVEN}, multi selection", [SEVEN] * 2, rules="boxed")
    expect(page.locator(".demand p")).to_have_text("2 cards all red or all blue")
    held(page, "selection, all colours").click()
    for choice in ("Cy", "3", "green"):
        page.locator(".choices").get_by_role("button", name=choice).click()
    assert_on_one_screen(page, ".selectedColor", ".select", ".status", ".hand", ".dock")
    visitors.inspect(page, "nope-selection")
    action(page, "Put").click()
    chosen = put("multi selection", select=-1, selectValue=3, selectedColor="green")
    assert cy.until("prompt")["view"]["last_move"] == chosen
    expect(page.locator(".demand p")).to_have_text("3 cards green")


def test_a_room_for_people_has_a_long_clock(visitors):
    expect(visitors.host("nope").locator("[name=move_seconds]")).to_have_value("120")


def test_the_front_page_says_whose_turn_it_is(visitors):
    page, (bo,) = deal(visitors, "red 1", "red 2, blue 1", ["red 1, red 3, green 1"])
    held(page, "red 2").click()
    action(page, "Put").click()
    bo.until("prompt")
    page.goto(visitors.url)
    expect(page.locator("main")).to_contain_text("Bo\N{RIGHT SINGLE QUOTATION MARK}s turn")
    bo.move(put("red 1, red 3"))
    expect(page.locator("main")).to_contain_text("Your turn")


def test_a_pause_keeps_a_half_built_set(visitors):
    page, (bo,) = deal(visitors, "green 2", SEVEN)
    held(page, "green 1").click()
    bo.send("pause", code=bo.code)
    expect(page.locator(".status")).to_contain_text("Paused")
    assert playable(page) == []
    bo.send("resume", code=bo.code)
    expect(held(page, "green 1")).to_have_attribute("aria-pressed", "true")


def test_hands_and_reasons_are_hidden_from_a_spectator_and_shown_in_the_replay(visitors):
    others = [SEVEN, "red 2, blue 3", "green 1"]
    page, (bo, cy, dagmara) = deal(visitors, "red 1", "red 2", others, draws="blue 1")
    match = bo.update["match"]
    watcher = visitors.open(f"/m/{match}", device=DESKTOP)
    expect(watcher.locator(".status")).to_contain_text("Ada’s turn")
    assert names_in(watcher.locator(".nope")) == ["red 1"]
    held(page, "red 2").click()
    expect(page.locator(".status")).to_contain_text("you will be out")
    action(page, "Put").click()
    play(bo, TAKE, note=HOSTILE)
    play(bo, NOPE)
    dagmara.send("resign", match=match)
    expect(watcher.locator(".seats .holding")).to_contain_text(["8 cards", "2 cards", "left", "out"])
    assert set(names_in(watcher.locator(".nope"))) == {"red 1", "red 2"}
    expect(watcher.locator(".nope")).not_to_contain_text(HOSTILE)
    expect(watcher.locator(".nope button:visible")).to_have_count(0)
    expect(page.locator(".seats .gone")).to_have_count(2)
    expect(page.locator(".status")).to_contain_text("you are out")
    visitors.inspect(page, "nope-out")
    cy.send("resign", match=match)
    expect(page.locator(".result h2")).to_be_visible()

    replay = visitors.open(f"/m/{match}", device=DESKTOP)
    replay.get_by_role("slider").fill("3")
    replay.get_by_role("button", name="One step back").click()
    expect(replay.locator(".reasons q")).to_have_text(HOSTILE)
    expect(replay.locator(".latest")).to_contain_text("Bo takes a card")
    hands = replay.locator(".open-hands li")
    assert [len(names_in(hand)) for hand in hands.all()] == [8, 2, 1]
    visitors.inspect(replay, "nope-replay")
    story = looks_of_step(replay, 3, lambda: replay.locator(".deed").all_text_contents())
    assert story[0] == story[1] == story[2]
    expect(replay.locator(".earlier li")).to_contain_text(["Bo takes a card", "Ada has no cards", "Ada puts"])
    assert_on_one_screen(replay, "input[type=range]", ".felt", ".reasons", ".open-hands")
    replay.get_by_label("Reveal everything").uncheck()
    expect(hands).to_have_count(0)
    replay.get_by_label("Seen by").select_option(label="Cy")
    expect(hands).to_have_count(1)
    assert names_in(hands) == ["red 2", "blue 3"]
