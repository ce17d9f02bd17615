"""Drives headless Chromium, offline, through the DevTools protocol on a pair of pipes."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

REQUIRED = bool(os.environ.get("LEAKLAB_NO_SKIPS"))  # then no test of a page may skip
KEY_CODES = {"Tab": 9, "Escape": 27, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}
PATIENCE_SECONDS = 180
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
    "--hide-scrollbars",
    "--window-size=1040,900",
]
UNTIL_READY = """new Promise((resolve) => {
  const look = () => (document.body.dataset.ready || window.crashed ? resolve() : setTimeout(look, 5));
  look();
})"""


def find_chromium() -> str | None:
    names = [
        os.environ.get("LEAKLAB_CHROMIUM", ""),
        "chromium",
        "chromium-browser",
        "google-chrome",
    ]
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None and REQUIRED:
        raise RuntimeError("LEAKLAB_NO_SKIPS is set, and Chromium is not installed")
    return found


class Browser:
    """One tab. `problems` has its console's errors and warnings, its dialogs and its requests."""

    def __init__(self, program: str) -> None:
        self.problems: list[str] = []
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._unread = b""
        self._calls = 0
        self._loaded = False
        self._url = ""
        self._session: dict[str, str] = {}
        its_input, self._input = os.pipe()
        self._output, its_output = os.pipe()
        # Chromium listens on descriptor 3 and answers on 4.
        connect = f'exec "$@" 3<&{its_input} 4>&{its_output}'
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        flags = [*FLAGS, *as_root, f"--user-data-dir={self._profile.name}"]
        self._process = subprocess.Popen(
            ["bash", "-c", connect, "bash", program, *flags, "about:blank"],
            pass_fds=(its_input, its_output),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(its_input)
        os.close(its_output)
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        speeds = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
        self.call("Network.emulateNetworkConditions", offline=True, **speeds)
        watch = "addEventListener('error', () => (window.crashed = true))"
        self.call("Page.addScriptToEvaluateOnNewDocument", source=watch)

    def close(self) -> None:
        """Chromium ends when its pipes do."""
        os.close(self._input)
        os.close(self._output)
        try:
            self._process.wait(30)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._profile.cleanup()

    def call(self, method: str, **params: object) -> Any:
        number = self._send(method, params)
        while (message := self._receive()).get("id") != number:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def evaluate(self, script: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{script}: {reply['exceptionDetails']}")
        return reply["result"].get("value")

    def open_page(self, page: Path) -> None:
        self.problems, self._loaded, self._url = [], False, page.resolve().as_uri()
        self.call("Page.navigate", url=self._url)
        while not self._loaded:
            self._receive()

    def open_report(self, page: Path) -> None:
        """Returns once every plot is drawn, or the page's script has crashed."""
        self.open_page(page)
        self.evaluate(UNTIL_READY)

    def resize(self, width: int) -> None:
        """To a touch screen of that width, which is a phone's if it is narrow."""
        screen = {"width": width, "height": 768, "deviceScaleFactor": 1, "mobile": width < 800}
        self.call("Emulation.setDeviceMetricsOverride", **screen)
        self.call("Emulation.setTouchEmulationEnabled", enabled=True)

    def touch(self, *path: tuple[float, float]) -> None:
        """A tap at one place, or a finger's way through several."""
        for step, (x, y) in enumerate(path):
            kind = "touchMove" if step else "touchStart"
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=[{"x": x, "y": y}])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def press(self, key: str, shift: bool = False) -> None:
        event = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key], "modifiers": 8 * shift}
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, **event)

    def screenshot(self, file: Path, whole: bool = True) -> None:
        """Of the whole page, or of what the window shows."""
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        page = {"clip": size | {"scale": 1}, "captureBeyondViewport": True}
        shot = self.call("Page.captureScreenshot", **(page if whole else {}))
        file.write_bytes(base64.b64decode(shot["data"]))

    def _send(self, method: str, params: dict[str, object]) -> int:
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": params} | self._session
        os.write(self._input, json.dumps(message).encode() + b"\0")
        return self._calls

    def _receive(self) -> Any:
        while b"\0" not in self._unread:
            ready = select.select([self._output], [], [], PATIENCE_SECONDS)[0]
            chunk = os.read(self._output, 1 << 20) if ready else b""
            if not chunk:
                raise RuntimeError(f"Chromium does not answer; it reported {self.problems}")
            self._unread += chunk
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        self._note(message.get("method"), message.get("params"))
        return message

    def _note(self, event: str | None, details: Any) -> None:
        if event == "Page.loadEventFired":
            self._loaded = True
        elif event == "Page.javascriptDialogOpening":
            self.problems.append(f"dialog: {details['message']}")
            self._send("Page.handleJavaScriptDialog", {"accept": False})
        elif event == "Network.requestWillBeSent" and details["request"]["url"] != self._url:
            self.problems.append(f"request: {details['request']['url']}")
        elif event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.problems.append(json.dumps(details)[:1000])
