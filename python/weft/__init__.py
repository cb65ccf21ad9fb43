"""Run CUDA kernels from Python."""
