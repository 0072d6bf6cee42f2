"""Primitives that compute nothing, and that stay in a program through jit, scan and vmap."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from . import private

ENTER, GRADIENT, OBSERVE = "tapewalk_enter", "tapewalk_gradient", "tapewalk_observe"

Axes = Sequence[int | None]


def _batch_enter(_: Any, operands: Any, axes: Axes, **params: Any) -> Any:
    return _enter.bind(*operands, **params), axes


def _batch_gradient(batch: Any, operands: Any, axes: Axes, count: int) -> Any:
    """The examples' gradients are the batch's gradient, if each has inputs of its own."""
    pairs = list(zip(operands, axes, strict=True))
    gradients, inputs, outputs, cotangents = split_gradient(pairs, count)
    if all(axis is None for axis in axes):
        return _gradient.bind(*operands, count=count), axes[:count]
    if any(axis is None for _, axis in [*inputs, *outputs]):
        return operands[:count], axes[:count]

    def aligned(moved: Any, like: Any) -> list[Any]:
        return [
            jnp.moveaxis(jnp.broadcast_to(x, (batch.size, *jnp.shape(x))), 0, to)
            if axis is None
            else jnp.moveaxis(x, axis, to)
            for (x, axis), (_, to) in zip(moved, like, strict=True)
        ]

    kept = [x for x, _ in [*inputs, *outputs]]
    operands = [*aligned(gradients, inputs), *kept, *aligned(cotangents, outputs)]
    return _gradient.bind(*operands, count=count), [axis for _, axis in inputs]


def _batch_observe(batch: Any, operands: Any, axes: Axes, **params: Any) -> Any:
    """Hands over the first example, or the first that has a NaN if that is being waited for."""
    pairs = list(zip(operands, axes, strict=True))
    broken = jnp.zeros(batch.size, bool)
    for x, axis in pairs[params["given"] :]:
        if axis is not None and params["until_nan"]:
            broken |= ~jnp.isfinite(jnp.moveaxis(x, axis, -1)).all(range(x.ndim - 1))
    if batch.size:
        chosen = jnp.argmax(broken)
        example = [
            x if axis is None else jax.lax.dynamic_index_in_dim(x, chosen, axis, keepdims=False)
            for x, axis in pairs
        ]
        mapped = params["mapped"] or any(axis is not None for axis in axes)
        _observe.bind(*example, **params | {"mapped": mapped})
    return [], []


_enter = private.identity_primitive(ENTER, _batch_enter)
_gradient = private.identity_primitive(GRADIENT, _batch_gradient)
_observe = private.callback_primitive(OBSERVE, _batch_observe)


def enter(inputs: Sequence[Any], names: Sequence[str]) -> list[Any]:
    """Gives an inner pass inputs of its own, apart from other uses of the same values."""
    return _enter.bind(*inputs, count=len(inputs), names=tuple(names))


def gradient(gradients: Any, inputs: Any, outputs: Any, cotangents: Any) -> list[Any]:
    """Gives back the gradients of an inner pass, and says what they are the gradients of."""
    return _gradient.bind(*gradients, *inputs, *outputs, *cotangents, count=len(gradients))


def split_gradient(operands: Sequence[Any], count: int) -> list[Sequence[Any]]:
    """The four arguments of gradient()."""
    end = count + len(operands) // 2
    return [
        operands[:count],
        operands[count : 2 * count],
        operands[2 * count : end],
        operands[end:],
    ]


def observe(given: Any, results: Any, receive: Callable[..., None], until_nan: bool) -> None:
    """Calls receive(arrays, given=len(given), mapped=whether under vmap, until_nan) on each run."""
    _observe.bind(
        *given, *results, given=len(given), mapped=False, receive=receive, until_nan=until_nan
    )
