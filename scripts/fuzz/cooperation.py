"""Statements in which threads work together: barriers, arrays of a block, and warp operations.

Between two barriers a block's array is in one mode: each thread has a cell of its own, or all only
read, or all make one kind of atomic update. So there are no races.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .atomics import Update, choose_update
from .expressions import Level
from .scalars import F32, F64, I32, I64, SCALARS, U32, U64, Value, anything, cast
from .statements import Place, Statements

WARP_SIZE = 32
ALL_LANES = "0xffffffffu"


@dataclass(frozen=True)
class Mode:
    # The index of the thread's own cell, if it has one.
    own: str | None = None
    # Which threads' cells it may read: the block's or the warp's.
    reads: Level | None = None
    update: Update | None = None


class BlockArray:
    """One element for each thread, in shared memory or in the block's part of a buffer."""

    def __init__(self, statements: Statements, threads: int, blocks: int):
        self.statements = statements
        self.threads = threads
        kernel, choices = statements.kernel, statements.choices
        self.update = choose_update(choices) if choices.chance(0.3) else None
        # Floats that are not whole would add up differently in another order.
        if self.update and self.update.type.is_float:
            self.update = Update("atomicAdd", U32)
        self.type = self.update.type if self.update else choices.weighted(SCALARS)
        self.name = kernel.name("cells")
        home = choices.weighted([("static", 5), ("dynamic", 1.5), ("global", 1.5)])
        if home == "static":
            qualifier = "volatile " * (not self.update and choices.chance(0.15))
            kernel.line(f"{qualifier}__shared__ {self.type} {self.name}[{threads}];")
        elif home == "dynamic":
            kernel.line("extern __shared__ double dynamicShared[];")
            start = f"dynamicShared + {kernel.shared_bytes // 8}"
            kernel.line(f"{self.type} *{self.name} = ({self.type} *)({start});")
            kernel.shared_bytes += threads * 8
        else:
            buffer = kernel.output(self.type, threads * blocks, is_aliased=True)
            kernel.line(f"{self.type} *{self.name} = {buffer} + block * {threads};")
        kernel.line(f"{self.name}[thread] = {statements.expressions.of(self.type, 1)};")
        self.mode = Mode(own="thread")
        statements.expressions.add_load(self.load)
        statements.forms += [
            (self._write, lambda _: 3 * (self.mode.reads is None)),
            (self._block_phase, lambda place: 4 * (place.level == Level.BLOCK and place.depth < 3)),
            (self._leave, lambda place: 8 * self._may_leave(place)),
            (self._warp_phase, lambda place: 2 * self._warp_is_together(place)),
        ]

    def load(self, depth: int, level: Level) -> Value:
        expressions = self.statements.expressions
        index = self.mode.own
        if self.mode.update:
            return expressions.of(self.type, -1)
        if self.mode.reads == Level.BLOCK:
            index = expressions.within(0, self.threads - 1, depth + 1).text
        elif self.mode.reads == Level.WARP:
            lane = expressions.within(0, WARP_SIZE - 1, depth + 1)
            index = f"min(warp * 32 + (int){lane}, {self.threads - 1})"
        return anything(f"{self.name}[{index}]", self.type)

    def _warp_is_together(self, place: Place) -> bool:
        is_whole = place.level <= Level.WARP and place.members is not None
        return is_whole and self.mode.own == "thread" and place.depth < 3

    def _may_leave(self, place: Place) -> bool:
        may_return = ("return;", Level.THREAD) in place.jumps
        return may_return and self.mode.reads is None and place.level == Level.BLOCK

    def _leave(self) -> None:
        """Some threads write and end, and the others meet at a barrier."""
        statements = self.statements
        test = statements.expressions.condition(1)
        if statements.choices.chance(0.5):
            test += (
                f" {statements.choices.pick(['&&', '||'])} {statements.expressions.condition(0)}"
            )
        with statements.kernel.braces(f"if ({test})"):
            self._write()
            statements.kernel.line("return;")
        if statements.place.depth < 3 and statements.choices.chance(0.7):
            self._block_phase()

    def _write(self) -> None:
        kernel, expressions = self.statements.kernel, self.statements.expressions
        if self.mode.update:
            index = expressions.within(0, min(self.threads, 8) - 1, 1)
            self.mode.update.emit(kernel, expressions, f"&{self.name}[{index}]")
        else:
            kernel.line(f"{self.name}[{self.mode.own}] = {expressions.of(self.type, 2)};")

    def _block_phase(self) -> None:
        modes = [
            (Mode(reads=Level.BLOCK), 5),
            (Mode(own=f"{self.threads - 1} - thread"), 1),
            (Mode(own=f"(thread + 33) % {self.threads}"), 1),
            (Mode(update=self.update), 6 * bool(self.update)),
        ]
        self._phase("__syncthreads();", self.statements.choices.weighted(modes))

    def _warp_phase(self) -> None:
        self._phase(f"__syncwarp({self.statements.place.members});", Mode(reads=Level.WARP))

    def _phase(self, barrier: str, mode: Mode) -> None:
        statements = self.statements
        place = statements.place.under(Level.BLOCK)
        # Only a thread that ends may miss the second barrier.
        place = replace(place, jumps=tuple(jump for jump in place.jumps if jump[0] == "return;"))
        outer, self.mode = self.mode, mode
        statements.kernel.line(barrier)
        with statements.at(place):
            if mode.reads is None:
                self._write()
            else:
                statements.assign(lambda _: self.load(0, Level.THREAD))
            statements.emit(0, 2)
        statements.kernel.line(barrier)
        self.mode = outer


def add_barriers(statements: Statements) -> None:
    def vote() -> None:
        name = statements.choices.pick(["count", "or", "and"])
        call = f"__syncthreads_{name}({statements.expressions.condition(1)})"
        votes = statements.kernel.let("votes", Value(call, I32, 0, 1024))
        if name != "count":
            votes = Value(f"(int)({votes} != 0)", I32, 0, 1)
        statements.assign(lambda _: votes, Level.BLOCK)

    statements.forms.append((vote, lambda place: 0.7 * (place.level == Level.BLOCK)))


class WarpOperations:
    def __init__(self, statements: Statements):
        self.statements = statements
        self.kernel = statements.kernel
        self.choices = statements.choices
        self.expressions = statements.expressions

        def together(weight: float, max_depth: int = 99) -> Callable[[Place], float]:
            return lambda place: weight * (place.members is not None and place.depth <= max_depth)

        statements.forms += [
            (self._shuffle, together(5)),
            (self._vote, together(3)),
            (self._subgroup, together(2, 2)),
            (self._voted_loop, together(0.7, 1)),
            (self._both_sides, together(0.3, 2)),
        ]

    def _keep(self, call: str, result: Value) -> None:
        named = self.kernel.let("got", result.named(call))
        self.statements.assign(lambda _: named)

    def _shuffle(self) -> None:
        choices, expressions = self.choices, self.expressions
        members = self.statements.place.members
        type = choices.weighted([(I32, 3), (F32, 3), (U32, 1), (U64, 1), (I64, 0.5), (F64, 0.5)])
        value = expressions.of(type, 1)
        kind = choices.pick(["", "_down", "_up", "_xor"])
        if choices.chance(0.4):
            operand = cast(expressions.within(0, WARP_SIZE - 1, 1), I32).text
        else:
            operand = str(choices.pick([1, 0, 2, 3, 4, 8, 16, 31]))
        if members == ALL_LANES:
            width = choices.weighted([(32, 6), (16, 1), (8, 1), (2, 0.5)])
            call = f"__shfl{kind}_sync({members}, {value}, {operand}, {width})"
            return self._keep(call, anything("", type))
        # What comes from a lane outside the mask is undefined.
        operand = self.kernel.let("by", anything(operand, I32)).text
        call = f"__shfl{kind}_sync({members}, {value}, {operand})"
        got = self.kernel.let("got", anything(call, type))
        source = {"": "", "_down": "lane + ", "_up": "lane - ", "_xor": "lane ^ "}[kind] + operand
        is_member = f"(unsigned)({source}) < 32 && ({members} >> ({source}) & 1)"
        return self.statements.assign(lambda _: got.named(f"({is_member} ? {got} : 1)"))

    def _vote(self) -> None:
        members, choices = self.statements.place.members, self.choices
        kind = choices.weighted(
            [("ballot", 4), ("any", 2), ("all", 2), ("reduce", 1), ("match", 0.2)]
        )
        if kind == "reduce":
            name, type = choices.pick([("add", U32), ("min", I32), ("max", U32), ("xor", U32)])
            call = f"__reduce_{name}_sync({members}, {self.expressions.of(type, 1)})"
            self._keep(call, anything("", type))
        elif kind == "match":
            key = cast(self.expressions.within(0, 3, 1), I32)
            self._keep(f"__match_any_sync({members}, {key})", anything("", U32))
        else:
            call = f"__{kind}_sync({members}, {self.expressions.condition(1)})"
            self._keep(call if kind == "ballot" else f"{call} != 0", anything("", U32))

    def _subgroup(self) -> None:
        """A divergent branch whose sides know their lanes."""
        kernel, place = self.kernel, self.statements.place
        taken, mask = kernel.name("taken"), kernel.name("mask")
        kernel.line(f"bool {taken} = {self.expressions.condition(1)};")
        kernel.line(f"unsigned {mask} = __ballot_sync({place.members}, {taken});")
        inner = replace(place.under(Level.THREAD), jumps=())
        self.statements.body(f"if ({taken})", replace(inner, members=mask))
        if self.choices.chance(0.4):
            self.statements.body("else", replace(inner, members=f"({place.members} & ~{mask})"))

    def _voted_loop(self) -> None:
        place, name = self.statements.place, self.kernel.name("i")
        test = f"__any_sync({place.members}, {name} < {self.expressions.within(0, 4, 1)})"
        inner = replace(place.under(Level.WARP), trips=place.trips * 4)
        self.statements.body(f"for (int {name} = 0; {test}; ++{name})", inner)

    def _both_sides(self) -> None:
        """Lanes on the two sides of a branch meet at a shuffle."""
        place = self.statements.place
        inner = replace(place.under(Level.THREAD), jumps=())
        for head in (f"if ({self.expressions.condition(1)})", "else"):
            with self.kernel.braces(head), self.statements.at(inner):
                self.statements.emit(0, 1)
                value = self.expressions.of(I32, 1)
                call = f"__shfl_sync({place.members}, {value}, __ffs({place.members}) - 1)"
                self._keep(call, anything("", I32))
