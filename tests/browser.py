"""Headless Chromium over its DevTools pipe, and headless Firefox over Marionette on the loopback."""

import base64
import contextlib
import itertools
import json
import os
import select
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FIREFOX = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
_CHROMIUM_FLAGS = (
    "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars"
)
# Marionette turns off updates and telemetry itself. With no DNS either, Firefox reaches no host.
_FIREFOX_SETTINGS = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "dom.ipc.processPrelaunch.enabled": False,
}
_PATIENCE_SECONDS = 180


class Browser:
    """What a test does with a report, in either browser."""

    def open(self, path, address=""):
        """As in a new tab. `address` is what follows the file's name."""
        self._visit("about:blank")
        self._visit(path.as_uri() + address)
        self.evaluate("ready")

    def reload(self):
        """After a moment, in which the report notes the reader's place."""
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 150)))")
        self._reload()
        self.evaluate("ready")

    def back(self):
        self._until_popstate("history.back()")

    def paste_address(self, address):
        """Into the address bar of the open report."""
        self._until_popstate(f"location.hash = {json.dumps(address)}")

    def click(self, selector):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).click()")

    def enter(self, selector, value):
        """Into a search box or a list of choices."""
        field = f"Object.assign(document.querySelector({json.dumps(selector)}), {json.dumps({'value': value})})"
        self.evaluate(f"{field}.dispatchEvent(new Event('input', {{bubbles: true}}))")

    def texts(self, selector):
        """Of the elements that are displayed."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.filter(each => each.checkVisibility()).map(each => each.textContent)")

    def read(self, selector):
        """As a reader sees it, without what is folded away."""
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).innerText")

    def _until_popstate(self, action):
        self.evaluate(f"new Promise(done => {{ addEventListener('popstate', () => done()); {action} }})")


class Chromium(Browser):
    def __init__(self, process):
        self._process, self._ids, self._unread, self._session = process, itertools.count(1), b"", {}
        self.events = []
        tab = self.call("Target.createTarget", url="about:blank")
        self.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.look()

    def look(self, width=1200, height=900, dark=False):
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def press(self, *keys):
        for key in keys:
            code, text = {"Tab": (9, ""), "Enter": (13, "\r"), "Escape": (27, "")}.get(key, (0, key))
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        assert not self.seen("Runtime.exceptionThrown"), self.seen("Runtime.exceptionThrown")
        return reply["result"].get("value")

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def call(self, method, **params):
        request = {"id": next(self._ids), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (reply := self._receive()).get("id") != request["id"]:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def _visit(self, url):
        self._load("Page.navigate", url=url)
        # With fifty entries in its history, Chromium drops new ones that no gesture has made.
        self.call("Page.resetNavigationHistory")

    def _reload(self):
        self._load("Page.reload")

    def _load(self, method, **params):
        self.events.clear()
        self.call(method, **params)
        while not self.seen("Page.loadEventFired"):
            self._receive()

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], _PATIENCE_SECONDS)[0], "Chromium does not answer"
            more = self._process.stdout.read(2**20)
            assert more, "Chromium has ended"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]


class Firefox(Browser):
    def __init__(self, stream):
        self._stream, self._ids = stream, itertools.count(1)
        self._receive()
        self.call("NewSession", timeouts={"script": _PATIENCE_SECONDS * 1000})
        self.call("SetWindowRect", width=1200, height=900)

    def press(self, *keys):
        named = {"Tab": "\ue004", "Enter": "\ue007", "Escape": "\ue00c"}
        actions = [{"type": move, "value": named.get(key, key)} for key in keys for move in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def screenshot(self):
        return base64.b64decode(self.call("TakeScreenshot", full=False)["value"])

    def call(self, command, **params):
        request = json.dumps([0, next(self._ids), f"WebDriver:{command}", params]).encode()
        self._stream.write(b"%d:%b" % (len(request), request))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def _visit(self, url):
        self.call("Navigate", url=url)

    def _reload(self):
        self.call("Refresh")

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) != b":":
            assert byte, "Firefox has ended"
            length += byte
        return json.loads(self._stream.read(int(length)))


@contextlib.contextmanager
def chromium():
    flags = [*_CHROMIUM_FLAGS.split(), *["--no-sandbox"] * (os.geteuid() == 0)]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium reads commands from descriptor 3 and answers on 4; it quits when they close.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", CHROMIUM, f"--user-data-dir={profile}"]
        with subprocess.Popen([*command, *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
            try:
                yield Chromium(process)
            finally:
                process.terminate()


@contextlib.contextmanager
def firefox():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        settings = (f"user_pref({json.dumps(name)}, {json.dumps(each)});\n" for name, each in _FIREFOX_SETTINGS.items())
        Path(profile, "user.js").write_text("".join(settings))
        command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
        environment = os.environ | {"HOME": profile, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                port, deadline = Path(profile, "MarionetteActivePort"), time.monotonic() + _PATIENCE_SECONDS
                while not (port.exists() and port.read_text().strip()):
                    assert process.poll() is None and time.monotonic() < deadline, "Firefox does not start"
                    time.sleep(0.05)
                with (
                    socket.create_connection(("127.0.0.1", int(port.read_text())), _PATIENCE_SECONDS) as connection,
                    connection.makefile("rwb") as stream,
                ):
                    yield Firefox(stream)
            finally:
                process.terminate()
