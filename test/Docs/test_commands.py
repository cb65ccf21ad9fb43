"""Each shell command of the README and the manual must succeed, beside the files in Inputs/.

A page's commands run in order in one folder, so one may use what an earlier one wrote. Output
that a page shows must be printed too, but for its line breaks and what `...` stands for.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.harness.process import StepError, run
from scripts.harness.workspace import environment_without_toolkit, has_gpu

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[1]
# walkthrough.test runs that page, and checks what it prints too.
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
PAGES.remove(CHECKOUT / "docs/walkthrough.md")

NEEDS_GPU = re.compile(r"WEFT_BACKEND=sass|--config (sass|triton)")
# These act on the checkout. Each stands with the target of the Makefile that does the same.
RUN_BY_TARGET = {
    "make demo": "demo",
    "make test": "test",
    "make fuzz": "fuzz",
    "make package": "check-docs",
    "make wheel && pip install build/wheel/*.whl": "check-python",
    "pip install .": "check-python",
}
EXPECTED_FAILURES = {
    # The shrinker has nothing to do unless Weft has a bug.
    "python3 -m scripts.fuzz shrink 1234 --config cpu": "passes on cpu",
    "weft check src": "exited with 1",
}


def commands_of(page):
    """Each command, with the output that the page shows for it."""
    text = page.read_text().replace("\\\n", "")
    for language, block in re.findall(r"^```(sh|console)\n(.*?)^```", text, re.S | re.M):
        if language == "console":
            yield from re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M)
        else:
            yield from ((re.sub(r"\s+# .*", "", line), "") for line in block.splitlines() if line)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture(scope="module")
def program(folders):
    subprocess.check_call(
        [CHECKOUT / "build/bin/weftcc", HERE / "Inputs/app.cu", "-o", folders / "app"]
    )
    return folders / "app"


def enter(folder, program):
    if not folder.exists():
        shutil.copytree(HERE / "Inputs", folder)
        for name in ["benchmarks", "build", "examples", "scripts"]:
            (folder / name).symlink_to(CHECKOUT / name)
        shutil.copy(program, folder)
    return folder


def can_profile(folder):
    return (
        subprocess.run(["perf", "record", "true"], cwd=folder, capture_output=True).returncode == 0
    )


def run_in(folder, command):
    environment = environment_without_toolkit()
    environment |= {
        "PATH": os.pathsep.join(
            [str(CHECKOUT / "build/bin"), str(Path(sys.executable).parent), environment["PATH"]]
        ),
        "WEFT_CACHE_DIR": str(folder.parent / "cache"),
        "POCL_CACHE_DIR": str(CHECKOUT / "build/test/pocl-cache"),
        # A second device, for `WEFT_DEVICE=1`.
        "POCL_DEVICES": "pthread pthread",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_MCA_btl": "self,vader",
        "OMPI_MCA_plm": "isolated",
    }
    shell = ["env", "-C", folder, "bash", "-o", "pipefail", "-c", f"exec 2>&1; {command}"]
    return run(shell, environment, 600).stdout


@pytest.mark.parametrize(
    ("page", "command", "shown"),
    [
        pytest.param(page.stem, command, shown, id=f"{page.stem}-{command}")
        for page in PAGES
        for command, shown in commands_of(page)
    ],
)
def test_command(page, command, shown, folders, program):
    if command in RUN_BY_TARGET:
        assert RUN_BY_TARGET[command] in re.findall(r"[\w-]+", (CHECKOUT / ".ci/run").read_text())
        return
    if NEEDS_GPU.search(command) and not has_gpu():
        pytest.skip("it needs an NVIDIA GPU")
    if "perf record" in command and not can_profile(folders):
        pytest.skip("this kernel does not let processes sample themselves")
    folder = enter(folders / page, program)
    if command in EXPECTED_FAILURES:
        with pytest.raises(StepError, match=EXPECTED_FAILURES[command]) as failure:
            run_in(folder, command)
        printed = failure.value.stdout
    else:
        printed = run_in(folder, command)
    for part in shown.split("...\n"):
        assert " ".join(part.split()) in " ".join(printed.split())


def test_perf_shows_the_lines_of_a_kernel(folders, program):
    if not can_profile(folders):
        pytest.skip("this kernel does not let processes sample themselves")
    folder = enter(folders / "perf", program)
    # The first run fills the cache, so that the compiler is not sampled.
    run_in(
        folder, "weftcc -g hot.cu -o hot && export WEFT_BACKEND=cpu && ./hot && perf record ./hot"
    )
    assert "hot.cu:5" in run_in(folder, "perf report --stdio --sort srcline")
