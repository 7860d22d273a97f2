"""Drives headless Chromium by its DevTools protocol, over a pipe."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))),
                None)
TIMEOUT_S = 120
FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-extensions",
    "--disable-dev-shm-usage", "--remote-debugging-pipe",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # or it does not start
]
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38,
             "ArrowRight": 39, "ArrowDown": 40}
# Drawings learn their width in one frame, and those inside them in the next.
SETTLED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Browser:
    """One tab. `complaints` and `requests` are those since its page was opened."""

    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(prefix="flitsim-browser-")
        # It reads from descriptor 3, and writes to 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *FLAGS,
             f"--user-data-dir={self.profile.name}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.last_id = 0
        self.session = {}
        self.loaded = False
        self.complaints = []
        self.requests = []

        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.process.stdin.close()  # which ends it
        try:
            self.process.wait(TIMEOUT_S)
        finally:
            self.process.kill()
            self.process.stdout.close()
            shutil.rmtree(self.profile.name, ignore_errors=True)  # its children may still write
            self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            if not select.select([self.process.stdout], [], [], TIMEOUT_S)[0]:
                raise TimeoutError("the browser does not answer")
            if not (more := self.process.stdout.read(1 << 20)):
                raise EOFError("the browser has ended")
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        event, about = message.get("method"), message.get("params")
        if event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded",
                     "Page.javascriptDialogOpening"):
            self.complaints.append(about)
        if event == "Network.requestWillBeSent":
            self.requests.append(about["request"]["url"])
        self.loaded |= event == "Page.loadEventFired"
        return message

    def call(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.last_id:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def open(self, path, width=1280, height=800, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.loaded, self.complaints, self.requests = False, [], []
        self.call("Page.navigate", url=Path(path).as_uri())
        while not self.loaded:
            self.receive()
        self.evaluate(SETTLED)

    def each(self, selector, value="it.textContent"):
        """A JavaScript expression in `it`, for each element that matches."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(it => {value})")

    def rows(self, selector):
        """The body of a table, with each row as a dictionary by the titles of the columns."""
        titles = self.each(f"{selector} thead th")
        cells = self.each(f"{selector} tbody tr", "[...it.cells].map(cell => cell.textContent)")
        return [dict(zip(titles, row)) for row in cells]

    def click(self, selector):
        """With the mouse, in the middle of the first match, so it must be in reach."""
        x, y = self.evaluate(f"""{{
            const it = document.querySelector({json.dumps(selector)});
            it.scrollIntoView({{block: "center", inline: "center"}});
            const box = it.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2] }}""")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.evaluate(SETTLED)

    def press(self, *keys):
        for key in keys:
            for kind in "keyDown", "keyUp":
                self.call("Input.dispatchKeyEvent", type=kind, key=key,
                          windowsVirtualKeyCode=KEY_CODES[key], text="\r" * (key == "Enter"))
        self.evaluate(SETTLED)

    def screenshot(self, path):
        """Of all that fits the height that the page was opened with."""
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
