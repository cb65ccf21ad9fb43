"""What the peers written in Python share.

Run with no argument, a peer lists the benchmarks that it has. Run with a benchmark's name, it
times its version at the benchmark's `cpu` size, as `bench.h` does, and prints one line of JSON.
"""

import json
import sys
import time
from collections.abc import Callable, Mapping
from statistics import median

Launch = Callable[[], object]

MIN_REPEATS, MAX_REPEATS = 3, 21
BUDGET_MS = 1000


def median_ms(launch: Launch) -> float:
    launch()
    times: list[float] = []
    while len(times) < MIN_REPEATS or (len(times) < MAX_REPEATS and sum(times) < BUDGET_MS):
        start = time.perf_counter()
        launch()
        times.append((time.perf_counter() - start) * 1e3)
    return median(times)


def main(benchmarks: Mapping[str, Callable[[], Launch]]) -> None:
    """Each of `benchmarks` makes its inputs, and returns what is to be timed."""
    if len(sys.argv) == 1:
        print(*benchmarks, sep="\n")
        return
    name = sys.argv[1]
    print(json.dumps({"name": name, "size": "cpu", "ms": median_ms(benchmarks[name]())}))
