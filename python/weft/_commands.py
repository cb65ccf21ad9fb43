"""The commands `weft` and `weftcc`, which hand over to the program in the wheel."""

import os
import signal
import sys
from typing import NoReturn

from weft._installation import PROGRAM, environment


def _become(name: str) -> NoReturn:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(PROGRAM, [name, *sys.argv[1:]], {"WEFT_PYTHON": sys.executable, **environment()})


def weft() -> NoReturn:
    _become("weft")


def weftcc() -> NoReturn:
    _become("weftcc")
