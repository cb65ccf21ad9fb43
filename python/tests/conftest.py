"""The tests run on the installed package: on the CPU, and on a GPU where PyTorch finds one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import weft

INPUTS = Path(__file__).parent / "Inputs"

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no GPU")


def run_python(script, **settings):
    """What a script prints. The runtime reads its settings only once in a process."""
    return subprocess.check_output(
        [sys.executable, "-u", "-c", script],
        env=os.environ | settings,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["WEFT_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def kernels(private_cache):
    return weft.load(INPUTS / "kernels.cu")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    return request.param
