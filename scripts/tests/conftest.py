"""A miniature checkout whose "CUDA" programs are shell scripts, and whose compiler copies them."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from scripts.harness.__main__ import main

FAKE_COMPILER = """
echo "$1" >> "${0%/*}/builds.log"
if grep -q SYNTAX_ERROR "$1"; then echo "$1:1:1: error: bad syntax" >&2; exit 1; fi
cp "$1" "$3"
"""


@dataclass
class Checkout:
    root: Path
    capsys: pytest.CaptureFixture

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def script(self, path, body):
        self.write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)

    def compiler(self, path):
        self.script(path, FAKE_COMPILER)

    def builds(self):
        return len((self.root / "build/bin/builds.log").read_text().splitlines())

    def run(self, *argv):
        """Returns the exit status, and the lines of stdout followed by those of stderr."""
        status = main([*argv, "--jobs=1"], self.root)
        captured = self.capsys.readouterr()
        return status, (captured.out + captured.err).splitlines()


@pytest.fixture
def checkout(tmp_path, capsys, monkeypatch):
    checkout = Checkout(tmp_path / "a checkout", capsys)
    checkout.compiler("build/bin/weftcc")
    checkout.write("test/unsupported.txt", "# None.\n")
    monkeypatch.setenv("PATH", f"{checkout.root}/toolkit:/usr/bin:/bin")
    return checkout
