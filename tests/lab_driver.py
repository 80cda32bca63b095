"""Drive a real JupyterLab on loopback with Chromium: for tests, benchmarks and screenshots."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

PATIENCE = 120  # seconds before a wait counts as a failure
LAPTOP = {"width": 1366, "height": 900}


class NoChromium(RuntimeError):
    """There is no browser to drive."""


@contextmanager
def chromium():
    """The Chromium on PATH, or else Playwright's own."""
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", playwright.chromium.executable_path)
        path = next(filter(None, map(shutil.which, names)), None)
        if path is None:
            raise NoChromium("no Chromium: install it, or run `playwright install chromium`")
        browser = playwright.chromium.launch(executable_path=path)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def jupyterlab(folder, dark=False, command=(sys.executable, "-m", "jupyterlab"), settings=None):
    """Serve a folder, with settings of its own. Yields a function from a file's name to its URL.

    `command` must take Jupyter's options. `settings` maps a plugin's id to its settings.
    """
    theme = "JupyterLab Dark" if dark else "JupyterLab Light"
    settings = {
        "@jupyterlab/apputils-extension:themes": {"theme": theme},
        "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},
        "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    } | (settings or {})
    token = secrets.token_hex(16)
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        for plugin, values in settings.items():
            file = home / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        environment = os.environ | {
            "JUPYTER_TOKEN": token,
            "JUPYTER_CONFIG_DIR": str(home / "config"),
            "JUPYTER_RUNTIME_DIR": str(home / "run"),
            "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
            "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
            "IPYTHONDIR": str(home / "ipython"),
            "OPENBLAS_NUM_THREADS": "1",
        }
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
        options += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
        with (home / "log").open("w") as log:
            server = subprocess.Popen(
                [*command, *options], cwd=folder, env=environment, stdout=log, stderr=log
            )
        try:
            address = _address(server, home)
            yield lambda notebook: f"{address}lab/tree/{notebook}?token={token}&reset"
        finally:
            server.terminate()
            server.wait(PATIENCE)


def _address(server, home):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        for file in home.glob("run/jpserver-*.json"):
            if (text := file.read_text()).rstrip().endswith("}"):
                return json.loads(text)["url"]
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")


@contextmanager
def open_notebook(browser, url, scale=1):
    """A notebook in a new laptop-sized window. Its kernel is shut down afterwards."""
    page = browser.new_page(viewport=LAPTOP, device_scale_factor=scale)
    try:
        page.goto(url)
        notebook = Notebook(page)
        yield notebook
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    finally:
        page.close()


class Notebook:
    """The notebook that a page shows. The server needs `--expose-app-in-browser`."""

    def __init__(self, page):
        self.page = page
        page.set_default_timeout(1000 * PATIENCE)
        page.wait_for_function(
            """() => {
                const panel = window.jupyterapp?.shell.currentWidget;
                const kernel = panel?.sessionContext?.session?.kernel;
                return kernel?.connectionStatus === "connected" && kernel.status === "idle";
            }"""
        )

    def command(self, name):
        """Run one of JupyterLab's commands, and wait for it."""
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def run_all(self):
        self.command("notebook:run-all-cells")

    def errors(self):
        """The text of every traceback and warning on the page."""
        kinds = ("error", "stderr")
        selector = ", ".join(f'[data-mime-type="application/vnd.jupyter.{k}"]' for k in kinds)
        return self.page.locator(selector).all_text_contents()

    def explorers(self):
        """Every explorer that the kernel has put on the page, once all are live."""
        count = self.page.evaluate(
            """() => jupyterapp.shell.currentWidget.model.toJSON().cells
                .flatMap(cell => cell.outputs ?? [])
                .filter(output => String(output.data?.["text/plain"]).startsWith("Explorer:"))
                .length"""
        )
        found = self.page.locator(".likelihood-lab-explorer")
        expect(found).to_have_count(count, timeout=1000 * PATIENCE)
        return [LiveExplorer(root) for root in found.all()]


class LiveExplorer:
    """One explorer on a page."""

    def __init__(self, root):
        self.root, self.page = root, root.page
        self.picture = root.locator("img.widget-image").first
        self.readout = root.locator(".likelihood-lab-readout")
        self.sliders = root.locator(".widget-slider")
        self.explanation = root.get_by_role("alert")

    def settle(self):
        """Wait for the sharp picture, or an explanation, and for it to stay."""
        self.root.scroll_into_view_if_needed()
        deadline = time.monotonic() + PATIENCE
        while not self._at_rest():
            assert time.monotonic() < deadline, "the sharp picture never came"

    def _at_rest(self):
        return self.root.evaluate(
            """async root => {
                const picture = root.querySelector("img.widget-image"), source = picture?.src;
                await new Promise(done => setTimeout(done, 400));
                const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
                const sharp = picture?.naturalWidth > picture?.getAttribute("width");
                return kernel.status === "idle" && picture?.src === source
                    && (sharp || root.querySelector("[role=alert]") !== null);
            }"""
        )

    def pixels(self):
        return self.picture.evaluate(
            """picture => {
                const canvas = document.createElement("canvas");
                canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
                return picture.style.visibility + canvas.toDataURL();
            }"""
        )

    def handle(self, index):
        return self.sliders.nth(index).locator(".noUi-handle").first

    def position(self, index):
        """Where a slider stands, from 0 to 1."""
        low, now, high = (
            float(self.handle(index).get_attribute(f"aria-value{end}"))
            for end in ("min", "now", "max")
        )
        return (now - low) / (high - low) if high > low else 0

    def drag(self, index, to, steps=8):
        """Drag a slider with the mouse to a position from 0 to 1."""
        self.handle(index).hover()
        track = self.sliders.nth(index).locator(".noUi-base").bounding_box()
        overshoot = {0: -5, 1: 5}.get(to, 0)
        self.page.mouse.down()
        self.page.mouse.move(track["x"] + to * track["width"] + overshoot, track["y"], steps=steps)
        self.page.mouse.up()
