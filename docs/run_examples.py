"""Run the Python in the README and the docs, each page from top to bottom in an empty folder.

A `python` block must run without a warning. A `pycon` block must also print what it shows.
"""

import doctest
import sys
import tempfile
import warnings
from contextlib import chdir
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]


def run_page(page):
    """Returns the number of examples whose output is not the one shown."""
    names = {"__name__": "__main__"}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    blocks = [token for token in tokens if token.info in ("python", "pycon")]
    for block in blocks:
        line = block.map[0] + 1
        if block.info == "python":
            exec(compile("\n" * line + block.content, page, "exec"), names)
        else:
            test = doctest.DocTestParser().get_doctest(
                block.content, names, page.name, str(page), line
            )
            runner.run(test, clear_globs=False)
            names = test.globs
    print(f"{page.relative_to(ROOT)}: {len(blocks)} blocks run, {runner.failures} outputs differ")
    return runner.failures


def main():
    warnings.simplefilter("error")
    failures = 0
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            failures += run_page(page)
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
