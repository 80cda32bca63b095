"""An explorer's widgets and their arrangement: controls, then the picture, then the readout."""

from collections.abc import Callable, Iterable, Sequence

import ipywidgets as widgets
from PIL import Image
from traitlets import Unicode

from likelihood_lab.explore.painter import jpeg
from likelihood_lab.explore.readout import explanation_html


class _Picture(widgets.Image):
    """In the browser, a widget with a tooltip fails to appear unless it has a description."""

    description = Unicode("").tag(sync=True)


class Panel:
    """No part changes its height, whatever it shows, so the page never jumps."""

    def __init__(
        self, size: tuple[int, int], alt: str, text_lines: int, below: Sequence[widgets.Widget]
    ) -> None:
        width, height = size
        self.picture = _Picture(
            value=jpeg(Image.new("L", size, "white")),  # holds the height from the start
            format="jpeg",
            width=width,
            height=height,
            tooltip=alt,  # screen readers take this as the picture's name
            layout={"width": "100%", "height": "auto", "margin": "0", "grid_area": "1 / 1"},
        )
        self.explanation = widgets.HTML(
            layout={"grid_area": "1 / 1", "height": "0", "min_height": "90%", "overflow": "auto"}
        )
        self.explanation.layout.display = "none"
        self.readout = widgets.HTML(
            layout={"height": f"{54 + 21 * text_lines}px", "overflow": "hidden auto"}
        )
        self.readout.add_class("likelihood-lab-readout")
        columns = "repeat(auto-fill, minmax(min(370px, 100%), 1fr))"
        self.controls = widgets.GridBox(
            layout={"grid_template_columns": columns, "grid_gap": "0 16px", "margin": "0 0 6px"}
        )
        stage = widgets.GridBox(
            [self.picture, self.explanation], layout={"grid_template_columns": "100%"}
        )
        self.root = widgets.VBox(
            [self.controls, stage, self.readout, *below], layout={"max_width": f"{width}px"}
        )
        self.root.add_class("likelihood-lab-explorer")

    def arrange(self, controls: Iterable[widgets.Widget], on_change: Callable) -> None:
        """Show these controls: listen to the new ones, and close those that have gone."""
        before, after = self.controls.children, tuple(controls)
        if after == before:
            return
        labelled = [each for each in after if hasattr(each.style, "description_width")]
        longest = max(
            (len(each.description) for each in labelled if not isinstance(each, widgets.Checkbox)),
            default=0,
        )
        for control in labelled:
            control.style.description_width = f"{0.55 * longest + 0.5:.1f}em"
            control.layout.width = "auto"
            control.layout.margin = "2px"
        for control in set(after) - set(before):
            if isinstance(control, widgets.Button):
                control.on_click(on_change)
            else:
                control.observe(lambda change: on_change(change.owner), "value")
        self.controls.children = after
        for control in set(before) - set(after):
            _close(control)

    def explain(self, problem: str | None) -> None:
        """Put an explanation in the picture's place, or with None bring the picture back."""
        self.explanation.value = explanation_html(problem) if problem else ""
        self.explanation.layout.display = None if problem else "none"
        self.picture.layout.visibility = "hidden" if problem else None

    def close(self) -> None:
        """Release every widget, in the kernel and in the browser."""
        _close(self.root)


def _close(widget: widgets.Widget) -> None:
    """ipywidgets keeps a closed widget's children, layout and style, unless they are closed too."""
    parts = [getattr(widget, name) for name in ("layout", "style") if widget.has_trait(name)]
    widget.close()
    for part in (*getattr(widget, "children", ()), *parts):
        _close(part)
