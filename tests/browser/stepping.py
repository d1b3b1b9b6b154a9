"""Steps through a replay, for the tests of the boards."""

from playwright.sync_api import expect

WALK = """() => {
  const see = () => (LOOK)(document.querySelector(".board"));
  const [back, , forward] = document.querySelectorAll(".replay-buttons button");
  const slider = document.querySelector(".replay-position input");
  const slide = (to) => {
    slider.value = to;
    slider.dispatchEvent(new Event("input"));
    return see();
  };
  const press = (button) => (button.click(), see());
  const steps = [...Array(Number(slider.max) + 1).keys()];
  const forwards = steps.map((step) => (step ? press(forward) : slide(0)));
  const backwards = steps.map((step) => (step ? press(back) : see())).reverse();
  return [forwards, backwards, steps.map((step) => (slide(steps.length - 1 - step), slide(step)))];
}"""


def steps_by_every_way(page, look):
    """What the function `look` finds on the board at each step, which must not depend on the way there."""
    expect(page.locator(".counter")).to_be_visible()
    forwards, backwards, by_slider = page.evaluate(WALK.replace("LOOK", look))
    assert backwards == forwards
    assert by_slider == forwards
    return forwards
