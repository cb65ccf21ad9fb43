"""C++ arithmetic that has one defined result under every compiler.

An integer carries its range, so an operation is written plainly where it cannot overflow, which
is what the optimiser reasons about, and through unsigned types elsewhere.

A float is *short* if it has at most 12 significant bits. The product of two is exact, so it does
not matter whether a compiler fuses it with a sum. Any other product is an intrinsic that is never
fused. Sums do round, and so show a change of order.
"""

from dataclasses import dataclass, replace

SHORT_LIMIT = 1 << 12


@dataclass(frozen=True)
class Scalar:
    name: str
    bits: int
    is_signed: bool = True
    is_float: bool = False
    suffix: str = ""

    def __str__(self) -> str:
        return self.name

    @property
    def low(self) -> int:
        return -(1 << self.bits - 1) if self.is_signed else 0

    @property
    def high(self) -> int:
        return (1 << self.bits - self.is_signed) - 1

    def function(self, name: str) -> str:
        """The math function `name` for this floating-point type."""
        return name + self.suffix


I8, U8 = Scalar("signed char", 8), Scalar("unsigned char", 8, False)
I16, U16 = Scalar("short", 16), Scalar("unsigned short", 16, False)
I32, U32 = Scalar("int", 32), Scalar("unsigned", 32, False, suffix="u")
I64 = Scalar("long long", 64, suffix="ll")
U64 = Scalar("unsigned long long", 64, False, suffix="ull")
F16 = Scalar("__half", 16, is_float=True)
F32, F64 = Scalar("float", 32, is_float=True, suffix="f"), Scalar("double", 64, is_float=True)

# With their weights in a random choice.
INTEGERS = [(I32, 6), (U32, 4), (I64, 2), (U64, 2), (I16, 1), (U16, 1), (I8, 1), (U8, 1.5)]
SCALARS = [*INTEGERS, (F32, 7), (F64, 1.5)]


@dataclass(frozen=True)
class Value:
    """An expression with no side effects, whose text can be an operand as it stands."""

    text: str
    type: Scalar
    low: int = 0
    high: int = 0
    is_short: bool = False

    def __str__(self) -> str:
        return self.text

    def named(self, text: str) -> "Value":
        return replace(self, text=text)

    def is_within(self, low: int, high: int) -> bool:
        return low <= self.low and self.high <= high


def anything(text: str, type: Scalar) -> Value:
    return Value(text, type, type.low, type.high)


def bounded(text: str, type: Scalar, low: int, high: int) -> Value:
    """A value that would lie from `low` to `high` if its type did not wrap."""
    fits = type.low <= low and high <= type.high
    return Value(text, type, low, high) if fits else anything(text, type)


def literal(number: int, type: Scalar = I32) -> Value:
    if type.is_float:
        return Value(f"({number}.0{type.suffix})", type, is_short=abs(number) <= SHORT_LIMIT)
    type = promoted(type)
    text = f"{number + 1}{type.suffix} - 1" if number == type.low < 0 else f"{number}{type.suffix}"
    return Value(f"({text})" if number < 0 else text, type, number, number)


def promoted(type: Scalar) -> Scalar:
    return I32 if type.bits < 32 else type


def unsigned(type: Scalar) -> Scalar:
    return U64 if type.bits == 64 else U32


def common(a: Scalar, b: Scalar) -> Scalar:
    return max(promoted(a), promoted(b), key=lambda t: (t.is_float, t.bits, not t.is_signed))


def cast(value: Value, type: Scalar) -> Value:
    if value.type == type:
        return value
    text = f"({type}){value}"
    if type.is_float:
        is_small = not value.type.is_float and value.is_within(-SHORT_LIMIT, SHORT_LIMIT)
        return Value(text, type, is_short=value.is_short or is_small)
    if not value.type.is_float:
        return bounded(text, type, value.low, value.high)
    low, high = max(type.low, -(1 << 24)), min(type.high, 1 << 24)
    source = value.type
    raised = f"{source.function('fmax')}({value}, {literal(low, source)})"
    clamped = f"{source.function('fmin')}({raised}, {literal(high, source)})"
    return Value(f"({type}){clamped}", type, low, high)


def confine(value: Value, low: int, high: int) -> Value:
    """An integer from `low` to `high`, which an `int` holds, that depends on `value`."""
    if value.is_within(low, high):
        return value
    count = high - low + 1
    if count & (count - 1) == 0:
        rest = binary("&", value, literal(count - 1))
    else:
        whole = value if value.low >= 0 else cast(value, unsigned(value.type))
        rest = binary("%", whole, literal(count))
    return binary("+", cast(rest, I32), literal(low)) if low else rest


def binary(operator: str, a: Value, b: Value) -> Value:
    if operator in ("<<", ">>"):
        return _shift(operator, a, b)
    type = common(a.type, b.type)
    if type.is_float:
        return _float_binary(operator, cast(a, type), cast(b, type))
    # The conversions stay implicit.
    a, b = (bounded(each.text, type, each.low, each.high) for each in (a, b))
    if operator in "/%":
        return _divide(operator, a, b)
    text = f"({a} {operator} {b})"
    if operator in "&|^":
        natural = [each.high for each in (a, b) if each.low >= 0]
        if operator == "&" and natural:
            return Value(text, type, 0, min(natural))
        if len(natural) == 2:
            return Value(text, type, 0, (1 << max(natural).bit_length()) - 1)
        return anything(text, type)
    pairs = [(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    ends = [{"+": x + y, "-": x - y, "*": x * y}[operator] for x, y in pairs]
    if type.is_signed and not (type.low <= min(ends) and max(ends) <= type.high):
        return anything(f"({type})(({unsigned(type)}){a} {operator} {b})", type)
    return bounded(text, type, min(ends), max(ends))


def select(condition: str, a: Value, b: Value) -> Value:
    type = common(a.type, b.type)
    a, b = cast(a, type), cast(b, type)
    text = f"({condition} ? {a} : {b})"
    return Value(text, type, min(a.low, b.low), max(a.high, b.high), a.is_short and b.is_short)


def extreme(name: str, a: Value, b: Value) -> Value:
    """`name` is `min` or `max`."""
    type = common(a.type, b.type)
    a, b = cast(a, type), cast(b, type)
    if type.is_float:
        text = f"{type.function('f' + name)}({a}, {b})"
        return Value(text, type, is_short=a.is_short and b.is_short)
    choose = min if name == "min" else max
    return Value(f"{name}({a}, {b})", type, choose(a.low, b.low), choose(a.high, b.high))


def _divide(operator: str, a: Value, b: Value) -> Value:
    if b.low <= 0 <= b.high:
        b = bounded(f"({b} == 0 ? 1 : {b})", b.type, b.low, max(b.high, 1))
    if b.low <= -1 <= b.high and a.low == a.type.low:
        a = Value(f"({a} | 1)", a.type, a.low + 1, a.high | 1)
    text = f"({a} {operator} {b})"
    if operator == "%":
        most = max(abs(b.low), abs(b.high)) - 1
        return Value(text, a.type, max(min(a.low, 0), -most), min(max(a.high, 0), most))
    if a.low >= 0 and b.low > 0:
        return Value(text, a.type, a.low // b.high, a.high // b.low)
    most = max(abs(a.low), abs(a.high))
    return bounded(text, a.type, -most if a.type.is_signed else 0, most)


def _shift(operator: str, a: Value, b: Value) -> Value:
    type = promoted(a.type)
    b = confine(b, 0, type.bits - 1)
    if operator == ">>":
        ends = [x >> y for x in (a.low, a.high) for y in (b.low, b.high)]
        return Value(f"({a} >> {b})", type, min(ends), max(ends))
    if a.low >= 0 and a.high << b.high <= type.high:
        return Value(f"({a} << {b})", type, a.low << b.low, a.high << b.high)
    return anything(f"({type})(({unsigned(type)}){a} << {b})", type)


def _float_binary(operator: str, a: Value, b: Value) -> Value:
    type = a.type
    if operator == "*" and not (a.is_short and b.is_short):
        return Value(f"__{type.name[0]}mul_rn({a}, {b})", type)
    if operator == "/":
        # The sign of a zero is not always defined, and must not become that of an infinity.
        return Value(f"({a} / ({type.function('fabs')}({b}) + 1))", type)
    return Value(f"({a} {operator} {b})", type)
