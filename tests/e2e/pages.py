"""Reads a report's data, and opens it in headless Chromium over the DevTools pipe."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

# For each chart, its title and how many of the pixels inside its axes are coloured or dark.
INK_BY_CHART = """Object.values(Chart.instances).map(({ canvas, chartArea: area }) => {
  const ctx = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  ctx.drawImage(canvas, 0, 0);
  const box = [area.left, area.top, area.width, area.height].map((side) => 2 * side);
  const inked = ctx.getImageData(...box).data.filter((level, i) => i % 4 < 3 && level < 200);
  return [canvas.ariaLabel, inked.length];
})"""

# Presses one of a card's buttons, and gives what would have been saved.
SAVED = """(title, format) => new Promise((resolve) => {
  URL.createObjectURL = (blob) => { resolve(blob.text()); return "#"; };
  HTMLAnchorElement.prototype.click = () => {};
  const heading = [...document.querySelectorAll("h3")].find((h) => h.textContent === title);
  const buttons = [...(heading?.parentNode ?? document).querySelectorAll("button")];
  buttons.find((button) => button.textContent === format).click();
})"""

# Lays an SVG out, and gives its texts that leave the sheet, and the pairs that overprint.
MISPLACED_TEXTS = """(text) => {
  const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const sheet = document.body.appendChild(svg).getBoundingClientRect();
  const isOutside = ({ left, right, top, bottom }) =>
    Math.max(sheet.left - left, right - sheet.right, sheet.top - top, bottom - sheet.bottom) > 2;
  const covers = (a, b) => {
    const [own, other] = [a.getBBox(), b.getBBox()];
    const into = a.getCTM().inverse().multiply(b.getCTM());
    const spot = (i) => new DOMPoint(other.x + (other.width * (i >> 1)) / 20,
      other.y + other.height * (i % 2 ? 0.7 : 0.3)).matrixTransform(into);
    return Array.from({ length: 42 }, (_, i) => spot(i)).some(({ x, y }) =>
      x > own.x && x < own.x + own.width && y > own.y + 2 && y < own.y + own.height - 2);
  };
  const texts = [...svg.querySelectorAll("text")];
  const faults = texts.filter((a) => isOutside(a.getBoundingClientRect())).map((a) => [a]).concat(
    texts.flatMap((a, i) => texts.slice(0, i).filter((b) => covers(a, b)).map((b) => [a, b])));
  svg.remove();
  return faults.map((some) => some.map((one) => one.textContent));
}"""


def page_data(folder):
    page = Path(folder, "report.html").read_text()
    return json.loads(re.search('<script type="application/json">(.*?)</script>', page)[1])


class Tab:
    def __init__(self, browser):
        self.browser, self.events, self.session = browser, [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self):
        text = bytearray()
        while (byte := self.browser.stdout.read(1)) != b"\0":
            assert byte, "Chromium has gone"
            text += byte
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self.session}
        self.browser.stdin.write(json.dumps(request).encode() + b"\0")
        self.browser.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        return reply["result"]

    def evaluate(self, expression):
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def visit(self, url):
        self.url, self.events = url, []
        assert "errorText" not in self.call("Page.navigate", url=self.url)
        while not self.evaluate(
            f"document.URL == '{self.url}' && document.readyState == 'complete'"
        ):
            pass

    def open(self, folder):
        """Opens the folder's report, and gives the titles of its charts."""
        self.visit(Path(folder, "report.html").resolve().as_uri())
        return self.charts()

    def complaints(self):
        kinds = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
        return [complaint for kind in kinds for complaint in self.heard(kind)]

    def requests(self):
        urls = {sent["request"]["url"] for sent in self.heard("Network.requestWillBeSent")}
        return {url for url in urls if not url.startswith("data:")}

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def drag(self, start, end):
        for kind, (x, y) in (("Pressed", start), ("Moved", end), ("Released", end)):
            press = {"button": "left", "clickCount": 1}
            self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **press)

    def charts(self):
        """Checks that every chart is drawn, with no complaint and no request."""
        charts = self.evaluate(INK_BY_CHART)
        assert [title for title, ink in charts if ink < 100] == []
        assert self.complaints() == []
        assert self.requests() == {self.url}
        return [title for title, _ in charts]

    def text(self):
        return self.evaluate("document.body.innerText")

    def saved_csv(self, title):
        return self.saved(title, "CSV")

    def saved(self, title, button):
        return self.evaluate(f"({SAVED})({json.dumps(title)}, {json.dumps(button)})")

    def misplaced_texts(self, svg):
        return self.evaluate(f"({MISPLACED_TEXTS})({json.dumps(svg)})")


@contextmanager
def chromium_tab():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    # Chromium takes its commands on descriptor 3, and answers on 4.
    command = (
        "exec timeout 600 chromium --headless --no-sandbox --disable-gpu --remote-debugging-pipe"
        " --user-data-dir=profile --window-size=1240,900 --disable-background-networking"
        " --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'"
        " 3<&0 4>&1 </dev/null >/dev/null 2>&1"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, shell=True, **pipes) as browser:
        yield Tab(browser)  # it ends when its pipe closes
