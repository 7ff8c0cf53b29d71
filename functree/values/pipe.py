"""Left-to-right application that a type checker can follow."""

from collections.abc import Callable
from typing import Concatenate, Self


class Pipeable:
    __slots__ = ()

    def pipe[**P, R](
        self, f: Callable[Concatenate[Self, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """`x.pipe(f, a)` is `f(x, a)`."""
        return f(self, *args, **kwargs)
