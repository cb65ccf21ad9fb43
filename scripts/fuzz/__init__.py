"""Compares Weft's back ends with an oracle on random kernels. See docs/fuzzing.md."""
