"""The inner loops: plain Python over arrays, which Cython compiles when the package is built.

A module that has `__all__` is compiled, with all that it imports, and is then imported in place of
its source. Kernels check nothing, so their callers do. A record comes back as a plain tuple.
"""
