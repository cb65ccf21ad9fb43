"""The launcher of `--emit triton-py`. The harness's `launchers` command checks whole programs."""

import json
import runpy
from types import SimpleNamespace

import pytest
import torch
import triton
from conftest import INPUTS
from weft._installation import run_compiler

LINE = (2.0, 1.0)


def import_launcher(path):
    # Triton reads a kernel's source and globals later, so they must outlive the import.
    namespace = {"__name__": path.stem}
    exec(compile(path.read_text(), path, "exec"), namespace)
    return namespace[path.stem]


@pytest.fixture(scope="module")
def emitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("emitted")
    slots = [{}, {}, {}, {}, {"divisibility": 4, "small": True}]
    (folder / "assumed").write_text(json.dumps({"slots": slots}))
    flags = ["--block=64", "--align=16", "--no-alias", "--small-grid", "--emit=triton-py"]
    flags += ["--kernel=affine", "--assume", folder / "assumed", "-o", folder / "affine.py"]
    run_compiler(["weft", "compile", INPUTS / "launchers.cu", *flags])
    return folder / "affine.py"


@pytest.fixture
def affine(emitted, monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    return import_launcher(emitted)


def test_launch_gives_cuda_results_and_leaves_the_rest(affine):
    x, out = torch.arange(128.0), torch.zeros(128)
    affine(2, 64, out, x, LINE, 100)
    assert torch.equal(out, torch.where(x < 100, 2 * x + 1, 0))


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda a: {"block": 32}, ValueError, r"blocks of \(64, 1, 1\)"),
        (lambda a: {"grid": 0}, ValueError, "'grid' to be at least 1"),
        (lambda a: {"grid": 2.0}, ValueError, "'grid' to be .* whole numbers"),
        (lambda a: {"grid": 2**25}, ValueError, "threads along each axis"),
        (lambda a: {"in_": a["in_"][1:]}, ValueError, "'in_' to be aligned"),
        (lambda a: {"in_": a["out"][4:]}, ValueError, "'out' and 'in_' not to overlap"),
        (lambda a: {"in_": a["in_"][::2]}, ValueError, "'in_' to be contiguous"),
        (lambda a: {"in_": a["in_"].to("meta")}, ValueError, "'in_' to be on cpu"),
        (
            lambda a: {"out": a["out"].double()},
            TypeError,
            "'out' must be a tensor of torch.float32",
        ),
        (lambda a: {"n": 99}, ValueError, "'n' to be a multiple of 4"),
        (lambda a: {"n": -4}, ValueError, "'n' to be from 0"),
        (lambda a: {"n": 2**32 + 4}, ValueError, "'n' to be from -2147483648"),
        (lambda a: {"n": 4.0}, TypeError, "'n' must be an integer"),
        (lambda a: {"line": 2.0}, TypeError, "'line' is a struct"),
    ],
)
def test_broken_assumption_is_an_error_and_nothing_runs(affine, change, error, message):
    out = torch.zeros(128)
    arguments = {"grid": 2, "block": 64, "out": out, "in_": torch.ones(128), "line": LINE, "n": 100}
    with pytest.raises(error, match=message):
        affine(**{**arguments, **change(arguments)})
    assert not out.any()


def test_unmangled_kernel_takes_the_types_of_its_source(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    flags = ["--kernel=mark", "--block=4", "--emit=triton-py", "-o", tmp_path / "mark.py"]
    run_compiler(["weft", "compile", INPUTS / "launchers.cu", *flags])
    mark = import_launcher(tmp_path / "mark.py")
    x, flags = torch.zeros(4), torch.zeros(4).bool()
    mark(1, 4, x, flags, 0xBF800000, 1.5)
    assert (x.tolist(), flags.tolist()) == ([-1] * 4, [True, True, False, False])
    with pytest.raises(TypeError, match=r"'x' must be a tensor of torch\.float32"):
        mark(1, 4, x.int(), flags, 0, 0)


def test_module_for_nvidia_refuses_a_device_with_wider_waves(emitted, monkeypatch):
    amd = SimpleNamespace(get_current_target=lambda: SimpleNamespace(backend="hip", warp_size=64))
    monkeypatch.setattr(triton.runtime.driver, "_active", amd)
    with pytest.raises(ValueError, match="a device like"):
        runpy.run_path(str(emitted))["affine"](2, 64, None, None, LINE, 0)
