"""Has Triton's front end make Triton IR, with no GPU. Only this file uses Triton's internals."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import triton
from triton._C.libtriton import ir, passes
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.runtime.autotuner import Autotuner, Heuristics
from triton.runtime.jit import JITFunction, create_function_from_signature

from ..triton_worker import check_release
from ._arguments import Grid, adapt, flatten, resolve_grid

# The first GPU with both kinds of 8-bit float, and the last whose descriptors become pointers.
_CAPABILITY = 89
_TARGET = GPUTarget("cuda", _CAPABILITY, 32)

# What Triton raises when it refuses a kernel, for instance at a `tl.static_assert` on a size.
FrontEndError: type[Exception] = triton.CompilationError


@functools.cache
def _backend() -> Any:
    check_release()
    return make_backend(_TARGET)


@dataclass(frozen=True)
class TritonIr:
    # As the front end made it. Nothing is folded, so its ops are the same at any block size.
    source: str
    optimised: str


@dataclass(frozen=True)
class Launch:
    """A call with every argument known."""

    # Differs between calls that need different code.
    key: str
    grid: tuple[int, int, int]
    # The type and value of each argument of the compiled function.
    arguments: list[tuple[str, Any]]
    # What Triton's binder made of the call.
    binding: tuple[dict[str, Any], list[Any], dict[str, Any]]


class Function:
    """A `@triton.jit` function, with any `@triton.autotune` and `@triton.heuristics` around it."""

    def __init__(self, kernel: Any):
        self._wrappers = []
        while isinstance(kernel, Autotuner | Heuristics):
            self._wrappers.append(kernel)
            kernel = kernel.fn
        if not isinstance(kernel, JITFunction):
            raise TypeError(f"expected a @triton.jit function, not {kernel!r}")
        self._function = kernel
        self._bind = create_function_from_signature(kernel.signature, kernel.params, _backend())
        self._tuner = next((w for w in self._wrappers if isinstance(w, Autotuner)), None)
        self._irs: dict[str, TritonIr] = {}
        self.name: str = kernel.__name__
        self.is_tuned = self._tuner is not None
        computed = {name for w in self._wrappers if isinstance(w, Heuristics) for name in w.values}
        self._constants = [
            p.name
            for p in kernel.params
            if p.is_constexpr and not p.has_default and p.name not in computed
        ]

    def identity(self) -> str:
        """Changes with the text of the function and of all that it uses."""
        return f"{triton.__version__} {self._function.cache_key}"

    def name_arguments(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        if len(args) > len(self._function.arg_names):
            raise TypeError(f"{self.name}() takes {len(self._function.arg_names)} arguments")
        named = dict(zip(self._function.arg_names, args, strict=False))
        if twice := named.keys() & kwargs.keys():
            raise TypeError(f"{self.name}() got two values for '{min(twice)}'")
        return {**named, **kwargs}

    def find_open_sizes(self, given: Mapping[str, Any]) -> list[str]:
        return [name for name in self._constants if name not in given]

    def list_configs(self, given: Mapping[str, Any]) -> list[Any]:
        """The configurations of `@triton.autotune` that the author allows for these arguments."""
        assert self._tuner
        self._tuner.nargs = dict(given)
        try:
            return list(self._tuner.prune_configs(dict(given)))
        finally:
            self._tuner.nargs = None

    def complete(self, given: Mapping[str, Any], sizes: Mapping[str, Any]) -> dict[str, Any]:
        """Adds the sizes, unless they were given, and then what heuristics compute."""
        arguments = {**sizes, **given}
        for wrapper in self._wrappers:
            if isinstance(wrapper, Heuristics):
                for name, compute in wrapper.values.items():
                    arguments[name] = given[name] if name in given else compute(dict(arguments))
        return arguments

    def bind(self, grid: Grid, arguments: Mapping[str, Any]) -> Launch:
        try:
            binding = self._bind(**{name: adapt(value) for name, value in arguments.items()})
        except TypeError as error:
            raise TypeError(str(error).replace("dynamic_func()", f"{self.name}()")) from None
        bound, specialisation, options = binding
        return Launch(
            key=f"{specialisation} {options}",
            grid=resolve_grid(grid, {**bound, **arguments}),
            arguments=list(flatten([kind for kind, _ in specialisation], list(bound.values()))),
            binding=binding,
        )

    def make_ir(self, launch: Launch) -> TritonIr:
        if launch.key not in self._irs:
            self._irs[launch.key] = self._run_front_end(*launch.binding)
        return self._irs[launch.key]

    def _run_front_end(
        self, bound: dict[str, Any], specialisation: list[Any], flags: dict[str, Any]
    ) -> TritonIr:
        backend = _backend()
        debug = bool(flags.get("debug", self._function.debug) or triton.knobs.runtime.debug)
        wanted = {"enable_fp_fusion": True, "sanitize_overflow": debug, **flags, "debug": debug}
        options, signature, constants, attributes = self._function._pack_args(
            backend, wanted, bound, specialisation, flags
        )
        context = ir.context()
        ir.load_dialects(context)
        backend.load_dialects(context)
        # A CPU has no least size of matrix product.
        hooks = {
            **backend.get_codegen_implementation(options),
            "min_dot_size": lambda *_: (1, 1, 1),
        }
        module = ASTSource(self._function, signature, constants, attributes).make_ir(
            _TARGET, options, hooks, backend.get_module_map(), context
        )
        if "tt.make_tensor_ptr" in module.str_nodebug():
            manager = ir.pass_manager(context)
            passes.common.add_inliner(manager)
            passes.ttir.add_rewrite_tensor_pointer(manager)
            manager.run(module, "block pointers")
        source = str(module)
        backend.make_ttir(module, {}, options, _CAPABILITY)
        if options.enable_fp_fusion:
            module.set_attr("weft.fuse_multiply_add", ir.builder(context).get_bool_attr(True))
        return TritonIr(source, str(module))
