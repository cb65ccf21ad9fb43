"""Configures lit. Run one test with `lit -v build/test/<Area>/<name>`."""

import atexit
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import lit.formats

source_dir = Path(__file__).resolve().parent
build_dir = Path(config.weft_build_dir)

config.name = "Weft"
config.test_format = lit.formats.ShTest()
config.suffixes = [".cu", ".ll", ".mlir", ".test", ".ttir"]
# The conformance runner runs `programs`, on every back end.
config.excludes = ["Inputs", "programs"]
config.test_source_root = str(source_dir)
config.test_exec_root = str(build_dir / "test")

# No test may find a CUDA toolkit, or the user's kernel cache.
for variable in ["LIBRARY_PATH", "LD_LIBRARY_PATH", "C_INCLUDE_PATH"]:
    config.environment.pop(variable, None)
config.environment["PATH"] = os.pathsep.join(
    [str(build_dir / "bin"), config.llvm_tools_dir, "/usr/bin", "/bin"]
)
config.environment["WEFT_CACHE_DIR"] = str(build_dir / "test" / "kernel-cache")
config.environment["POCL_CACHE_DIR"] = str(build_dir / "test" / "pocl-cache")
config.environment["WEFT_BACKEND"] = "cpu"

config.substitutions.append(("%{build}", str(build_dir)))
config.substitutions.append(("%{source}", str(source_dir.parent)))

# lit pastes %s and %t into commands unquoted. If they need quotes, a second round of substitution
# leads them through links with plain names.
for tree in [build_dir.resolve(), source_dir.parent]:
    if shlex.quote(str(tree)) != str(tree):
        link = Path(tempfile.mkdtemp(prefix="weft-"), "tree")
        link.symlink_to(tree)
        atexit.register(shutil.rmtree, link.parent)
        config.substitutions.append((re.escape(str(tree)), str(link)))
        config.recursiveExpansionLimit = 10

# Tests of full and read-only disks mount their own, where no other process sees them.
if subprocess.run(["unshare", "-rm", "true"], capture_output=True, check=False).returncode == 0:
    config.available_features.add("mount-namespaces")

# `make build` makes these runtimes, where Debian's cross compilers are installed.
for architecture in ["aarch64", "riscv64"]:
    triple = f"{architecture}-linux-gnu"
    config.substitutions.append((f"%{{{architecture}}}", f"qemu-{architecture} -L /usr/{triple}"))
    if (build_dir / "lib" / triple / "libweftrt.a").exists():
        config.available_features.add(f"{architecture}-runtime")

if Path("/dev/nvidiactl").exists():
    config.available_features.add("gpu")
    if "WEFT_PYTHON" in os.environ:
        config.environment["WEFT_PYTHON"] = os.environ["WEFT_PYTHON"]
