"""Reductions and scans across a warp or a block: trees in shared memory and ladders of shuffles.

A near miss need not compute anything sensible, as long as it has no race.
"""

from collections.abc import Callable, Iterator

from ..cooperation import ALL_LANES, WARP_SIZE
from ..kernel import Kernel
from ..scalars import F32, F64, I32, I64, U32, U64
from .domains import bit_floor

ELEMENTS = [(F32, 8), (I32, 4), (U32, 2), (F64, 1), (I64, 1), (U64, 1)]
BLOCKS = [
    (64, 1),
    (32, 1),
    (128, 1),
    (256, 1),
    (256, 1),
    (512, 1),
    (1024, 1),
    (32, 4),
    (16, 8),
    (96, 1),
]
# The operation, its weight, and whether floats have it.
OPERATIONS = [
    ("{0} + {1}", 10, True),
    ("{1} + {0}", 2, True),
    ("max({0}, {1})", 3, True),
    ("min({0}, {1})", 2, True),
    ("({0} > {1} ? {0} : {1})", 1, True),
    ("{0} - {1}", 0.5, True),
    ("({0} ^ {1})", 1, False),
    ("({0} | {1})", 0.5, False),
    ("({0} & {1})", 0.5, False),
]


def write_collective(kernel: Kernel) -> None:
    Collective(kernel).write()


class Collective:
    """Each stage turns every thread's `v` into another, and says which threads hold a result."""

    def __init__(self, kernel: Kernel):
        self.kernel = kernel
        self.choices = choices = kernel.choices
        wide, tall = choices.pick(BLOCKS)
        self.threads = wide * tall
        self.blocks = choices.pick([2, 1, 3, 9])
        kernel.block, kernel.grid = [wide, tall, 1], [self.blocks, 1, 1]
        self.type = choices.weighted(ELEMENTS)
        self.size = choices.pick([str(self.threads), "(int)(blockDim.x * blockDim.y)"])
        self.operation = "{0}"

    def write(self) -> None:
        kernel, choices, type = self.kernel, self.choices, self.type
        flat = "threadIdx.x" if kernel.block[1] == 1 else "threadIdx.y * blockDim.x + threadIdx.x"
        kernel.line(f"{choices.pick([I32, U32])} t = {flat}, id = blockIdx.x * {self.size} + t;")
        count = self.threads * self.blocks
        data = kernel.input(type, 4 * count, None if type.is_float or type == U32 else (-20, 20))
        n = kernel.size("n", count - choices.pick([0, 5, 40]) % count)
        stride = f"gridDim.x * {self.size}"
        loads = [
            f"{type} v = {data}[id];",
            f"{type} v = id < {n} ? {data}[id] : 0;",
            f"{type} v = 0; for (int i = id; i < 3 * {n}; i += {stride}) v += {data}[i];",
            f"{type} v = {data}[2 * id] + {data}[2 * id + 1];",
        ]
        # Some or all threads start from the same value.
        source = choices.pick(["3", "blockIdx.x", "t / 32", "t % 32", "threadIdx.y"])
        kernel.line(choices.pick([*loads, f"{type} v = {data}[{source}];"]))
        stages: list[tuple[Callable[[], str], float]] = [
            (self._tree, 6),
            (self._ladder, 5),
            (self._two_levels, 4),
            (self._interleaved_tree, 1.5),
            (self._warp_scan, 2),
            (self._block_scan, 2),
        ]
        for _ in choices.several("stage", 1, 2, least=1):
            self.operation = self._choose_operation()
            with kernel.braces():
                kernel.line(f"{type} own = v;")
                holders = choices.weighted(stages)()
                # Other threads hold partial results.
                holders = choices.weighted(
                    [(holders, 10), ("true", 1), ("t < 2", 0.5), ("t == 1", 0.5)]
                )
                kernel.line(f"if ({holders}) {kernel.output(type, count)}[id] = v;")
                kernel.line(f"v = {'own - v' if holders == 'true' else 'own'};")

    def _choose_operation(self) -> str:
        return self.choices.weighted(
            [
                (text, weight * (any_type or not self.type.is_float))
                for text, weight, any_type in OPERATIONS
            ]
        )

    def _steps(
        self, largest: int, is_rising: bool = False
    ) -> Iterator[tuple[str, Callable[..., str]]]:
        """Yields each distance, or the counter of a loop over them, with the operation to use."""
        choices = self.choices
        distances = [1 << bit for bit in range(largest.bit_length())][:: 1 if is_rising else -1]
        flaw = choices.weighted([("", 14), ("short", 1), ("repeated", 0.5), ("mixed", 0.5)])
        if flaw == "short" and len(distances) > 1:
            del distances[choices.pick([0, -1])]
        if flaw in ("repeated", "mixed") or choices.chance(0.25):
            odd, other = choices.pick(distances), self._choose_operation()
            for distance in distances + [odd] * (flaw == "repeated"):
                is_odd = flaw == "mixed" and distance == odd
                with self.kernel.braces():
                    yield str(distance), (other if is_odd else self.operation).format
            return
        first, last = distances[0], distances[-1]
        rest = f"d <= {last}; d *= 2" if is_rising else f"d >= {last}; d >>= 1"
        with self.kernel.braces(f"for (int d = {first}; {rest})"):
            yield "d", self.operation.format

    def _share(self, count: int) -> str:
        name = self.kernel.name("cells")
        self.kernel.line(f"__shared__ {self.type} {name}[{count}];")
        return name

    def _half(self) -> int:
        return bit_floor(self.threads - 1)

    def _tree(self) -> str:
        line, cells = self.kernel.line, self._share(self.threads)
        line(f"{cells}[t] = v;")
        line("__syncthreads();")
        ends_in_warp = self.choices.chance(0.2)
        for d, combine in self._steps(self._half()):
            tests = [f"t < {d}", *[f"t + {d} < {self.size}"] * (self.threads != 2 * self._half())]
            total = combine(f"{cells}[t]", f"{cells}[t + {d}]")
            line(f"if ({' && '.join(tests)}) {cells}[t] = {total};")
            line(
                f"if ({d} > 32) __syncthreads(); else __syncwarp();"
                if ends_in_warp
                else "__syncthreads();"
            )
        if ends_in_warp:
            line("__syncthreads();")
        line(f"v = {cells}[{self.choices.weighted([('0', 10), ('1', 1), ('t', 1)])}];")
        return self.choices.pick(["t == 0", "true"])

    def _interleaved_tree(self) -> str:
        line, cells = self.kernel.line, self._share(self.threads)
        line(f"{cells}[t] = v;")
        is_packed = self.choices.chance(0.5)
        for d, combine in self._steps(self._half(), is_rising=True):
            line("__syncthreads();")
            line(f"int i = {f'2 * {d} * t' if is_packed else 't'};")
            step = f"{cells}[i] = {combine(f'{cells}[i]', f'{cells}[i + {d}]')};"
            line(f"if (i % (2 * {d}) == 0 && i + {d} < {self.size}) {step}")
        line("__syncthreads();")
        line(f"v = {cells}[0];")
        return "t == 0"

    def _ladder(self, width: int = 0) -> str:
        choices = self.choices
        width = width or choices.weighted([(WARP_SIZE, 8), (16, 1), (8, 1), (4, 0.5)])
        kind = choices.pick(["down", "xor", "down", "xor", "up"])
        segment = choices.pick([width, WARP_SIZE])
        for d, combine in self._steps(width // 2, is_rising=choices.chance(0.25)):
            self.kernel.line(
                f"{self.type} got = __shfl_{kind}_sync({ALL_LANES}, v, {d}, {segment});"
            )
            self.kernel.line(f"v = {combine('v', 'got')};")
        holder = width - 1 if kind == "up" else 0
        if choices.chance(0.25):
            self.kernel.line(f"v = __shfl_sync({ALL_LANES}, v, {holder}, {width});")
            return "true"
        return "true" if kind == "xor" and choices.chance(0.5) else f"t % {width} == {holder}"

    def _two_levels(self) -> str:
        kernel, choices = self.kernel, self.choices
        warps, cells = self.threads // WARP_SIZE, self._share(WARP_SIZE)
        self._ladder(WARP_SIZE)
        kernel.line(f"if (t % 32 == 0) {cells}[t / 32] = v;")
        kernel.line("__syncthreads();")
        form = choices.pick(["first warp", "all warps", "loop"])
        if form == "loop":
            kernel.line(f"v = {cells}[0];")
            step = self.operation.format("v", f"{cells}[w]")
            kernel.line(f"for (int w = 1; w < {warps}; ++w) v = {step};")
            return choices.pick(["t == 0", "true"])
        padding = choices.weighted([("0", 6), ("1", 1), (f"{cells}[0]", 1)])
        with kernel.braces("if (t < 32)" if form == "first warp" else ""):
            kernel.line(f"v = t % 32 < {warps} ? {cells}[t % 32] : {padding};")
            holders = self._ladder(WARP_SIZE)
        return "t == 0" if form == "first warp" else holders

    def _warp_scan(self) -> str:
        test = self.choices.weighted([(">=", 8), (">", 1)])
        for d, combine in self._steps(WARP_SIZE // 2, is_rising=True):
            self.kernel.line(f"{self.type} got = __shfl_up_sync({ALL_LANES}, v, {d});")
            self.kernel.line(f"if (t % 32 {test} {d}) v = {combine('v', 'got')};")
        return self.choices.pick(["true", "true", "t % 32 == 31"])

    def _block_scan(self) -> str:
        line, cells = self.kernel.line, self._share(self.threads)
        line(f"{cells}[t] = v;")
        for d, combine in self._steps(self._half(), is_rising=True):
            line("__syncthreads();")
            line(f"{self.type} got = t >= {d} ? {cells}[t - {d}] : 0;")
            line("__syncthreads();")
            guard = self.choices.pick([f"if (t >= {d}) ", ""])
            line(f"{guard}{cells}[t] = {combine(f'{cells}[t]', 'got')};")
        line("__syncthreads();")
        reads = [f"{cells}[t]", f"t > 0 ? {cells}[t - 1] : 0", f"{cells}[{self.size} - 1]"]
        line(f"v = {self.choices.pick(reads)};")
        return "true"
