"""Finding kernels and variables, compiling with options, and the cache of compiled sources."""

import os
from pathlib import Path

import numpy as np
import pytest
import torch
import weft


def result_of(kernel, dtype=np.int32, start=0):
    out = np.full(1, start, dtype)
    kernel[1, 1](out)
    return out[0]


def test_kernels_are_found_by_as_much_as_makes_them_unique(kernels):
    assert result_of(kernels.hidden) == result_of(kernels["outer::hidden"]) == 3
    assert result_of(kernels.plain) == 4
    assert result_of(kernels["outer::fill(float *out)"], np.float32) == 2
    with pytest.raises(AttributeError, match=r"(?s)any of.*fill\(int \*out\).*fill\(float \*out\)"):
        _ = kernels.fill
    with pytest.raises(KeyError, match="no kernel is named 'den'"):
        kernels["den"]
    assert "saxpy" in dir(kernels)


def test_templates_are_instantiated_on_demand(kernels):
    assert result_of(kernels["scale<int32_t, 1 + 2>"], start=5) == 15
    with pytest.raises(weft.CompileError, match="Missing"):
        kernels["scale<Missing>"]
    with pytest.raises(AttributeError, match=r'module\["scale<float>"\]'):
        _ = kernels.scale


def test_variables_are_shared_by_kernels_and_kept_for_each_device(device):
    module = weft.compile(
        """
        static __constant__ float2 table[2][3];
        __device__ int calls = 10;
        template <typename T> __global__ void look(T *out) { *out = table[1][2].x + calls++; }
        """,
        instantiate=["look<float>", "look<int>"],
    )
    table = torch.from_dlpack(module.variable("table", device))
    assert table.shape == (2, 3, 2)
    table[1, 2, 0] = 100
    out = torch.zeros(1, device=device)
    module["look<float>"][1, 1](out)
    module["look<int>"][1, 1](out.int())
    assert out.item() == 110
    assert torch.from_dlpack(module.variable("calls", out.device)).item() == 12
    assert np.from_dlpack(module.variable("calls", "cpu")) == (12 if device == "cpu" else 10)
    with pytest.raises(KeyError, match="instantiate="):
        module["look<double>"]
    with pytest.raises(KeyError, match="calls, table"):
        module.variable("tabel", device)


def test_each_stage_can_be_read(kernels):
    assert "define" in kernels.saxpy.ir("llvm")
    assert "tt.store" in kernels.saxpy.ir(block=(128, 1), options=["--align=16"])
    assert "vfmadd" in kernels.saxpy.ir("asm", block=128, target="cpu:haswell")
    with pytest.raises(weft.CompileError, match="unknown value 'fortran'"):
        kernels.saxpy.ir("fortran")


def test_source_is_compiled_again_only_when_it_changes(tmp_path, monkeypatch):
    folder = tmp_path / "naïve $headers"
    folder.mkdir()
    (folder / "value.h").write_text("#define VALUE 1")
    source = folder / "a b.cu"
    source.write_bytes(
        b"\xef\xbb\xbf#include <value.h>\r\n__global__ void k(int *out) { *out = VALUE * SCALE; }"
    )

    def value(scale):
        return result_of(weft.load(source, defines={"SCALE": scale}, include_dirs=[folder]).k)

    assert (value(10), value(20)) == (10, 20)
    (folder / "value.h").write_text("#define VALUE 2")
    assert value(10) == 20
    with monkeypatch.context() as patch:
        patch.delattr("subprocess.run")
        assert value(10) == 20
    for entry in Path(os.environ["WEFT_CACHE_DIR"]).glob("*/*.module"):
        entry.write_bytes(entry.read_bytes()[:-100] + bytes(100))
    assert value(10) == 20


def test_cub_is_found():
    kernel = weft.compile("""
        #include <cub/warp/warp_reduce.cuh>
        __global__ void total(int *v) {
          __shared__ cub::WarpReduce<int>::TempStorage storage;
          v[threadIdx.x] = cub::WarpReduce<int>(storage).Sum(v[threadIdx.x]);
        }""").total
    values = np.arange(32, dtype=np.int32)
    kernel[1, 32](values)
    assert values[0] == 496
