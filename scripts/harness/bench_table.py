"""Turns benchmark results into Markdown. A speed-up is a peer's time divided by Weft's."""

from collections.abc import Sequence
from statistics import geometric_mean

# By contender: what the benchmark printed, or None if it failed.
Row = dict[str, dict[str, float] | None]
# By benchmark, such as `naive/matmul`.
Results = dict[str, Row]

EVERY_GROUP = "all"
RATE_UNITS = {"gb_per_s": "GB/s", "gflop_per_s": "GFLOP/s"}


def speed_up(row: Row, peer: str) -> float | None:
    ours, theirs = row.get("weft"), row.get(peer)
    return theirs["ms"] / ours["ms"] if ours and theirs else None


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def format_tables(results: Results, peers: Sequence[str]) -> str:
    header = ["Benchmark", "Weft, ms", "Rate", *(f"{peer}, ms (Weft's speed-up)" for peer in peers)]
    rows = [
        [name, _time(row, "weft"), _rate(row), *(_comparison(row, peer) for peer in peers)]
        for name, row in results.items()
    ]
    groups = list(dict.fromkeys(name.split("/")[0] for name in results))
    if len(groups) > 1:
        groups.append(EVERY_GROUP)
    summaries = [
        summary
        for peer in peers
        for group in groups
        if (summary := _summarise(results, group, peer))
    ]
    summary_header = ["Group", "Against", "Compared", "Geometric mean", "Worst"]
    return markdown(header, rows) + "\n" + markdown(summary_header, summaries)


def _time(row: Row, contender: str) -> str:
    if contender not in row:
        return ""
    measurement = row[contender]
    return f"{measurement['ms']:.4g}" if measurement else "failed"


def _rate(row: Row) -> str:
    measurement = row["weft"] or {}
    rates = (
        f"{measurement[key]:.1f} {unit}" for key, unit in RATE_UNITS.items() if key in measurement
    )
    return next(rates, "")


def _comparison(row: Row, peer: str) -> str:
    ratio = speed_up(row, peer)
    return _time(row, peer) + ("" if ratio is None else f" ({ratio:.2f}x)")


def _summarise(results: Results, group: str, peer: str) -> list[str] | None:
    """The count shows when a mean leaves out a benchmark that failed or that the peer lacks."""
    members = {
        name: row for name, row in results.items() if group in (name.split("/")[0], EVERY_GROUP)
    }
    ratios = {name: ratio for name, row in members.items() if (ratio := speed_up(row, peer))}
    if not ratios:
        return None
    worst = min(ratios, key=ratios.__getitem__)
    return [
        group,
        peer,
        f"{len(ratios)} of {len(members)}",
        f"{geometric_mean(ratios.values()):.2f}x",
        f"{ratios[worst]:.2f}x ({worst})",
    ]
