"""The generator's source of decisions, which records them as a tree and can replay an edited one.

Any tree replays to a valid kernel: a decision that is missing or out of range reads as zero, and
zero is always the simplest option. So the shrinker edits trees and never sees CUDA.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

Option = TypeVar("Option")

# The label of a part whose children may be removed one by one.
LIST = "list"


@dataclass
class Part:
    """The decisions behind one construct. Parts with one label can stand in for each other."""

    label: str
    numbers: list[int] = field(default_factory=list)
    children: list[Part] = field(default_factory=list)

    def size(self) -> int:
        return 1 + sum(number > 0 for number in self.numbers) + sum(map(Part.size, self.children))


class Choices:
    def __init__(self, source: int | Part):
        """`source` is a seed, or a record to replay."""
        self._random = random.Random(source) if isinstance(source, int) else None
        self._replayed = source if isinstance(source, Part) else Part("")
        self.record = Part("kernel")
        # How often a weighted choice takes its first option outright. Otherwise few kernels would
        # get through all their choices with a pattern intact.
        self.plainness = 0.0

    def weighted(self, options: Sequence[tuple[Option, float]]) -> Option:
        """An option of weight zero is never taken."""
        weights = [weight for _, weight in options]
        if self._random:
            is_plain = weights[0] and self._random.random() < self.plainness
            number = 0 if is_plain else self._random.choices(range(len(options)), weights)[0]
        else:
            number = self._replay(len(options))
            if not weights[number]:
                number = next(index for index, weight in enumerate(weights) if weight)
        self.record.numbers.append(number)
        return options[number][0]

    def between(self, low: int, high: int) -> int:
        """Both ends are included."""
        count = high - low + 1
        number = self._random.randrange(count) if self._random else self._replay(count)
        self.record.numbers.append(number)
        return low + number

    def pick(self, options: Sequence[Option]) -> Option:
        return options[self.between(0, len(options) - 1)]

    def chance(self, probability: float) -> bool:
        return self.weighted([(False, 1 - probability), (True, probability)])

    @contextmanager
    def part(self, label: str) -> Iterator[None]:
        record, replayed = self.record, self._replayed
        position = len(record.children)
        self.record = Part(label)
        record.children.append(self.record)
        is_there = position < len(replayed.children)
        self._replayed = replayed.children[position] if is_there else Part(label)
        yield
        self.record, self._replayed = record, replayed

    def several(self, label: str, low: int, high: int, least: int = 0) -> Iterator[int]:
        """Counts through `low` to `high` parts, which the shrinker may reduce to `least`."""
        with self.part(LIST):
            if self._random:
                count = self._random.randint(low, high)
            else:
                count = max(len(self._replayed.children), least)
            for index in range(count):
                with self.part(label):
                    yield index

    def _replay(self, count: int) -> int:
        numbers = self._replayed.numbers
        position = len(self.record.numbers)
        return numbers[position] if position < len(numbers) and numbers[position] < count else 0
