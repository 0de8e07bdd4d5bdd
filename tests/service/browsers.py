"""Debian's Chromium and Firefox, which reach nothing but loopback, behind the same few calls."""

import base64
import json
import os
import shutil
import subprocess

import websocket
from harness import PATIENCE
from puppet import until
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.command import Command
from visitor import CLOCK, Visitor

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-site-isolation-trials",  # these two spare it a new process for each page
    "--disable-features=SpareRendererForSitePerProcess",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.download.alwaysOpenPanel": False,
    "browser.download.folderList": 2,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "extensions.update.enabled": False,
    "fission.autostart": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
}


class Chromium(Visitor):
    def __init__(self, folder):
        self.downloads = folder
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        self._driver = webdriver.Chrome(service=Service("chromedriver"), options=options)
        self._driver.set_script_timeout(PATIENCE)
        self._devtools = self._driver.execute_cdp_cmd
        downloads = {"behavior": "allow", "downloadPath": str(folder)}
        self._devtools("Browser.setDownloadBehavior", downloads)
        self._prepare_tab()

    def _prepare_tab(self):
        self._was_pinched = False
        self._devtools("Page.addScriptToEvaluateOnNewDocument", {"source": f"({CLOCK})()"})

    def close(self):
        self._driver.quit()

    def visit(self, url):
        self._driver.get(url)
        if self._was_pinched:  # the tab's later pages would get no touches
            self._driver.switch_to.new_window("tab")
            self._prepare_tab()
            self._driver.get(url)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._devtools("Emulation.setDeviceMetricsOverride", size)

    def evaluate(self, promise):
        return self._driver.execute_async_script(f"{promise}.then(arguments[0])")

    def perform(self, *sources):
        self._driver.execute(Command.W3C_ACTIONS, {"actions": sources})
        self._was_pinched |= len(sources) > 1

    def choose(self, *paths):
        self._driver.find_element(By.ID, "chooser").send_keys("\n".join(map(str, paths)))

    def drop(self, *paths):
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            event = {"type": kind, "x": 99, "y": 200, "data": data}
            self._devtools("Input.dispatchDragEvent", event)

    def screenshot(self):
        return self._driver.get_screenshot_as_png()

    def complaints(self):
        """The console's errors since the last call, which include what the page's policy blocks."""
        entries = self._driver.get_log("browser")
        return [entry["message"] for entry in entries if entry["level"] == "SEVERE"]


class Firefox(Visitor):
    """It speaks WebDriver BiDi itself, and so needs no driver."""

    def __init__(self, folder):
        self.downloads, profile = folder, folder / "profile"
        profile.mkdir()
        preferences = FIREFOX_PREFERENCES | {"browser.download.dir": str(folder)}
        lines = [f"user_pref({json.dumps(pair)[1:-1]});" for pair in preferences.items()]
        (profile / "user.js").write_text("\n".join(lines))
        flags = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile]
        self._process = subprocess.Popen(
            ["firefox-esr", *flags, "about:blank"],
            env=os.environ | {"HOME": str(profile)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._errors = []
        try:
            note = profile / "WebDriverBiDiServer.json"
            port = json.loads(until(lambda: note.exists() and note.read_text()))["ws_port"]
            self._socket = websocket.create_connection(
                f"ws://127.0.0.1:{port}/session",
                PATIENCE,
                suppress_origin=True,
                skip_utf8_validation=True,
                http_no_proxy=["127.0.0.1"],
            )
            self._call("session.new", capabilities={})
            self._call("session.subscribe", events=["log.entryAdded"])
            self._call("script.addPreloadScript", functionDeclaration=CLOCK)
            self._tab = {"context": self._call("browsingContext.create", type="tab")["context"]}
        except BaseException:
            self.close()
            raise

    def close(self):
        self._process.terminate()
        self._process.wait()

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv()))["type"] == "event":
            if message["params"]["level"] == "error":
                self._errors.append(message["params"]["text"])
        assert message["type"] == "success", message["message"]
        return message["result"]

    def _result(self, expression):
        call = {"expression": expression, "target": self._tab, "awaitPromise": True}
        return self._call("script.evaluate", **call)["result"]

    def visit(self, url):
        self._call("browsingContext.navigate", url=url, wait="complete", **self._tab)

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self._call("browsingContext.setViewport", viewport=size, **self._tab)

    def evaluate(self, promise):
        return self._result(promise)["value"]

    def perform(self, *sources):
        self._call("input.performActions", actions=sources, **self._tab)

    def choose(self, *paths):
        chooser = {"sharedId": self._result("document.getElementById('chooser')")["sharedId"]}
        self._call("input.setFiles", element=chooser, files=list(map(str, paths)), **self._tab)

    def screenshot(self):
        return base64.b64decode(
            self._call("browsingContext.captureScreenshot", **self._tab)["data"]
        )

    def complaints(self):
        """The scripts' errors since the last call."""
        errors, self._errors = self._errors, []
        return errors
