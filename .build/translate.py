"""From the typed Python of `functree/kernels` to Cython.

A module is joined with the kernel files that it imports, so that the compiler sees it whole.
"""

import ast
import hashlib
from pathlib import Path

from declarations import ARRAYS, SCALARS, Declarations
from functions import Function, parameters

HERE = Path(__file__).resolve().parent
KERNELS = HERE.parent / "functree" / "kernels"


def entry_modules() -> list[str]:
    """Those that are compiled: each lists in `__all__` the functions that Python calls."""
    return sorted(path.stem for path in KERNELS.glob("*.py") if "\n__all__ =" in _read(path.stem))


def translated(module: str) -> tuple[str, str]:
    """Cython's input, and a digest of it, which the compiled module keeps as `DIGEST`."""
    body, constants = _joined(module, set()), {}
    for statement in body:
        if isinstance(statement, ast.Assign):
            exec(ast.unparse(statement), constants)
    types = Declarations({s.name: _fields(s) for s in body if isinstance(s, ast.ClassDef)})
    functions = {s.name: s for s in body if isinstance(s, ast.FunctionDef)}
    if len(functions) < sum(isinstance(s, ast.FunctionDef) for s in body):
        raise SyntaxError(f"two functions that {module}.py reaches have the same name")
    used = _reached(constants["__all__"], functions)
    code = [Function(types, functions, constants, name).cython() for name in used]
    code += [_entry(functions[name], types) for name in constants["__all__"]]
    source = "\n".join([*types.text, *code]).lstrip()
    settings = b"".join((HERE / name).read_bytes() for name in ("containers.h", "hook.py"))
    digest = hashlib.sha256(source.encode() + settings).hexdigest()
    return f"{source}\nDIGEST = {digest!r}\n", digest


def _read(module: str) -> str:
    return (KERNELS / f"{module}.py").read_text(encoding="utf-8")


def _joined(module: str, seen: set[str]) -> list[ast.stmt]:
    if module in seen:
        return []
    seen.add(module)
    body = []
    for statement in ast.parse(_read(module)).body:
        if not isinstance(statement, ast.ImportFrom):
            body.append(statement)
        elif statement.module.startswith("functree.kernels."):
            body += _joined(statement.module.rpartition(".")[2], seen)
    return body


def _fields(record: ast.ClassDef) -> list[ast.AnnAssign]:
    return [statement for statement in record.body if isinstance(statement, ast.AnnAssign)]


def _reached(entries: list[str], functions: dict[str, ast.FunctionDef]) -> list[str]:
    found = list(entries)
    for name in found:
        called = (ast.unparse(n.func) for n in ast.walk(functions[name]) if isinstance(n, ast.Call))
        found += [f for f in dict.fromkeys(called) if f in functions and f not in found]
    return found


def _entry(function: ast.FunctionDef, types: Declarations) -> str:
    """Converts the arguments, lets go of the GIL, and turns a failed allocation into an error."""
    given = {f"v_{name}": types.name(kind) for name, kind in parameters(function).items()}
    result = types.name(ast.unparse(function.returns))
    call = f"{result}_or_error(f_{function.name}({', '.join(f'c{name}' for name in given)}))"
    lines = [f"cdef {kind} c{name} = from_{kind}({name})" for name, kind in given.items()]
    lines += [
        f"cdef {result} result",
        f"if {_is_brief(function)}: result = {call}",
        "else:",
        f"    with nogil: result = {call}",
        f"return to_{result}(result)",
    ]
    return "\n    ".join([f"def {function.name}({', '.join(given)}):", *lines])


def _is_brief(function: ast.FunctionDef) -> str:
    """A pass over short arrays takes less time than passing the GIL to another thread and back."""
    given = parameters(function)
    sizes = [f"cv_{name}.size()" for name, kind in given.items() if kind in ARRAYS]
    flat = all(kind in ARRAYS or kind in SCALARS for kind in given.values())
    return f"{' + '.join(sizes)} < 10000" if flat and sizes else "False"
