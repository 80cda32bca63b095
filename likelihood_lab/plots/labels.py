"""Words in pictures."""

import textwrap

from matplotlib.axes import Axes

from likelihood_lab.models import Model


def plain(text: object) -> str:
    """A user's text, on one line, and kept from being read as mathtext."""
    return " ".join(str(text).split()).replace("$", r"\$")


def parameter_label(model: Model, name: str) -> str:
    """A parameter's name, and the symbol that the lectures give it if that is different."""
    symbol = model.symbols.get(name, name)
    return plain(name) if symbol == name else f"{plain(name)} ${symbol}$"


def explain(ax: Axes, reason: object) -> None:
    """Fill a panel with the reason why it has no picture."""
    ax.set_axis_off()
    words = textwrap.fill(plain(reason), 34, break_long_words=False)
    ax.text(0, 0.5, words, fontsize=8, va="center", transform=ax.transAxes, in_layout=False)
