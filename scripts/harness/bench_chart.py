"""Draws Weft's speed-ups over one peer as SVG bars, which start at 1x on a logarithmic axis."""

import math
from html import escape

from .bench_table import Results, speed_up

WIDTH = 760
PLOT_LEFT = 280
PLOT_RIGHT = 700
PLOT_TOP = 56
ROW_HEIGHT = 18
FASTER_COLOUR = "#2b7bba"
SLOWER_COLOUR = "#d9822b"


def draw_chart(results: Results, peer: str) -> str:
    ratios = {name: speed_up(row, peer) for name, row in results.items()}
    exponents = [math.log2(ratio) for ratio in ratios.values() if ratio]
    low = math.floor(min([-1, *exponents]))
    high = math.ceil(max([1, *exponents]))
    bottom = PLOT_TOP + ROW_HEIGHT * len(ratios)

    def position(exponent: float) -> float:
        return round(PLOT_LEFT + (exponent - low) / (high - low) * (PLOT_RIGHT - PLOT_LEFT), 1)

    shapes = [_text(WIDTH / 2, 22, "middle", f"Weft's speed-up over {peer}")]
    for exponent in range(low, high + 1):
        x = position(exponent)
        colour = "#555" if exponent == 0 else "#ddd"
        shapes.append(f'<path d="M{x} {PLOT_TOP}V{bottom}" stroke="{colour}"/>')
        label = f"{2**exponent}x" if exponent >= 0 else f"1/{2**-exponent}"
        shapes.append(_text(x, PLOT_TOP - 8, "middle", label))
    for index, (name, ratio) in enumerate(ratios.items()):
        top = PLOT_TOP + ROW_HEIGHT * index
        left, right = sorted([position(0), position(math.log2(ratio or 1))])
        colour = FASTER_COLOUR if ratio and ratio >= 1 else SLOWER_COLOUR
        shapes += [
            _text(PLOT_LEFT - 12, top + 13, "end", name),
            f'<rect x="{left}" y="{top + 3}" width="{right - left:.1f}" height="12" '
            f'fill="{colour}"/>',
            _text(right + 4, top + 13, "start", f"{ratio:.2f}x" if ratio else "failed"),
        ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 12}" '
            'font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _text(x: float, y: float, anchor: str, text: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(text)}</text>'
