"""What one notebook may use while it runs."""

from dataclasses import dataclass

MEGABYTE = 2**20
CELL_TEXT = 10_000  # characters of output kept from one cell
CELL_PICTURES = 2 * MEGABYTE
NOTEBOOK_OUTPUT = 10 * MEGABYTE
PROCESSES = 32


@dataclass(frozen=True)
class Limits:
    """Time for one cell, and memory on top of what Python and the libraries take."""

    seconds: int = 30
    megabytes: int = 2048

    @property
    def notebook_seconds(self) -> int:
        """Time for one run through a whole notebook."""
        return 10 * self.seconds
