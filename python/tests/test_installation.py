"""The wheel's commands, `cmake --install`, the CMake package, and the examples in the docs."""

import importlib.metadata
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import weft
from conftest import INPUTS

CHECKOUT = Path(__file__).parents[2]
COMMANDS = Path(sys.executable).parent


def run(*command, **options):
    """With no CUDA toolkit in reach."""
    environment = {"PATH": "/usr/bin:/bin", "WEFT_CACHE_DIR": os.environ["WEFT_CACHE_DIR"]}
    return subprocess.check_output(
        command, env=environment | {"WEFT_BACKEND": "cpu"}, text=True, **options
    )


@pytest.fixture(params=["wheel", "moved"])
def prefix(request, tmp_path):
    if request.param == "wheel":
        return Path(run(COMMANDS / "weft", "--prefix").rstrip("\n"))
    run("cmake", "--install", CHECKOUT / "build", "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "second")


def test_wheel_needs_no_llvm_and_passes_on_no_cccl():
    files = importlib.metadata.files("weft-cuda")
    binaries = [
        file.locate() for file in files if file.suffix == ".so" or file.match("prefix/bin/weft")
    ]
    libraries = run("ldd", *(file for file in binaries if "toolkit" not in file.parts))
    assert "libweftrt" in libraries
    assert not re.search("LLVM|MLIR|clang|libcuda|not found", libraries)
    assert not any("cccl" in file.parts for file in files)
    assert {"py.typed", "_native.pyi"} <= {file.name for file in files}
    (wheel,) = (CHECKOUT / "build/wheel").glob("*.whl")
    assert wheel.stat().st_size < 100e6


def test_commands(tmp_path):
    assert run(COMMANDS / "weft", "--version").startswith(f"weft {weft.__version__} ")
    assert "sums are right" in run(
        COMMANDS / "weftcc", CHECKOUT / "examples/vector_add.cu", "-lcublas", "--run", cwd=tmp_path
    )


def test_cmake_finds_the_package(prefix, tmp_path):
    out = tmp_path / "out"
    run("cmake", "-S", INPUTS / "project", "-B", out, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", out)
    assert run(out / "app") == "42\n"
    assert "tt.store" in (out / "store.ttir").read_text()


def test_example_in_the_readme(monkeypatch, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)
    assert example.count("\n") <= 10
    monkeypatch.chdir(CHECKOUT)
    exec(example, {})
    assert example.endswith(f"# {capsys.readouterr().out}")
