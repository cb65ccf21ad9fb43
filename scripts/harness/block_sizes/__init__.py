"""Sweeps the block sizes of benchmarks/triton_kernels/, to judge those that Weft picks.

Unlike the rest of the harness, this needs Triton and NumPy.
"""

import sys
from pathlib import Path

# The checkout's own package, which uses the Weft in `build`.
sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "python"))
