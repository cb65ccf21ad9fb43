"""Kernels as PyTorch operators."""

import os
import runpy
import subprocess
import sys

import pytest
import torch
import weft
from conftest import INPUTS


@pytest.fixture(scope="module")
def cube(private_cache):
    return runpy.run_path(str(INPUTS / "cube.py"))["cube"]


def test_operator_passes_pytorchs_own_checks(cube, device):
    x = torch.randn(3, 100, device=device, requires_grad=True)
    torch.library.opcheck(cube, (x,))
    cube(x).sum().backward()
    torch.testing.assert_close(x.grad, 3 * x.detach() ** 2)


def test_one_compiled_graph_serves_every_size(cube, device):
    # Inductor's own code for the CPU takes long to build, and adds nothing to this test.
    backend = "aot_eager" if device == "cpu" else "inductor"
    compiled = torch.compile(
        lambda x: cube(x + 1).sum(), fullgraph=True, dynamic=True, backend=backend
    )
    for size, stance in [(300, "default"), (1000, "fail_on_recompile")]:
        x = torch.randn(size, device=device, requires_grad=True)
        with torch.compiler.set_stance(stance):
            compiled(x).backward()
        torch.testing.assert_close(x.grad, 3 * (x.detach() + 1) ** 2)


def test_operator_can_change_its_argument(kernels):
    @weft.torch.custom_op("demo::add_", mutates_args=["y"])
    def add_(x: torch.Tensor, y: torch.Tensor) -> None:
        kernels.saxpy[1, 32](1, x, y, x.numel())

    y = torch.ones(4)
    torch.compile(lambda y: add_(y * 2, y), fullgraph=True, backend="aot_eager")(y)
    assert y.tolist() == [3] * 4


def test_operator_passes_on_what_is_wrong_with_an_argument(cube):
    with pytest.raises(TypeError, match=r"'x'.* float32, but got one of float64"):
        cube(torch.ones(4).double())


def test_bare_launch_breaks_the_graph_and_still_runs(kernels):
    @torch.compile(backend="aot_eager")
    def function(x):
        y = x + 1
        kernels.saxpy[1, 32](1, x, y, 4)
        return y * 2

    assert function(torch.ones(4)).tolist() == [6] * 4


def test_bare_launch_on_traced_tensors_is_refused(kernels):
    with torch._subclasses.FakeTensorMode(), pytest.raises((TypeError, ValueError), match="'x'"):
        kernels.saxpy[1, 32](1, torch.ones(4), torch.ones(4), 4)


def test_ranks_of_torchrun_share_a_cold_cache(tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    output = subprocess.check_output(
        [
            *torchrun,
            "--rdzv-backend=c10d",
            "--rdzv-endpoint=127.0.0.1:0",
            "--local-addr=127.0.0.1",
            INPUTS / "cube.py",
        ],
        env=os.environ | {"WEFT_CACHE_DIR": str(tmp_path), "GLOO_SOCKET_IFNAME": "lo"},
        text=True,
        timeout=600,
    )
    assert output.count("gradient 13.5\n") == 2
