"""Runs self-checking programs with each launch made by a launcher in Python.

The launcher is that of `--emit triton-py`, or `weft.triton_driver`. A program is built as a shared
library and runs in a child of this process, which needs PyTorch and Triton. Without a GPU, its
memory is the CPU back end's and its kernels run under Triton's interpreter.
"""

import ctypes
import importlib.util
import json
import os
import re
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .process import Finished, StepError, in_parallel
from .programs import Program, expect_ok, is_refusal, read_measurement
from .tally import Verdict, judge, report
from .workspace import Workspace, has_gpu

HOOK = Path(__file__).with_name("launch_hook.cpp")
WRAPPED = re.findall(r"__wrap_(\w+)", HOOK.read_text())
Dim3Pointer = ctypes.POINTER(ctypes.c_uint * 3)
LaunchHook = ctypes.CFUNCTYPE(
    None,
    ctypes.c_char_p,
    Dim3Pointer,
    Dim3Pointer,
    ctypes.POINTER(ctypes.c_void_p),
    ctypes.c_size_t,
)
# The status of a child whose kernel cannot be launched from Python, and says so.
REFUSED = 77


class Session:
    """One program, in its own process."""

    def __init__(self, workspace: Workspace, program: Program, library: Path, target: str):
        from weft._stored_module import StoredModule

        self.workspace, self.program, self.target = workspace, program, target
        self.folder = library.with_suffix(".launchers")
        self.folder.mkdir(exist_ok=True)
        self.compile("--emit=module", "-o", self.folder / "module.weftmod")
        self.contents = StoredModule.read(self.folder / "module.weftmod").contents
        self.variants: dict[str, Any] = {}
        self.library = ctypes.CDLL(str(library))
        self.library.hookBytesFrom.restype = ctypes.c_size_t
        self.library.hookFindVariable.restype = ctypes.c_void_p

    def compile(self, *flags: str | Path) -> None:
        self.workspace.run([self.workspace.weft, "compile", self.program.source, *flags], {})

    def run(self) -> int:
        hook = LaunchHook(self.launch_or_exit)
        ctypes.c_void_p.in_dll(self.library, "hookLaunch").value = ctypes.cast(
            hook, ctypes.c_void_p
        ).value
        status: int = self.library.main(1, (ctypes.c_char_p * 2)(b"program", None))
        self.library.fflush(None)
        return status

    def launch_or_exit(self, *launch: Any) -> None:
        try:
            if not (
                self.program.is_benchmark and ctypes.c_bool.in_dll(self.library, "hookIsTiming")
            ):
                self.launch(*launch)
        except Exception as error:  # It cannot unwind through the program.
            print(
                f"{type(error).__name__}: {error}",
                traceback.format_exc(),
                file=sys.stderr,
                flush=True,
            )
            os._exit(REFUSED if is_refusal(str(error)) else 1)

    def view(self, address: int, count: int) -> Any:
        import torch

        if os.environ["WEFT_BACKEND"] == "cpu":
            return torch.frombuffer(
                (ctypes.c_char * count).from_address(address), dtype=torch.uint8
            )
        interface = {"shape": (count,), "typestr": "|u1", "data": (address, False), "version": 2}
        return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=interface), device="cuda")

    def read_slot(self, slot: dict[str, Any], arguments: Any) -> Any:
        size = slot["size_bytes"]
        raw = ctypes.string_at(arguments[slot["parameter"]] + slot["offset_bytes"], size)
        if slot["kind"] == "float":
            return memoryview(raw).cast("f" if size == 4 else "d")[0]
        number = int.from_bytes(raw, "little", signed=True)
        if slot["kind"] == "integer":
            return number
        count = self.library.hookBytesFrom(ctypes.c_void_p(number))
        if number and not count:
            raise StepError("memory that is not from cudaMalloc needs Weft's runtime")
        return self.view(number, count) if number else importlib.import_module("torch").empty(0)

    def launch(self, name: bytes, grid: Any, block: Any, arguments: Any, shared_bytes: int) -> None:
        kernel = next(own for own in self.contents["kernels"] if own["name"] == name.decode())
        values = [self.read_slot(slot, arguments) for slot in kernel["slots"]]
        shapes = tuple(grid.contents), tuple(block.contents)
        prepare = self.prepare_driver if self.target == "driver" else self.prepare_emitted
        launch, variables = prepare(kernel, values, shapes, shared_bytes)
        parameters: list[Any] = [()] * len(kernel["parameter_sizes_bytes"])
        for index, members in groupby(
            zip(kernel["slots"], values, strict=True), lambda pair: pair[0]["parameter"]
        ):
            fields = tuple(value for _, value in members)
            parameters[index] = fields[0] if len(fields) == 1 else fields

        shared = [
            (own, self.view(address, len(own)))
            for name, own in variables.items()
            if (address := self.library.hookFindVariable(name.encode()))
        ]
        for own, programs in shared:
            own.copy_(programs.view(own.dtype))
        launch(*parameters)
        for own, programs in shared:
            programs.copy_(own.view(programs.dtype))

    def prepare_driver(
        self, kernel: dict[str, Any], values: list[Any], shapes: Any, shared_bytes: int
    ) -> tuple[Callable[..., None], dict[str, Any]]:
        from weft import triton_driver

        if kernel["name"] not in self.variants:
            self.variants[kernel["name"]] = triton_driver.load(self.program.source, kernel["name"])
        loaded = self.variants[kernel["name"]]
        names = [symbol["name"] for symbol in loaded._module.contents["symbols"]]
        return loaded[(*shapes, shared_bytes)], {name: loaded.variable(name) for name in names}

    def prepare_emitted(
        self, kernel: dict[str, Any], values: list[Any], shapes: Any, shared_bytes: int
    ) -> tuple[Callable[..., None], dict[str, Any]]:
        """Also gives `values` the types that the launcher asks for."""
        import torch
        from weft._assumptions import describe_launch

        assumptions = json.dumps(describe_launch(kernel["slots"], values, *shapes, pins=True))
        key = kernel["name"] + assumptions
        if key not in self.variants:
            path = self.folder / f"variant{len(self.variants)}.py"
            path.with_suffix(".assumed").write_text(assumptions)
            self.compile(
                *("--kernel", kernel["name"], "--target", self.target, "--emit=triton-py"),
                *("--assume", path.with_suffix(".assumed"), "-o", path),
            )
            specification = importlib.util.spec_from_file_location(path.stem, path)
            assert specification and specification.loader
            self.variants[key] = importlib.util.module_from_spec(specification)
            specification.loader.exec_module(self.variants[key])
        module = self.variants[key]

        source = Path(module.__file__).read_text()
        ((name, text),) = re.findall(r"^def (\w+)\(\s*grid,(.*?)^def ", source, re.M | re.S)
        checks = re.findall(r'[ (]_(?:tensor|integer|real|half)\(\s*"(?!shared_bytes)(.*)', text)
        for index, (slot, check) in enumerate(zip(kernel["slots"], checks, strict=True)):
            if re.search(r", torch\.b?float16\)$", check) and slot["kind"] == "integer":
                bits = torch.tensor(values[index], dtype=torch.int16)
                values[index] = bits.view(
                    torch.bfloat16 if "bfloat" in check else torch.half
                ).item()
            elif "uint8]" not in check and (dtype := re.search(r"\[torch\.(\w+)", check)):
                element = getattr(torch, dtype[1])
                whole = len(values[index]) // element.itemsize * element.itemsize
                values[index] = values[index][:whole].view(element) if whole else None
            elif "signed=False" in check:
                values[index] %= 256 ** slot["size_bytes"]

        def launch(*parameters: Any) -> None:
            getattr(module, name)(*shapes, *parameters, shared_bytes=shared_bytes)

        return launch, module.variables() if hasattr(module, "variables") else {}


def _start(workspace: Workspace, program: Program, library: Path, target: str) -> int:
    """Returns the child's id. Its output goes to files beside the library."""
    sys.stdout.flush()
    if child := os.fork():
        return child
    status = 1
    try:
        for stream, suffix in [(1, ".out"), (2, ".err")]:
            file = os.open(library.with_suffix(suffix), os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            os.dup2(file, stream)
        signal.alarm(int(workspace.timeout_seconds))
        status = Session(workspace, program, library, target).run()
    except Exception:  # Whatever it is, the parent reports it.
        traceback.print_exc()
    finally:
        os._exit(status)


def _judge(program: Program, library: Path, status: int) -> Verdict:
    output, errors = (library.with_suffix(suffix).read_text() for suffix in (".out", ".err"))
    if status == REFUSED and not program.is_benchmark:
        return Verdict(program.name, "skipped", errors.partition("Traceback")[0])
    if status:
        return Verdict(program.name, "failed", f"ended with {status}\n{output}{errors}")
    check = read_measurement if program.is_benchmark else expect_ok
    return judge(program.name, lambda: check(Finished(output, errors, 0, 0, 0)))


def check_launchers(workspace: Workspace, programs: Sequence[Program], target: str) -> int:
    """`target` is that of `--emit triton-py`, or `driver`."""
    os.environ.update(
        WEFT_BACKEND="triton" if has_gpu() else "cpu",
        WEFT_CACHE_DIR=workspace.environment["WEFT_CACHE_DIR"],
        TRITON_INTERPRET="0" if has_gpu() else "1",
    )
    sys.path.insert(0, str(workspace.root / "python"))
    # Children inherit these, which take seconds to load.
    for name in ("torch", "triton.runtime.interpreter"):
        importlib.import_module(name)
    from weft import _installation

    _installation.PROGRAM = workspace.weft

    hook = workspace.work / "launch_hook.o"
    hook.parent.mkdir(parents=True, exist_ok=True)
    flags = ["-Xcompiler", "-fPIC"]
    workspace.run(
        [workspace.prefix / "bin/weftcc", *flags, "-std=c++17", "-c", HOOK, "-o", hook], {}
    )
    flags += ["-shared", str(hook), *(f"-Xlinker=--wrap={name}" for name in WRAPPED)]
    compiler = workspace.weftcc("hooked", flags)
    libraries = in_parallel(lambda own: workspace.build(compiler, own), programs, workspace.jobs)

    def run_all() -> Iterator[Verdict]:
        waiting = list(zip(programs, libraries, strict=True))
        running: dict[int, tuple[Program, Path]] = {}
        while waiting or running:
            while waiting and len(running) < workspace.jobs:
                running[_start(workspace, *waiting[0], target)] = waiting[0]
                waiting.pop(0)
            child, status = os.wait()
            yield _judge(*running.pop(child), os.waitstatus_to_exitcode(status))

    return report(run_all())
