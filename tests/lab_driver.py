"""Drive a real JupyterLab on loopback with Chromium: for tests, benchmarks and screenshots."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from ast import literal_eval
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

PATIENCE = 120  # seconds before a wait counts as a failure
THUMB = 16  # pixels across a slider's handle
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
def jupyterlab(
    folder,
    dark=False,
    command=(sys.executable, "-m", "jupyterlab"),
    settings=None,
    environment=None,
):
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
            **(environment or {}),
        }
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
        options += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
        if os.name == "posix":  # kernels that start together race for ports, but not for files
            options += ["--KernelManager.transport=ipc"]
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
def open_notebook(browser, url, scale=1, **window):
    """A notebook in a new laptop-sized window. Its kernel is shut down afterwards."""
    page = browser.new_page(**{"viewport": LAPTOP, "device_scale_factor": scale} | window)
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

    def command(self, name, **arguments):
        """Run one of JupyterLab's commands, and wait for it."""
        run = "async job => { await jupyterapp.commands.execute(...job) }"
        self.page.evaluate(run, [name, arguments])

    def ask(self, expression):
        """The value of a Python expression in the kernel. It must print as a literal."""
        answer = self.page.evaluate(
            """async value => {
                const {kernel} = jupyterapp.shell.currentWidget.sessionContext.session;
                const request = {code: "", silent: true, user_expressions: {value}};
                return (await kernel.requestExecute(request).done).content.user_expressions.value;
            }""",
            expression,
        )
        assert answer["status"] == "ok", answer
        return literal_eval(answer["data"]["text/plain"])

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
    """One explorer on a page, live from a kernel or from a recording."""

    def __init__(self, root):
        self.root, self.page = root, root.page
        self.picture = root.locator("canvas")
        self.readout = root.locator(".likelihood-lab-readout")
        self.sliders = root.locator("input[type=range]")
        self.grabs = root.locator(".ll-grab")
        self.explanation = root.locator(".ll-explanation [role=alert]")

    def settle(self):
        """Wait for the picture of the present settings, or an explanation, and for it to stay."""
        self.root.scroll_into_view_if_needed()
        deadline = time.monotonic() + PATIENCE
        while not self._at_rest():
            assert time.monotonic() < deadline, "the picture never came"

    def _at_rest(self):
        return self.root.evaluate(
            """async root => {
                let frames = 0;
                root.addEventListener("likelihood-lab-frame", () => frames++, {once: true});
                await new Promise(done => setTimeout(done, 400));
                const kernel = window.jupyterapp?.shell.currentWidget.sessionContext.session.kernel;
                const answered = root.querySelector("[aria-busy=false]") !== null;
                return answered && !frames && (kernel?.status ?? "idle") === "idle";
            }"""
        )

    def pixels(self):
        return self.picture.evaluate("canvas => canvas.hidden + canvas.toDataURL()")

    def handle(self, index):
        return self.sliders.nth(index)

    def box(self, index):
        """Where a slider's value is shown, and can be typed."""
        return self.root.locator(".ll-slider input[type=text]").nth(index)

    def position(self, index):
        """Where a slider stands, from 0 to 1."""
        return self.handle(index).evaluate("track => track.value / track.max || 0")

    def point(self, index, share):
        """The place on the screen of a slider's handle, were it at a position from 0 to 1."""
        track = self.handle(index).bounding_box()
        across = THUMB / 2 + share * (track["width"] - THUMB)
        return track["x"] + across, track["y"] + track["height"] / 2

    def drag(self, index, to, steps=8):
        """Drag a slider with the mouse to a position from 0 to 1."""
        self.handle(index).scroll_into_view_if_needed()
        self.page.mouse.move(*self.point(index, self.position(index)))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(index, {0: -0.02, 1: 1.02}.get(to, to)), steps=steps)
        self.page.mouse.up()
