"""Drives headless Chromium through its DevTools pipe, with the standard library alone."""

import base64
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

# Chromium reads commands from descriptor 3 and answers on 4.
LAUNCH = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
SETTLED = "new Promise(done => { const f = requestAnimationFrame; f(() => f(() => f(done))); })"


class Browser:
    """One tab. `problems` collects the page's errors, dialogs, and requests for anything else."""

    def __init__(self, program: str) -> None:
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # Chromium refuses to start its sandbox as root, as in a container.
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        words = [program, *FLAGS, *as_root, f"--user-data-dir={self.profile.name}", "about:blank"]
        self.process = subprocess.Popen(
            ["sh", "-c", LAUNCH, "sh", *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.problems: list[object] = []
        self.session: dict[str, str] = {}
        self.pending = b""
        self.sent = 0
        self.address = ""
        self.loaded = False
        tab = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=tab, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def send(self, method: str, params: dict[str, object]) -> None:
        assert self.process.stdin
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.pending:
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            if not more:
                raise RuntimeError("Chromium ended")
            self.pending += more
        text, self.pending = self.pending.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        event, params = message.get("method"), message.get("params", {})
        self.loaded |= event == "Page.loadEventFired"
        if event == "Page.javascriptDialogOpening":
            raise RuntimeError(f"the page opened a dialog: {params}")
        if event in ("Runtime.exceptionThrown", "Log.entryAdded") or (
            event == "Network.requestWillBeSent" and params["request"]["url"] != self.address
        ):
            self.problems.append(params)
        return message

    def call(self, method: str, **params: object) -> dict[str, Any]:
        self.send(method, params)
        while (message := self.receive()).get("id") != self.sent:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return dict(message["result"])

    def value(self, script: str) -> Any:
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{script}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def open(self, path: Path, width: int = 1280, height: int = 800) -> None:
        phone = width < 600
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=phone,
        )
        self.call("Emulation.setTouchEmulationEnabled", enabled=phone)
        self.address, self.loaded = path.resolve().as_uri(), False
        self.call("Page.navigate", url=self.address)
        while not self.loaded:
            self.receive()
        self.value(SETTLED)

    def text(self, selector: str) -> str:
        return str(self.value(f"document.querySelector({json.dumps(selector)}).textContent"))

    def texts(self, selector: str) -> list[str]:
        nodes = f"document.querySelectorAll({json.dumps(selector)})"
        return list(self.value(f"[...{nodes}].map(node => node.textContent)"))

    def choose(self, name: str, option: str) -> None:
        self.value(f"""{{
            const list = [...document.querySelectorAll("select")]
                .find(node => node.name === {json.dumps(name)});
            list.value = [...list.options].find(node => node.text === {json.dumps(option)}).value;
            list.dispatchEvent(new Event("change"));
        }} {SETTLED}""")

    def hover(self, x: float, y: float) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        self.value(SETTLED)

    def tap(self, x: float, y: float) -> None:
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": x, "y": y}])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.value(SETTLED)

    def press(self, key: str) -> None:
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, code=key)

    def screenshot(self, path: Path, height: int | None = None) -> None:
        """Of the whole page, or of its top `height` pixels."""
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        clip = {**size, "height": height or size["height"], "scale": 1}
        shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        path.write_bytes(base64.b64decode(shot["data"]))

    def close(self) -> None:
        self.session = {}
        self.send("Browser.close", {})
        self.process.communicate()
        self.profile.cleanup()
