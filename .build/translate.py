"""From the typed Python of `functree/kernels` to the subset that Pythran compiles.

Pythran has no classes and no `typing`. So annotations become its export lines, a `NamedTuple`
becomes a plain tuple, and a module is joined with the kernel files that it imports.
"""

import ast
import hashlib
from pathlib import Path

KERNELS = Path(__file__).parent.parent / "functree" / "kernels"
_TYPES = {
    "Bytes": "uint8[:]",
    "Int32s": "int32[:]",
    "Ints": "int64[:]",
    "Floats": "float64[:]",
    "ByteTable": "uint8[:,:] order(C)",
    "Int32Table": "int32[:,:] order(C)",
    "IntTable": "int64[:,:] order(C)",
    "FloatTable": "float64[:,:] order(C)",
    "list[Floats]": "float64[:] list",
}


def entry_modules() -> list[str]:
    """Those that are compiled: each lists in `__all__` the functions that Python calls."""
    return sorted(path.stem for path in KERNELS.glob("*.py") if "\n__all__ =" in _read(path.stem))


def translated(module: str) -> tuple[str, str]:
    """Pythran's input, and a digest of it, which the compiled module's `digest()` gives back."""
    body = _joined(module, set())
    classes = [s for s in body if isinstance(s, ast.ClassDef)]
    records = {c.name: _fields(c) for c in classes}
    functions = {s.name: s for s in body if isinstance(s, ast.FunctionDef)}
    *_, exported = (s.value for s in body if _assigns(s, "__all__"))
    exports = [
        f"# pythran export {name}({', '.join(_type(t, records) for t in parameters.values())})"
        for name in ast.literal_eval(exported)
        for parameters in [_parameters(functions[name])]
    ]
    returns = {name: ast.unparse(f.returns) for name, f in functions.items()}
    kept = [s for s in body if s not in classes and not _assigns(s, "__all__")]
    code = [ast.unparse(_Untyped(records, returns).visit(statement)) for statement in kept]
    source = "\n".join([*exports, *code])
    digest = hashlib.sha256(source.encode()).hexdigest()
    return f"{source}\n# pythran export digest()\ndef digest():\n    return {digest!r}\n", digest


def _read(module: str) -> str:
    return (KERNELS / f"{module}.py").read_text(encoding="utf-8")


def _joined(module: str, seen: set[str]) -> list[ast.stmt]:
    if module in seen or module == "types":
        return []
    seen.add(module)
    body = []
    for statement in ast.parse(_read(module)).body[1:]:  # past the docstring
        if not isinstance(statement, ast.ImportFrom):
            body.append(statement)
        elif statement.module.startswith("functree.kernels."):
            body += _joined(statement.module.rpartition(".")[2], seen)
    return body


def _assigns(statement: ast.stmt, name: str) -> bool:
    return isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == name


def _fields(record: ast.ClassDef) -> dict[str, str]:
    declared = [s for s in record.body if isinstance(s, ast.AnnAssign)]
    return {s.target.id: ast.unparse(s.annotation) for s in declared}


def _parameters(function: ast.FunctionDef) -> dict[str, str]:
    return {parameter.arg: ast.unparse(parameter.annotation) for parameter in function.args.args}


def _type(name: str, records: dict[str, dict[str, str]]) -> str:
    if name in records:
        return f"({', '.join(_type(field, records) for field in records[name].values())})"
    return _TYPES.get(name, name)


class _Untyped(ast.NodeTransformer):
    """Drops annotations and docstrings, and writes `record.field` as `record[3]`."""

    def __init__(self, records: dict[str, dict[str, str]], returns: dict[str, str]) -> None:
        self.records, self.returns, self.variables = records, returns, {}

    def type_of(self, node: ast.expr) -> str | None:
        match node:
            case ast.Name(name):
                return self.variables.get(name)
            case ast.Attribute(value, field):
                return self.records.get(self.type_of(value), {}).get(field)
            case ast.Call(ast.Name(name)):
                return self.returns.get(name, name)
        return None

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.variables, node.returns = _parameters(node), None
        node.body = node.body[1:] if ast.get_docstring(node) else node.body
        for parameter in node.args.args:
            parameter.annotation = None
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        targets, values = ([*getattr(n, "elts", [n])] for n in (node.targets[0], node.value))
        if len(targets) == len(values):
            named = zip(map(ast.unparse, targets), map(self.type_of, values), strict=True)
            self.variables |= dict(named)
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return self.visit(ast.copy_location(ast.Assign([node.target], node.value), node))

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if fields := self.records.get(self.type_of(node.value)):
            place = ast.Constant(list(fields).index(node.attr))
            return ast.Subscript(self.visit(node.value), place, node.ctx)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if fields := self.records.get(ast.unparse(node.func)):
            given = dict(zip(fields, node.args, strict=False))
            given |= {keyword.arg: keyword.value for keyword in node.keywords}
            return ast.Tuple([given[field] for field in fields], ast.Load())
        return node
