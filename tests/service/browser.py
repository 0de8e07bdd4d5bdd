"""Debian's Chromium on the viewer's page, driven as a user would."""

import base64
import os
import shutil

import numpy as np
from harness import PATIENCE
from props import decode_image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        self.driver = webdriver.Chrome(service=Service("chromedriver"), options=options)
        self.driver.set_script_timeout(PATIENCE)
        self.script, self.devtools = self.driver.execute_script, self.driver.execute_cdp_cmd

    def open(self, url, width=830, height=300):
        self.driver.get("about:blank")
        self.complaints()
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", size)
        self.driver.get(url)
        return self

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        """Empty if there is no such element, or if it is hidden."""
        return self.script(
            "const found = document.querySelector(arguments[0]);"
            "return found?.checkVisibility() ? found.innerText : '';",
            selector,
        )

    def until(self, condition):
        return WebDriverWait(self.driver, PATIENCE, 0.1).until(lambda _: condition())

    def complaints(self):
        """The console's errors since the last call, which include what the page's policy blocks."""
        entries = self.driver.get_log("browser")
        return [entry["message"] for entry in entries if entry["level"] == "SEVERE"]

    def picture(self, finishes=("sharp", "final")):
        """Waits for the current state at full size, and returns its RGB."""
        url = self.driver.execute_async_script(
            """
            const [finishes, done] = arguments;
            const picture = document.getElementById("picture");
            (function look() {
              const error = document.querySelector(".notice.error");
              if (error) done(error.innerText);
              else if (finishes.includes(picture.dataset.finish)) done(picture.toDataURL());
              else setTimeout(look, 20);
            })();
            """,
            finishes,
        )
        assert url.startswith("data:"), url
        return decode_image(base64.b64decode(url.partition(",")[2]))[..., :3].astype(np.int32)

    def at(self, x=0, y=0):
        """Starts a chain of mouse actions, in pixels from the picture's centre."""
        chain = ActionChains(self.driver, duration=0)
        return chain.move_to_element_with_offset(self.find("#picture"), x, y)

    def touch(self, *moments):
        """Each moment lists where the fingers are, in pixels from the picture's centre."""
        box = self.find("#picture").rect
        left, top = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        kinds = ["touchStart"] + ["touchMove"] * (len(moments) - 1) + ["touchEnd"]
        for kind, fingers in zip(kinds, [*moments, []]):
            points = [{"x": left + x, "y": top + y, "id": n} for n, (x, y) in enumerate(fingers)]
            self.devtools("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def drop(self, *paths):
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            self.devtools(
                "Input.dispatchDragEvent", {"type": kind, "x": 99, "y": 200, "data": data}
            )

    def set(self, name, value):
        """Moves a slider, or picks a colour or an option."""
        self.script(
            "arguments[0].value = arguments[1];"
            "arguments[0].dispatchEvent(new Event('input', {bubbles: true}));",
            self.find(f"#panel [name={name}]"),
            value,
        )

    def run_module(self, body, *arguments):
        """Runs an async function's body, with the client module as `farframe`."""
        outcome = self.driver.execute_async_script(
            "const done = [...arguments].at(-1);"
            "import('/viewer/farframe.js')"
            f"  .then(async (farframe) => {{ {body} }})"
            "  .then((value) => done({value}), (error) => done({error: error.stack}));",
            *arguments,
        )
        assert "error" not in outcome, outcome["error"]
        return outcome.get("value")
