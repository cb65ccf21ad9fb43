"""The example in docs/triton-cpu.md runs as it stands."""

import re
import runpy
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/triton-cpu.md"


def test_example_adds(tmp_path):
    (example,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    # Triton reads a kernel's source from its file.
    (tmp_path / "example.py").write_text(example)
    assert (runpy.run_path(str(tmp_path / "example.py"))["out"] == 2).all()
