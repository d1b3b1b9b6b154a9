"""Hangman's board. The server has lists of one word, so every draw is known."""

import pytest
from playwright.sync_api import expect

from tests.browser.stepping import steps_by_every_way
from tests.browser.visitors import DESKTOP, room_code, set_option
from tests.support.server import Server
from turnhall.games.hangman.words import ALPHABETS

LONGEST = "Donaudampfschifffahrtsgesellschaft, 你好 世界! Καλημέρα κόσμε: <b>the</b> quick brown fox 1234"
GROWTH = "(parts) => parts.reduce((sum, part) => sum + part.style.scale ** 2, 0) / parts.length"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    lists = []
    for language, word in {"en": "ice cream", "pl": "żółw"}.items():
        (folder / language).write_text(word, "utf-8")
        lists += ["--list", f"hangman.{language}={folder / language}"]
    running = Server(folder, *lists)
    yield running
    running.close()


def key(page, letter):
    return page.locator(f".key[data-key='{letter}']")


def tap(page, letters):
    for letter in letters:
        key(page, letter).click()


def slots(page):
    return page.locator(".puzzle .slot")


def growth(page):
    return page.locator(".scene :not(.plan) > .part").evaluate_all(GROWTH)


def open_replay(visitors, page, **settings):
    return visitors.open("/" + page.locator(".result a[href^='m/']").get_attribute("href"), **settings)


def guessing(visitors, secret, options, **settings):
    """A page that guesses the secret of a setter who has none."""
    setter = visitors.server.guest("W" * 32)
    setter.ask("create", "room", game="hangman", options={"move_seconds": 600, **options}, auto_start=True)
    page = visitors.join(setter.code, "Ada", **settings)
    setter.expect("update")
    setter.move(secret)
    expect(key(page, "a")).to_be_enabled()
    return page


def test_one_tap_races_the_house_in_the_pages_language_and_the_replay_reveals_it(visitors):
    page = visitors.against_bots("hangman", locale="pl-PL")
    expect(page.locator(".key")).to_have_count(len(ALPHABETS["pl"]))
    assert page.locator(".key").all_inner_texts() == list(ALPHABETS["pl"].upper())
    tap(page, "aóeżi")
    expect(page.locator(".lives")).to_have_text("Zostało 7 żyć")
    page.reload()
    expect(slots(page)).to_have_text(["ż", "ó", "", ""])
    expect(page.locator(".key.miss")).to_have_text(["A", "E", "I"])
    visitors.inspect(page, "hangman-race")
    tap(page, "łw")
    expect(page.locator(".boards li")).to_have_count(2)
    expect(page.locator(".boards li").first).to_contain_text("Pudła: A E I")
    visitors.inspect(page, "hangman-race-result")

    replay = open_replay(visitors, page, device=DESKTOP)
    expect(slots(replay)).to_have_text(list("żółw"))
    replay.get_by_role("slider").fill("4")
    expect(replay.locator(".boards li")).to_have_count(2)
    expect(replay.locator(".boards [aria-current=true]")).to_have_count(1)
    visitors.inspect(replay, "hangman-replay")
    replay.get_by_label("Reveal everything").uncheck()
    expect(slots(replay)).to_have_text([""] * 4)
    expect(replay.locator(".boards li")).to_have_count(0)
    replay.get_by_label("Seen by").select_option(label="Ada")
    expect(replay.locator(".keys")).to_be_visible()
    steps = steps_by_every_way(replay, "(board) => board.firstChild.innerHTML")
    assert sum("fresh" in step for step in steps) >= 3


def test_a_duel_from_a_refused_secret_to_the_last_life(visitors):
    setter = visitors.host("hangman")
    set_option(setter, "lives", 3)
    set_option(setter, "move_seconds", 600)
    guesser = visitors.join(room_code(setter), "Bo", device=DESKTOP)
    guesser.get_by_role("button", name="I’m ready").click()
    setter.get_by_role("button", name="Start").click()
    expect(guesser.locator(".status")).to_have_text("Ada is choosing a word")
    secret = setter.get_by_label("Your secret word")
    expect(secret).to_be_focused()
    secret.fill("42")
    secret.press("Enter")
    expect(setter.locator(".notice")).to_have_text("Your word needs at least one letter.")
    expect(secret).to_have_value("42")
    visitors.inspect(setter, "hangman-secret")
    secret.fill("42 Owls")
    setter.get_by_role("button", name="Hide it").click()

    tap(guesser, "oe")
    expect(guesser.locator(".other")).to_be_hidden()
    expect(setter.locator(".news")).to_contain_text("E is not in it")
    expect(setter.locator(".slot.gap")).to_have_text(list("wls"))
    expect(setter.locator(".key[aria-disabled=false]")).to_have_count(0)
    assert growth(setter) == pytest.approx(1 / 3, abs=1e-4)
    visitors.inspect(setter, "hangman-setter")
    watcher = visitors.open(f"/r/{room_code(setter)}?watch")
    for page in (guesser, watcher):
        expect(slots(page)).to_have_text(["4", "2", "O", "", "", ""])
        expect(page.locator(".phrase")).to_have_accessible_name("4, 2; space; O, blank, blank, blank")
        expect(page.locator(".phrase")).to_have_text("42 O42O")

    tap(guesser, "at")
    expect(setter.locator(".result h2")).to_have_text("You win: your word held out!")
    expect(guesser.locator(".result h2")).to_have_text("Ada wins: the word held out")
    expect(slots(watcher)).to_have_text(list("42Owls"))
    assert growth(guesser) == 1
    visitors.inspect(guesser, "hangman-hanged")


def test_a_setter_who_runs_out_of_time_is_told_whose_word_it_is(visitors, server):
    founder = server.guest("Founder")
    founder.ask("create", "room", game="hangman", options={"secret_seconds": 0.5, "lives": 1})
    setter = visitors.join(founder.code, "Ada")
    expect(setter.locator(".members li")).to_have_count(2)
    founder.ask("leave", "left", code=founder.code)
    guesser = visitors.join(founder.code, "Bo")
    guesser.get_by_role("button", name="I’m ready").click()
    setter.get_by_role("button", name="Start").click()
    expect(setter.locator(".notice")).to_have_text("Your time ran out, so the house chose the word.")
    expect(guesser.locator(".news")).to_contain_text("Time ran out, so the house chose the word.")
    setter.goto(server.url)
    expect(setter.locator(".your-games")).to_contain_text("Bo’s turn")
    setter.go_back()
    expect(setter.locator(".news")).to_contain_text("Your time ran out")
    tap(guesser, "x")
    expect(setter.locator(".result h2")).to_have_text("You win: the house’s word held out")
    expect(guesser.locator(".result h2")).to_have_text("Ada wins: the house’s word held out")
    expect(setter.locator(".news")).to_contain_text("Your time ran out")


def test_a_racer_who_resigns_is_not_asked_for_letters(visitors, server):
    first, second = server.guest("Bo"), server.guest("Cy")
    first.ask("create", "room", game="hangman", seats=3, options={"setter": "server"}, auto_start=True)
    second.ask("join", "room", code=first.code)
    page = visitors.join(first.code, "Ada")
    expect(page.locator(".status")).to_have_text("Pick a letter")
    page.get_by_role("button", name="Resign").click()
    page.locator("dialog .danger").click()
    expect(page.locator(".hangman .status")).to_have_text("The race is on")
    expect(page.locator(".keys.watched")).to_be_visible()


def test_a_real_keyboard_guesses_except_in_the_chat_or_with_a_shortcut(visitors):
    page = guessing(visitors, "Süß é", {"language": "de"}, device=DESKTOP)
    assert page.locator(".key").evaluate_all("(keys) => keys.map((key) => key.dataset.key)") == list(
        ALPHABETS["de"]
    )
    expect(page.get_by_label("Any other letter")).to_have_accessible_description(
        "It has letters that are not on these keys:"
    )
    page.get_by_role("textbox", name="Message").press_sequentially("xyz")
    page.get_by_role("button", name="Rules").click()
    for press in ["q", "Escape", "Control+b", "Shift+S"]:
        page.keyboard.press(press)
    expect(page.locator(".key.hit, .key.miss")).to_have_text(["S"])
    page.get_by_role("button", name="Chat").focus()
    for press in ["Tab", "ArrowRight", "Enter"]:
        page.keyboard.press(press)
    expect(key(page, "b")).to_have_accessible_name("B is not in it")
    expect(key(page, "b")).to_be_focused()
    for press in ["Tab", "s", "Enter"]:
        page.keyboard.press(press)
    expect(page.locator(".news")).to_contain_text("S was tried already")
    page.keyboard.insert_text("É")
    page.keyboard.press("Enter")
    expect(key(page, "é")).to_have_accessible_name("É is in it")
    visitors.inspect(page, "hangman-guesser")
    tap(page, "üß")
    expect(page.locator(".result h2")).to_have_text("You win with 9 lives to spare!")


def test_the_longest_secret_and_alphabet_fit_a_phone(visitors):
    assert len(LONGEST) == 90
    page = guessing(visitors, LONGEST, {"language": "pt", "lives": 26}, locale="de-DE")
    assert page.locator(".key").all_inner_texts() == list(ALPHABETS["pt"].upper())
    for misses, letter in enumerate("zjy", start=1):
        tap(page, letter)
        expect(page.locator(".hearts .lost")).to_have_count(misses)
        assert growth(page) == pytest.approx(misses / 26, abs=1e-4)
    tap(page, "abf")
    page.get_by_label("Anderer Buchstabe").fill("好")
    page.get_by_role("button", name="Raten").click()
    expect(page.locator(".slot.fresh")).to_have_text("好")
    heights = page.locator(".word").evaluate_all("(words) => words.map((word) => word.offsetHeight)")
    assert heights[0] > heights[1]
    assert len(set(heights[1:])) == 1
    visitors.inspect(page, "hangman-longest")
    for width, height in [(320, 568), (568, 320)]:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 0)")
        for part in (".scene", ".puzzle", ".keyboard"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_a_right_to_left_phrase_runs_from_the_right(visitors):
    page = guessing(visitors, "שלום עולם", {})
    page.get_by_label("Any other letter").fill("ל")
    page.keyboard.press("Enter")
    expect(page.locator(".slot.found")).to_have_count(2)
    lefts = (
        page.locator(".word")
        .first.locator(".slot")
        .evaluate_all("(all) => all.map((slot) => slot.offsetLeft)")
    )
    assert lefts == sorted(set(lefts), reverse=True)
    expect(page.locator(".phrase")).to_have_css("direction", "rtl")


def test_a_race_shows_a_spectator_nothing_until_its_end(visitors, server):
    first, second = server.table("hangman", setter="server", lives=1, move_seconds=600)
    first.move("c")
    first.move("z")
    watcher = visitors.open(f"/m/{first.update['match']}")
    expect(slots(watcher)).to_have_text([""] * 8)
    expect(watcher.locator(".boards li")).to_have_count(0)
    visitors.inspect(watcher, "hangman-spectator")
    second.move("x")
    expect(watcher.locator(".result h2")).to_have_text("Nobody found the word")
    assert first.until("result")["result"]["ranks"] == [1, 1]
    expect(slots(watcher)).to_have_text(list("icecream"))
    expect(watcher.locator(".boards .slot.found")).to_have_text(["c", "c"])
