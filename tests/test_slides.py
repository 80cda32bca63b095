"""A lecture exports as slides, by the command that the docs give."""

import subprocess
import sys
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup

LECTURE = Path(__file__).parents[1] / "notebooks" / "01_likelihood.ipynb"


def test_a_lecture_exports_as_slides(tmp_path):
    command = ["nbconvert", "--to", "slides", LECTURE, "--output-dir", tmp_path]
    subprocess.run([sys.executable, "-m", *command], check=True)
    page = (tmp_path / f"{LECTURE.stem}.slides.html").read_text(encoding="utf-8")
    deck = BeautifulSoup(page, "html.parser").select_one(".reveal .slides")

    cells = nbformat.read(LECTURE, 4).cells
    headings = [cell for cell in cells if cell.cell_type == "markdown" and cell.source[0] == "#"]
    results = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    pictures = [data for data in results if "image/png" in data]
    assert len(deck.find_all("section", recursive=False)) == len(headings) > 3
    assert len(deck.select("img[src^='data:image/png']")) == len(pictures) > 1
    assert deck.select("details > summary")
