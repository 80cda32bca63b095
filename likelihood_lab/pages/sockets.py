"""Connect to a kernel without a race for ports.

Jupyter picks five free TCP ports and lets them go, and the kernel takes them a second later. If
another kernel has taken one by then, this one dies or never answers. A socket file with a new name
cannot be taken.
"""

import os
import secrets
import tempfile

from traitlets.config import Config


def own_sockets() -> Config:
    """Settings for the manager of one kernel. On Windows, kernels can only use ports."""
    if os.name != "posix":
        return Config()
    name = os.path.join(tempfile.gettempdir(), f"kernel-{secrets.token_hex(8)}")
    return Config(KernelManager={"transport": "ipc", "ip": name})
