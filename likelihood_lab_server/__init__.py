"""A Jupyter server extension that sends each frame of an explorer without delay.

Nagle's algorithm holds a small message back until the one before it is acknowledged, which slows a
dragged slider. This extension turns it off on kernel websockets. It stands outside
`likelihood_lab` so that the server, of which a hub runs one a student, never imports NumPy.
"""

from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    settings = server.web_app.settings
    connection: Any = settings["kernel_websocket_connection_class"]

    class PromptConnection(connection):
        def connect(self) -> Any:
            self.websocket_handler.set_nodelay(True)
            return super().connect()

    settings["kernel_websocket_connection_class"] = PromptConnection
