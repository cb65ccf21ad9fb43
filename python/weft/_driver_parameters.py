"""Checks the arguments of a launch through Triton's driver, and flattens them into slots."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from weft._launch_helpers import _half, _integer, _real, _require, _tensor

# For a pointer whose C++ type is unknown: the tensors that suit what the kernel accesses.
_ACCESSED = {
    "*fp16": ["float16"],
    "*bf16": ["bfloat16"],
    "*fp32": ["float32"],
    "*fp64": ["float64"],
    "*i16": ["int16", "uint16", "float16", "bfloat16"],
    "*i32": ["int32", "uint32"],
    "*i64": ["int64", "uint64"],
}


def place_of(argument: Mapping[str, Any]) -> str:
    """Where a manifest's argument lies in the CUDA parameters, as the front end writes it."""
    return f"{argument['index']}:{argument['offset_bytes']}:{argument['size_bytes']}"


def _list_dtypes(pointee: str, accessed: str) -> list[Any]:
    """Empty means any. Bytes suit every pointer."""
    if pointee.startswith(("uint", "bits")):
        names = [f"uint{pointee[4:]}", f"int{pointee[4:]}"]
    else:
        names = [pointee] if hasattr(torch, pointee) else _ACCESSED.get(accessed, [])
    return [getattr(torch, name) for name in [*names, "uint8"]] if names else []


class _Slot:
    def __init__(self, argument: Mapping[str, Any], source: Mapping[str, str]):
        self.name: str = source.get("name") or argument["name"]
        self.parameter: int = argument["index"]
        self._type: str = argument["type"]
        self._bits: int = 8 * argument["size_bytes"]
        self._source_type = source.get("type", "")
        self._dtypes = _list_dtypes(self._source_type.removeprefix("*"), self._type)

    def read(self, value: Any, device: Any) -> Any:
        """Returns what Triton takes."""
        if self._type.startswith("*"):
            tensor = _tensor(self.name, value, device, self._dtypes)
            # A tensor of bytes may start anywhere.
            size = self._dtypes[0].itemsize if self._dtypes else 1
            _require(tensor.data_ptr() % size == 0, f"'{self.name}' to be aligned to {size} bytes")
            return tensor
        if self._type.startswith("fp"):
            return _real(self.name, value)
        if "float16" in self._source_type and not isinstance(value, numbers.Integral):
            return _half(self.name, value, self._dtypes[0])
        # What may be signed must not wrap.
        may_wrap = self._source_type.startswith(("uint", "bits"))
        number = _integer(self.name, value, self._bits, None if may_wrap else True)
        _require(self._source_type != "bool" or number in (0, 1), f"'{self.name}' to be a bool")
        return number


class Parameters:
    """`scalars` are those of lib/Frontend/Interface.cpp. A manifest alone has none."""

    def __init__(self, arguments: Sequence[Mapping[str, Any]], scalars: Mapping[str, Any]):
        slots: dict[str, _Slot] = {}
        for argument in arguments:
            if argument["kind"] == "parameter":
                place = place_of(argument)
                # A pointer's address may follow as an argument of its own.
                slots.setdefault(place, _Slot(argument, scalars.get(place, {})))
        self._slots = list(slots.values())
        self.names = [slot.name for slot in self._slots]

    def read(self, given: Sequence[Any], device: Any) -> list[Any]:
        fields = [
            (index, field)
            for index, value in enumerate(given)
            for field in (value if isinstance(value, tuple) else (value,))
        ]
        if [index for index, _ in fields] != [slot.parameter for slot in self._slots]:
            unmatched = (
                f"'{slot.name}' is missing"
                for number, slot in enumerate(self._slots)
                if number >= len(fields) or fields[number][0] > slot.parameter
            )
            raise TypeError(
                f"{next(unmatched, 'there are too many values')}: the arguments do not match the "
                f"kernel's, which are ({', '.join(self.names)})"
            )
        pairs = zip(self._slots, fields, strict=True)
        return [slot.read(field, device) for slot, (_, field) in pairs]
