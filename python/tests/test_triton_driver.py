"""`weft.triton_driver`: on a GPU if there is one, and on a driver that only claims to be AMD's.

Triton really compiles for that driver, but nothing runs.
"""

from types import SimpleNamespace

import pytest
import torch
import triton
import weft
from conftest import INPUTS, needs_gpu
from triton.backends.compiler import GPUTarget
from weft import triton_driver
from weft._installation import run_compiler

SOURCE = INPUTS / "launchers.cu"
LINE = (2.0, 1.0)


@pytest.fixture
def launches(monkeypatch):
    made = []

    def make_launcher(source, metadata):
        def launch(x, y, z, stream, binary, packed, described, on_enter, on_exit, *arguments):
            made.append(
                SimpleNamespace(
                    grid=(x, y, z), stream=stream, binary=binary, metadata=metadata, args=arguments
                )
            )

        return launch

    driver = SimpleNamespace(
        get_current_target=lambda: GPUTarget("hip", "gfx942", 64),
        get_active_torch_device=lambda: torch.device("cpu"),
        get_current_device=lambda: 0,
        get_current_stream=lambda device: 77,
        launcher_cls=make_launcher,
        utils=SimpleNamespace(
            get_device_properties=lambda _: {"max_shared_mem": 65536, "multiprocessor_count": 2},
            load_binary=lambda name, binary, shared, device: (1, binary, 0, 0, 1024),
        ),
    )
    monkeypatch.setattr(triton.runtime.driver, "_active", driver)
    return made


def write_ttir(folder, kernel, *flags):
    run_compiler(["weft", "compile", SOURCE, f"--kernel={kernel}", *flags, "-o", folder / "k.ttir"])
    return folder / "k.ttir"


def test_amd_gets_its_own_binary_in_waves_of_64(launches, tmp_path):
    affine = triton_driver.load(
        write_ttir(tmp_path, "affine", "--target=hip:gfx942", "--block=256")
    )
    out, x = torch.zeros(1000), torch.ones(1000)
    affine[4, 256](out, x, LINE, 1000)
    (launch,) = launches
    assert b"amdgcn-amd-amdhsa--gfx942" in launch.binary
    assert (launch.metadata.num_warps, launch.metadata.warp_size) == (4, 64)
    assert (launch.grid, launch.stream) == ((4, 1, 1), 77)
    assert launch.args[0] is out and launch.args[1] is x and launch.args[2:] == (2.0, 1.0, 1000)


def test_amd_gets_scratch_for_each_resident_program_and_the_variables(launches):
    reverse = triton_driver.load(SOURCE, "reverse")
    reverse[1000, 128, 512](torch.zeros(128, dtype=torch.int32))
    (launch,) = launches
    programs = launch.grid[0]
    tensors = [argument for argument in launch.args[1:] if torch.is_tensor(argument)]
    assert 1 < programs < 1000
    assert programs * 512 in [tensor.nbytes for tensor in tensors]
    assert reverse.variable("bias").view(torch.int32).tolist() == [3, 4]
    assert reverse.variable("bias").data_ptr() in [tensor.data_ptr() for tensor in tensors]


def test_only_a_new_kind_of_launch_compiles(launches):
    affine = triton_driver.load(SOURCE, "affine")
    out, x = torch.zeros(1000), torch.ones(1000)
    affine[4, 256](out, x, LINE, 800)
    affine[4, 256](x, out, LINE, 960)
    affine[4, 256](x, x, LINE, 960)
    with pytest.raises(TypeError, match=r"'line\.offset' must be a number"):
        affine[4, 256](x, x, (2.0, None), 960)
    first, same, aliased = (launch.metadata for launch in launches)
    assert first is same and first is not aliased


@pytest.mark.parametrize("target", ["cuda:90", "portable", "portable:cuda"])
def test_ir_for_narrower_waves_is_refused(launches, tmp_path, target):
    affine = triton_driver.load(write_ttir(tmp_path, "affine", f"--target={target}", "--block=64"))
    with pytest.raises(weft.LaunchError, match="needs '--target hip:gfx942'"):
        affine[1, 64](torch.zeros(64), torch.zeros(64), LINE, 64)


def test_bad_launch_names_its_parameter_and_starts_nothing(launches, tmp_path):
    flags = ["--target=hip:gfx942", "--block=64", "--align=16", "--no-alias"]
    affine = triton_driver.load(write_ttir(tmp_path, "affine", *flags))
    out, x = torch.zeros(64), torch.ones(64)
    for block, arguments, error, message in [
        (32, (out, x, LINE, 64), ValueError, r"blocks of \(64, 1, 1\)"),
        (2048, (out, x, LINE, 64), ValueError, "'block' to be at least 1"),
        (64, (out, x[1:], LINE, 63), ValueError, "'in' to be a multiple of 16"),
        (64, (out, out[4:], LINE, 60), ValueError, "'out' and 'in' not to overlap"),
        (64, (out, x[::2], LINE, 32), ValueError, "'in' to be contiguous"),
        (64, (out.half(), x, LINE, 64), TypeError, "'out' must be a tensor of torch.float32"),
        (64, (out, x, LINE, 2**31), ValueError, "'n' to be from -2147483648"),
        (64, (out, x, LINE), TypeError, "'n' is missing"),
        (64, (out, x, 2.0, 64), TypeError, "'line.4' is missing"),
        (64, (out, x, LINE, 64, 1), TypeError, "too many values"),
        (64, (out, x.to_sparse(), LINE, 64), ValueError, "'in' to be contiguous"),
    ]:
        with pytest.raises(error, match=message):
            affine[1, block](*arguments)
    assert not launches


def test_source_gives_types_that_the_accesses_do_not(launches):
    mark = triton_driver.load(SOURCE, "mark")[1, 64]
    good = {"x": torch.zeros(64), "set": torch.zeros(64).bool(), "bits": 2**32 - 1, "h": 1.0}
    for change, error, message in [
        ({"x": torch.zeros(64).int()}, TypeError, "'x' must be a tensor of torch.float32"),
        ({"x": torch.zeros(65).view(torch.uint8)[1:]}, ValueError, "'x' to be aligned to 4"),
        ({"set": torch.zeros(64)}, TypeError, "'set' must be a tensor of torch.bool"),
        ({"bits": 2**32}, ValueError, "'bits' to be from"),
        ({"h": "1"}, TypeError, "'h' must be a number"),
    ]:
        with pytest.raises(error, match=message):
            mark(*(good | change).values())
    mark(*good.values())
    (launch,) = launches
    assert launch.args[2:4] == (-1, 0x3C00)


def test_kernel_that_needs_the_runtime_is_refused(tmp_path):
    with pytest.raises(weft.CompileError, match="needs Weft's runtime"):
        triton_driver.load(SOURCE, "speak")
    with pytest.raises(weft.CompileError, match="load its CUDA source"):
        triton_driver.load(write_ttir(tmp_path, "speak"))


@needs_gpu
@pytest.mark.parametrize("shared_bytes", [512, 48 << 10, 60 << 10])
def test_gpu_runs_with_dynamic_shared_memory_and_variables(shared_bytes):
    reverse = triton_driver.load(SOURCE, "reverse")
    data = torch.arange(128, dtype=torch.int32, device="cuda")
    reverse.variable("bias").view(torch.int32).fill_(10)
    reverse[1, 128, shared_bytes](data)
    assert data.tolist() == list(range(137, 9, -1))
