"""The names of a differentiated function's arguments, and of the arrays around its call."""

import inspect
from collections.abc import Iterable, Iterator, Sequence
from types import FrameType
from typing import Any

import jax
import numpy

from .private import Call

# A longer list or dictionary is a data set, and not the parameters of a model.
_MOST_ENTRIES = 100


def _parameters(call: Call) -> list[str]:
    """One name for each positional argument."""
    try:
        listed = list(inspect.signature(call.function).parameters.values())
    except (TypeError, ValueError):
        listed = []
    names = [p.name for p in listed if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    rest = next((p.name for p in listed if p.kind is p.VAR_POSITIONAL), "args")
    return [*names, *(f"{rest}.{i}" for i in range(len(call.args) - len(names)))]


def _leaves(variable: str, tree: Any, alone: bool = False) -> Iterator[tuple[str, Any]]:
    for path, leaf in jax.tree.leaves_with_path(tree):
        within = jax.tree_util.keystr(path, simple=True, separator=".")
        if alone and within[:1].isidentifier():
            yield within, leaf
        else:
            yield f"{variable}.{within}" if path else variable, leaf


def input_names(call: Call, argnums: Sequence[int]) -> list[str]:
    """A leaf goes by its path. The variable comes first if the path alone would not do."""
    parameters = _parameters(call)[: len(call.args)]
    alone = len(argnums) == 1
    return [name for i in argnums for name, _ in _leaves(parameters[i], call.args[i], alone)]


def arrays_around(call: Call, argnums: Sequence[int], frame: FrameType | None) -> dict[str, Any]:
    """The other arguments, and then the caller's variables, which the function may read."""
    differentiated = {i % len(call.args) for i in argnums}
    pairs = enumerate(zip(_parameters(call), call.args, strict=False))
    variables = [*(pair for i, pair in pairs if i not in differentiated), *call.kwargs.items()]
    if frame:
        variables += _small_trees([*frame.f_locals.items(), *frame.f_globals.items()])
    found: dict[str, Any] = {}
    for variable, tree in variables:
        for name, leaf in _leaves(variable, tree):
            if isinstance(leaf, jax.Array | numpy.ndarray):
                found.setdefault(name, leaf)
    return found


def _small_trees(variables: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    for name, thing in variables:
        if isinstance(thing, jax.Array | numpy.ndarray):
            yield name, thing
        elif isinstance(thing, dict | list | tuple) and len(thing) <= _MOST_ENTRIES:
            try:
                jax.tree.structure(thing)
            except (TypeError, ValueError, RecursionError):
                continue
            if not name.startswith("_"):
                yield name, thing
