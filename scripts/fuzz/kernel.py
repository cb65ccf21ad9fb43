"""The text of one kernel, with the buffers and the launch that go with it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .choices import Choices
from .scalars import F16, I32, Scalar, Value, literal

# Every name at file scope ends in this, which becomes the kernel's number in its program.
NUMBER = "@"
# So that a float's mantissa is short.
FLOAT_DATA_LIMIT = 1023


@dataclass(frozen=True)
class Buffer:
    name: str
    count: int
    # What an element holds before the kernel runs.
    element: Value

    def __str__(self) -> str:
        return self.name

    def at(self, index: object) -> Value:
        return self.element.named(f"{self.name}[{index}]")


class Kernel:
    def __init__(self, choices: Choices):
        self.choices = choices
        self.grid = [1, 1, 1]
        self.block = [1, 1, 1]
        self.shared_bytes = 0
        # Declarations before the kernel.
        self.prelude: list[str] = []
        self._parameters: list[tuple[str, str]] = []
        self._allocations: list[str] = []
        self._lines: list[str] = []
        self._depth = 1
        self._names: Counter[str] = Counter()
        self._restricts = choices.chance(0.25)
        self._is_pooled = choices.chance(0.15)
        self._skews = choices.chance(0.15)
        # The runtime folds the values of most sizes into the code, but knows nothing of those
        # that follow the `Padding`.
        self._hides_sizes = choices.chance(0.3)
        self._hidden_sizes: list[tuple[str, str]] = []

    def name(self, stem: str) -> str:
        self._names[stem] += 1
        return f"{stem}{self._names[stem] - 1}"

    def line(self, text: str) -> None:
        self._lines.append("  " * self._depth + text)

    @contextmanager
    def braces(self, head: str = "", tail: str = "") -> Iterator[None]:
        self.line(f"{head} {{".lstrip())
        self._depth += 1
        yield
        self._depth -= 1
        self.line(f"}} {tail}".rstrip())

    @contextmanager
    def function(self, head: str) -> Iterator[None]:
        """Sends the lines to a function before the kernel."""
        lines, depth = self._lines, self._depth
        self._lines, self._depth = [], 0
        with self.braces(head):
            yield
        self.prelude += self._lines
        self._lines, self._depth = lines, depth

    def let(self, stem: str, value: Value) -> Value:
        name = self.name(stem)
        self.line(f"{value.type} {name} = {value};")
        return value.named(name)

    def size(self, stem: str, number: int, type: Scalar = I32) -> Value:
        """A number that the kernel gets as an argument or, less often, as a constant."""
        value = literal(number, type)
        if self.choices.chance(0.25):
            return value
        name = self.name(stem)
        parameters = self._hidden_sizes if self._hides_sizes else self._parameters
        parameters.append((f"{value.type} {name}", value.text))
        return value.named(name)

    def input(
        self, type: Scalar, count: int, limits: tuple[int, int] | None = None, lanes: int = 1
    ) -> Buffer:
        """Holds whole numbers within `limits`, if given. It is aligned for vectors of `lanes`."""
        return self._buffer("in", f"const {type}", type, count, limits, lanes, self._restricts)

    def output(
        self,
        type: Scalar,
        count: int,
        limits: tuple[int, int] | None = None,
        lanes: int = 1,
        is_aliased: bool = False,
        is_unordered: bool = False,
    ) -> Buffer:
        restricts = self._restricts and not is_aliased
        return self._buffer("out", type.name, type, count, limits, lanes, restricts, is_unordered)

    def alias(self, buffer: Buffer, offset: int = 0) -> Buffer:
        """Another parameter, which points into an output that was made with `is_aliased`."""
        name = self.name("alias")
        self._parameters.append((f"{buffer.element.type} *{name}", f"{buffer} + {offset}"))
        return Buffer(name, buffer.count - offset, buffer.element)

    def text(self) -> str:
        padding = [("Padding", "Padding{}")] * bool(self._hidden_sizes)
        parameters = self._parameters + padding + self._hidden_sizes
        declarations = ", ".join(declaration for declaration, _ in parameters)
        shapes = [f"dim3({x}, {y}, {z})" for x, y, z in (self.grid, self.block)]
        arguments = [*shapes, str(self.shared_bytes), *(each for _, each in parameters)]
        return "\n".join(
            [
                *self.prelude,
                f"__global__ void kernel{NUMBER}({declarations}) {{",
                *self._lines,
                "}",
                f"CASE({NUMBER}) {{",
                *self._allocations,
                f"  LAUNCH(kernel{NUMBER}, {', '.join(arguments)});",
                "}\n",
            ]
        )

    def _buffer(
        self,
        stem: str,
        pointee: str,
        type: Scalar,
        count: int,
        limits: tuple[int, int] | None,
        lanes: int,
        restricts: bool,
        is_unordered: bool = False,
    ) -> Buffer:
        name = self.name(stem)
        is_scaled = type.is_float and type != F16 and not limits
        if type.is_float:
            limits = limits or (-FLOAT_DATA_LIMIT, FLOAT_DATA_LIMIT)
        low, high = limits or (type.low, type.high)
        low, high = max(low, type.low), min(high, type.high)
        flags = {
            "Float": type.is_float,
            "Scaled": is_scaled,
            "AnyBits": not limits,
            "Pooled": self._is_pooled,
            "Skewed": self._skews and lanes == 1,
            "Unordered": is_unordered,
        }
        words = " | ".join(flag for flag, is_set in flags.items() if is_set) or "0"
        data = f"{words}, {low}, {high}" if limits else words
        self._allocations.append(
            f"  auto *{name} = ({type} *)allocate({count}, {type.bits // 8}, {data});"
        )
        self._parameters.append((f"{pointee} *{'__restrict__ ' * restricts}{name}", name))
        return Buffer(name, count, Value("", type, low, high, is_short=type.is_float))
