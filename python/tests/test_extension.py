"""Ordinary PyTorch extensions. PyTorch's headers are slow to compile, so only one includes them."""

import shutil

import pytest
import torch
import weft
from conftest import INPUTS, needs_gpu
from weft.torch._cpu_sources import retarget

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@pytest.fixture(scope="module")
def sample(private_cache, tmp_path_factory):
    folder = tmp_path_factory.mktemp("extension") / "with spaces"
    shutil.copytree(INPUTS / "extension", folder)
    return weft.torch.load(
        name="sample",
        sources=[folder / "bindings.cpp", str(folder / "kernels.cu")],
        extra_cuda_cflags=["-gencode arch=compute_80,code=sm_80", "--expt-relaxed-constexpr"],
        extra_include_paths=[folder / "include"],
        build_directory=folder,
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.float16, torch.bfloat16])
def test_dispatch_accessors_and_atomics(sample, dtype):
    matrix = torch.randint(4, (50, 7), device=DEVICE).to(dtype).T
    assert sample.row_sums(matrix).equal(matrix.sum(1))


def test_cublas_handle(sample):
    a, b = torch.randn(5, 7, device=DEVICE), torch.randn(7, 3, device=DEVICE)
    torch.testing.assert_close(sample.product(a, b), a @ b)


def test_checked_launch_reports_an_empty_grid(sample):
    with pytest.raises(RuntimeError, match="invalid configuration"):
        sample.row_sums(torch.ones(0, 3, device=DEVICE))


def test_failed_assertion_raises_even_if_the_launch_is_not_checked(sample):
    with pytest.raises(RuntimeError, match=r"spaces/kernels.cu:32: .*Assertion"):
        torch.ops.sample.reciprocal(torch.zeros(2, device=DEVICE))
    assert torch.ops.sample.reciprocal(torch.full((2,), 4.0, device=DEVICE)).tolist() == [0.25] * 2


def test_second_definition_of_operators_is_refused(sample, tmp_path):
    source = "#define TORCH_LIBRARY(...)\nTORCH_LIBRARY(sample, m)"
    with pytest.raises(weft.Error, match=r"torch\.ops\.sample; restart"):
        weft.torch.load_inline("again", source, build_directory=tmp_path, no_implicit_headers=True)


def test_sanitizer_is_refused_since_it_cannot_see_tensors():
    with pytest.raises(ValueError, match="'extra_cuda_cflags' has --sanitize"):
        weft.torch.load("checked", [], extra_cuda_cflags=["-O2 --sanitize"])


@needs_gpu
def test_with_a_gpu_cpu_tensors_are_refused(sample):
    with pytest.raises(RuntimeError, match="matrix must be a CUDA tensor"):
        sample.row_sums(torch.ones(2, 2))


@needs_gpu
def test_extension_is_captured_in_graphs(sample):
    matrix = torch.ones(4, 4, device="cuda")
    sample.row_sums(matrix)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        sums = sample.row_sums(matrix)
    matrix.fill_(2)
    graph.replay()
    assert sums.tolist() == [8] * 4


def test_inline_sources_are_rebuilt_only_where_they_change(tmp_path, capsys):
    def load(value):
        (tmp_path / "value.h").write_text(f"#define VALUE {value}")
        module = weft.torch.load_inline(
            "inlined",
            ["#include <pybind11/pybind11.h>", "int answer();"],
            """
            #include "value.h"
            __device__ int result;
            __global__ void store() { result = VALUE; }
            int answer() {
              int value = 0;
              store<<<1, 1>>>();
              cudaMemcpyFromSymbol(&value, result, sizeof value);
              return value;
            }""",
            functions={"answer": 'The "answer".'},
            extra_cuda_cflags=["-I", str(tmp_path)],
            build_directory=tmp_path,
            verbose=True,
            no_implicit_headers=True,
            with_pytorch_error_handling=False,
        )
        assert 'The "answer".' in module.answer.__doc__
        return module.answer(), capsys.readouterr().err.count(" -o ")

    assert [load(1), load(1), load(2)] == [(1, 4), (1, 0), (2, 2)]
    with pytest.raises(weft.CompileError, match=r"cuda.cu:4:.*undeclared identifier 'three'"):
        load("three")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x.is_cuda() && p->is_cuda ( )", "x.is_cpu() && p->is_cpu ( )"),
        ("x.type().is_cuda()", "x.type().options().device().is_cpu()"),
        ("x.cuda().to(torch::kCUDA)", "x.cpu().to(torch::kCPU)"),
        ("t == at::DeviceType::CUDA", "t == at::DeviceType::CPU"),
        ('o.device("cuda:0"), kCUDA', 'o.device("cpu:0"), kCPU'),
        ("TORCH_LIBRARY_IMPL(CUDA, AutogradCUDA, m)", "TORCH_LIBRARY_IMPL(CUDA, AutogradCPU, m)"),
        ("c = '\"', n = 1'000; kCUDA; \"", "c = '\"', n = 1'000; kCPU; \""),
        ('bool is_cuda = at::cuda::is_available(); "x.is_cuda()" // kCUDA', None),
        ("switch (t) { case at::kCPU: case at::kCUDA: kCUDAThreads; }", None),
    ],
)
def test_cuda_becomes_the_cpu_only_where_it_names_pytorchs_device(source, expected):
    assert retarget(source.encode()).decode() == (expected or source)
