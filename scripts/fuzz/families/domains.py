"""The ways in which CUDA programs hand the points of a line or a plane to threads.

Many passes act only on large launches. Where the kernel tests its bounds, the grid is simply made
far larger than the data, which costs little.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from ..expressions import Expressions
from ..kernel import Kernel
from ..scalars import I32, I64, U32, U64, Value, literal

# The sizes at which the runtime asks for other code.
LAUNCHES = [(1, 3), (1 << 11, 2), (1 << 15, 1.5), (1 << 18, 4), (1 << 21, 1.2)]
INDICES = [(I32, 10), (U32, 2), (I64, 1), (U64, 1.5)]
LINE_BLOCKS = [64, 32, 128, 256, 256, 512, 1024, 96, 100, 33]
PLANE_BLOCKS = [(16, 16), (32, 8), (8, 8), (32, 4), (32, 32), (64, 2), (16, 4), (4, 32), (10, 7)]
GLOBAL_ID = "blockIdx.{0} * blockDim.{0} + threadIdx.{0}"


def divide_up(a: int, b: int) -> int:
    return -(-a // b)


def bit_floor(number: int) -> int:
    return 1 << number.bit_length() - 1


class Domain:
    """`body` runs once for each `x` below `width` and `y` below `height`."""

    def __init__(self, kernel: Kernel, is_plane: bool, max_points: int, is_signed: bool = False):
        self.kernel = kernel
        self.choices = choices = kernel.choices
        self.is_plane = is_plane
        self.type = choices.weighted([(t, w * (t.is_signed or not is_signed)) for t, w in INDICES])
        self._threads = choices.weighted(LAUNCHES)
        self._is_exact = choices.chance(0.2)
        self._block = choices.pick(PLANE_BLOCKS) if is_plane else (choices.pick(LINE_BLOCKS), 1)
        self.columns, self.rows = self._choose_sizes(max_points)
        self.points = self.columns * self.rows
        self.width = kernel.size("width", self.columns, self.type)
        self.height = kernel.size("height", self.rows, self.type) if is_plane else literal(1)
        self.x = Value("x", self.type, 0, self.columns - 1)
        self.y = Value("y", self.type, 0, self.rows - 1) if is_plane else literal(0)
        own = f"(y * {self.width} + x)" if is_plane else "x"
        self.own = Value(own, self.type, 0, self.points - 1)
        self.transposed = self.own.named(f"(x * {self.height} + y)") if is_plane else self.own
        self._scopes = ExitStack()
        choices.plainness = choices.pick([0, 0, 0.4, 0.7])

    @contextmanager
    def body(self) -> Iterator[Expressions]:
        spellings: list[tuple[Callable[[], None], float]] = [
            (self._by_global_ids, 10),
            (self._by_grid_strides, 2.5),
            (self._by_flat_index, 4 * self.is_plane),
            (self._by_digits, 1.5 * self.is_plane),
            (self._by_block_rows, 1.5),
            (self._by_runs, 1.5),
        ]
        with self._scopes:
            with self.choices.part("spelling"):
                self.choices.weighted(spellings)()
            expressions = Expressions(self.choices)
            expressions.add(self.x)
            if self.is_plane:
                expressions.add(self.y)
            yield expressions

    def _choose_sizes(self, max_points: int) -> tuple[int, int]:
        choices = self.choices
        points = min(choices.pick([300, 40, 3000, 20000, 50000]), max_points)
        if self._is_exact and self._threads <= max_points:
            points = max(points, self._threads)
        columns = math.isqrt(points) * choices.pick([2, 1, 4]) // 2 if self.is_plane else points
        sizes = []
        for size, side in zip((columns, divide_up(points, columns)), self._block, strict=True):
            multiple = side if self._is_exact else choices.pick([1, 4, 16, 64, bit_floor(size)])
            extra = 0 if self._is_exact else choices.between(0, 9)
            # An edge that is one off a tile's finds the tests that are off by one.
            miss = 0 if self._is_exact else choices.pick([0, 0, 0, -1, -1, 1])
            sizes.append(divide_up(size + extra, multiple) * multiple + miss)
        return sizes[0], sizes[1] if self.is_plane else 1

    def _launch(self, block: tuple[int, int], grid: tuple[int, int], may_grow: bool) -> None:
        self.kernel.block, self.kernel.grid = [*block, 1], [*grid, 1]
        factor = divide_up(self._threads, math.prod(block + grid)) if may_grow else 1
        tall = min(math.isqrt(factor), 16) if grid[1] > 1 else 1
        self.kernel.grid[0] *= divide_up(factor, tall)
        self.kernel.grid[1] *= tall

    def _open(self, head: str) -> None:
        self._scopes.enter_context(self.kernel.braces(head))

    def _declare(self, name: str, text: str) -> None:
        self.kernel.line(f"{self.type} {name} = {text};")

    def _guard(self, *limits: tuple[str, object]) -> None:
        form = self.choices.pick(["if", "return", "nested"])
        if form == "return":
            self.kernel.line(f"if ({' || '.join(f'{a} >= {b}' for a, b in limits)}) return;")
            return
        tests = [f"{a} < {b}" for a, b in limits]
        for test in tests if form == "nested" else [" && ".join(tests)]:
            self._open(f"if ({test})")

    def _axes(self) -> list[tuple[str, Value]]:
        return [("x", self.width), ("y", self.height)][: 1 + self.is_plane]

    def _by_global_ids(self) -> None:
        is_swapped = self.is_plane and self.choices.chance(0.3)
        order = -1 if is_swapped else 1
        for (name, _), axis in zip(self._axes(), "xy"[::order], strict=False):
            self._declare(name, GLOBAL_ID.format(axis))
        wide, tall = self._block[::order]
        columns, rows = (self.columns, self.rows)[::order]
        grid = divide_up(columns, wide), divide_up(rows, tall)
        self._launch((wide, tall), grid, not self._is_exact)
        if not self._is_exact:
            self._guard(*self._axes())

    def _by_grid_strides(self) -> None:
        for name, limit in reversed(self._axes()):
            start, step = GLOBAL_ID.format(name), f"gridDim.{name} * blockDim.{name}"
            self._open(f"for ({self.type} {name} = {start}; {name} < {limit}; {name} += {step})")
        self._launch(self._block, (self.choices.between(1, 5), 1 + self.is_plane), True)

    def _by_flat_index(self) -> None:
        threads, count = math.prod(self._block), f"{self.width} * {self.height}"
        start, blocks = GLOBAL_ID.format("x"), divide_up(self.points, threads)
        is_tested = True
        if self.choices.chance(0.3):
            blocks = divide_up(blocks, 3)
            self._open(f"for ({self.type} i = {start}; i < {count}; i += gridDim.x * blockDim.x)")
        else:
            self._declare("i", start)
            is_tested = not self._is_exact
            if is_tested:
                self._guard(("i", count))
        self._launch((threads, 1), (blocks, 1), is_tested)
        (fast, size), (slow, _) = self._axes()[:: self.choices.pick([1, 1, -1])]
        self._declare(slow, f"i / {size}")
        self._declare(fast, self.choices.pick([f"i % {size}", f"i - {slow} * {size}"]))

    def _by_digits(self) -> None:
        wide, tall = self._block
        across, down = self.choices.pick([("x", "y"), ("y", "x")])
        self._declare("x", f"blockIdx.{across} * {wide} + threadIdx.x % {wide}")
        self._declare("y", f"blockIdx.{down} * {tall} + threadIdx.x / {wide}")
        grid = divide_up(self.columns, wide), divide_up(self.rows, tall)
        self._launch((wide * tall, 1), grid if across == "x" else (grid[1], grid[0]), True)
        self._guard(*self._axes())

    def _by_block_rows(self) -> None:
        """A block strides through a row, or through its part of a line."""
        threads = math.prod(self._block)
        if self.is_plane:
            self._declare("y", "blockIdx.x")
            self._guard(("y", self.height))
            start, end, blocks = "threadIdx.x", self.width.text, self.rows
        else:
            part = threads * self.choices.pick([4, 2, 3]) + self.choices.pick([0, 5])
            self._declare("end", f"min(({self.type})(blockIdx.x + 1) * {part}, {self.width})")
            start, end = f"blockIdx.x * {part} + threadIdx.x", "end"
            blocks = divide_up(self.columns, part)
        self._open(f"for ({self.type} x = {start}; x < {end}; x += blockDim.x)")
        self._launch((threads, 1), (blocks, 1), True)

    def _by_runs(self) -> None:
        """A thread takes a whole row, or a few neighbours on a line."""
        threads = math.prod(self._block)
        if self.is_plane:
            self._declare("y", GLOBAL_ID.format("x"))
            self._guard(("y", self.height))
            self._open(f"for ({self.type} x = 0; x < {self.width}; ++x)")
            blocks = divide_up(self.rows, threads)
        else:
            run = self.choices.pick([4, 2, 3, 8])
            self._open(f"for (int part = 0; part < {run}; ++part)")
            self._declare("x", f"({GLOBAL_ID.format('x')}) * {run} + part")
            self._guard(("x", self.width))
            blocks = divide_up(self.columns, threads * run)
        self._launch((threads, 1), (blocks, 1), True)
