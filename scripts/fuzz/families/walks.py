"""Kernels in which each thread walks a row or a column of its own, once or several times."""

from collections.abc import Callable

from ..expressions import Expressions
from ..kernel import Kernel
from ..scalars import F32, F64, I16, I32, I64, U8, U32, Value, anything, promoted
from .domains import Domain

ELEMENTS = [(F32, 10), (I32, 3), (F64, 1.5), (U32, 1), (U8, 1), (I16, 0.5), (I64, 0.5)]
LENGTHS = [32, 7, 33, 48, 64, 100, 128, 200, 256, 300, 520]
MAX_ELEMENTS = 300_000

# Writes what a trip does, given its position in the row and the index of its element.
Step = Callable[[str, str], str]


def write_walk(kernel: Kernel) -> None:
    length = kernel.choices.pick(LENGTHS)
    domain = Domain(kernel, False, min(MAX_ELEMENTS // length, 2500))
    with domain.body() as expressions:
        Walk(kernel, domain, expressions, length).write()


class Walk:
    def __init__(self, kernel: Kernel, domain: Domain, expressions: Expressions, length: int):
        self.kernel = kernel
        self.choices = choices = kernel.choices
        self.domain = domain
        self.expressions = expressions
        self.steps = length
        self.length = kernel.size("length", length)
        self.type = choices.weighted(ELEMENTS)
        self.total = promoted(self.type)
        self.limits = None if self.type.is_float else (-100, 100)
        padding = choices.weighted([(0, 5), (1, 1), (4, 1)])
        pitch = f"({self.length} + {padding})" if padding else self.length.text
        self.is_row = choices.chance(0.7)
        self.first, self.stride = (f"x * {pitch}", "1") if self.is_row else ("x", domain.width.text)
        self.count = (domain.points + 2) * (length + padding + 2)
        self.data = kernel.input(self.type, self.count, self.limits)
        # Those of the passes before the one being written.
        self.earlier: list[Value] = []
        self.results: list[Value] = []

    def write(self) -> None:
        steps: list[tuple[Callable[[], Step], float]] = [
            (self._sum, 8),
            (self._extreme, 4),
            (self._position, 1.5),
            (self._scan, 2),
            (self._rewrite, 3),
            (self._sum_in_memory, 1.5),
            (self._recur, 1),
        ]
        for _ in self.choices.several("pass", 1, 2 + self.choices.chance(0.2), least=1):
            self.earlier = list(self.results)
            self._loop([self.choices.weighted(steps)() for _ in self.choices.several("step", 1, 2)])
        for result in self.results:
            self.kernel.line(
                f"{self.kernel.output(result.type, self.domain.points)}[x] = {result};"
            )

    def _at(self, k: str) -> str:
        return f"{self.first} + {k}" if self.is_row else f"({k}) * {self.stride} + x"

    def _loop(self, steps: list[Step]) -> None:
        kernel, choices, n = self.kernel, self.choices, self.length

        def trip(k: str, at: str | None = None) -> None:
            for step in steps:
                kernel.line(step(k, at or self._at(k)))

        form = choices.weighted([("plain", 10), ("offset", 2), ("unrolled", 1.5), ("loaded", 1.5)])
        if form == "offset":
            with kernel.braces(
                f"for (int k = 0, at = {self.first}; k < {n}; ++k, at += {self.stride})"
            ):
                trip("k", "at")
        elif form == "unrolled":
            ways = choices.pick([2, 4, 3])
            parts = list(range(ways))[:: choices.weighted([(1, 5), (-1, 1)])]
            with kernel.braces(f"for (int k = 0; k + {ways} <= {n}; k += {ways})"):
                for part in parts:
                    trip(f"(k + {part})")
        elif form == "loaded":
            starts = kernel.input(I32, self.domain.points, (0, 5))
            ends = kernel.input(I32, self.domain.points, (0, self.steps))
            with kernel.braces(f"for (int k = {starts}[x]; k < {ends}[x]; ++k)"):
                trip("k")
        else:
            ranges = [
                (f"int k = 0; k < {n}; ++k", 14),
                (f"unsigned k = 0; k < {n}; ++k", 1),
                (f"long long k = 0; k != {n}; ++k", 1),
                (f"int k = 1; k < {n} - 1; ++k", 2),
                (f"int k = {n} - 1; k >= 0; --k", 1.5),
                (f"int k = 0; k < {n}; k += 2", 1),
                (f"int k = 0; k <= x % {n}; ++k", 1),
                (f"int k = x % 4; k < {n}; k += 4", 1),
            ]
            if self.is_row and choices.chance(0.15):
                with kernel.braces(f"for (int at = {self.first}; at < {self.first} + {n}; ++at)"):
                    return trip(f"(int)(at - {self.first})", "at")
            with kernel.braces(f"for ({choices.weighted(ranges)})"):
                trip("k")
                if choices.chance(0.07):
                    kernel.line(f"if ({self.data}[{self._at('k')}] > 90) break;")
        return None

    def _carry(self, stem: str, first: object, type: object = None) -> str:
        name = self.kernel.name(stem)
        self.kernel.line(f"{type or self.total} {name} = {first};")
        self.results.append(anything(name, I32 if type else self.total))
        return name

    def _term(self) -> Step:
        """Its value is small enough for a whole row's integers to add up."""
        data, choices = self.data, self.choices
        other = self.kernel.input(self.type, self.count, self.limits)
        earlier = choices.pick(self.earlier) if self.earlier else "1"
        shifted = f"({{0}} - {earlier})" if self.type.is_float else f"({{0}} + ({earlier} & 7))"
        forms = [
            ("{0}", 8),
            (f"{{0}} * {other}[{{1}}]", 3),
            (f"{{0}} * {other}[{{2}}]", 2),
            ("{0} * {0}", 1.5),
            (f"({{0}} - {data}[{{2}} + {self.stride}])", 1),
            ("({0} > 0 ? {0} : 0)", 1),
            (f"{other}[{{1}}]", 0.7),
            (f"{other}[x]", 0.7),
            ("{1}", 0.5),
            ("3", 0.7),
            (shifted, 5 * bool(self.earlier)),
        ]
        form = choices.weighted(forms)
        return lambda k, at: f"({self.total})({form.format(f'{data}[{at}]', k, at)})"

    def _guard(self) -> Step:
        guards = [("", 12), ("if ({1} % 3) ", 1), ("if ({0} > 0) ", 1), ("if ({1} < x) ", 1)]
        form = self.choices.weighted(guards)
        return lambda k, at: form.format(f"{self.data}[{at}]", k)

    def _sum(self) -> Step:
        name, term, guard = (
            self._carry("sum", self.choices.pick([0, 0, 5])),
            self._term(),
            self._guard(),
        )
        operators = [("+=", 8), ("-=", 1), *((op, 1 - self.type.is_float) for op in ("^=", "|="))]
        operator = self.choices.weighted(operators)
        return lambda k, at: f"{guard(k, at)}{name} {operator} {term(k, at)};"

    def _extreme(self) -> Step:
        name = self._carry("best", self.choices.pick([f"{self.data}[{self.first}]", 0, 50]))
        term, guard = self._term(), self._guard()
        form = self.choices.pick(
            [
                "{0} = max({0}, {1});",
                "{0} = min({1}, {0});",
                "{0} = {1} > {0} ? {1} : {0};",
                "if ({1} < {0}) {0} = {1};",
            ]
        )
        return lambda k, at: guard(k, at) + form.format(name, term(k, at))

    def _position(self) -> Step:
        best = self._carry("best", self.choices.pick([f"{self.data}[{self.first}]", 0, 1000]))
        where = self._carry("where", self.choices.pick([0, -1]), I32)
        # Few different values, so that there are ties.
        data = self.kernel.input(self.type, self.count, (0, 20))
        test = self.choices.pick([">", "<", ">=", "<="])
        return lambda k, at: (
            f"if ({data}[{at}] {test} {best}) {{ {best} = {data}[{at}]; {where} = {k}; }}"
        )

    def _scan(self) -> Step:
        name, term = self._carry("running", 0), self._term()
        out = self.kernel.output(self.total, self.count)
        advance = self.choices.pick(["{0} += {1};", "{0} = max({0}, {1});"])
        order = self.choices.pick([1, -1])
        return lambda k, at: " ".join(
            [advance.format(name, term(k, at)), f"{out}[{at}] = {name};"][::order]
        )

    def _rewrite(self) -> Step:
        """Stores a row, which may depend on what the trip before stored."""
        term, guard = self._term(), self._guard()
        is_aliased = self.choices.chance(0.2)
        out = self.kernel.output(self.total, self.count, self.limits, is_aliased=is_aliased)
        source = self.kernel.alias(out) if is_aliased else out
        forms = [
            ("", 5),
            (f" + {source}[{{1}}]", 2),
            (f" + ({{0}} > 0 ? {source}[{{1}} - {self.stride}] : 0)", 1),
            (f" + ({{0}} + 2 < {self.length} ? {source}[{{1}} + 2 * {self.stride}] : 0)", 1),
        ]
        extra = self.choices.weighted(forms)
        return lambda k, at: f"{guard(k, at)}{out}[{at}] = {term(k, at)}{extra.format(k, at)};"

    def _sum_in_memory(self) -> Step:
        term, guard = self._term(), self._guard()
        is_aliased = self.choices.chance(0.3)
        out = self.kernel.output(self.total, self.domain.points, self.limits, is_aliased=is_aliased)
        peek = f" + ({self.kernel.alias(out)}[x] > 0)" if is_aliased else ""
        return lambda k, at: f"{guard(k, at)}{out}[x] += {term(k, at)}{peek};"

    def _recur(self) -> Step:
        name, term = self._carry("state", 1), self._term()
        return lambda k, at: f"{name} = {name} / 2 + {term(k, at)};"
