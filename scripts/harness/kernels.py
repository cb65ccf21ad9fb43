"""Compiles single kernels as the runtime does: from a stored module, under stated assumptions."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .process import Finished, StepError
from .programs import Program
from .workspace import Workspace

# What the runtime finds to hold at a typical launch.
SPECIALISED_FLAGS = ["--align=16", "--no-alias", "--small-grid"]
# The runtime always knows the block's shape. This one stands in where the source does not fix it.
STAND_IN_BLOCK = "--block=64"


@dataclass(frozen=True)
class Kernel:
    name: str
    mangled_name: str
    module: Path
    # Holds the block's shape, if the source launches the kernel with only one.
    assumptions: Path
    has_block: bool

    def specialised_flags(self) -> list[str]:
        return SPECIALISED_FLAGS + ([] if self.has_block else [STAND_IN_BLOCK])

    def variants(self) -> dict[str, list[str]]:
        """The flags for few assumptions, and for the runtime's."""
        return {"general": [], "specialised": self.specialised_flags()}

    def output(self, variant: str, emit: str) -> Path:
        return self.module.parent / variant / f"{self.name}.{emit}"


def extract_kernels(workspace: Workspace, program: Program) -> list[Kernel]:
    """Runs the front end on `program`, into a fresh folder."""
    folder = workspace.work / "kernels" / program.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        workspace.run([workspace.weft, "compile", program.source, "-o", folder], {})
    except StepError as error:
        # A test of the runtime API need not have any.
        if "has no kernels" in str(error):
            return []
        raise
    module = folder / "module.weftmod"
    workspace.run([workspace.weft, "compile", program.source, "--emit=module", "-o", module], {})

    kernels = []
    for path in sorted(folder.glob("*.json")):
        manifest = json.loads(path.read_text())
        assumptions = path.with_suffix(".assumptions")
        assumptions.write_text(json.dumps(manifest["assumptions"]))
        has_block = "block" in manifest["assumptions"]
        kernels.append(Kernel(path.stem, manifest["kernel"], module, assumptions, has_block))
    return kernels


def compile_kernel(
    workspace: Workspace, kernel: Kernel, target: str, flags: Sequence[str], output: Path
) -> Finished:
    """The suffix of `output` says what to emit."""
    output.parent.mkdir(exist_ok=True)
    return workspace.run(
        [
            workspace.weft,
            "compile",
            kernel.module,
            f"--kernel={kernel.mangled_name}",
            f"--target={target}",
            f"--assume={kernel.assumptions}",
            "--emit=" + ("opencl" if output.suffix == ".cl" else output.suffix[1:]),
            *flags,
            "-o",
            output,
        ],
        {},
    )
