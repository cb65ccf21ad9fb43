"""Where the compiler, its headers and its runtime are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel holds a whole installation. In a checkout, the build tree has the same shape.
PREFIX = _PACKAGE / "prefix" if (_PACKAGE / "prefix").is_dir() else _PACKAGE.parents[1] / "build"

# The `weft` program. It acts as `weftcc` when it is started under that name.
PROGRAM = PREFIX / "bin" / "weft"
