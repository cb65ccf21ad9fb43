# RUN: %{trace} %s 0 24
"""Random shape ops, reductions and control flow. The arguments are a range of seeds."""

import itertools
import math
import random
import sys

from tracer import TARGETS, Kernel, run


class Generator:
    def __init__(self, seed):
        self.k, self.seeds = Kernel(), random.Random(seed)
        self.bits = self.seeds.randint(3, 9)

    def shape(self, choices, bits):
        cuts = sorted(choices.randint(0, bits) for _ in range(choices.randint(0, 2)))
        return [2 ** (high - low) for low, high in itertools.pairwise([0, *cuts, bits])]

    def step(self, choices, pool, depth):
        """A new value with as many elements as those in the pool."""
        k = self.k
        shape = self.shape(choices, self.bits)
        x, y = (k.reshape(choices.choice(pool), *shape) for _ in range(2))
        axis = choices.randrange(len(shape))
        match choices.randrange(12 if depth < 2 else 9):
            case 0:
                return k.op(choices.choice(["addi", "subi", "muli", "xori", "ori"]), x, y)
            case 1:
                name = choices.choice(
                    ["andi", "xori", "ori", "shrsi", "shli", "divsi", "remsi", "remui"]
                )
                return k.op(
                    name, k.op("addi", x, choices.choice([0, -64, 3])), choices.choice([1, 4, 16])
                )
            case 2:
                return k.trans(x, *choices.sample(range(len(shape)), len(shape)))
            case 3:
                return k.select(k.trans(k.less(x, y), *range(len(shape))), x, k.op("divsi", y, 3))
            case 4:
                total = k.reduce(choices.choice(["addi", "maxsi", "xori"]), x, axis)
                kept = [1 if i == axis else size for i, size in enumerate(shape)]
                return k.op("addi", y, k.reshape(total, *kept) if total.shape else total)
            case 5:
                return k.scan("addi", x, axis, reverse=choices.random() < 0.3)
            case 6:
                return k.gather(x, k.op("andi", y, shape[axis] - 1), axis)
            case 7:
                left, right = k.split(k.reshape(x, math.prod(shape) // 2, 2))
                return k.trans(k.join(k.op("divsi", right, 5), left), *choices.sample([0, 1], 2))
            case 8:
                return k.load(self.table, k.op("andi", x, 255), k.less(x, y))
            case kind:
                return self.control(kind, choices, pool, depth + 1)

    def control(self, kind, choices, pool, depth):
        k = self.k
        carried = [k.reshape(choices.choice(pool), 2**self.bits) for _ in range(3)]
        first, second = (self.body(choices.random(), pool, depth) for _ in range(2))
        if kind == 9:
            results = k.repeat(3, carried, lambda _, *values: first(*values))
        elif kind == 10:
            condition = k.any(k.less(carried[0], carried[1]))
            results = k.branch(condition, lambda: first(*carried), lambda: second(*carried))
        else:
            _, *results = k.loop(
                [k.constant(0), *carried],
                lambda trip, *values: [k.less(trip, 2), trip, *first(*values)],
                lambda trip, *values: [k.op("addi", trip, 1), *second(*values)],
            )
        return k.op("addi", k.op("muli", results[0], 3), k.op("xori", *results[1:]))

    def body(self, seed, outer, depth):
        def apply(*carried):
            choices = random.Random(seed)
            pool = [choices.choice(outer), *carried]
            for _ in range(choices.randint(0, 3)):
                pool.append(self.step(choices, pool, depth))
            chosen = [choices.choice(pool) for _ in carried]
            return [x if len(x.shape) == 1 else self.k.reshape(x, 2**self.bits) for x in chosen]

        return apply

    def generate(self):
        k, size = self.k, 2**self.bits
        self.table = k.array("i32", self.seeds.choices(range(1000), k=256))
        pool = [k.indices(size), k.input("i32", self.seeds.choices(range(-99, 99), k=size), size)]
        for _ in range(6):
            pool = [*pool, self.step(self.seeds, pool, 0)]
        for value in pool[-4:]:
            k.expect(value)
        return k


for seed in range(*map(int, sys.argv[1:])):
    run(Generator(seed).generate(), f"seed {seed}", [TARGETS[seed % len(TARGETS)]])
