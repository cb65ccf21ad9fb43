"""Random expressions over what is in scope, which differ between threads no more than asked."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum

from .choices import Choices
from .scalars import (
    F32,
    F64,
    I32,
    I64,
    INTEGERS,
    U32,
    U64,
    Scalar,
    Value,
    anything,
    binary,
    cast,
    confine,
    extreme,
    literal,
    promoted,
    select,
)


class Level(IntEnum):
    """The largest group of threads that is sure to agree on a value or a branch."""

    BLOCK = 0
    WARP = 1
    THREAD = 2


# Makes a read of memory at a level, with indices of the given depth.
Load = Callable[[int, Level], Value]

SMALL_NUMBERS = [1, 0, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 100, 255, 256, 1000]
OPERATORS = [("+", 6), ("-", 4), ("*", 4), ("&", 2), ("|", 1), ("^", 2)]
# Their second operand is usually a constant.
SCALINGS = ["*", "/", "%", ">>", "<<", "&", "+", "-"]
COMPARISONS = ["<", ">", "<=", ">="] * 2 + ["==", "!="]
# The name, the parameters, and the result with its range if that is less than the type's.
INTRINSICS: list[tuple[str, list[Scalar], Value]] = [
    ("__popc", [U32], Value("", I32, 0, 32)),
    ("__popcll", [U64], Value("", I32, 0, 64)),
    ("__clz", [I32], Value("", I32, 0, 32)),
    ("__clzll", [I64], Value("", I32, 0, 64)),
    ("__ffs", [I32], Value("", I32, 0, 32)),
    ("__brev", [U32], anything("", U32)),
    ("__umulhi", [U32, U32], anything("", U32)),
    ("__mulhi", [I32, I32], anything("", I32)),
    ("__umul64hi", [U64, U64], anything("", U64)),
    ("__funnelshift_l", [U32, U32, U32], anything("", U32)),
    ("__funnelshift_rc", [U32, U32, U32], anything("", U32)),
    ("__usad", [U32, U32, U32], anything("", U32)),
    ("__umul24", [U32, U32], anything("", U32)),
    ("__dp4a", [U32, U32, U32], anything("", U32)),
]
HALF_OPERATIONS = [("", 1), ("__hadd", 2), ("__hsub", 2), ("__hmul_rn", 2), ("__hfma", 3)]
ROUNDINGS = ["fabs", "floor", "ceil", "trunc", "rint", "round"]


class Expressions:
    def __init__(self, choices: Choices):
        self.choices = choices
        self._values: list[tuple[Value, Level]] = []
        self._loads: list[tuple[Load, Level]] = []
        self._last_leaf: Value | None = None

    def add(self, value: Value, level: Level = Level.THREAD) -> Value:
        self._values.append((value, level))
        return value

    def add_load(self, load: Load, level: Level = Level.THREAD) -> None:
        """`level` is the most uniform at which the memory can be read."""
        self._loads.append((load, level))

    @contextmanager
    def scope(self) -> Iterator[None]:
        values, loads = len(self._values), len(self._loads)
        yield
        del self._values[values:], self._loads[loads:]

    def of(self, type: Scalar, depth: int, level: Level = Level.THREAD) -> Value:
        depth, level = self._sometimes_plainer(depth, level)
        return cast(self.real(depth, level) if type.is_float else self.integer(depth, level), type)

    def within(self, low: int, high: int, depth: int, level: Level = Level.THREAD) -> Value:
        value = self.integer(*self._sometimes_plainer(depth, level))
        if self.choices.chance(0.15) and not value.is_within(low, high):
            return extreme("min", extreme("max", cast(value, I32), literal(low)), literal(high))
        return confine(value, low, high)

    def integer(self, depth: int, level: Level = Level.THREAD) -> Value:
        choices = self.choices

        def operand() -> Value:
            return self.integer(depth - 1, level)

        def intrinsic() -> Value:
            name, parameters, result = choices.pick(INTRINSICS)
            arguments = ", ".join(cast(operand(), type).text for type in parameters)
            return result.named(f"{name}({arguments})")

        def wide() -> Value:
            a, b, c = (cast(operand(), U64) for _ in range(3))
            number = f"((unsigned __int128){a} * {b} {choices.pick('+-^')} {c})"
            return anything(f"({U64})({number} >> {confine(operand(), 0, 127)})", U64)

        def magnitude() -> Value:
            value = operand()
            return select(f"{value} < 0", binary("-", literal(0), value), value)

        forms: list[tuple[Callable[[], Value], float]] = [
            (lambda: binary(choices.weighted(OPERATORS), operand(), operand()), 8),
            (lambda: binary(choices.pick(SCALINGS), operand(), self._constant()), 7),
            (lambda: binary(choices.pick(SCALINGS[1:5]), operand(), operand()), 1.5),
            (lambda: cast(operand(), choices.weighted(INTEGERS)), 3),
            (lambda: select(self.condition(depth - 1, level), operand(), operand()), 2),
            (lambda: extreme(choices.pick(["min", "max"]), operand(), operand()), 1.5),
            (lambda: Value(f"(int)({self.condition(depth - 1, level)})", I32, 0, 1), 0.7),
            (lambda: cast(self.real(depth - 1, level), choices.weighted(INTEGERS)), 0.7),
            (intrinsic, 0.8),
            (magnitude, 0.3),
            (wide, 0.1),
        ]
        with choices.part("integer"):
            if depth <= 0 or not choices.chance(0.8):
                return self._leaf(False, depth, level)
            return choices.weighted(forms)()

    def real(self, depth: int, level: Level = Level.THREAD) -> Value:
        choices = self.choices

        def operand() -> Value:
            return self.real(depth - 1, level)

        def rounded() -> Value:
            value = operand()
            return value.named(f"{value.type.function(choices.pick(ROUNDINGS))}({value})")

        def root() -> Value:
            value = operand()
            type = value.type
            return Value(f"{type.function('sqrt')}({type.function('fabs')}({value}))", type)

        def halved() -> Value:
            name, arity = choices.pick(HALF_OPERATIONS)
            halves = ", ".join(f"__float2half({cast(operand(), F32)})" for _ in range(arity))
            return Value(f"__half2float({name}({halves}))", F32, is_short=True)

        def fused() -> Value:
            a = operand()
            b, c = cast(operand(), a.type), cast(operand(), a.type)
            return Value(f"{a.type.function('fma')}({a}, {b}, {c})", a.type)

        forms: list[tuple[Callable[[], Value], float]] = [
            (lambda: binary(choices.pick("+-*"), operand(), operand()), 10),
            (lambda: binary("/", operand(), operand()), 1),
            (lambda: select(self.condition(depth - 1, level), operand(), operand()), 2),
            (lambda: extreme(choices.pick(["min", "max"]), operand(), operand()), 1.5),
            (lambda: cast(self.integer(depth - 1, level), choices.pick([F32, F32, F64])), 1.5),
            (lambda: cast(operand(), choices.pick([F32, F64])), 0.7),
            (rounded, 1),
            (root, 0.4),
            (fused, 1),
            (halved, 1),
        ]
        with choices.part("real"):
            if depth <= 0 or not choices.chance(0.8):
                return self._leaf(True, depth, level)
            return choices.weighted(forms)()

    def condition(self, depth: int, level: Level = Level.THREAD) -> str:
        choices = self.choices

        def operand() -> str:
            return self.condition(depth - 1, level)

        def threshold() -> str:
            value = self.integer(depth, level)
            middle = value.low + (value.high - value.low) * choices.pick([4, 4, 2, 6, 1]) // 8
            return f"{value} {choices.pick(COMPARISONS)} {literal(middle, promoted(value.type))}"

        def compare(make: Callable[[int, Level], Value]) -> str:
            return f"{make(depth, level)} {choices.pick(COMPARISONS)} {make(depth - 1, level)}"

        forms: list[tuple[Callable[[], str], float]] = [
            (lambda: f"({self.integer(depth, level)} & {choices.pick([1, 2, 3, 4, 32])}) != 0", 3),
            (lambda: f"{self.integer(depth, level)} % {choices.pick([3, 2, 5])} == 0", 1),
            (threshold, 4),
            (lambda: compare(self.integer), 3),
            (lambda: compare(self.real), 1.5),
            (lambda: f"({operand()} {choices.pick(['&&', '||'])} {operand()})", 3 * (depth > 0)),
            (lambda: f"!({operand()})", 0.5 * (depth > 0)),
        ]
        with choices.part("condition"):
            return choices.weighted(forms)()

    def _sometimes_plainer(self, depth: int, level: Level) -> tuple[int, Level]:
        """Values that many threads share have tensors of other shapes, and so other bugs."""
        plainer = [((min(depth, 0), level), 1.5), ((min(depth, 1), Level.BLOCK), 1.5)]
        return self.choices.weighted([((depth, level), 7), *plainer])

    def _constant(self) -> Value:
        choices = self.choices
        type = choices.weighted([(I32, 10), (U32, 2), (I64, 1), (U64, 0.5)])
        small = choices.pick(SMALL_NUMBERS)
        numbers = [
            (small, 10),
            (-small * type.is_signed, 1.5),
            (type.high - small + 1 if small else type.low, 0.5),
            (type.high // 2 + small, 0.3),
            (0x9E3779B97F4A7C15 & type.high, 0.5),
        ]
        return literal(choices.weighted(numbers), type)

    def _leaf(self, is_float: bool, depth: int, level: Level) -> Value:
        choices = self.choices
        values = [v for v, own in self._values if own <= level and v.type.is_float == is_float]
        # `a - a` and its like would be folded before they reached Weft.
        values = [value for value in values if value != self._last_leaf] or values
        loads = [load for load, own in self._loads if own <= level]
        kind = choices.weighted(
            [
                ("constant", 0.4),
                ("value", 6 * bool(values)),
                ("load", 2.5 * bool(loads and depth >= 0)),
            ]
        )
        if kind == "constant":
            return literal(choices.between(1, 9), F32) if is_float else self._constant()
        # What was named last is the most likely to matter.
        if kind == "value":
            self._last_leaf = choices.pick(values[-3:] if choices.chance(0.3) else values)
            return self._last_leaf
        value = choices.pick(loads)(depth - 1, level)
        return value if value.type.is_float == is_float else cast(value, F32 if is_float else I32)
