"""What the recorder needs to know of each ATen op. It is read from the op's schema."""

import enum
import functools
from dataclasses import dataclass
from importlib import resources
from typing import Any

import torch

from . import private

NATIVE = frozenset(resources.files(__package__).joinpath("native_ops.txt").read_text().split())
"""The ops that Tapewalk has. A test keeps the list equal to the program's own."""

_FILLS = {"empty": 0, "empty_strided": 0, "empty_permuted": 0, "zeros": 0, "ones": 1, "full": None}
# Tagged as random, but what they give depends smoothly on their operands.
_NOT_DRAWS = ("attention", "dropout", "rnn", "rrelu", "lstm", "gru")
_SKIPPED = {"lift_fresh", "record_stream", "_is_all_true", "_is_any_true", "_linalg_check_errors"}
_READS = {"_local_scalar_dense", "equal", "allclose", "is_nonzero", "nonzero"}


class Kind(enum.Enum):
    COMPUTE = enum.auto()
    VIEW = enum.auto()
    FILL = enum.auto()
    DRAW = enum.auto()
    READ = enum.auto()
    """What it gives is a Python number, or decides a shape."""
    SKIP = enum.auto()


@dataclass(frozen=True)
class Schema:
    name: str
    """That of the op which does the same and writes nothing."""
    functional: Any
    kind: Kind
    native: bool
    defaults: tuple[Any, ...]
    named_defaults: dict[str, Any]
    written: tuple[int | str, ...]
    """The positions and keywords of the arguments that it writes."""
    in_place_view: bool
    is_random: bool
    fill: float | None

    def arguments(self, args: Any, kwargs: Any) -> tuple[list[Any], dict[str, Any]]:
        """All of them, but for those that only receive results."""
        named = {name: kwargs.get(name, value) for name, value in self.named_defaults.items()}
        return [*args, *self.defaults[len(args) :]], named

    def targets(self, args: Any, kwargs: Any) -> list[Any]:
        return [kwargs.get(key) if isinstance(key, str) else args[key] for key in self.written]


def _signature(op: Any) -> list[tuple[str, str]]:
    return [(a.name, str(a.type)) for a in private.schema_of(op).arguments if not a.is_out]


def _functional_of(op: Any, name: str) -> Any:
    for stem in (name.removesuffix("_"), f"{name.removesuffix('_')}_functional"):
        packet = getattr(getattr(torch.ops, op.namespace), stem, None)
        for overload in packet.overloads() if packet else ():
            other = getattr(packet, overload)
            if not private.schema_of(other).is_mutable and _signature(other) == _signature(op):
                return other
    return op


def _kind_of(op: Any, stem: str, native: bool) -> Kind:
    if op.namespace in ("profiler", "prim") or stem in _SKIPPED:
        return Kind.SKIP
    if stem in _READS:
        return Kind.READ
    if stem.removeprefix("new_").removesuffix("_like") in _FILLS or stem == "scalar_tensor":
        return Kind.FILL
    if torch.Tag.nondeterministic_seeded in op.tags and not any(w in stem for w in _NOT_DRAWS):
        return Kind.DRAW
    return Kind.VIEW if op.is_view and (native or stem == "detach") else Kind.COMPUTE


@functools.cache
def schema_for(op: Any) -> Schema:
    schema = private.schema_of(op)
    name = op.overloadpacket.__name__
    functional = _functional_of(op, name) if schema.is_mutable else op
    stem = functional.overloadpacket.__name__
    native = str(functional) in NATIVE
    written = tuple(
        argument.name if argument.kwarg_only else position
        for position, argument in enumerate(schema.arguments)
        if argument.alias_info and argument.alias_info.is_write
    )
    kind = _kind_of(functional, stem, native)
    return Schema(
        name=str(functional),
        functional=functional,
        kind=Kind.DRAW if kind is Kind.FILL and written else kind,
        native=native,
        defaults=tuple(a.default_value for a in schema.arguments if not a.kwarg_only),
        named_defaults={
            a.name: a.default_value for a in schema.arguments if a.kwarg_only and not a.is_out
        },
        written=written,
        in_place_view=torch.Tag.inplace_view in op.tags,
        is_random=torch.Tag.nondeterministic_seeded in op.tags,
        fill=_FILLS.get(stem.removeprefix("new_").removesuffix("_like")),
    )
