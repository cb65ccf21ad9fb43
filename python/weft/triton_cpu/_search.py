"""Looks for the block sizes that `weft choose` likes best.

The compiler judges whether sizes keep the kernel's result, and estimates their time. But only
Triton's front end can make the IR for a size, so the search is led from here: it tries every value
of one size at a time, until no size can be improved.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from .._errors import Error
from ._arguments import to_integer
from ._front_end import FrontEndError, Function, Launch
from ._native import run_weft

Sizes = dict[str, Any]

# Triton's limit on the elements of a tensor.
_MOST_BITS = 20
# No tile gains from more, so a greater size is tried only if all of these are too short.
_USEFUL_BITS = 14
_FIRST_SIZE = 32
# Tiles that just fit the first cache can be better than all their neighbours, and yet not the best.
_STARTS = (_FIRST_SIZE, 2 * _FIRST_SIZE)


class BlockSizeError(Error):
    """Weft cannot pick an open size, because the result may depend on it."""


@dataclass(frozen=True, order=True)
class _Verdict:
    """Less is better."""

    obstacle_count: int
    cycles: float
    obstacles: list[str]


def _describe(sizes: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in sizes.items())


class Search:
    def __init__(self, function: Function, bind: Callable[[Sizes], Launch], flags: Sequence[str]):
        """`flags` are those of `weft choose`."""
        self._function = function
        self._bind = bind
        self._flags = flags
        # The sizes whose result all others must give. Null where the author vouches for them.
        self._reference: Sizes | None = None
        self._verdicts: dict[str, _Verdict] = {}
        self._refused: set[str] = set()

    def pick_listed(self, candidates: Sequence[Sizes], explain: bool) -> int:
        usable = [sizes for sizes in candidates if self._compiles(sizes)] or candidates
        return candidates.index(usable[self._choose(usable, explain)])

    def pick_open(self, names: Sequence[str], explain: bool) -> Sizes:
        self._reference = self._find_reference(names)
        starts = [
            {name: max(size, 2 * self._reference[name]) for name in names} for size in _STARTS
        ]
        ends = map(self._descend, [starts[0], *filter(self._compiles, starts[1:])])
        best = min(ends, key=lambda end: self._verdicts[_describe(end)])
        if obstacles := self._verdicts[_describe(best)].obstacles:
            raise BlockSizeError(
                f"cannot pick {', '.join(names)} for '{self._function.name}'; give the sizes, or "
                "list those that are right with @triton.autotune\n" + "\n".join(obstacles)
            )
        if explain:
            near = [
                {**best, name: size} for name in names for size in (best[name] // 2, best[name] * 2)
            ]
            near = [s for s in near if all(s[name] > self._reference[name] for name in names)]
            self._choose([best, *filter(self._compiles, near)], explain)
        return best

    def _descend(self, best: Sizes) -> Sizes:
        settled: set[str] = set()
        while len(settled) < len(best):
            for name in [name for name in best if name not in settled]:
                better = self._improve(best, name)
                settled = settled | {name} if better == best else {name}
                best = better
        return best

    def _improve(self, best: Sizes, name: str) -> Sizes:
        assert self._reference
        least_bits = int(self._reference[name]).bit_length()
        useful_bits = max(least_bits, min(self._count_extent_bits(), _USEFUL_BITS))
        for bits in range(least_bits, useful_bits + 1), range(useful_bits + 1, _MOST_BITS + 1):
            line = [best, *takewhile(self._is_compact, ({**best, name: 1 << bit} for bit in bits))]
            new = [s for s in line if _describe(s) not in self._verdicts and self._compiles(s)]
            if new:
                self._choose(new, explain=False)
            judged = [sizes for sizes in line if _describe(sizes) in self._verdicts]
            if not judged:
                # Triton refuses every size, so let it raise its error.
                self._function.make_ir(self._bind(best))
            best = min(judged, key=lambda sizes: self._verdicts[_describe(sizes)])
            if not self._verdicts[_describe(best)].obstacles:
                break
        return best

    def _count_extent_bits(self) -> int:
        """The bits of the largest number in the launch, which no axis of the data exceeds."""
        assert self._reference
        launch = self._bind(self._reference)
        numbers = [value for value in launch.binding[0].values() if isinstance(value, int)]
        return max([*numbers, max(launch.grid) * max(self._reference.values())]).bit_length()

    def _is_compact(self, sizes: Sizes) -> bool:
        """False once a `tl.static_range` over a size has begun to unroll without end."""
        assert self._reference
        if not self._compiles(sizes):
            return True
        own, least = (
            self._function.make_ir(self._bind(s)).source for s in (sizes, self._reference)
        )
        return own.count("\n") <= 2 * least.count("\n")

    def _find_reference(self, names: Sequence[str]) -> Sizes:
        """The least sizes that compile, which leave the least over at the end of the data."""
        choices = [dict.fromkeys(names, 1 << bit) for bit in range(1, _USEFUL_BITS)]
        reference = next(filter(self._compiles, choices), dict.fromkeys(names, _FIRST_SIZE))
        source = self._function.make_ir(self._bind(reference)).source
        for name in names:
            other = {**reference, name: 2 * reference[name]}
            if self._compiles(other) and self._function.make_ir(self._bind(other)).source == source:
                raise TypeError(f"{self._function.name}() needs '{name}', which is not a size")
        return reference

    def _compiles(self, sizes: Sizes) -> bool:
        if _describe(sizes) not in self._refused:
            try:
                self._function.make_ir(self._bind(sizes))
            except FrontEndError:
                self._refused.add(_describe(sizes))
        return _describe(sizes) not in self._refused

    def _variant(self, sizes: Sizes) -> dict[str, Any]:
        launch = self._bind(sizes)
        triton_ir = self._function.make_ir(launch)
        return {
            "name": _describe(sizes),
            "ttir": triton_ir.optimised,
            **({"source": triton_ir.source} if self._reference else {}),
            "grid": launch.grid,
            "arguments": [to_integer(*argument) for argument in launch.arguments],
        }

    def _choose(self, candidates: Sequence[Sizes], explain: bool) -> int:
        request = {"version": 1, "candidates": [self._variant(sizes) for sizes in candidates]}
        if self._reference:
            request["reference"] = self._variant(self._reference)
        flags = [*self._flags, *(["--explain"] if explain else [])]
        answer = json.loads(run_weft("choose", "launch.json", json.dumps(request), flags))
        for sizes, verdict in zip(candidates, answer["candidates"], strict=True):
            obstacles = verdict["obstacles"]
            self._verdicts[_describe(sizes)] = _Verdict(
                len(obstacles), verdict["cycles"], obstacles
            )
        return int(answer["best"])
