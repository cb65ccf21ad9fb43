"""Functions that launch kernels, as PyTorch operators."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import torch

from weft import _native


def custom_op(
    name: str, *, mutates_args: Iterable[str] = (), **options: Any
) -> Callable[[Callable[..., Any]], torch.library.CustomOpDef]:
    """`torch.library.custom_op`, for a function that makes its outputs and launches kernels.

    The operator needs no `register_fake`: to learn the shapes of the outputs, `torch.compile`
    runs the function itself, with launches turned off. Add a gradient with `register_autograd`.
    """

    def define(function: Callable[..., Any]) -> torch.library.CustomOpDef:
        @functools.wraps(function)
        def without_launches(*arguments: Any, **named: Any) -> Any:
            skipped = _native.skip_launches(True)
            try:
                return function(*arguments, **named)
            finally:
                _native.skip_launches(skipped)

        operator = torch.library.custom_op(name, function, mutates_args=mutates_args, **options)
        operator.register_fake(without_launches)
        return operator

    return define
