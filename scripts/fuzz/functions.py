"""Device functions, which may be recursive or called through a pointer, and calls of them."""

from .expressions import Level
from .kernel import NUMBER
from .scalars import SCALARS, anything, cast
from .statements import Place, Statements


class Functions:
    """One or two of a type: they take a struct and a reference, and return a struct or a scalar."""

    def __init__(self, caller: Statements):
        self.caller = caller
        self.kernel = caller.kernel
        self.choices = choices = caller.choices
        self.first, self.second, self.changed = (choices.weighted(SCALARS) for _ in range(3))
        self.pair = f"{self.kernel.name('Pair')}_{NUMBER}"
        self.kernel.prelude.append(f"struct {self.pair} {{ {self.first} a; {self.second} b; }};")
        self.returns_pair = choices.chance(0.3)
        count = 1 + choices.chance(0.25)
        self.names = [self._define() for _ in choices.several("function", count, count, least=1)]
        passed = self.kernel.let("passed", cast(caller.expressions.integer(0), self.changed))
        # The variable that calls change.
        self.passed = caller.expressions.add(anything(passed.text, self.changed))
        caller.forms.append((self._call_any, lambda _: 2))

    def _define(self) -> str:
        kernel, choices = self.kernel, self.choices
        name = f"{kernel.name('function')}_{NUMBER}"
        inlining = choices.pick(["", "__noinline__ ", "__forceinline__ "])
        result, returned = (self.pair, "pair") if self.returns_pair else (self.first, "pair.a")
        parameters = f"{self.pair} pair, {self.changed} &c, int levels"
        with kernel.function(f"__device__ {inlining}{result} {name}({parameters})"):
            jumps = ((f"return {returned};", Level.THREAD),)
            body = Statements(kernel, Place(jumps=jumps, depth=2, trips=20))
            for text, type in (
                ("pair.a", self.first),
                ("pair.b", self.second),
                ("c", self.changed),
            ):
                body.declare(anything(text, type), Level.THREAD)
            body.emit()
            if not inlining and choices.chance(0.4):
                with kernel.braces(f"if (levels > 0 && {body.expressions.condition(0)})"):
                    self._call(body, name, "c, levels - 1")
            kernel.line(f"return {returned};")
        return name

    def _call_any(self) -> None:
        callee = self.names[0]
        if len(self.names) > 1:
            callee, test = self.kernel.name("callee"), self.caller.expressions.condition(0)
            self.kernel.line(f"auto {callee} = {test} ? &{self.names[0]} : &{self.names[1]};")
        self._call(self.caller, callee, f"{self.passed}, 3")

    def _call(self, statements: Statements, callee: str, rest: str) -> None:
        a, b = (statements.expressions.of(type, 1) for type in (self.first, self.second))
        name = self.kernel.name("returned")
        self.kernel.line(f"auto {name} = {callee}({self.pair}{{{a}, {b}}}, {rest});")
        if self.returns_pair:
            statements.assign(lambda _: anything(f"{name}.b", self.second))
        statements.assign(lambda _: anything(name + ".a" * self.returns_pair, self.first))
