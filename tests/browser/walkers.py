"""People who press whatever their screens offer, and what the server has told their browsers meanwhile."""

import json
from contextlib import suppress

from playwright.sync_api import Error

from tests.support.server import wait_until

TEXTS = ["Ann", "Bo", "Cy", "王", "hello there", "ZZZZZ", "<i>"]
NUMBERS = ["1", "2", "3", "4", "6", "30", "99", "0.1", "-1", ""]

# Both scripts count only what a person could reach: it is drawn, enabled, and not behind a dialog.
_REACHABLE = """
  const reachable = (selector, within = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document) =>
    [...within.querySelectorAll(selector)].filter((one) =>
      one.checkVisibility({ visibilityProperty: true }) && !one.matches(":disabled, [readonly], [inert] *"));
"""
_ACT = (
    "([dice, text, number]) => {"
    + _REACHABLE
    + """
  const all = reachable("button, summary, select, input:not([type=file]), a[href]:not([download], [target])");
  if (!all.some((one) => !one.closest(".masthead, .calls"))) return null;  // It is still loading.
  // What ends a cup or a match is pressed seldom, so that a walk gets far.
  const weight = (one) =>
    one.closest(".masthead, .danger") ? 0.05 : one.closest(".games, .board, .options") ? 0.3
    : one.matches(".primary, .calls a") ? 8 : 1;
  let left = dice * all.reduce((sum, one) => sum + weight(one), 0);
  const one = all.find((candidate) => (left -= weight(candidate)) <= 0);
  one.focus();
  if (one.matches("select")) one.selectedIndex = Math.floor(dice * 1e6) % one.length;
  else if (one.matches("input[type=number]")) one.value = number;
  else if (one.matches("input:not([type=checkbox], [type=radio])")) one.value = text;
  else return one.click(), `presses ${one.ariaLabel ?? one.textContent}`;
  for (const type of ["input", "change"]) one.dispatchEvent(new Event(type, { bubbles: true }));
  if (one.matches("input") && one.form?.length < 5) one.form.requestSubmit();
  return `sets ${one.name} to ${one.value}`;
}"""
)
_CAN_PRESS = (
    "([path, here]) => {"
    + _REACHABLE
    + """
  const uncovered = (one) => {
    one.scrollIntoView({ block: "center", behavior: "instant" });
    const { x, y, width, height } = one.getBoundingClientRect();
    return one.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  const closable = reachable("body > dialog[open] > .icon, .chat.open .icon", document).length > 0;
  const ways = reachable(`.calls a[href^="${path}"], ${here}`, document);
  return ways.some((one) => closable || uncovered(one));
}"""
)
_NEXT_MATCH = "[data-key=ready], [data-key=rematch], [data-key=start], [aria-invalid=true]"
_MOVE = ".board button, .board input, .skip-ahead"
_READY_IN_CUP = ".step-card[data-stage=needs_ready] [data-key=ready]"
_WAY_IN = "main .narrow .primary"


class Socket:
    """The latest that the server has said on one connection, read from the wire and not from the page."""

    def __init__(self, websocket, on_welcome):
        self.me = None
        self._on_welcome = on_welcome
        self.rooms, self.updates, self.steps = {}, {}, {}
        self.is_closed = websocket.is_closed
        websocket.once("framesent", lambda text: setattr(self, "_hello", json.loads(text)))
        websocket.on("framereceived", lambda text: self._hear(json.loads(text)))

    def _hear(self, message):
        match message["type"]:
            case "welcome":
                self.me = message["player"]["id"]
                if "device" in self._hello:  # A second guest may watch for them, and names none.
                    self._on_welcome(self.me)
            case "room":
                self.rooms[message["code"]] = message
            case "left":
                self.rooms.pop(message["code"], None)
            case "update":
                self.updates[message["match"]] = message
            case "next_step":
                self.steps[message["tournament"]] = message

    def waits(self):
        """Each is a player's id, the page that needs them, and a selector for what would end the wait."""
        for code, room in self.rooms.items():
            here = _WAY_IN if room["status"] == "needs_connection" else _NEXT_MATCH
            yield from ((player, f"r/{code}", here) for player in room.get("waiting_for", []))
            update = self.updates.get(room.get("match", {}).get("id"), {})
            if room["status"] == "playing" and "prompt" in update:
                yield self.me, f"r/{code}", _MOVE
            plays = "seat" in update and "out" not in update
            if room["status"] == "paused" and plays and "tournament" not in room:
                yield self.me, f"r/{code}", ".seat-status .primary"
        for cup, step in self.steps.items():
            if step["stage"] == "needs_ready":
                yield self.me, f"t/{cup}", _READY_IN_CUP
            if step["status"] == "paused" and step.get("hosting"):
                yield self.me, f"t/{cup}", ".contest-controls .primary[data-key=run]"


class Walker:
    def __init__(self, page, name):
        self.page, self.name = page, name
        self.sockets, self.ids = [], []
        page.on("websocket", lambda websocket: self.sockets.append(Socket(websocket, self.ids.append)))
        # A page that is left does not report the closing of its sockets.
        page.on("request", lambda request: request.is_navigation_request() and self.sockets.clear())
        page.add_init_script("""{
          const Real = WebSocket;
          window.WebSocket = function (url) { return (window.lastSocket = new Real(url)); };
        }""")
        page.reload()

    def is_player(self, player_id):
        return self.ids[-1:] == [player_id]

    def waits(self):
        return [wait for socket in self.sockets if not socket.is_closed() for wait in socket.waits()]

    def sees_countdown(self):
        self.page.wait_for_timeout(10)  # Frames are heard only while the browser is being asked something.
        steps = [step for socket in self.sockets if not socket.is_closed() for step in socket.steps.values()]
        return any(step["stage"] == "starting" for step in steps)

    def act(self, rng):
        choices = [rng.random(), rng.choice(TEXTS), rng.choice(NUMBERS)]
        return wait_until(lambda: self._run(_ACT, choices), f"{self.name} to have anything to press")

    def lose_link(self):
        self._run("() => window.lastSocket?.close()")

    def can_press(self, path, here):
        is_there = f"/{path}" in self.page.url or here == _READY_IN_CUP  # A result shows the cup's step too.
        return self._run(_CAN_PRESS, [path, here if is_there else "#nothing"])

    def _run(self, script, arguments=None):
        with suppress(Error):  # The page may go elsewhere at any moment.
            return self.page.evaluate(script, arguments)
