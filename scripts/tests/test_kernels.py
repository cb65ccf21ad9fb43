"""The Triton check and the cache-miss benchmark, against a stand-in for `weft compile`."""

import sys

import pytest

# A source lists its kernels' names, and a compiled kernel holds the flags that it was given.
FAKE_WEFT = """
import json, sys
from pathlib import Path

source, flags, output = Path(sys.argv[2]), sys.argv[3:-2], Path(sys.argv[-1])
if source.suffix == ".weftmod":
    output.write_text(" ".join(f for f in flags if not f.startswith("--assume")))
    target = flags[1].removeprefix("--target=")
    output.with_suffix(".json").write_text(json.dumps({"target": target}))
    if "--kernel=_Zhungry" in flags:
        memory = b"x" * (300 << 20)
elif not flags:
    names = source.read_text().split() or sys.exit("error: it has no kernels")
    for name in names:
        if name == "broken":
            sys.exit("error: bad syntax")
        assumptions = {} if name == "open" else {"block": [256, 1, 1]}
        manifest = {"kernel": "_Z" + name, "assumptions": assumptions}
        (output / f"{name}.json").write_text(json.dumps(manifest))
"""

FAKE_WORKER = """
from pathlib import Path

def compile_ttir(ttir, target):
    if "refused" in ttir.name and target.startswith("hip"):
        raise RuntimeError("cannot lower")
    with Path(__file__).with_name("log").open("a") as log:
        print(target, ttir.read_text(), file=log)
"""

TRITON = ("triton", f"--python={sys.executable}")


@pytest.fixture(autouse=True)
def fake_weft(checkout):
    checkout.write("build/bin/weft", f"#!{sys.executable}{FAKE_WEFT}").chmod(0o755)
    checkout.write("build/share/weft/triton_worker.py", FAKE_WORKER)


def test_triton_sees_both_variants_for_both_targets(checkout):
    checkout.write("conformance/a.cu", "fixed open")
    assert checkout.run(*TRITON) == (0, ["1 passed, 0 failed"])
    specialised = " --align=16 --no-alias --small-grid"
    assert (checkout.root / "build/share/weft/log").read_text().splitlines() == [
        f"{target} --kernel=_Z{name} --target={target} --emit=ttir{flags}"
        for name, block in [("fixed", ""), ("open", " --block=64")]
        for target in ["cuda:90", "hip:gfx942"]
        for flags in ["", specialised + block]
    ]


def test_a_refusal_names_the_file(checkout):
    checkout.write("conformance/a.cu", "fine refused")
    status, lines = checkout.run(*TRITON)
    assert status == 1
    assert lines[1].endswith("hip-general/refused.ttir: RuntimeError: cannot lower")


def test_a_program_that_does_not_lower_fails_and_one_without_kernels_is_skipped(checkout):
    checkout.write("conformance/a.cu", "broken")
    checkout.write("conformance/b.cu", "")
    assert checkout.run(*TRITON) == (
        1,
        [
            "FAILED conformance/a [lowering]: weft exited with 1",
            "    error: bad syntax",
            "SKIPPED conformance/b: has no kernels",
            "0 passed, 1 failed, 1 skipped",
        ],
    )


def test_a_sample_takes_one_program_in_eight(checkout):
    for name in "abcdefghijklmnop":
        checkout.write(f"conformance/{name}.cu", "kernel")
    sampled = checkout.run("triton", f"--sampled-python={sys.executable}")
    assert sampled == (0, ["2 passed, 0 failed"])


def test_a_cache_miss_report_names_the_hungriest_kernel(checkout):
    checkout.write("conformance/a.cu", "first hungry last")
    status, lines = checkout.run("cache-miss")
    assert status == 0
    for line, target in zip(lines[2:4], ["cuda:90", "cpu"], strict=True):
        cells = line.strip("| ").split(" | ")
        assert cells[:2] == [target, "3"]
        assert cells[5].endswith("(a: hungry)")
        assert int(cells[4]) < 300 <= int(cells[5].split()[0])
