"""nbval's kernels start side by side, so each gets sockets of its own."""

import nbval.kernel
from jupyter_client import KernelManager

from likelihood_lab.pages.sockets import own_sockets

nbval.kernel.KernelManager = lambda **options: KernelManager(config=own_sockets(), **options)
