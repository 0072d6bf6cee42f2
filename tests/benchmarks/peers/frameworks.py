"""Runs a .tape workload on PyTorch (eager) or JAX (jit), with each framework's own fused layers.

The file is executed as Python. Only the functions that the benchmark's workloads use are here.
"""

import ast
import builtins
import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

Names = dict[str, Any]
Run = Callable[[], Any]

UNARY = "abs sqrt exp expm1 log log1p sin cos tan atan tanh maximum minimum tril reshape"


def draws(shape: list[int], seed: int) -> Any:
    """The language's uniform numbers."""
    counter = np.arange(1, math.prod(shape) + 1, dtype=np.uint64) + np.uint64(seed << 32)
    z = counter * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return ((((z ^ z >> np.uint64(31)) >> np.uint64(12)) + 0.5) / 2.0**52).reshape(shape)


def normal_draws(shape: list[int], seed: int) -> Any:
    pairs = draws([*shape, 2], seed)
    return np.sqrt(-2 * np.log(pairs[..., 0])) * np.cos(2 * np.pi * pairs[..., 1])


def torch_names(single: bool) -> Names:
    import torch
    import torch.nn.functional as F

    dtype = torch.float32 if single else torch.float64

    def array(x: Any) -> Any:
        tensor = torch.as_tensor(np.asarray(x))
        return tensor.to(dtype) if tensor.is_floating_point() else tensor

    def reduction(f: Any) -> Any:
        return lambda x, axis=None: f(x, dim=tuple(range(x.ndim)) if axis is None else axis)

    reductions = {"sum": torch.sum, "mean": torch.mean, "max": torch.amax}
    reductions |= {"logsumexp": torch.logsumexp, "norm": torch.linalg.vector_norm}
    layers = "relu sigmoid gelu silu softplus leaky_relu conv1d conv2d max_pool2d avg_pool2d"
    return {
        **{
            name: getattr(torch, name) for name in [*UNARY.split(), "where", "erf", "rsqrt", "clip"]
        },
        **{name: getattr(F, name) for name in layers.split()},
        **{name: reduction(f) for name, f in reductions.items()},
        "array": array,
        "var": lambda x, axis: x.var(axis, correction=0),
        "prod": lambda x, axis: x.prod(axis),
        "cumsum": lambda x, axis: x.cumsum(axis),
        "softmax": lambda x, axis=-1: x.softmax(axis),
        "log_softmax": lambda x, axis=-1: x.log_softmax(axis),
        "layer_norm": lambda x, w=None, b=None: F.layer_norm(x, x.shape[-1:], w, b),
        "batch_norm": lambda x, w, b: F.batch_norm(x, None, None, w, b, training=True),
        "dropout": lambda x, p, seed: F.dropout(x, p),
        "cross_entropy": lambda z, y: F.cross_entropy(z.reshape(-1, z.shape[-1]), y.reshape(-1)),
        "mse": F.mse_loss,
        "transpose": lambda x, axes: x.permute(axes),
        "split": lambda x, n, axis: x.chunk(n, axis),
        "concat": lambda xs, axis: torch.cat(xs, axis),
        "stack": lambda xs, axis: torch.stack(xs, axis),
        "pad": lambda x, widths: F.pad(x, [n for pair in widths[::-1] for n in pair]),
        "stop_gradient": torch.detach,
        "grad": torch.func.grad,
        "jvp": torch.func.jvp,
        "vmap": lambda f, in_axes: torch.func.vmap(f, in_axes),
    }


def jax_names(single: bool) -> Names:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", not single)

    def array(x: Any) -> Any:
        with jax.ensure_compile_time_eval():
            return jnp.asarray(x)

    def cross_entropy(z: Any, y: Any) -> Any:
        return -jnp.take_along_axis(jax.nn.log_softmax(z), y[..., None], -1).mean()

    def max_pool2d(x: Any, size: int) -> Any:
        window = (1, 1, size, size)
        return jax.lax.reduce_window(x, -jnp.inf, jax.lax.max, window, window, "VALID")

    return {
        **{
            n: getattr(jnp, n)
            for n in [*UNARY.split(), "where", "sum", "mean", "transpose", "split"]
        },
        **{name: getattr(jax.nn, name) for name in ["relu", "sigmoid", "softmax"]},
        **{name: getattr(jax, name) for name in ["grad", "jvp", "vmap"]},
        "array": array,
        "gelu": lambda x: jax.nn.gelu(x, approximate=False),
        "layer_norm": jax.nn.standardize,
        "conv2d": lambda x, w, padding: jax.lax.conv_general_dilated(
            x, w, (1, 1), [(padding,) * 2] * 2
        ),
        "max_pool2d": max_pool2d,
        "cross_entropy": cross_entropy,
        "stop_gradient": jax.lax.stop_gradient,
    }


def with_constants(names: Names) -> Names:
    """Adds the constants, each of which is made once, as Tapewalk makes them."""
    array, total = names["array"], names["sum"]

    def once(make: Callable[..., Any]) -> Any:
        remembered = cache(lambda shape, *rest: array(make(list(shape), *rest)))
        return lambda shape, **named: remembered(tuple(shape), *named.values())

    labels = once(lambda shape, bound, seed: (draws(shape, seed) * bound).astype(np.int64))
    return names | {
        "rand": once(draws),
        "randn": once(normal_draws),
        "randint": lambda bound, shape, seed: labels(shape, bound=bound, seed=seed),
        "zeros": once(np.zeros),
        "ones": once(np.ones),
        "sum": lambda x, **named: total(x, **named) if hasattr(x, "shape") else builtins.sum(x),
        "inf": math.inf,
        "precision": lambda name: None,
    }


def prepare(file: Path, framework: str) -> Run:
    """Gives a function that returns the workload's outputs and the gradients of the first."""
    text = file.read_text(encoding="utf-8")
    single = 'precision("f32")' in text
    names = with_constants(torch_names(single) if framework == "torch" else jax_names(single))
    inputs: list[Any] = []

    def declare(value: Any) -> Any:
        inputs.append(names["array"](np.array(value, dtype=np.float64)))
        return inputs[-1]

    exec(text, names | {"input": declare, "output": lambda *values: None})

    # From here on input() hands out those values, and its argument is not computed again.
    tree = ast.parse(text)
    for call in ast.walk(tree):
        if (
            isinstance(call, ast.Call)
            and isinstance(call.func, ast.Name)
            and call.func.id == "input"
        ):
            call.args = []
    code = compile(tree, file.name, "exec")

    def outputs_at(values: list[Any]) -> list[Any]:
        outputs: list[Any] = []
        given = iter(values)
        exec(code, names | {"input": lambda: next(given), "output": lambda *v: outputs.extend(v)})
        return outputs

    differentiated = "stop_gradient(" not in text
    return (torch_run if framework == "torch" else jax_run)(outputs_at, inputs, differentiated)


def torch_run(outputs_at: Callable[..., Any], inputs: list[Any], differentiated: bool) -> Run:
    import torch

    if not differentiated:
        return lambda: (outputs_at(inputs), None)
    for x in inputs:
        x.requires_grad_()

    def run() -> Any:
        outputs = outputs_at(inputs)
        return outputs, torch.autograd.grad(outputs[0], inputs, seed)

    seed = torch.ones_like(outputs_at([x.detach() for x in inputs])[0])
    return run


def jax_run(outputs_at: Callable[..., Any], inputs: list[Any], differentiated: bool) -> Run:
    import jax

    def both(values: list[Any]) -> Any:
        if not differentiated:
            return outputs_at(values), None
        loss, gradients = jax.value_and_grad(lambda at: outputs_at(at)[0].sum())(values)
        return [loss], gradients

    compiled = jax.jit(both)
    return lambda: jax.block_until_ready(compiled(inputs))


def resnet(export_to: Path | None = None) -> Run:
    """ResNet-18 on one 224×224 image, in inference mode, with gradients for all its weights."""
    import torch
    import torchvision

    torch.manual_seed(0)
    model = torchvision.models.resnet18().eval()
    image = torch.randn(1, 3, 224, 224)
    if export_to:
        torch.onnx.export(model, (image,), export_to, dynamo=False)
    inputs = [image.requires_grad_(), *model.parameters()]
    return lambda: (None, torch.autograd.grad(model(image).sum(), inputs))
