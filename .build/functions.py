"""A kernel function as Cython, which needs the type of every variable to run without the GIL.

Types follow from the annotations. What is not handled here is not allowed in a kernel.
"""

import ast
import math

from declarations import ARRAYS, SCALARS, Declarations, parameters_of

_OPERATORS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Pow: "**", ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|",
    ast.BitXor: "^", ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">",
    ast.GtE: ">=", ast.And: "and", ast.Or: "or",
}  # fmt: skip
_DTYPES = {"np.uint8": "Bytes", "np.int32": "Int32s", "np.int64": "Ints"}
Typed = tuple[str, str]  # Cython's code for an expression, and its type


def parameters(function: ast.FunctionDef) -> dict[str, str]:
    return {parameter.arg: ast.unparse(parameter.annotation) for parameter in function.args.args}


def item_of(kind: str) -> str:
    if kind in ARRAYS:
        return "float" if ARRAYS[kind][0] == "double" else "int"
    return parameters_of(kind)[0]


def widest(*kinds: str) -> str:
    return max(kinds, key=lambda kind: {"bool": 0, "int": 1}.get(kind, 2))


class Function:
    def __init__(self, types: Declarations, functions: dict, constants: dict, name: str) -> None:
        self.types, self.functions, self.constants = types, functions, constants
        self.node = functions[name]
        self.returns, self.variables = ast.unparse(self.node.returns), parameters(self.node)

    def cython(self) -> str:
        given = parameters(self.node)
        body = self.block(self.node.body[bool(ast.get_docstring(self.node)) :])
        name = self.types.name
        taken = [f"{name(k)}{'' if k in SCALARS else '_in'} v_{v}" for v, k in given.items()]
        head = f"cdef inline {name(self.returns)} f_{self.node.name}({', '.join(taken)})"
        declared = [
            f"    cdef {name(k)} v_{v}" for v, k in self.variables.items() if v not in given
        ]
        return "\n".join([f"{head} noexcept nogil:", *declared, *body])

    def block(self, statements: list[ast.stmt]) -> list[str]:
        return [f"    {line}" for statement in statements for line in self.statement(statement)]

    def statement(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.Assign([target], ast.ListComp() as value):
                return self.comprehension(target, value)
            case ast.Return(ast.ListComp() as value):
                made = ast.Name(f"list_{node.lineno}")
                return [*self.comprehension(made, value), f"return v_{made.id}"]
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                typed = list(map(self.value, values))
                places = [self.place(t, kind) for t, (_, kind) in zip(targets, typed, strict=True)]
                return [f"{', '.join(places)} = {', '.join(code for code, _ in typed)}"]
            case ast.Assign([ast.Subscript(array, ast.Slice(start, stop, None))], value):
                return [self.slice_assignment(array, start or ast.Constant(0), stop, value)]
            case ast.Assign([target], value):
                return self.assignment(target, *self.value(value))
            case ast.AnnAssign(target, kind, value):
                return self.assignment(target, *self.value(value, ast.unparse(kind)))
            case ast.AugAssign(target, operator, value):
                return self.assignment(target, *self.value(ast.BinOp(target, operator, value)))
            case ast.If(test, body, otherwise):
                lines = [f"if {self.truth(test)}:", *self.block(body)]
                return lines + (["else:", *self.block(otherwise)] if otherwise else [])
            case ast.While(test, body):
                return [f"while {self.truth(test)}:", *self.block(body)]
            case ast.For(target, over, body):
                return self.loop(target, over) + self.block(body)
            case ast.Return(value):
                return [f"return {self.value(value, self.returns)[0] if value else 0}"]
            case ast.Expr(value):
                return [self.value(value)[0]]
            case ast.Break() | ast.Continue():
                return [ast.unparse(node)]
        raise SyntaxError(f"not in the kernels' subset of Python: {ast.unparse(node)}")

    def place(self, target: ast.expr, kind: str) -> str:
        if not isinstance(target, ast.Name):
            return self.element(target)[0]
        if target.id != "_":
            self.variables[target.id] = widest(self.variables.get(target.id, kind), kind)
            return f"v_{target.id}"
        return self.place(ast.Name(f"unused_{self.types.name(kind)}"), kind)

    def assignment(self, target: ast.expr, code: str, kind: str) -> list[str]:
        if not isinstance(target, ast.Tuple):
            return [f"{self.place(target, kind)} = {code}"]
        whole = self.place(ast.Name(f"tuple_{target.lineno}"), kind)
        fields = zip(target.elts, self.types.fields(kind).items(), strict=True)
        return [f"{whole} = {code}"] + [
            f"{self.place(t, k)} = {whole}.{f}_" for t, (f, k) in fields
        ]

    def slice_assignment(
        self, array: ast.expr, start: ast.expr, stop: ast.expr, value: ast.expr
    ) -> str:
        """Of one number, or of a slice of another array of the same type."""
        method, given = "fill", [value]
        if isinstance(getattr(value, "slice", None), ast.Slice) and not value.slice.step:
            first = value.slice.lower or ast.Constant(0)
            method, given = "copy", [value.value, first, value.slice.upper]
        codes = ", ".join(self.value(each)[0] for each in (start, stop, *given))
        return f"{self.value(array)[0]}.{method}({codes})"

    def loop(self, target: ast.expr, over: ast.expr) -> list[str]:
        if isinstance(over, ast.Call) and ast.unparse(over.func) == "range":
            limits = ", ".join(self.value(limit)[0] for limit in over.args)
            return [f"for {self.place(target, 'int')} in range({limits}):"]
        code, kind = self.value(over)
        items = self.place(ast.Name(f"items_{over.lineno}"), kind)
        i = self.place(ast.Name(f"i_{over.lineno}"), "int")
        each = self.assignment(target, f"{items}[{i}]", item_of(kind))
        return [
            f"{items} = {code}",
            f"for {i} in range({items}.size()):",
            *(f"    {s}" for s in each),
        ]

    def comprehension(self, target: ast.expr, node: ast.ListComp) -> list[str]:
        (generator,) = node.generators
        loop = self.loop(generator.target, generator.iter)
        code, kind = self.value(node.elt)
        made = self.place(target, kind := f"list[{kind}]")
        test = " and ".join(map(self.truth, generator.ifs)) or "True"
        return [
            f"{made} = {self.types.name(kind)}_empty()",
            *loop,
            f"    if {test}: {made}.append({code})",
        ]

    def truth(self, node: ast.expr) -> str:
        if isinstance(node, ast.BoolOp):
            return f"({f' {_OPERATORS[type(node.op)]} '.join(map(self.truth, node.values))})"
        code, kind = self.value(node)
        return code if kind == "bool" else f"({code}{'' if kind in SCALARS else '.size()'} != 0)"

    def value(self, node: ast.expr, wanted: str = "") -> Typed:
        match node:
            case ast.Name(name) if name in self.variables:
                return f"v_{name}", self.variables[name]
            case ast.Name(name):
                return _literal(self.constants[name])
            case ast.Constant(constant):
                return _literal(constant)
            case ast.Attribute(ast.Name("np"), name):
                return _literal(getattr(math, name))
            case ast.Attribute(record, field):
                code, kind = self.value(record)
                return f"{code}.{field}_", self.types.fields(kind)[field]
            case ast.Subscript(ast.Attribute(table, "shape"), ast.Constant(1)):
                return f"{self.value(table)[0]}.width", "int"
            case ast.Subscript():
                code, kind = self.element(node)
                return f"widened({code})" if kind == "int" else code, kind
            case ast.Tuple(items):
                codes, kinds = zip(*map(self.value, items), strict=True)
                kind = wanted or f"tuple[{', '.join(kinds)}]"
                return f"make_{self.types.name(kind)}({', '.join(codes)})", kind
            case ast.List([]):
                return f"{self.types.name(wanted)}_empty()", wanted
            case ast.List([_]):
                return self.value(ast.BinOp(node, ast.Mult(), ast.Constant(1)))
            case ast.BinOp(ast.List([item]), ast.Mult(), count):
                code, kind = self.value(item)
                name = self.types.name(kind := f"list[{kind}]")
                return f"{name}_full({self.value(count)[0]}, {code})", kind
            case ast.BinOp(left, operator, right):
                (a, kind), (b, other) = self.value(left), self.value(right)
                if isinstance(operator, ast.Div):
                    a, kind = f"as_float({a})", "float"
                return f"({a} {_OPERATORS[type(operator)]} {b})", widest(kind, other, "int")
            case ast.UnaryOp(ast.USub(), operand):
                code, kind = self.value(operand)
                return f"(-{code})", kind
            case ast.UnaryOp(ast.Not(), operand):
                return f"(not {self.truth(operand)})", "bool"
            case ast.BoolOp():
                return self.truth(node), "bool"
            case ast.Compare(left, operators, rights):
                pairs = zip(operators, rights, strict=True)
                rest = "".join(f" {_OPERATORS[type(o)]} {self.value(r)[0]}" for o, r in pairs)
                return f"({self.value(left)[0]}{rest})", "bool"
            case ast.IfExp(test, first, second):
                (a, kind), (b, other) = self.value(first), self.value(second)
                return f"({a} if {self.truth(test)} else {b})", widest(kind, other)
            case ast.Call():
                return self.call(node)
        raise SyntaxError(f"not in the kernels' subset of Python: {ast.unparse(node)}")

    def element(self, node: ast.Subscript) -> Typed:
        code, kind = self.value(node.value)
        match node.slice:
            case ast.Constant(i) if kind.startswith("tuple["):
                return f"{code}._{i}_", parameters_of(kind)[i]
            case ast.Tuple([row, column]):
                index = f"{self.value(row)[0]} * {code}.width + {self.value(column)[0]}"
            case ast.UnaryOp(ast.USub(), ast.Constant(i)):
                index = f"{code}.size() - {i}"
            case _:
                index = self.value(node.slice)[0]
        return f"{code}[{index}]", item_of(kind)

    def call(self, node: ast.Call) -> Typed:
        name = ast.unparse(node.func)
        if name in self.functions:
            codes = self.arguments(node, parameters(self.functions[name]), {})
            return f"f_{name}({codes})", ast.unparse(self.functions[name].returns)
        if name in self.types.records:
            defaults = {field.target.id: field.value for field in self.types.records[name]}
            return self.record(name, node, defaults)
        if name in ("np.empty", "np.zeros", "np.full"):
            kind = _DTYPES.get(ast.unparse(node.args[-1]), "Floats")
            size, array = self.value(node.args[0])[0], self.types.name(kind)
            fill = self.value(node.args[1])[0] if name == "np.full" else "0"
            return (
                f"{array}_empty({size})" if name == "np.empty" else f"{array}_full({size}, {fill})",
                kind,
            )
        match node.func:
            case ast.Attribute(old, "_replace"):
                fields = self.types.fields(kind := self.value(old)[1])
                return self.record(kind, node, {name: ast.Attribute(old, name) for name in fields})
            case ast.Attribute(ast.Subscript(array, ast.Slice(None, count)), "sort"):
                return f"{self.value(array)[0]}.sort_first({self.value(count)[0]})", "None"
            case ast.Attribute(array, "view"):
                code, kind = self.value(array)[0], _DTYPES[ast.unparse(node.args[0])]
                return (
                    f"{self.types.name(kind)}_borrowed(NULL, {code}.data, {code}.size(), 0)",
                    kind,
                )
            case ast.Attribute(items, "append" | "pop" | "clear" | "sort" as method):
                code, kind = self.value(items)
                added = "".join(self.value(item, item_of(kind))[0] for item in node.args)
                return f"{code}.{method}({added})", item_of(kind)
        codes, kinds = zip(*map(self.value, node.args), strict=True)
        return self.builtin(name, ", ".join(codes), widest(*kinds))

    def record(self, kind: str, call: ast.Call, defaults: dict) -> Typed:
        codes = self.arguments(call, self.types.fields(kind), defaults)
        return f"make_{self.types.name(kind)}({codes})", kind

    def arguments(self, call: ast.Call, wanted: dict[str, str], defaults: dict) -> str:
        given = defaults | dict(zip(wanted, call.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in call.keywords}
        return ", ".join(self.value(given[name], kind)[0] for name, kind in wanted.items())

    def builtin(self, name: str, code: str, kind: str) -> Typed:
        match name:
            case "len":
                return f"{code}.size()", "int"
            case "int":
                return f"{'as_int' if kind == 'float' else 'widened'}({code})", "int"
            case "float":
                return f"as_float({code})", "float"
            case "min" | "max":
                return f"{name}({code})", kind
            case "abs":
                return f"{'math.fabs' if kind == 'float' else 'llabs'}({code})", kind
            case "math.frexp":
                pair = self.types.name(kind := "tuple[float, int]")
                power = f"frexp_exponent({code})"
                return f"make_{pair}(times_power_of_two({code}, -{power}), {power})", kind
            case "math.ldexp":
                return f"times_power_of_two({code})", "float"
        function = name.removeprefix("np.").removeprefix("math.")
        return f"math.{function}({code})", "bool" if function.startswith("is") else "float"


def _literal(value: float) -> Typed:
    if isinstance(value, float) and not math.isfinite(value):
        return "math.NAN" if math.isnan(value) else f"({'-' * (value < 0)}math.INFINITY)", "float"
    return f"({value!r}{'LL' * (type(value) is int)})", type(value).__name__
