"""OpenBLAS's `sgemm`, as NumPy's wheels carry it. It is newer than Debian's."""

import numpy as np
from peer import Launch, main


def matmul() -> Launch:
    blas = np.show_config("dicts")["Build Dependencies"]["blas"]["name"]
    if "openblas" not in blas:
        raise SystemExit(f"this NumPy uses {blas}, not OpenBLAS")
    a, b, c = np.random.default_rng(1).random((3, 768, 768), np.float32)
    return lambda: np.matmul(a, b, out=c)


if __name__ == "__main__":
    main({"naive/matmul": matmul})
