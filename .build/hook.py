"""Compiles the kernels beside their sources, when hatchling builds the package or when run.

Without a working C++ compiler nothing is compiled, and the same files run as they are.
FUNCTREE_KERNELS=required makes that an error, and FUNCTREE_KERNELS=checked adds bounds checks.
"""

import os
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).resolve().parent))
from translate import HERE, KERNELS, entry_modules, translated

MODE = os.environ.get("FUNCTREE_KERNELS", "")
SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
FLAGS = ["-std=c++17", "-O3", "-g0", "-w", "-fno-wrapv", "-fvisibility-inlines-hidden"]
FLAGS += ["-fno-math-errno", "-fno-trapping-math"]
# Small functions are inlined, and a loop is copied for each way that its fixed conditions can go.
FLAGS += ["-finline-limit=3000", "--param=inline-unit-growth=200"]
FLAGS += ["--param=max-unswitch-insns=600"]
# Fused multiply-adds would round differently from Python, and from one processor to another.
FLAGS += ["-ffp-contract=off"]
if sys.platform == "win32":
    FLAGS = ["/std:c++17", "/O2", "/EHsc"]
SETUP = """
import numpy, setuptools
from Cython.Build import cythonize
include = [numpy.get_include(), {here!r}]
kernel = setuptools.Extension(
    {module!r}, [{module!r} + ".pyx"], include, {macros}, language="c++", extra_compile_args={flags}
)
setuptools.setup(ext_modules=cythonize([kernel], quiet=True), script_args=["build_ext", "-i"])
"""


def compiled(module: str) -> Path | None:
    """Unless it is up to date."""
    (source, digest), target = translated(module), KERNELS / (module + SUFFIX)
    if target.exists():
        content = target.read_bytes()
        if digest.encode() in content and (b"kernel's bounds" in content) == (MODE == "checked"):
            return target
        target.unlink()
    macros = [("CYTHON_COMPRESS_STRINGS", "0")] + [("CHECKED", "1")] * (MODE == "checked")
    setup = SETUP.format(here=str(HERE), module=module, macros=macros, flags=FLAGS)
    with TemporaryDirectory() as folder:
        Path(folder, f"{module}.pyx").write_text(source, encoding="utf-8")
        done = subprocess.run(
            [sys.executable, "-c", setup], cwd=folder, capture_output=True, text=True
        )
        if done.returncode == 0:
            target.write_bytes(Path(folder, target.name).read_bytes())
            return target
    if MODE:
        raise RuntimeError(f"cannot compile {module}.py:\n{done.stdout}{done.stderr}")
    return None


def compile_all() -> list[Path]:
    """All or none, since the source of one kernel cannot import from another that is compiled."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        built = list(pool.map(compiled, entry_modules()))
    if all(built):
        return built
    for path in filter(None, built):
        path.unlink()
    return []


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        if built := compile_all():
            build_data["artifacts"] += [f"functree/kernels/{path.name}" for path in built]
            build_data.update(pure_python=False, infer_tag=True)


if __name__ == "__main__":
    print(*compile_all(), sep="\n")
