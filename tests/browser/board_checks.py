"""Checks that suit any board: it fits a phone, and a replay's step has one look."""

from itertools import combinations

from playwright.sync_api import expect

SCREENS = [(320, 568), (568, 320), (360, 640), (375, 553), (844, 390)]
_SETTLE = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
_BOXES = "parts => parts.map((part) => document.querySelector(part).getBoundingClientRect().toJSON())"


def settle(page):
    """A board is drawn in one frame, and learns its size in the next."""
    for _ in range(2):
        page.evaluate(_SETTLE)


def assert_on_one_screen(page, *parts):
    """On every small screen these are whole, in view without scrolling, and clear of each other."""
    for part in parts:
        expect(page.locator(part)).to_be_visible()
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 0)")
        settle(page)
        boxes = dict(zip(parts, page.evaluate(_BOXES, parts), strict=True))
        for part, box in boxes.items():
            beyond = max(-box["left"], -box["top"], box["right"] - width, box["bottom"] - height)
            assert beyond < 1, (part, width, height)
        for (one, a), (other, b) in combinations(boxes.items(), 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            assert min(across, down) < 1, (one, other, width, height)
    page.set_viewport_size({"width": 320, "height": 568})


def looks_of_step(page, step, look):
    """What `look` gives when a replay's step is reached forwards, backwards and by the slider."""
    slider, looks = page.get_by_role("slider"), []
    for start, button in ((step - 1, "One step on"), (step + 1, "One step back"), (0, None)):
        slider.fill(str(start))
        if button:
            page.get_by_role("button", name=button).click()
        else:
            slider.fill(str(step))
        settle(page)
        looks.append(look())
    return looks
