"""Kernels full of index arithmetic: sums, digits and comparisons of positions, in mixed types.

The optimiser knows the ranges and divisors of these, and rewrites them by what it knows. Each
result is stored, and is also used as an address if its range allows.
"""

import math

from ..expressions import COMPARISONS
from ..kernel import Kernel
from ..scalars import (
    F32,
    I32,
    I64,
    INTEGERS,
    U8,
    U32,
    U64,
    Value,
    binary,
    cast,
    confine,
    extreme,
    literal,
    select,
)
from .programs import BLOCKS, GRIDS

NUMBERS = [1, 2, 3, 4, 5, 6, 8, 12, 16, 17, 31, 32, 48, 64, 96, 128, 256, 1000]
EXTREMES = [1 << 15, 1 << 16, 1 << 24, 1 << 27, 1 << 30, (1 << 31) - 1, (1 << 31) - 64]
TABLE_SIZE = 1 << 13


def write_indices(kernel: Kernel) -> None:
    Indices(kernel).write()


class Indices:
    def __init__(self, kernel: Kernel):
        self.kernel = kernel
        self.choices = choices = kernel.choices
        kernel.block, kernel.grid = list(choices.pick(BLOCKS)), list(choices.pick(GRIDS))
        kernel.grid[0] *= choices.pick([1, 1, 7])
        self.atoms: list[Value] = []
        ids = []
        uses_blocks = choices.chance(0.6)
        for axis, threads, blocks in zip("xyz", kernel.block, kernel.grid, strict=True):
            if threads * blocks > 1 or axis == "x":
                text = f"blockIdx.{axis} * blockDim.{axis} + threadIdx.{axis}"
                position = Value(text, choices.weighted(INTEGERS[:4]), 0, threads * blocks - 1)
                ids.append(kernel.let(axis, position))
                self.atoms += [ids[-1]] * 2
                parts = {"threadIdx": threads, "blockIdx": blocks} if uses_blocks else {}
                for name, count in parts.items():
                    self.atoms.append(cast(Value(f"{name}.{axis}", U32, 0, count - 1), I32))
        self.total = math.prod(each.high + 1 for each in ids)
        self.own = "0"
        for each in reversed(ids):
            self.own = f"({self.own}) * {each.high + 1} + {each}"

    def write(self) -> None:
        kernel, choices = self.kernel, self.choices
        for _ in choices.several("argument", 1, 2):
            number = choices.pick(NUMBERS + EXTREMES[2:5]) * choices.pick([1, 1, 1, -1])
            self.atoms.append(kernel.size("n", number, choices.pick([I32, I32, I64])))
        self.table = kernel.input(choices.pick([I32, U8, F32, U64]), TABLE_SIZE)
        for _ in choices.several("result", 6, 12):
            if choices.chance(0.2):
                self._loop()
            else:
                value = kernel.let("e", self._index(choices.between(2, 4)))
                self.atoms.append(value)
                self._observe(value, "=")

    def _loop(self) -> None:
        choices, kernel = self.choices, self.kernel
        first = cast(self._index(1), choices.weighted(INTEGERS[:4]))
        step, trips = choices.pick([1, 1, 2, 3, 32]), choices.pick([9, 4, 16, 35])
        if first.high + step * (trips + 1) > first.type.high:
            first = cast(confine(first, 0, 63), first.type)
        first = kernel.let("first", first)
        counter = Value(kernel.name("i"), first.type, first.low, first.high + step * trips)
        test = choices.pick(["{0} < {1} + {2}", "{0} - {1} < {2}", "{0} != {1} + {2}"])
        test = test.format(counter, first, step * trips)
        with kernel.braces(f"for ({first.type} {counter} = {first}; {test}; {counter} += {step})"):
            self.atoms += [counter] * 4
            self._observe(self._index(choices.between(1, 3)), "+=")
            del self.atoms[-4:]

    def _observe(self, value: Value, operator: str) -> None:
        kernel, choices = self.kernel, self.choices
        test = self._comparison(1) if choices.chance(0.25) else ""
        if value.high - value.low >= TABLE_SIZE and choices.chance(0.5):
            # Only the threads whose index is in the table use it.
            value = kernel.let("at", value)
            low = literal(choices.pick([0, 1]), value.type)
            test = f"{value} >= {low} && {value} < {TABLE_SIZE}"
            value = self.table.at(value)
        elif value.high - value.low < TABLE_SIZE and choices.chance(0.6):
            if not value.is_within(0, TABLE_SIZE - 1):
                value = value.named(f"(long long)({value} - {literal(value.low, value.type)})")
            value = self.table.at(value)
        out = kernel.output(value.type if value.type.is_float else U64, self.total)
        kernel.line(f"{f'if ({test}) ' * bool(test)}{out}[{self.own}] {operator} {value};")

    def _number(self) -> Value:
        choices = self.choices
        number = choices.pick(EXTREMES if choices.chance(0.08) else NUMBERS)
        type = choices.weighted([(I32, 10), (U32, 2), (I64, 1)])
        return literal(-number if type.is_signed and choices.chance(0.08) else number, type)

    def _comparison(self, depth: int) -> str:
        left = self._index(depth)
        right = self._index(depth - 1) if self.choices.chance(0.5) else self._number()
        return f"{left} {self.choices.pick(COMPARISONS)} {right}"

    def _index(self, depth: int) -> Value:
        choices = self.choices
        with choices.part("index"):
            if depth <= 0 or not choices.chance(0.95):
                return choices.pick(self.atoms)
            form = choices.weighted(
                [
                    ("linear", 6),
                    ("constant", 9),
                    ("pair", 4),
                    ("digits", 2),
                    ("cast", 3),
                    ("test", 2),
                ]
            )
            a = self._index(depth - 1)
            if form == "linear":
                return binary(
                    choices.pick("++-"), binary("*", a, self._number()), self._index(depth - 1)
                )
            if form == "constant":
                operator = choices.pick([*"+--*//%%&|^", ">>", "<<"])
                is_shift = operator in (">>", "<<")
                return binary(
                    operator, a, literal(choices.between(1, 6)) if is_shift else self._number()
                )
            if form == "pair":
                operator, b = choices.pick([*"++--*/%", "min", "max"]), self._index(depth - 1)
                return extreme(operator, a, b) if operator.isalpha() else binary(operator, a, b)
            if form == "digits":
                base = self._number()
                scale = self._number() if choices.chance(0.4) else base
                return binary("+", binary("*", binary("/", a, base), scale), binary("%", a, base))
            if form == "cast":
                return cast(a, choices.weighted(INTEGERS))
            return select(self._comparison(depth - 1), a, self._index(0))
