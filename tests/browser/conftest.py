import os
from contextlib import ExitStack

import pytest
from lab_driver import NoChromium, chromium


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright keeps an event loop running while it is open."""
    with ExitStack() as stack:
        try:
            yield stack.enter_context(chromium())
        except NoChromium as reason:
            if os.environ.get("LIKELIHOOD_LAB_REQUIRE_BROWSER") == "1":
                raise
            pytest.skip(str(reason))
