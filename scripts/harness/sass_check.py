"""Checks, with no GPU, that nvdisasm reads in Weft's cubins what their listings say.

Each listing is also assembled again, which verifies its control codes and must give the same cubin.
"""

import math
import re
import struct
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from .kernels import Kernel, compile_kernel, extract_kernels
from .process import StepError, in_parallel
from .programs import Program
from .tally import Verdict, judge, report
from .workspace import Workspace

ARCHITECTURES = [90, 80, 75, 70]
# These differ from sm_80 in a few opcodes, so only their opcodes are checked.
RELATED_ARCHITECTURES = [89, 86]

LABEL = re.compile(r"(\.L\w+):")
# After Weft's control code, or nvdisasm's address.
INSTRUCTION = re.compile(r"\s*(?:\[B\S+\]|/\*[0-9a-f]+\*/)\s+(.*?)\s*;")
# Where nvdisasm's spelling has the same meaning as Weft's.
RESPELLINGS: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    # The kernel's name stands for its first instruction.
    (re.compile(r"(RET\S+ \w+) `\([^#]\S*"), r"\1 #0"),
    (re.compile(r"desc\[UR4\]|`\(|\)|\.64(?=[\]+])"), ""),
    (re.compile(r"IMAD\.(MOV|SHL|IADD)\b"), "IMAD"),
    (re.compile(r"\[RZ\+"), "["),
    (re.compile(r"MOV\.LABEL (\w+), #(\d+)"), lambda load: f"MOV {load[1]} {16 * int(load[2]):#x}"),
    (re.compile(r"\[RZ\]"), "[0x0]"),
]


def check_sass(workspace: Workspace, programs: Sequence[Program], nvdisasm: Path) -> int:
    def check_opcodes(sm: int) -> Verdict:
        return judge(f"every opcode [sm_{sm}]", partial(_check_opcodes, workspace, nvdisasm, sm))

    def check_program(program: Program) -> list[Verdict]:
        try:
            kernels = extract_kernels(workspace, program)
        except StepError as error:
            return [Verdict(f"{program.name} [front end]", "failed", str(error))]
        return [
            judge(
                f"{program.name}: {kernel.name} [sm_{sm}]",
                partial(_check_kernel, workspace, nvdisasm, kernel, sm),
            )
            for kernel in kernels
            for sm in ARCHITECTURES
        ]

    return report(
        chain(
            in_parallel(check_opcodes, ARCHITECTURES + RELATED_ARCHITECTURES, workspace.jobs),
            chain.from_iterable(in_parallel(check_program, programs, workspace.jobs)),
        )
    )


def _check_opcodes(workspace: Workspace, nvdisasm: Path, sm: int) -> None:
    listing = workspace.work / f"opcodes-{sm}.sass"
    listing.parent.mkdir(parents=True, exist_ok=True)
    lister = workspace.prefix / "bin" / "weft-list-opcodes"
    listing.write_text(workspace.run([lister, str(sm)], {}).stdout)
    _assemble_and_compare(workspace, nvdisasm, listing)


def _check_kernel(workspace: Workspace, nvdisasm: Path, kernel: Kernel, sm: int) -> None:
    listing = kernel.output(f"sm_{sm}", "sass")
    compile_kernel(workspace, kernel, f"cuda:{sm}", kernel.specialised_flags(), listing)
    assembled = _assemble_and_compare(workspace, nvdisasm, listing)
    if sm == ARCHITECTURES[0]:
        direct = kernel.output("direct", "cubin")
        compile_kernel(workspace, kernel, f"cuda:{sm}", kernel.specialised_flags(), direct)
        if direct.read_bytes() != assembled.read_bytes():
            raise StepError(f"{listing} does not assemble to {direct}")


def _assemble_and_compare(workspace: Workspace, nvdisasm: Path, listing: Path) -> Path:
    cubin = listing.with_suffix(".cubin")
    workspace.run([workspace.weft, "compile", listing, "--emit=cubin", "-o", cubin], {})
    disassembly = workspace.run([nvdisasm, "--print-code", "--no-dataflow", cubin], {}).stdout
    if differences := compare(listing.read_text(), disassembly):
        raise StepError("\n".join([f"nvdisasm disagrees with {listing}", *differences]))
    return cubin


def compare(listing: str, disassembly: str) -> list[str]:
    """Describes each instruction that differs. The disassembly may go on with padding."""
    written, read = _instructions(listing), _instructions(disassembly)
    if not written or len(read) < len(written):
        return [f"{len(written)} instructions were written, and {len(read)} read"]
    return [
        f"'{ours}' was read as '{theirs}'"
        for ours, theirs in zip(written, read, strict=False)
        if _meaning(ours) != _meaning(theirs)
    ]


def _instructions(text: str) -> list[str]:
    """With each label replaced by the index of its instruction."""
    instructions: list[str] = []
    labels = {}
    for line in text.splitlines():
        if label := LABEL.match(line):
            labels[label[1]] = f"#{len(instructions)}"
        elif instruction := INSTRUCTION.match(line):
            instructions.append(instruction[1])
    return [re.sub(r"(?<!\w)\.L\w+", lambda name: labels[name[0]], each) for each in instructions]


def _meaning(instruction: str) -> list[str | int]:
    for pattern, replacement in RESPELLINGS:
        instruction = pattern.sub(replacement, instruction)
    # nvdisasm calls a product with nothing to multiply unsigned.
    words = re.split(r"[\s,]+", re.sub(r"IMAD\.U32", "IMAD", instruction))
    mnemonic = words[words[0].startswith("@")]
    if not re.match(r"[DF]|MUFU", mnemonic):
        return [_integer(word) for word in words]
    reads_double = mnemonic[0] == "D" or re.match(r"F2F\.\w+\.F64|(F2I|FRND).*F64", mnemonic)
    return [_real(word, bool(reads_double)) for word in words]


def _integer(word: str) -> str | int:
    return int(word, 16) % 2**32 if re.fullmatch(r"-?0x[0-9a-f]+", word) else word


def _real(word: str, is_double: bool) -> str | int:
    """The bits of a number, where a double's are its high word; other words as they are."""
    bits = _integer(word)
    if re.fullmatch(r"[-+]?([0-9][-+.e0-9]*|INF|[QS]NAN)", word):
        number = math.nan if "NAN" in word else float(word)
        bits = int.from_bytes(struct.pack(">d" if is_double else ">f", number)[:4], "big")
    if isinstance(bits, str):
        return word
    # nvdisasm does not show the bits of a NaN.
    return "NaN" if bits % 2**31 > (0x7FF00000 if is_double else 0x7F800000) else bits
