"""Kernels in which a block stages data in shared memory, and each thread sweeps over it with many
sums, as in an n-body simulation or a product that is blocked for registers."""

from ..expressions import Expressions
from ..kernel import Kernel
from ..scalars import F32, F64, I32, U32, Value


def write_sweep(kernel: Kernel) -> None:
    choices = kernel.choices
    threads, blocks = choices.pick([128, 256, 64, 512, 160]), choices.between(1, 3)
    kernel.block, kernel.grid = [threads, 1, 1], [blocks, 1, 1]
    type = choices.weighted([(F32, 6), (U32, 2), (F64, 1)])
    data = kernel.input(type, threads * (blocks + 6))
    tiles = kernel.size("tiles", choices.between(1, 3))
    kernel.line(f"__shared__ {type} near[{threads}], far[{2 * threads}];")
    kernel.line(f"int t = threadIdx.x, id = blockIdx.x * {threads} + t;")
    expressions = Expressions(choices)
    own = expressions.add(kernel.let("own", data.at("id")))
    count = choices.pick([1, 3, 4, 9, 20])
    sums = [f"sums[{index}]" for index in range(count)]
    kernel.line(f"{type} sums[{count}] = {{}};")

    with kernel.braces(f"for (int tile = 0; tile < {tiles}; ++tile)"):
        kernel.line(f"near[t] = {data}[tile * {threads} + t];")
        for half in range(2):
            kernel.line(f"far[2 * t + {half}] = {data}[(tile + {half + 1}) * {threads} + t];")
        kernel.line("__syncthreads();")
        trips = kernel.size("trips", choices.pick([16, 32, 9, 64]))
        with kernel.braces(f"for (int k = 0; k < {trips}; ++k)"), expressions.scope():
            expressions.add(Value("k", I32, 0, trips.high - 1))
            reads = [
                "near[k]",
                "far[k + t]",
                "far[2 * k + 1]",
                f"near[(t + k) % {threads}]",
                "near[t % 16 + k / 2]",
                "far[t / 16 * 4 + k]",
                "far[t ^ k]",
            ]
            factors = [own]
            for _ in choices.several("read", 1, 4):
                factors.append(kernel.let("a", own.named(choices.pick(reads))))
                expressions.add(factors[-1])
            for name in sums:
                with choices.part("step"):
                    a, b = choices.pick(factors), choices.pick(factors)
                    steps = [
                        (f"{name} += {a} * {b};", 12),
                        (f"{name} = max({name}, {a});", 1),
                        (f"{name} += {choices.pick(sums)} - {a};", 1),
                        (f"{name} += {expressions.of(type, 2)};", 1.5),
                        (f"if ({expressions.condition(0)}) {name} -= {a};", 1),
                    ]
                    kernel.line(choices.weighted(steps))
        kernel.line("__syncthreads();")

    out = kernel.output(type, threads * blocks * count)
    for index, name in enumerate(sums):
        kernel.line(f"{out}[id * {count} + {index}] = {name};")
