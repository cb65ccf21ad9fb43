"""Atomic updates whose final result does not depend on their order."""

from dataclasses import dataclass

from .choices import Choices
from .expressions import Expressions
from .kernel import Kernel
from .scalars import F32, F64, I32, I64, U32, U64, Scalar, cast


@dataclass(frozen=True)
class Update:
    """One kind of update. Different kinds do not commute, so a location takes only one."""

    function: str
    type: Scalar

    @property
    def limits(self) -> tuple[int, int] | None:
        """Of the location's first value."""
        return (-8, 8) if self.type.is_float else None

    def emit(self, kernel: Kernel, expressions: Expressions, address: str) -> None:
        # Floats are small whole numbers, whose sums are exact.
        if self.type.is_float:
            operand = cast(expressions.within(-3, 4, 2), self.type)
        else:
            operand = expressions.of(self.type, 2)
        if self.function in ("atomicInc", "atomicDec"):
            kernel.line(f"{self.function}({address}, 1000u);")
        elif self.function == "atomicCAS":
            with kernel.braces():
                kernel.line(f"{self.type} *at = {address}, add = {operand}, seen = 0, assumed;")
                with kernel.braces("do", "while (seen != assumed);"):
                    kernel.line("assumed = seen;")
                    kernel.line("seen = atomicCAS(at, assumed, assumed + add);")
        else:
            kernel.line(f"{self.function}({address}, {operand});")


UPDATES = [
    *((Update("atomicAdd", type), 3) for type in (I32, U32, F32)),
    *((Update("atomicAdd", type), 1) for type in (U64, F64)),
    *((Update(f"atomic{name}", t), 0.5) for name in ("Min", "Max") for t in (I32, U32, I64, U64)),
    *((Update(f"atomic{name}", t), 0.4) for name in ("Xor", "Or", "And") for t in (U32, U64)),
    *((Update(f"atomic{name}", U32), 0.4) for name in ("Sub", "Inc", "Dec", "CAS")),
]
# Each of these may retry once for every other thread, on some back end.
RETRYING = ("atomicCAS", "atomicInc", "atomicDec")


def choose_update(choices: Choices, may_retry: bool = True) -> Update:
    return choices.weighted(
        [(each, weight * (may_retry or each.function not in RETRYING)) for each, weight in UPDATES]
    )
