"""Kernels that start together cannot take each other's address."""

import os
from pathlib import Path

import pytest
from jupyter_client import KernelManager

from likelihood_lab.pages.sockets import own_sockets


@pytest.mark.skipif(os.name != "posix", reason="kernels use ports on Windows")
def test_two_kernels_answer_on_files_of_their_own_and_leave_none_behind(tmp_path):
    managers = [KernelManager(config=own_sockets()) for _ in range(2)]

    def files(manager):
        return set(Path(manager.ip).parent.glob(f"{Path(manager.ip).name}-*"))

    for manager in managers:
        manager.start_kernel(cwd=tmp_path)
    try:
        for manager in managers:
            client = manager.client()
            client.start_channels()
            client.wait_for_ready(timeout=60)
            client.stop_channels()
        assert len(files(managers[0]) | files(managers[1])) == 10
    finally:
        for manager in managers:
            manager.shutdown_kernel(now=True)
    assert not any(map(files, managers))
