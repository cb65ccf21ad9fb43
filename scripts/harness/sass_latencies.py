"""Measures a GPU's latencies with listings, and checks Weft's tables against them.

The hardware does not wait for a result of fixed latency: an instruction that comes too soon reads
the old value. So the latency is the least distance from which on it always reads the new one. The
assembler refuses such short stalls, and they are patched into its cubin. Latencies that vary are
timed with the clock, along a chain of dependent instructions.
"""

import re
import struct
from collections.abc import Sequence

from .cubin_runner import Gpu
from .process import StepError
from .workspace import Workspace

# Each writes R19, P0 or UR8 last, from the registers R4 to R15.
WRITERS = {
    "ALU": "IADD3 R19, R4, R5, RZ",
    "FMA": "FFMA R19, R4, R5, R6",
    "IMAD.WIDE": "IMAD.WIDE R18, R4, R5, R6",
    "half": "HFMA2 R19, R4, R5, R6",
    "bfloat16": "HFMA2.BF16_V2 R19, R4, R5, R6",
    "HMNMX2": "HMNMX2 R19, R4, R5, PT",
    "HADD2.F32": "HADD2.F32 R19, -RZ, R4.H0_H0",
    "F2FP": "F2FP.F16.F32.PACK_AB R19, R4, R5",
    "I2FP": "I2FP.F32.S32 R19, R4",
    "double": "DFMA R18, R4, R6, R8",
    "HMMA": "HMMA.16816.F32 R16, R4, R8, R12",
    "IMMA": "IMMA.16832.S8.S8 R16, R4.ROW, R8.COL, R12",
    "vote": "VOTE.ANY R19, PT, PT",
}
# Each leaves what it makes of that in R24 to R27, or stores it.
READERS = {
    "ALU": "IADD3 R24, R19, R5, RZ",
    "FMA": "IMAD R24, R19, R5, RZ",
    "IMAD.WIDE": "IMAD.WIDE R24, R19, R5, RZ",
    "half": "HADD2 R24, R19, R5",
    "double": "DADD R24, R18, R4",
    "HMMA": "HMMA.16816.F32 R24, R4, R8, R16",
    "addend": "IMAD.WIDE R24, R4, R5, R18",
    "F2F": "F2F.F64.F32 R24, R19",
    "POPC": "POPC R24, R19",
    "shuffle": "SHFL.BFLY PT, R24, R19, 0x1, 0x1f",
    "store": "STG.E [R2.64+0x10], R19",
}
PREDICATE_WRITERS = {
    "ISETP": "ISETP.EQ.AND P0, PT, R4, R5, PT",
    "DSETP": "DSETP.EQ.AND P0, PT, R4, R6, PT",
}
PREDICATE_READERS = {"operand": "SEL R24, R4, RZ, P0", "guard": "@P0 MOV R24, R4"}
UNIFORM_WRITERS = {"ULDC": "ULDC UR8, c[0x0][0x0]"}
UNIFORM_READERS = {
    "ALU": "IADD3 R24, R4, UR8, RZ",
    "FMA": "IMAD R24, R4, UR8, RZ",
    "IMAD.WIDE": "IMAD.WIDE R24, R4, UR8, RZ",
    "POPC": "POPC R24, UR8",
}
TABLES = [
    (WRITERS, READERS),
    (PREDICATE_WRITERS, PREDICATE_READERS),
    (UNIFORM_WRITERS, UNIFORM_READERS),
]
# Each reads and writes R19, which starts as zero.
CHAINS = [
    "MUFU.RSQ R19, R19",
    "POPC R19, R19",
    "F2I.TRUNC.NTZ R19, R19",
    "SHFL.BFLY PT, R19, R19, 0x1, 0x1f",
    "LDS R19, [RZ+0x400]",
]
CHAIN_LENGTH = 16

FARTHEST = 30
MAX_STALL, MAX_STALL_WITHOUT_YIELD = 15, 11
# One warp to a scheduler, which nothing delays; and many, which also warm the instruction cache.
LAUNCHES = [(1, 128), (4096, 32), (1024, 128)]
THREAD_BYTES, WORD_BYTES, STALL_BIT = 32, 16, 105
SM = 90
# The offsets of the parameters and of the descriptor of global memory.
PARAMETERS, DESCRIPTOR = 0x210, 0x208
SCOREBOARDED = ("LD", "ST", "S2R", "POPC", "SHFL", "MUFU", "F2I", "F2F.")


class Bench:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.gpu = Gpu(THREAD_BYTES * max(blocks * threads for blocks, threads in LAUNCHES))
        if self.gpu.sm != SM:
            raise StepError(f"the listings are for sm_{SM}, but the GPU is sm_{self.gpu.sm}")

    def line(self, instruction: str, stall: int = MAX_STALL) -> str:
        """It waits for all before it."""
        mnemonic = instruction.removeprefix("@P0 ").split()[0]
        varies = mnemonic.startswith(SCOREBOARDED)
        read, write = ("0", "-") if mnemonic.startswith("ST") else ("-", "0" if varies else "-")
        flag = "Y" if stall > MAX_STALL_WITHOUT_YIELD else "-"
        return f"[B0-----:R{read}:W{write}:{flag}:S{stall:02}] {instruction} ;"

    def assemble(self, body: Sequence[str]) -> tuple[bytes, int]:
        """Returns the cubin, and the index of the body's first instruction."""
        before = [
            f"ULDC.64 UR4, c[0x0][{DESCRIPTOR:#x}]",
            f"ULDC.64 UR6, c[0x0][{PARAMETERS:#x}]",
            "ULDC UR8, c[0x0][0x4]",
            "LDC R1, c[0x0][0x0]",
            "S2R R0, SR_TID.X",
            "S2R R2, SR_CTAID.X",
            "IMAD R0, R2, R1, R0",
            f"MOV R1, {THREAD_BYTES}",
            "IMAD.WIDE R2, R0, R1, UR6",
            "ISETP.NE.AND P0, PT, RZ, RZ, PT",
            # Small and finite as a pair of halves, as a float and as a double.
            *(f"MOV R{number}, 0x3fc03e00" for number in range(4, 16)),
            *(f"MOV R{number}, 0x40004000" for number in range(16, 28)),
        ]
        after = ["NOP", "STG.E.128 [R2.64], R24", "EXIT"]
        path = self.workspace.work / "latency.sass"
        path.parent.mkdir(parents=True, exist_ok=True)
        header = [f".target sm_{self.gpu.sm}", ".kernel probe", ".parameter 8", ".shared 16"]
        path.write_text(
            "\n".join([*header, *map(self.line, before), *body, *map(self.line, after)])
        )
        cubin = path.with_suffix(".cubin")
        self.workspace.run([self.workspace.weft, "compile", path, "--emit=cubin", "-o", cubin], {})
        return cubin.read_bytes(), len(before)

    def allowed(self, writer: str, reader: str) -> int:
        """The least distance that the assembler takes."""
        try:
            self.assemble([self.line(writer, 1), self.line(reader)])
        except StepError as error:
            if needed := re.search(r"of the (\d+) cycles", str(error)):
                return int(needed[1])
            raise
        return 1

    def measured(self, writer: str, reader: str) -> int:
        cubin, first = self.assemble([self.line(each) for each in (writer, "NOP", reader)])

        def results(distance: int) -> list[bytes]:
            patched = with_distance(cubin, first, distance)
            return [
                self.gpu.run(patched, "probe", blocks, threads, blocks * threads * THREAD_BYTES)
                for blocks, threads in LAUNCHES
            ]

        right = results(FARTHEST)
        wrong = (cycles for cycles in reversed(range(1, FARTHEST)) if results(cycles) != right)
        return 1 + next(wrong, 0)

    def chain_cycles(self, instruction: str) -> int:
        def elapsed(length: int) -> int:
            chain = [self.line(instruction, 2)] * length
            start = ["MOV R19, RZ", instruction, "CS2R R24, SR_CLOCKLO"]
            cubin, _ = self.assemble(
                [*map(self.line, start), *chain, self.line("CS2R R26, SR_CLOCKLO")]
            )
            # Later blocks find the code in the cache.
            blocks = 4096
            data = self.gpu.run(cubin, "probe", blocks, 32, blocks * 32 * THREAD_BYTES)
            return int(min(end - begin for begin, end, _, _ in struct.iter_unpack("<4Q", data)))

        return round((elapsed(2 * CHAIN_LENGTH) - elapsed(CHAIN_LENGTH)) / CHAIN_LENGTH)


def find_code(cubin: bytes) -> int:
    """The offset of the executable section."""
    (table,) = struct.unpack_from("<Q", cubin, 0x28)
    entry_bytes, count = struct.unpack_from("<HH", cubin, 0x3A)
    sections = (struct.unpack_from("<IIQQQ", cubin, table + i * entry_bytes) for i in range(count))
    return next(int(offset) for _, _, flags, _, offset in sections if flags & 4)


def with_distance(cubin: bytes, index: int, cycles: int) -> bytes:
    """Puts the reader `cycles` after the writer at `index`. There is a NOP between them."""

    def stalled(at: int, stall: int) -> bytes:
        word = int.from_bytes(cubin[at : at + WORD_BYTES], "little") & ~(0x1F << STALL_BIT)
        control = stall | (stall <= MAX_STALL_WITHOUT_YIELD) << 4
        return (word | control << STALL_BIT).to_bytes(WORD_BYTES, "little")

    writer = find_code(cubin) + index * WORD_BYTES
    nop = writer + WORD_BYTES
    if cycles <= MAX_STALL:
        pair = stalled(nop, MAX_STALL) + stalled(writer, cycles)
    else:
        pair = stalled(writer, cycles // 2) + stalled(nop, cycles - cycles // 2)
    return cubin[:writer] + pair + cubin[nop + WORD_BYTES :]


def check_latencies(workspace: Workspace) -> int:
    bench = Bench(workspace)
    print(f"Cycles on sm_{bench.gpu.sm} from each row to each column: measured (least allowed)")
    unsafe = []
    for writers, readers in TABLES:
        print("\n| | " + " | ".join(readers) + " |\n|" + " --- |" * (len(readers) + 1))
        for row, writer in writers.items():
            cells = []
            for column, reader in readers.items():
                measured, allowed = bench.measured(writer, reader), bench.allowed(writer, reader)
                cells.append(f"{measured} ({allowed})")
                if allowed < measured:
                    unsafe.append(f"{row} to {column}")
            print(f"| {row} | " + " | ".join(cells) + " |")
    print("\n| With a scoreboard | Cycles |\n| --- | --- |")
    for instruction in CHAINS:
        print(f"| {instruction.split()[0]} | {bench.chain_cycles(instruction)} |")
    if unsafe:
        print("\nThe assembler allows too few cycles from " + ", ".join(unsafe))
    return 1 if unsafe else 0
