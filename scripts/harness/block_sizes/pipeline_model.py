"""Weighs the blocks of RISC-V code that QEMU counted by their cycles in `llvm-mca`.

Nothing here knows what Weft's own model thinks. Each block is taken at its steady rate, with every
access hitting the first cache and every branch predicted.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..process import StepError, run

ITERATIONS = 20
TIMEOUT_SECONDS = 300
BRANCH = re.compile(r"b(eq|ne|lt|ge|gt|le)|j|ret|ecall")
# Weft's code is right at any VLEN, so only a spill stores whole registers.
SPILL = re.compile(r"vs(?P<registers>\d)r\.v|f?s[dw]\s.*\(sp\)")


@dataclass(frozen=True)
class Modelled:
    cycles: float
    instructions: int
    # Registers stored on the stack.
    spills: int


@dataclass
class Block:
    runs: int
    end: int
    # Starts with the `vsetvli` that is in force, which the block does not run.
    lines: list[str]


def to_bytes(word: int) -> bytes:
    return word.to_bytes(4 if word & 3 == 3 else 2, "little")


def read_blocks(counts: str, core: str, folder: Path) -> dict[int, Block]:
    """Takes what count_blocks.c printed."""
    nop = 1
    rows = [[int(field, 16) for field in line.split()] for line in counts.splitlines()]
    code = b"".join(to_bytes(word or nop) for row in rows for word in row[2:])
    (folder / "code.txt").write_text(" ".join(map(hex, code)))
    command = ["llvm-mc-22", "--disassemble", "-triple=riscv64", f"-mcpu={core}"]
    listing = run([*command, folder / "code.txt"], os.environ, TIMEOUT_SECONDS).stdout
    lines = [line.strip() for line in listing.splitlines() if not line.strip().startswith(".")]
    if len(lines) != sum(len(row) - 2 for row in rows):
        raise StepError("llvm-mc could not read every instruction that ran")
    blocks: dict[int, Block] = {}
    remaining = iter(lines)
    for address, runs, _, *words in rows:
        own = [next(remaining) for _ in range(len(words) + 1)]
        end = address + sum(len(to_bytes(word)) for word in words)
        blocks.setdefault(address, Block(0, end, own)).runs += runs
    return blocks


def join_pieces(pieces: dict[int, Block]) -> Iterator[Block]:
    """QEMU also ends a block at each `vsetvli` and each page. These end only at branches."""
    entries = {address: piece.runs for address, piece in pieces.items()}
    following = {
        address: piece.end
        for address, piece in pieces.items()
        if not BRANCH.match(piece.lines[-1]) and piece.end in pieces
    }
    for address, after in following.items():
        entries[after] -= pieces[address].runs
    for address, runs in entries.items():
        lines = list(pieces[address].lines)
        while address in following:
            address = following[address]
            lines += pieces[address].lines[1:]
        if runs > 0:
            yield Block(runs, pieces[address].end, lines)


def time_blocks(blocks: Sequence[Block], core: str, folder: Path) -> list[float]:
    text = []
    for block in blocks:
        if state := re.search(r"\b(e\d+), (mf?\d)", block.lines[0]):
            text += [f"# LLVM-MCA-RISCV-SEW {state[1].upper()}"]
            text += [f"# LLVM-MCA-RISCV-LMUL {state[2].upper()}"]
        text += ["# LLVM-MCA-BEGIN", *block.lines[1:], "# LLVM-MCA-END"]
    # LLVM 22 has no timing for a prefetch on these cores, so it counts as the hint that encodes it.
    source = re.sub(r"prefetch\S+\s\S+\((\w+)\)", r"ori zero, \1, 1", "\n".join(text))
    (folder / "blocks.s").write_text(source + "\n")
    command = ["llvm-mca-22", "-mtriple=riscv64", f"-mcpu={core}", f"-iterations={ITERATIONS}"]
    command += ["-call-latency=1", "-all-views=false", "-summary-view"]
    report = run([*command, folder / "blocks.s"], os.environ, TIMEOUT_SECONDS).stdout
    return [int(cycles) / ITERATIONS for cycles in re.findall(r"Total Cycles:\s+(\d+)", report)]


def model_run(counts: str, core: str, folder: Path) -> Modelled:
    blocks = list(join_pieces(read_blocks(counts, core, folder)))
    cycles = time_blocks(blocks, core, folder)
    return Modelled(
        cycles=sum(block.runs * each for block, each in zip(blocks, cycles, strict=True)),
        instructions=sum(block.runs * (len(block.lines) - 1) for block in blocks),
        spills=sum(
            block.runs * int(spill["registers"] or 1)
            for block in blocks
            for line in block.lines
            if (spill := SPILL.match(line))
        ),
    )
