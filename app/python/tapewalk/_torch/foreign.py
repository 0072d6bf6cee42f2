"""Ops that Tapewalk lacks. Each is traced through PyTorch's own definition of it in other ops, and
where that fails it is opaque.
"""

import warnings
from typing import Any

import torch

from . import private
from .graph import Traced, TracedOp, copy_of, map_tensors, results_in
from .memory import Memory
from .schemas import Schema

_DEEPEST = 8

Operand = tuple[Traced, torch.Tensor, Any]
"""An operand's value, its elements before the op, and its edge in autograd's graph."""


class Opaque(Exception):
    """A definition has come to something that cannot be recorded."""


class ForeignOps:
    def __init__(self, memory: Memory, dispatch_mode: object) -> None:
        self._memory, self._mode = memory, dispatch_mode
        self.depth = 0
        """How many definitions are being traced."""

    def operand(self, tensor: torch.Tensor) -> Operand:
        return self._memory.operand(tensor), tensor.clone(), _edge_of(tensor)

    def make_opaque(self, op: TracedOp, before: list[Operand], outputs: list[Any]) -> None:
        if self.depth:
            raise Opaque
        op.steps, op.edges = [], [edge for _, _, edge in before]
        pairs = [(value, tensor) for value, tensor, _ in before]
        for value, tensor in [*pairs, *zip(op.results, outputs, strict=True)]:
            if value and value.array is None:
                value.array = copy_of(tensor)

    def decomposed(
        self, schema: Schema, arguments: Any, before: list[Operand], outputs: list[Any]
    ) -> list[Traced | None] | None:
        """The results of the op's definition, if it has one that gives the same `outputs`."""
        definition = private.decomposition_of(schema.functional)
        if definition is None or schema.is_random or self.depth > _DEEPEST:
            return None
        copies = [tensor.clone() for _, tensor, _ in before]
        for copy, (value, _, _) in zip(copies, before, strict=True):
            self._memory.bind(copy, value)
        remaining = iter(copies)
        args, named = map_tensors(lambda _: next(remaining), arguments)
        self.depth += 1
        try:
            with (
                torch.no_grad(),
                warnings.catch_warnings(record=True),
                private.dispatch_modes.having(self._mode),
            ):
                parts = results_in(definition(*args, **named))
        except Exception:  # A definition that does not cover this call is as good as none.
            return None
        finally:
            self.depth -= 1
        if len(parts) != len(outputs) or not _is_close(parts[0], outputs[0]):
            return None
        # The other results may be scratch memory, which differs between the two.
        return [
            self._memory.held_by(part) if _is_close(part, output) else None
            for part, output in zip(parts, outputs, strict=True)
        ]


def _edge_of(tensor: torch.Tensor) -> Any:
    """Where autograd sends the tensor's gradient: a node and its input, or a leaf's identity."""
    if not tensor.requires_grad or not torch.is_grad_enabled():
        return None
    return id(tensor) if tensor.is_leaf else (tensor.grad_fn, tensor.output_nr)


def _is_close(part: torch.Tensor | None, real: torch.Tensor | None) -> bool:
    if part is None or real is None or (part.shape, part.dtype) != (real.shape, real.dtype):
        return False
    tolerance = torch.finfo(real.dtype).eps ** 0.5 if real.is_floating_point() else 0
    return real.layout == torch.strided and part.allclose(real, tolerance, tolerance, True)
