"""What only a browser can show about the frame."""

import pytest
from documented import write_notebook
from lab_driver import jupyterlab, open_notebook
from playwright.sync_api import expect


@pytest.mark.parametrize("subshells", ["disabled", "perCommTarget"])
def test_an_explorer_in_jupyterlab(browser, tmp_path, subshells):
    write_notebook(tmp_path / "example.ipynb", "WaitingTimes(n=5)")
    settings = {
        "@jupyterlab/apputils-extension:kernels-settings": {"commsOverSubshells": subshells}
    }
    with (
        jupyterlab(tmp_path, settings=settings) as url,
        open_notebook(browser, url("example.ipynb")) as notebook,
    ):
        notebook.run_all()
        notebook.command("notebook:run-cell")  # the last cell again: the first must stay live
        explorer, _ = notebook.explorers()
        explorer.settle()
        expect(explorer.picture).to_have_accessible_name(
            "A log likelihood curve, and a histogram of estimates around the true rate."
        )
        explorer.root.evaluate(
            """root => {
                window.heights = new Set();
                window.texts = [];
                new ResizeObserver(() => heights.add(root.offsetHeight)).observe(root);
                new MutationObserver(() => texts.push(root.textContent))
                    .observe(root, {childList: true, subtree: true});
            }"""
        )

        explorer.drag(1, 1, steps=40)
        explorer.settle()
        assert "With n = 200," in explorer.readout.inner_text()
        assert "4,000" in explorer.readout.inner_text()
        assert notebook.page.evaluate("texts.some(text => text.includes('replicates500'))")

        explorer.handle(1).press("ArrowLeft")
        explorer.settle()
        assert "With n = 180," in explorer.readout.inner_text()

        picture = explorer.pixels()
        explorer.root.get_by_role("button", name="New sample").click()
        explorer.settle()
        assert explorer.pixels() != picture

        explorer.drag(1, 0)
        explorer.settle()
        expect(explorer.explanation).to_contain_text("the likelihood is flat")
        expect(explorer.picture).to_be_hidden()

        explorer.drag(1, 0.5)
        explorer.settle()
        expect(explorer.picture).to_be_visible()
        assert notebook.page.evaluate("heights.size") == 1
        assert notebook.errors() == []
