"""A function as a list of primitives: what a spy noted, or what a jaxpr holds."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

Variable = Hashable
Stack = tuple[tuple[CodeType, int], ...]
"""Innermost first, each frame with the offset of the instruction that it is at."""


@dataclass(eq=False, slots=True)
class Equation:
    name: str
    operands: Sequence[Variable]
    results: Sequence[Variable]
    params: dict[str, Any]
    primitive: Any = None
    tracebacks: Sequence[Any] = ()
    """The first that passes through the user's code counts."""
    rules: Rules | None = None


@dataclass(eq=False)
class Program:
    """In its inputs and outputs, None stands for what is no array, such as a symbolic zero."""

    inputs: list[Variable] = field(default_factory=list)
    equations: list[Equation] = field(default_factory=list)
    outputs: list[Variable] = field(default_factory=list)
    constants: dict[Variable, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Rules:
    """A call of a custom_jvp or custom_vjp function. It has the programs of the parts that ran."""

    name: str
    of_jax: bool
    """Whether it is one of JAX's own custom_jvp functions, whose rules are true derivatives."""
    parts: dict[str, Program] = field(default_factory=dict)
    """`body` maps arguments to results. `jvp` maps arguments and tangents to results and tangents.
    `forward` maps arguments to residuals and results, and `backward` maps residuals and cotangents
    to cotangents."""
    trace: Callable[[Sequence[Any], Sequence[bool]], None] | None = None
    """For a call within a jaxpr, makes the parts from the arguments and which are perturbed."""
