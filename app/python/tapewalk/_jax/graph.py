"""The values and ops of a replay, which also hold their numbers and can be run again."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy

from .._document import Array, Op, Step, Value
from .._scopes import blocks_of
from .native import kind_of

Pullback = Callable[[Sequence[Any]], Sequence[Any]]
"""From the cotangents of an op's results to those of its operands. None is zero."""


@dataclass(eq=False, slots=True, repr=False)
class Held(Value):
    concrete: Any = None
    kind: str = ""
    """NumPy's letter for its dtype. It is empty for random keys, which no recording holds."""
    varies: bool = False
    """Whether it depends on anything that can be given other numbers."""
    active: bool = False
    """Whether a gradient can flow from it to an input."""
    guessed: bool = False
    """Whether it depends on a rule's tangent or cotangent, for which the replay uses ones."""
    entered: bool = False
    """Whether it is an input of an inner pass."""
    narrow: Held | None = None
    """The value that it is a broadcast of, by NumPy's rules."""

    @property
    def is_float(self) -> bool:
        return self.kind in ("f", "c")

    def twin(self, **flags: bool) -> Held:
        """A new value with the same numbers."""
        return held(self.concrete, varies=True, **flags)


@dataclass(eq=False, slots=True, repr=False)
class Replayed(Op):
    sources: Sequence[Held] = ()
    pull: Pullback | None = None


def held(concrete: Any, **fields: Any) -> Held:
    aval = jax.typeof(concrete)
    kind = kind_of(aval.dtype)
    shape = (*aval.shape, 2) if kind == "c" else aval.shape
    return Held(str(aval.dtype), shape, concrete=concrete, kind=kind, **fields)


def stored(concrete: Any) -> Array:
    """In a dtype that .npy files have."""
    array = numpy.asarray(concrete, jax.typeof(concrete).dtype)
    if array.dtype.kind == "c":
        return numpy.stack([array.real, array.imag], -1)
    return array if array.dtype.kind in "fiub" and array.dtype.isbuiltin == 1 else array.astype("f")


def reads_of(op: Op) -> Iterator[Any]:
    """Its operands, and all that its blocks read."""
    yield from op.operands()
    for block in blocks_of(op):
        yield from filter(None, block.outputs)
        for inner in block.ops:
            yield from reads_of(inner)


def needed(ops: Sequence[Replayed], outputs: Iterable[Value | None]) -> list[Replayed]:
    """Those that the outputs depend on, and the reads."""
    wanted, kept = set(outputs), []
    for op in reversed(ops):
        if op.name == "read" or not wanted.isdisjoint(op.results):
            kept.append(op)
            wanted.update(reads_of(op))
    return kept[::-1]


def pullback_of(run: Callable[..., Sequence[Any]], sources: Sequence[Held]) -> Pullback:
    """Lets JAX differentiate one op."""

    def pull(cotangents: Sequence[Any]) -> list[Any]:
        def reached(*active: Any) -> list[Any]:
            rest = iter(active)
            results = run(*(next(rest) if each.active else each.concrete for each in sources))
            return [x for x, given in zip(results, cotangents, strict=True) if given is not None]

        _, pullback = jax.vjp(reached, *(each.concrete for each in sources if each.active))
        gradients = iter(pullback([each for each in cotangents if each is not None]))
        return [next(gradients) if each.active else None for each in sources]

    return pull


def sweep(ops: Sequence[Replayed], seeds: Iterable[tuple[Held | None, Any]]) -> dict[Held, Any]:
    """A backward pass, op by op. Each opaque op keeps its step."""
    totals: dict[Held, Any] = {}

    def add(pairs: Iterable[tuple[Held | None, Any]]) -> None:
        for value, cotangent in pairs:
            if value and value.active and cotangent is not None:
                totals[value] = totals[value] + cotangent if value in totals else cotangent

    def arrays(listed: Iterable[Any]) -> list[Array | None]:
        return [None if each is None else stored(each) for each in listed]

    add(seeds)
    for op in reversed(ops):
        cotangents = [totals.pop(each, None) for each in op.results]
        if op.pull and any(each is not None for each in cotangents):
            pairs = list(zip(op.sources, op.pull(cotangents), strict=True))
            add(pairs)
            if op.steps is not None:
                op.steps.append(Step(arrays(cotangents), arrays(g for x, g in pairs if x.kind)))
    return totals
