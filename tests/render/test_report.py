"""The report stands alone, keeps labels as text, and carries a certificate that verifies."""

import json
import os
import re
import shutil
import subprocess
import sys
from base64 import b64decode
from functools import cache
from pathlib import Path

import pytest
from display_cases import HOSTILE, Page, case

import exactmdp
from exactmdp import InputError, report
from exactmdp.render.blocks import visible


@cache
def source(name):
    return report(case(name))


@pytest.mark.parametrize("name", ["3.9", "4.5", "hostile"])
def test_the_page_holds_everything_that_it_needs(name):
    page = Page(source(name))
    (link,) = page.values("a", "href")
    assert exactmdp.verify(b64decode(link.partition(",")[2]).decode()).valid
    addresses = [v for _, found in page.elements for k, v in found.items() if k in ("src", "href")]
    assert all(address.startswith("data:") for address in addresses)
    assert page.values("img", "alt")
    assert not any(tag == "script" or "onerror" in found for tag, found in page.elements)


def test_labels_stay_text():
    assert all(visible(label) in Page(source("hostile")).text for label in HOSTILE)


def test_an_undecided_result_has_no_certificate():
    page = Page(source("undecided"))
    assert page.values("a", "href") == []
    assert "no certificate" in page.text
    assert "the time ran out" in page.text


def test_without_matplotlib_the_page_says_what_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    page = Page(report(case("5.4")))
    assert page.values("img", "src") == []
    assert 'pip install ".[plot]"' in page.text
    assert page.values("a", "download") == ["certificate.json"]


def test_only_a_result_has_a_report():
    with pytest.raises(InputError, match="a report is about a result"):
        report(case("kernel"))


def test_the_command_line_writes_the_same_page(run):
    for name in "pq":
        run("example", f"4.5-{name}", "-o", f"{name}.json")
    assert (
        run(
            "compare", "p.json", "q.json", "--rewards", "transition", "--report", "r.html"
        ).exit_code
        == 0
    )
    assert Path("r.html").read_text(encoding="utf-8") == source("4.5")


class Browser:
    """Headless Chromium, driven over a pipe by its DevTools protocol."""

    FLAGS = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --remote-debugging-pipe"
    )

    def __init__(self, profile):
        flags = [*self.FLAGS.split(), f"--user-data-dir={profile}"]
        flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        wiring = 'exec timeout 120 "$@" 3<&0 4>&1 >/dev/null 2>&1'  # it talks on 3 and 4
        command = ["sh", "-c", wiring, "sh", shutil.which("chromium"), *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.messages, self.unread, self.session, self.calls = [], b"", {}, 0

    def wait_for(self, wanted):
        while not (found := list(filter(wanted, self.messages))):
            chunk = self.process.stdout.read1()
            assert chunk, "the browser stopped"
            *whole, self.unread = (self.unread + chunk).split(b"\0")
            self.messages += map(json.loads, whole)
        return found[0]

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        return self.wait_for(lambda reply: reply.get("id") == self.calls)["result"]

    def open(self, path):
        folder = str(path.parent)
        self.call(
            "Browser.setDownloadBehavior", behavior="allow", downloadPath=folder, eventsEnabled=True
        )
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.messages.clear()
        self.call("Page.navigate", url=path.as_uri())
        self.wait_for(lambda message: message.get("method") == "Page.loadEventFired")

    def evaluate(self, expression):
        found = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        return found["result"].get("value")

    def events(self, method):
        return [message["params"] for message in self.messages if message.get("method") == method]


@pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("timeout")), reason="no chromium"
)
def test_in_a_browser(tmp_path):
    path = tmp_path / "report.html"
    path.write_text(source("hostile"), encoding="utf-8")
    browser = Browser(tmp_path / "profile")
    with browser.process:  # closing the pipe ends the browser
        browser.open(path)
        assert browser.evaluate("document.title").startswith("exactmdp: different")
        assert browser.evaluate("[...document.images].map(x => x.naturalWidth > 0)") == [True] * 3
        assert HOSTILE[0] in browser.evaluate("document.body.innerText")
        assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
        asked = [event["request"]["url"] for event in browser.events("Network.requestWillBeSent")]
        assert [url for url in asked if not url.startswith("data:")] == [path.as_uri()]
        assert browser.events("Log.entryAdded") == []
        browser.evaluate("document.querySelector('a[download]').click()")
        browser.wait_for(lambda message: message.get("params", {}).get("state") == "completed")
    assert exactmdp.verify(tmp_path / "certificate.json").valid


def test_formulas_are_set_as_mathematics():
    P, Q = exactmdp.example("3.9-p"), exactmdp.example("3.9-q")
    page = exactmdp.report(exactmdp.compare(P, Q, "all"))
    assert "<msub>" in page
    assert not re.search("Phi_L|V_Q", page)
