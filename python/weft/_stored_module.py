"""Reads what `weft compile --emit module` writes; see include/weft/Format/ModuleImage.h."""

import json
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HEADER = struct.Struct("<8sIIQ")


@dataclass(frozen=True)
class StoredModule:
    contents: dict[str, Any]
    # The start of the data segment. The rest is zero.
    data: bytes

    @staticmethod
    def read(path: Path) -> "StoredModule":
        image = path.read_bytes()
        _, _, contents_bytes, _ = HEADER.unpack_from(image)
        payload = HEADER.size + contents_bytes
        contents = json.loads(image[HEADER.size : payload])
        return StoredModule(contents, image[payload : payload + contents["initial_data_bytes"]])
