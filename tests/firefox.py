"""A minimal WebDriver BiDi client. Playwright needs commands that Firefox ESR lacks."""

import json
import re
import subprocess
import time
from contextlib import closing, contextmanager
from itertools import count

from websocket import create_connection

TIMEOUT_SECONDS = 60


class FirefoxTab:
    """The first tab of a Firefox session. ``errors`` has console errors and external requests."""

    def __init__(self, connection, base_url):
        self.connection = connection
        self.base_url = base_url
        self.command_ids = count()
        self.errors = []
        self.send_command("session.new", capabilities={})
        self.context = self.send_command("browsingContext.getTree")["contexts"][0]["context"]
        events = ["log.entryAdded", "network.beforeRequestSent"]
        self.send_command("session.subscribe", events=events, contexts=[self.context])

    def send_command(self, method, **parameters):
        """Send a command and return its result, recording the events that precede it."""
        command_id = next(self.command_ids)
        self.connection.send(json.dumps({"id": command_id, "method": method, "params": parameters}))
        while (message := json.loads(self.connection.recv())).get("id") != command_id:
            event = message["params"]
            url = event.get("request", {}).get("url", "")
            if event.get("level") == "error":
                self.errors.append(event["text"])
            elif url.startswith("http") and not url.startswith(self.base_url):
                self.errors.append(f"external request: {url}")
        assert message["type"] == "success", message
        return message["result"]

    def open_path(self, path):
        url = self.base_url + path
        self.send_command(
            "browsingContext.navigate", context=self.context, url=url, wait="complete"
        )

    def evaluate_script(self, expression):
        """Return the value of a JavaScript ``expression`` that is a string, number or Boolean."""
        target = {"context": self.context}
        reply = self.send_command(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return reply["result"].get("value")

    def type_text(self, text):
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        actions = [{"type": "key", "id": "keyboard", "actions": keys}]
        self.send_command("input.performActions", context=self.context, actions=actions)

    def wait_until(self, expression):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not self.evaluate_script(expression):
            assert time.monotonic() < deadline, f"false after {TIMEOUT_SECONDS} s: {expression}"
            time.sleep(0.1)


@contextmanager
def open_firefox_tab(executable, profile_directory, base_url):
    """Start headless Firefox, yield its ``FirefoxTab``, and then terminate it."""
    options = ["--headless", "--remote-debugging-port=0", "--profile", profile_directory]
    log_path = profile_directory / "stderr.log"
    with (
        log_path.open("w") as log,
        subprocess.Popen([executable, *options], stdout=log, stderr=log) as process,
    ):
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not (match := re.search(r"(ws://\S+)\n", log_path.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log_path.read_text()
                time.sleep(0.1)
            url = f"{match[1]}/session"
            with closing(create_connection(url, TIMEOUT_SECONDS, suppress_origin=True)) as socket:
                yield FirefoxTab(socket, base_url)
        finally:
            process.terminate()
