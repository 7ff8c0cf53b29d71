"""Cython's declarations for the kernels' types, with their conversions from and to Python.

A type is named as it is annotated: `int`, `Floats`, `list[Test]`, `tuple[int, float]`.
"""

import ast
import re

SCALARS = {"int": "Int", "float": "double", "bool": "bint", "None": "Nothing"}
ARRAYS = {  # the C type of an item, NumPy's, and the number of dimensions
    "Bytes": ("uint8_t", "UINT8", 1),
    "Int32s": ("int32_t", "INT32", 1),
    "Ints": ("int64_t", "INT64", 1),
    "Floats": ("double", "FLOAT64", 1),
    "FloatTable": ("double", "FLOAT64", 2),
}

PRELUDE = """
# cython: language_level=3, cdivision=True, cpow=True, auto_pickle=False, binding=False
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.tuple cimport PyTuple_GetItem
from libc cimport math
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport llabs
cimport numpy as cnp
cnp.import_array()
cdef extern from "containers.h" nogil:
    ctypedef long long Int
    ctypedef int Nothing "int"
    Int as_int "(Int)" (double)
    Int widened "(Int)" (Int)
    double as_float "(double)" (double)
    double times_power_of_two(double, Int)
    Int frexp_exponent(double)
"""
_CONTAINER = """
cdef extern from * nogil:
    '''typedef {template}<{item}> {name};'''
    cdef cppclass {name}:
        {name}()
        {name}({name})
        {item}& operator[](Int)
        Int size()
        {members}
    {name} {name}_empty "{name}::empty" ({length})
    {name} {name}_full "{name}::full" (Int, {item})
"""
_ARRAY = """
    {name} {name}_borrowed "{name}::borrowed" (void*, void*, Int, Int)
cdef {name} from_{name}(cnp.ndarray a):
    if not (cnp.PyArray_EquivTypenums(cnp.PyArray_TYPE(a), cnp.NPY_{dtype}) and a.ndim == {ndim}
            and cnp.PyArray_IS_C_CONTIGUOUS(a)):
        raise TypeError("a kernel needs a contiguous {name}")
    return {name}_borrowed(<void*>a, a.data, cnp.PyArray_SIZE(a), a.shape[{ndim} - 1])
cdef void free_{name}(object capsule) noexcept:
    cdef {name}* kept = <{name}*>PyCapsule_GetPointer(capsule, NULL)
    del kept
cdef object to_{name}({name} a):
    if a.source:
        return <object>a.source
    cdef cnp.npy_intp size = a.size()
    made = cnp.PyArray_SimpleNewFromData(1, &size, cnp.NPY_{dtype}, a.data)
    cnp.set_array_base(made, PyCapsule_New(new {name}(a), NULL, free_{name}))
    return made
"""
_LIST = """
cdef {name} from_{name}(object items):
    cdef {name} made = {name}_empty()
    for item in items:
        made.append(from_{item}(item))
    return made
cdef object to_{name}({name} items):
    return [to_{item}(items[i]) for i in range(items.size())]
"""
_RECORD = """
cdef extern from * nogil:
    '''struct {name} {{
        {c_fields};
        auto fields() const {{ return std::tie({names}); }}
    }};
    inline {name} make_{name}({c_parameters}) {{ return {{{names}}}; }}'''
    cdef cppclass {name}:
        {fields}
    {name} make_{name}({types})
cdef {name} from_{name}(object t):
    return make_{name}({from_python})
cdef object to_{name}({name} t):
    return ({to_python},)
"""
_SCALAR = """
cdef extern from * nogil:
    {name} {name}_or_error "std::move" ({name}) except +
cdef inline {name} from_{name}({name} x) noexcept: return x
cdef inline object to_{name}({name} x): return {value}
"""
_BY_REFERENCE = """
cdef extern from * nogil:
    ctypedef {name} {name}_in "const {name}&"
    {name} {name}_or_error "std::move" ({name}) except +
"""


def parameters_of(kind: str) -> list[str]:
    """Of a list or a tuple."""
    inside = ast.parse(kind, mode="eval").body.slice
    return list(map(ast.unparse, inside.elts if isinstance(inside, ast.Tuple) else [inside]))


class Declarations:
    """Declares each type the first time that it is named, after those that it is made of."""

    def __init__(self, records: dict[str, list[ast.AnnAssign]]) -> None:
        self.records, self.text = records, [PRELUDE]
        self.text += [
            _SCALAR.format(name=c, value=k if k == "None" else "x") for k, c in SCALARS.items()
        ]
        self.names = dict(SCALARS)

    def fields(self, kind: str) -> dict[str, str]:
        if kind.startswith("tuple["):
            return {f"_{i}": item for i, item in enumerate(parameters_of(kind))}
        return {field.target.id: ast.unparse(field.annotation) for field in self.records[kind]}

    def name(self, kind: str) -> str:
        if kind not in self.names:
            name = "K_" + re.sub(r"\W+", "_", kind.replace("]", "_end"))
            self.text += [self._declared(kind, name), _BY_REFERENCE.format(name=name)]
            self.names[kind] = name
        return self.names[kind]

    def _declared(self, kind: str, name: str) -> str:
        if kind in ARRAYS:
            item, dtype, ndim = ARRAYS[kind]
            members = [f"{item}* data", "Int width", "void* source", "void sort_first(Int)"]
            members += [f"void fill(Int, Int, {item})", f"void copy(Int, Int, {name}&, Int, Int)"]
            text = _CONTAINER + _ARRAY
            given = {"template": "Array", "length": "Int", "dtype": dtype, "ndim": ndim}
        elif kind.startswith("list["):
            item = self.name(parameters_of(kind)[0])
            members = [f"void append({item})", f"{item} pop()", "void clear()", "void sort()"]
            members.append(f"bint operator!=({name})")
            text, given = _CONTAINER + _LIST, {"template": "List", "length": ""}
        else:
            return self._record(kind, name)
        return text.format(name=name, item=item, members=_lines(members), **given)

    def _record(self, kind: str, name: str) -> str:
        fields = {f"{field}_": self.name(own) for field, own in self.fields(kind).items()}
        in_c = {field: own.replace("bint", "int") for field, own in fields.items()}
        return _RECORD.format(
            name=name,
            names=", ".join(fields),
            types=", ".join(fields.values()),
            fields=_lines([f"{own} {field}" for field, own in fields.items()]),
            c_fields="; ".join(f"{own} {field}" for field, own in in_c.items()),
            c_parameters=", ".join(f"const {own}& {field}" for field, own in in_c.items()),
            from_python=", ".join(
                f"from_{own}(<object>PyTuple_GetItem(t, {i}))"
                for i, own in enumerate(fields.values())
            ),
            to_python=", ".join(f"to_{own}(t.{field})" for field, own in fields.items()),
        )


def _lines(members: list[str]) -> str:
    return "\n        ".join(members)
