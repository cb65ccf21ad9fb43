"""Kernels written in Triton, each with a launch and NumPy's answer. See docs/triton-cpu.md."""

from . import attention, correlation, layer_norm, matmul, resize, rope, softmax, vector_add

CASES = {
    module.__name__.rpartition(".")[2]: module.case
    for module in (vector_add, softmax, layer_norm, matmul, attention, rope, resize, correlation)
}
