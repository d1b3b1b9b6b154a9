"""Steps through a replay, for the tests of the boards."""

from playwright.sync_api import expect

# A board may wait for the next frame to draw.
_LOOK = """async () => {
  await new Promise(requestAnimationFrame);
  return (LOOK)(document.querySelector(".board"));
}"""
_WALK = """async () => {
  const see = LOOK;
  const [back, , forward] = document.querySelectorAll(".replay-buttons button");
  const slider = document.querySelector(".replay-position input");
  const slide = (to) => {
    slider.value = to;
    slider.dispatchEvent(new Event("input"));
    return see();
  };
  const press = (button) => (button.click(), see());
  const last = Number(slider.max);
  const [forwards, backwards, bySlider] = [[await slide(0)], [], []];
  for (let step = 1; step <= last; step++) forwards[step] = await press(forward);
  backwards[last] = await see();
  for (let step = last - 1; step >= 0; step--) backwards[step] = await press(back);
  for (let step = 0; step <= last; step++) bySlider[step] = (await slide(last - step), await slide(step));
  return [forwards, backwards, bySlider];
}"""


def look_at_board(page, look):
    return page.evaluate(_LOOK.replace("LOOK", look))


def steps_by_every_way(page, look):
    """What the function `look` finds on the board at each step, which must not depend on the way there."""
    expect(page.locator(".counter")).to_be_visible()
    forwards, backwards, by_slider = page.evaluate(_WALK.replace("LOOK", _LOOK.replace("LOOK", look)))
    assert backwards == forwards
    assert by_slider == forwards
    return forwards
