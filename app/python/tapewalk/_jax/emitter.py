"""Runs one primitive, and adds it to the recording: as an op, as an opaque op or as a constant."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy

from .._document import Place, Scope
from . import native
from .graph import Held, Pullback, Replayed, held, pullback_of
from .leaves import Leaves
from .program import Equation


class Where(NamedTuple):
    at: Place | None = None
    scope: Scope | None = None


class NeedsCotangents(Exception):
    """What a rule does depends on its cotangents in a way that a block cannot express."""


class Emitter:
    def __init__(self, leaves: Leaves) -> None:
        self.leaves = leaves
        self.ops: list[Replayed] = []
        """Of the block that is being made."""
        self.history: list[Replayed | Held] = []
        """Every op and every random draw, in order."""

    @contextlib.contextmanager
    def block(self) -> Iterator[list[Replayed]]:
        outer, self.ops = self.ops, []
        try:
            yield self.ops
        finally:
            self.ops = outer

    def add(
        self, name: str, args: Sequence[Any], results: Sequence[Held], where: Where, /, **named: Any
    ) -> Replayed:
        op = Replayed(name, list(args), named, list(results), *where)
        self.ops.append(op)
        self.history.append(op)
        return op

    def results(self, arrays: Sequence[Any], sources: Sequence[Held]) -> list[Held]:
        results = [held(each) for each in arrays]
        for value in results:
            value.varies = any(each.varies for each in sources)
            value.guessed = any(each.guessed for each in sources)
            value.active = value.is_float and any(each.active for each in sources)
        return results

    def read(self, value: Held, how: str, where: Where) -> None:
        if value.varies and value.kind:
            self.add("read", [value], [], where, how=how)

    def draws(self, arrays: Sequence[Any], where: Where) -> list[Held]:
        values = [held(each, role="random", at=where.at, scope=where.scope) for each in arrays]
        for value in values:
            value.varies = value.kind in ("f", "i", "b")
        self.history += values
        return values

    def opaque(
        self,
        name: str,
        sources: Sequence[Held],
        arrays: Sequence[Any],
        pull: Pullback,
        where: Where,
    ) -> list[Held]:
        if any(each.guessed for each in sources):
            raise NeedsCotangents
        results = self.results(arrays, sources)
        op = self.add(f"jax.{name}", [each for each in sources if each.kind], results, where)
        op.steps, op.sources, op.pull = [], sources, pull
        return results

    def apply(
        self, equation: Equation, run: Callable[..., Any], sources: Sequence[Held], where: Where
    ) -> list[Held]:
        operands = [each.concrete for each in sources]
        arrays = run(*operands)
        results = self.results(arrays, sources)
        name = native.op_name(equation)
        if name == "convert_element_type" and results[0].dtype == sources[0].dtype:
            return list(sources)
        is_native = native.is_native(equation, operands, [x.kind for x in [*sources, *results]])
        fixed = not any(each.varies for each in sources)
        if not any(each.kind for each in results) or (fixed and not is_native):
            role = "random" if any(each.role == "random" for each in sources) else "data"
            return [held(each, role=role, at=where.at) for each in arrays]
        if fixed and not any(each.shape for each in results):
            return [self.leaves.number(each) for each in arrays]
        if not is_native:
            return self.opaque(name, sources, arrays, pullback_of(run, sources), where)
        if name == "broadcast_in_dim":
            axes, rank = equation.params["broadcast_dimensions"], len(results[0].shape)
            if list(axes) == list(range(rank - len(axes), rank)):
                results[0].narrow = sources[0].narrow or sources[0]
        elif name in native.BROADCASTING:
            run, sources = _without_broadcasts(run, sources, results[0])
        args = [int(x.concrete) if _is_whole_number(x) else x for x in sources]
        op = self.add(f"jax.{name}", args, results, where)
        op.named = native.params_of(equation, operands)
        op.sources, op.pull = sources, pullback_of(run, sources)
        return results

    def compute(
        self, name: str, function: Any, sources: Sequence[Held], where: Where, **params: Any
    ) -> list[Held]:
        """For a primitive that the program did not bind itself."""

        def run(*operands: Any) -> list[Any]:
            return jax.tree.leaves(function(*operands))

        return self.apply(Equation(name, (), (), params), run, sources, where)


def _is_whole_number(value: Held) -> bool:
    return value.kind in ("i", "u") and value.role == "data" and not value.shape and not value.name


def _without_broadcasts(
    run: Callable[..., Any], sources: Sequence[Held], result: Held
) -> tuple[Callable[..., Any], Sequence[Held]]:
    narrow = [each.narrow or each for each in sources]
    if numpy.broadcast_shapes(*(each.shape for each in narrow)) != result.shape:
        return run, sources
    return lambda *operands: run(*jax.numpy.broadcast_arrays(*operands)), narrow
