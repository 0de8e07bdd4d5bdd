"""What a user does on the viewer's page, in any of the browsers."""

import base64
import json

import numpy as np
from harness import PATIENCE
from props import decode_image
from puppet import until

ENTER, SHIFT, ESCAPE, LEFT, UP, DOWN = "\ue007\ue008\ue00c\ue012\ue013\ue015"
PRESS, RELEASE = {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}
# Every script has these.
HELPERS = """
  const find = (selector) => document.querySelector(selector);
  const findAll = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => (find(selector)?.checkVisibility() ? find(selector).innerText : "");
  const until = async (look, patienceMs) => {
    const deadline = Date.now() + patienceMs;
    for (let found; Date.now() < deadline; await new Promise((wake) => setTimeout(wake, 20))) {
      if ((found = look())) return found;
    }
    throw new Error(`waited in vain for ${look} on a page that says: ${document.body.innerText}`);
  };
"""
# Every page has this. Its time limits are ten times as long, so that a busy machine trips none, and
# skip() runs the timers of over a second as if that time had passed.
CLOCK = """() => {
  const [wait, cancel, timers] = [setTimeout.bind(window), clearTimeout.bind(window), new Map()];
  let now = 0;
  window.clearTimeout = (id) => (timers.delete(id), cancel(id));
  window.setTimeout = (then, ms, ...rest) => {
    const run = () => (clearTimeout(id), then(...rest));
    const id = wait(run, ms > 2000 ? 10 * ms : ms);
    if (ms > 1000) timers.set(id, {run, due: now + ms});
    return id;
  };
  window.skip = async (ms) => {
    for (const end = now + ms; now < end; await new Promise((wake) => wait(wake))) {
      const [next] = [...timers.values()].sort((a, b) => a.due - b.due);
      now = Math.min(next?.due ?? end, end);
      if (next?.due === now) next.run();
    }
  };
}"""


def pointer(name, kind, *actions):
    return {"type": "pointer", "id": name, "parameters": {"pointerType": kind}, "actions": actions}


def keys(kind, characters):
    actions = [{"type": each, "value": key} for key in characters for each in kind]
    return {"type": "key", "id": "keyboard", "actions": actions}


def pixels_of(url):
    assert url.startswith("data:"), url
    return decode_image(base64.b64decode(url.partition(",")[2]))[..., :3].astype(np.int32)


class Visitor:
    """Places are in pixels from the centre of an element, by default the picture."""

    def open(self, url, width=830, height=260):
        self.visit("about:blank")
        self.complaints()
        self.resize(width, height)
        self.visit(url)
        return self

    def script(self, body, *arguments):
        """Runs an async function's body."""
        outcome = self.evaluate(
            f"(async function () {{ {HELPERS} {body} }})(...{json.dumps(arguments)})"
            ".then((value) => ({value}), (error) => ({error: `${error}`}))"
            ".then(JSON.stringify)"
        )
        outcome = json.loads(outcome)
        assert "error" not in outcome, outcome["error"]
        return outcome.get("value")

    def until(self, expression, *arguments):
        patience_ms = 900 * PATIENCE  # it gives up before the driver does, and says more
        return self.script(f"return until(() => {expression}, {patience_ms})", *arguments)

    def skip(self, seconds):
        self.script("await skip(1000 * arguments[0])", seconds)

    def text(self, selector):
        """Empty if there is no such element, or if it is hidden."""
        return self.script("return text(arguments[0])", selector)

    def read(self, selector, part=""):
        """Waits for an element's text to be there and to hold `part`."""
        return self.until(
            "text(arguments[0]).includes(arguments[1]) && text(arguments[0])", selector, part
        )

    def record(self, selector):
        """From now on, notes each text that an element has."""
        self.script(
            "window.recorded = [];"
            "new MutationObserver(() => {"
            "  if (text(arguments[0]) !== recorded.at(-1)) recorded.push(text(arguments[0]));"
            "}).observe(find('main'), {childList: true, subtree: true});",
            selector,
        )

    def recorded(self):
        return self.script("return recorded")

    def address(self, part):
        """Waits for it to hold `part`."""
        return self.until(
            "decodeURIComponent(location).includes(arguments[0]) && location.href", part
        )

    def picture(self, finishes=("sharp", "final")):
        """Waits for the current state at full size, and returns its RGB."""
        url = self.until(
            "text('.notice.error') ||"
            "arguments[0].includes(find('canvas').dataset.finish) && find('canvas').toDataURL()",
            finishes,
        )
        return pixels_of(url)

    def glimpse(self):
        """The RGB of whatever the picture is just now."""
        return pixels_of(self.script("return find('#picture').toDataURL()"))

    def download(self, name):
        """Waits for it, and takes it out of the folder."""
        path = self.downloads / name
        content = until(lambda: path.exists() and path.read_bytes())
        path.unlink()
        return content

    def _moves(self, places, selector="#picture"):
        left, top = self.script(
            "find(arguments[0]).scrollIntoView({block: 'nearest'});"
            "const {x, y, width, height} = find(arguments[0]).getBoundingClientRect();"
            "return [x + width / 2, y + height / 2].map(Math.floor);",
            selector,
        )
        return [
            {"type": "pointerMove", "x": left + x, "y": top + y, "duration": 0} for x, y in places
        ]

    def hover(self, x=0, y=0):
        self.perform(pointer("mouse", "mouse", *self._moves([(x, y)])))

    def click(self, selector="#picture", x=0, y=0):
        self.perform(pointer("mouse", "mouse", *self._moves([(x, y)], selector), PRESS, RELEASE))

    def drag(self, x, y, holding=""):
        start, end = self._moves([(0, 0), (x, y)])
        self.perform(keys(["keyDown"], holding))
        self.perform(pointer("mouse", "mouse", start, PRESS, end, RELEASE))
        self.perform(keys(["keyUp"], holding))

    def scroll(self, pixels):
        turn = self._moves([(0, 0)])[0] | {"type": "scroll", "deltaX": 0, "deltaY": pixels}
        self.perform({"type": "wheel", "id": "wheel", "actions": [turn]})

    def touch(self, *paths):
        """Each path lists one finger's places."""
        fingers = []
        for number, path in enumerate(paths):
            start, *rest = self._moves(path)
            fingers.append(pointer(f"finger{number}", "touch", start, PRESS, *rest, RELEASE))
        self.perform(*fingers)

    def type(self, selector, characters, holding=""):
        self.script("find(arguments[0]).focus()", selector)
        self.perform(keys(["keyDown"], holding))
        self.perform(keys(["keyDown", "keyUp"], characters))
        self.perform(keys(["keyUp"], holding))

    def set(self, name, value):
        """Moves a slider, or picks a colour or an option."""
        self.script(
            "const control = find(`#panel [name='${arguments[0]}']`);"
            "control.value = arguments[1];"
            "control.dispatchEvent(new Event('input', {bubbles: true}));",
            name,
            value,
        )
