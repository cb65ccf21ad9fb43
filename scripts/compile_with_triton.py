"""Compiles each `.ttir` file that is named, for the target in its manifest, as the runtime would.

Run it with a Python that has Triton, and with Weft's `share/weft` on PYTHONPATH.
"""

import json
import sys
from pathlib import Path

from triton_worker import compile_ttir


def main(files: list[Path]) -> int:
    for ttir in files:
        # If Triton crashes, the last line names the file.
        print(ttir, flush=True)
        target = json.loads(ttir.with_suffix(".json").read_text())["target"]
        try:
            compile_ttir(ttir, target)
        except Exception as error:  # Triton raises many kinds.
            print(f"{ttir}: {type(error).__name__}: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main([Path(argument) for argument in sys.argv[1:]]))
