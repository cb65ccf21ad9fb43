"""What a launch lets a kernel assume, in the form of include/weft/Format/Assumptions.h."""

import math
from collections.abc import Sequence
from typing import Any

SMALL_LIMIT = 2**30
# The sizes of launch that call for different tiles.
THREAD_STEPS = (2**21, 2**18, 2**15, 2**11, 1)

Dim3 = tuple[int, int, int]


def _span_of(tensor: Any) -> range:
    """The addresses of a contiguous tensor."""
    return range(tensor.data_ptr(), tensor.data_ptr() + tensor.nbytes)


def _number_overlaps(spans: dict[int, range]) -> dict[int, int]:
    """Gives each span the least key of those that it is joined to by overlaps."""
    groups: list[list[int]] = []
    end = 0
    for key, span in sorted(spans.items(), key=lambda item: item[1].start):
        if not groups or span.start >= end:
            groups.append([])
        groups[-1].append(key)
        end = max(end, span.stop)
    return {key: min(group) for group in groups for key in group}


def describe_launch(
    slots: Sequence[dict[str, Any]], values: Sequence[Any], grid: Dim3, block: Dim3, *, pins: bool
) -> dict[str, Any]:
    """The assumptions that hold. With `pins`, they include the values of divisors and bounds."""
    pointers = {i: _span_of(values[i]) for i, slot in enumerate(slots) if slot["kind"] == "pointer"}
    classes = _number_overlaps(pointers)
    described: list[dict[str, Any]] = []
    for index, (slot, value) in enumerate(zip(slots, values, strict=True)):
        facts: dict[str, Any] = {}
        if slot["kind"] == "pointer":
            is_aligned = pointers[index].start % 16 == 0
            facts = {"divisibility": 16 if is_aligned else 1, "alias_class": classes[index]}
        elif slot["kind"] == "integer":
            divisor = next(power for power in (16, 4, 1) if value % power == 0)
            facts = {"divisibility": divisor, "small": 0 <= value <= SMALL_LIMIT}
            if value == 1 or (pins and slot["worth_pinning"]):
                facts["value"] = value
        described.append(facts)
    extents = [blocks * threads for blocks, threads in zip(grid, block, strict=True)]
    return {
        "block": block,
        "small_grid": max(extents) <= SMALL_LIMIT,
        "min_threads": next(step for step in THREAD_STEPS if math.prod(extents) >= step),
        "slots": described,
    }
