"""The OpenCL check, with a stand-in for `weft compile` and the real Clang."""

import sys

import pytest

# A source is the OpenCL C of its one kernel.
FAKE_WEFT = """
import json, sys
from pathlib import Path

source, output = Path(sys.argv[2]), Path(sys.argv[-1])
if output.is_dir():
    (output / "k.json").write_text(json.dumps({"kernel": "k", "assumptions": {}}))
else:
    output.write_text(source.read_text())
"""

VALID = "kernel void k(global int *p) { *p = get_global_id(0); }"
# The generic address space came with OpenCL C 2.0.
TOO_NEW = "kernel void k(global int *p) { int *q = p; *q = 1; }"


@pytest.fixture(autouse=True)
def fake_weft(checkout):
    checkout.write("build/bin/weft", f"#!{sys.executable}{FAKE_WEFT}").chmod(0o755)


def test_only_opencl_c_1_2_passes(checkout):
    checkout.write("conformance/new.cu", TOO_NEW)
    checkout.write("conformance/valid.cu", VALID)
    status, lines = checkout.run("opencl")
    assert status == 1
    assert lines[0].startswith("FAILED conformance/new:")
    assert "changes address space" in lines[1]
    assert lines[-1] == "1 passed, 1 failed"


def test_kernels_that_the_runtime_emitted_are_checked_too(checkout):
    checkout.write("conformance/valid.cu", VALID)
    checkout.write("build/harness/kernel-cache/kernels-0/key.cl", TOO_NEW)
    status, lines = checkout.run("opencl")
    assert status == 1
    assert "key.cl" in lines[0]
