"""Compiles Weft's Triton IR to GPU binaries, which needs Triton but no GPU.

`compile_ttir` is the compile step. Run as a script, this file serves the runtime library over the
socket on its standard input: it sends one JSON line that describes the Triton it found, then
answers each JSON line that names a file and a target, until the socket closes.
"""

import itertools
import json
import os
import signal
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RELEASES = ("3.6", "3.7", "3.8", "3.9")

# For each pointer that Triton appends to a kernel's parameters, the metadata key of its size.
HIDDEN_ARGUMENTS = ("global_scratch_size", "profile_scratch_size")

# The kinds of argument in a manifest that are always multiples of 16.
ALIGNED_ARGUMENTS = ("globals", "scratch", "scratch_stride", "shared_offset", "sink")


@dataclass(frozen=True)
class Binary:
    """A compiled kernel, and what a launcher needs besides Weft's manifest."""

    code: bytes
    entry: str
    threads: int
    shared_bytes: int
    # For each hidden trailing argument, the bytes that one program needs behind it.
    hidden_scratch_bytes: list[int]


def check_release() -> None:
    """Imports Triton. Raises ImportError if it is missing, or is a release that is not listed."""
    import triton

    if ".".join(triton.__version__.split(".")[:2]) not in RELEASES:
        raise ImportError(f"Triton {triton.__version__} is not supported")


@contextmanager
def limited_runs(name: str, most: int | None) -> Iterator[None]:
    """Makes Triton's pipeline run its GPU pass `name` only the first `most` times, if given."""
    from triton._C.libtriton import passes

    add_pass = getattr(passes.ttgpuir, f"add_{name}")
    runs = itertools.count()

    def add_limited(*arguments: Any) -> None:
        if most is None or next(runs) < most:
            add_pass(*arguments)

    setattr(passes.ttgpuir, f"add_{name}", add_limited)
    try:
        yield
    finally:
        setattr(passes.ttgpuir, f"add_{name}", add_pass)


@contextmanager
def stderr_sent_to(log: Path) -> Iterator[None]:
    """A pass of Triton's that fails prints the whole module, even if a second try succeeds."""
    saved = os.dup(2)
    with log.open("wb") as file:
        os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def read_emitted_python(path: Path, manifest: dict[str, Any]) -> Any:
    """The kernel of `--emit triton-py`, as Triton's own launch would specialise it at the least."""
    import triton

    # Only the module's launcher uses PyTorch, which takes seconds to import.
    module: dict[str, Any] = {"__name__": path.stem}
    exec(compile(path.read_text().replace("\nimport torch\n", "\n\n", 1), path, "exec"), module)
    # The kernel comes before the functions that it calls.
    kernel = next(v for v in module.values() if isinstance(v, triton.JITFunction))
    types = [argument["type"] for argument in manifest["arguments"]]
    slots = manifest["assumptions"].get("slots", [])
    hints = {
        (index,): [["tt.divisibility", 16]]
        for index, argument in enumerate(manifest["arguments"])
        if argument["kind"] in ALIGNED_ARGUMENTS
        or (index < len(slots) and slots[index].get("divisibility", 1) >= 16)
    }
    # The runtime adds shared memory to the launch, after the least that the kernel can declare.
    constants = {"SHARED_BYTES": 128} if manifest["shared_memory"] == "native" else {}
    signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants), strict=True))
    return triton.compiler.ASTSource(kernel, signature, constants, hints)


def parse_target(target: str) -> Any:
    """Triton's description of a target like `cuda:90` or `hip:gfx942`."""
    from triton.backends.compiler import GPUTarget

    backend, architecture = target.split(":")
    if backend == "cuda":
        return GPUTarget(backend, int(architecture), 32)
    return GPUTarget(backend, architecture, 64 if architecture.startswith("gfx9") else 32)


def compile_kernel(ttir: Path, gpu: Any) -> Any:
    """Triton's `CompiledKernel` for a `.ttir` or `.py` file that has its manifest beside it."""
    import triton

    manifest = json.loads(ttir.with_suffix(".json").read_bytes())
    options = manifest["triton_options"]
    source = read_emitted_python(ttir, manifest) if ttir.suffix == ".py" else str(ttir)
    is_coalesced = b"module attributes {weft.coalesced" in ttir.read_bytes()

    def run_triton(layout_cleanups: int | None) -> Any:
        with (
            tempfile.TemporaryDirectory() as directory,
            triton.knobs.cache.scope(),
            limited_runs("coalesce", 0 if is_coalesced else None),
            limited_runs("remove_layout_conversions", layout_cleanups),
        ):
            # Weft has its own cache, so Triton's would only grow.
            triton.knobs.cache.dir = directory
            return triton.compile(source, target=gpu, options=options)

    # When it cleans up layouts, Triton 3.6 may reuse a value before its definition.
    for layout_cleanups in (None, 1):
        with suppress(RuntimeError):
            return run_triton(layout_cleanups)
    return run_triton(layout_cleanups=0)


def compile_ttir(ttir: Path, target: str) -> Binary:
    """Compiles `ttir`, whose manifest is beside it, for a target like `cuda:90` or `hip:gfx942`."""
    check_release()
    gpu = parse_target(target)
    kernel = compile_kernel(ttir, gpu)
    metadata = kernel.metadata._asdict()
    return Binary(
        code=kernel.kernel,
        entry=metadata["name"],
        threads=metadata["num_warps"] * gpu.warp_size,
        shared_bytes=metadata["shared"],
        hidden_scratch_bytes=[metadata.get(key) or 0 for key in HIDDEN_ARGUMENTS],
    )


def start_triton() -> dict[str, Any]:
    try:
        check_release()
    except ImportError as error:
        return {"error": str(error)}
    import triton

    # Triton spends a second hashing its own files, to key a cache that this process throws away.
    triton.runtime.cache.triton_key = lambda: ""
    return {"version": triton.__version__, "file": triton.__file__}


def answer(request: dict[str, str]) -> dict[str, Any]:
    # The runtime has made sure that there is room there.
    tempfile.tempdir = str(Path(request["output"]).parent)
    try:
        with stderr_sent_to(Path(request["output"]).with_name("triton.log")):
            binary = compile_ttir(Path(request["ttir"]), request["target"])
        Path(request["output"]).write_bytes(binary.code)
    except Exception as error:  # Triton raises many kinds, and the runtime reports them all alike.
        return {"error": f"{type(error).__name__}: {error}"}
    return {key: value for key, value in vars(binary).items() if key != "code"}


def serve() -> None:
    # Ctrl-C is for the user's program, whose exit closes the socket.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    channel = socket.socket(fileno=0)
    try:
        channel.sendall(json.dumps(start_triton()).encode() + b"\n")
        for line in channel.makefile("rb"):
            channel.sendall(json.dumps(answer(json.loads(line))).encode() + b"\n")
    except ConnectionError:
        pass
    # Tearing down Triton is slow, and whoever reads the program's stderr would wait for it.
    os._exit(0)


if __name__ == "__main__":
    serve()
