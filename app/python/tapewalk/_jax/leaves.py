"""Makes the leaves of a recording, and names them."""

import itertools
from typing import Any

import jax
import numpy

from .graph import Held, held
from .passes import is_key


class Leaves:
    def __init__(self, around: dict[str, Any]) -> None:
        self._around = around
        self._by_name: dict[str, Held] = {}
        self._numbers: dict[tuple[str, bytes], Held] = {}
        self._taken: set[str] = set()

    def unique(self, name: str) -> str:
        numbered = (f"{name}#{count}" for count in itertools.count(2))
        free = next(each for each in itertools.chain([name], numbered) if each not in self._taken)
        self._taken.add(free)
        return free

    def input(self, array: Any, name: str) -> Held:
        value = held(array, name=self.unique(name), varies=True)
        value.active = value.is_float
        value.role = "input" if value.is_float else "data"
        return value

    def constant(self, array: Any, name: str | None = None) -> Held:
        """JAX converts a NumPy array each time that it meets it, so arrays go by their elements."""
        if is_key(array):
            return held(array, role="random")
        if name is None and numpy.ndim(array) == 0:
            return self.number(array)
        name = name or next((n for n, each in self._around.items() if _same(each, array)), None)
        if name is None:
            return held(array, role="data")
        if name not in self._by_name:
            self._by_name[name] = held(array, role="data", name=self.unique(name), varies=True)
        return self._by_name[name]

    def number(self, scalar: Any) -> Held:
        array = numpy.asarray(scalar, jax.typeof(scalar).dtype)
        key = str(array.dtype), array.tobytes()
        if key not in self._numbers:
            self._numbers[key] = held(array, role="data")
        return self._numbers[key]


def _same(variable: Any, array: Any) -> bool:
    if variable.shape != array.shape or (isinstance(variable, jax.Array) and variable.is_deleted()):
        return False
    dtype = jax.dtypes.canonicalize_dtype(variable.dtype, allow_extended_dtype=True)
    return dtype == array.dtype and numpy.array_equal(numpy.asarray(variable, dtype), array)
