"""Compiles the kernels beside their sources, when hatchling builds the package or when run.

Without a working C++ compiler nothing is compiled, and the same files run as they are.
FUNCTREE_KERNELS=required makes that an error, and FUNCTREE_KERNELS=checked adds bounds checks.
"""

import os
import runpy
import struct
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

TRANSLATE = runpy.run_path(str(Path(__file__).with_name("translate.py")))
MODE = os.environ.get("FUNCTREE_KERNELS", "")
# Fused multiply-adds would round differently from Python, and from one processor to another.
FLAGS = ["-O2", "-g0", "-w", "-ffp-contract=off", "--config", "compiler.blas=none"]
# Pythran's own rewrites assume that arrays in tuples are never written to.
FLAGS += ["-p", "pythran.optimizations.RemoveDeadFunctions"]
FLAGS += ["-UNDEBUG"] if MODE == "checked" else ["-DNDEBUG"]


def compiled(module: str) -> Path | None:
    source, digest = TRANSLATE["translated"](module)
    target = TRANSLATE["KERNELS"] / (module + sysconfig.get_config_var("EXT_SUFFIX"))
    if target.exists():
        content = target.read_bytes()
        if digest.encode() in content and (b"__assert_" in content) == (MODE == "checked"):
            return target
        target.unlink()
    with TemporaryDirectory() as folder:
        Path(folder, f"{module}.py").write_text(source, encoding="utf-8")
        command = [sys.executable, "-m", "pythran.run", f"{module}.py", "-o", target, *FLAGS]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode and MODE:
        raise RuntimeError(f"cannot compile {module}.py:\n{done.stdout}{done.stderr}")
    return None if done.returncode else target


def compile_all() -> list[Path]:
    if struct.calcsize("l") < 8:  # Pythran's int is a C long, and the kernels need 64 bits
        return []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [path for path in pool.map(compiled, TRANSLATE["entry_modules"]()) if path]


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        if built := compile_all():
            build_data["artifacts"] += [f"functree/kernels/{path.name}" for path in built]
            build_data.update(pure_python=False, infer_tag=True)


if __name__ == "__main__":
    print(*compile_all(), sep="\n")
