"""Definitions that an exported script takes when it needs them, whatever its framework."""

import base64
import json
import math
from typing import Any

import numpy as np


def rand(shape: list[int], seed: int) -> Any:
    """Tapewalk's uniform numbers: SplitMix64 of the seed and each element's position."""
    z = np.arange(1, math.prod(shape) + 1, dtype=np.uint64) + np.uint64((seed << 32) % 2**64)
    z *= np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        z = (z ^ (z >> np.uint64(shift))) * np.uint64(factor)
    return (((z >> np.uint64(12)) + 0.5) * 2.0**-52).reshape(shape)


def randn(shape: list[int], seed: int) -> Any:
    u, v = rand([math.prod(shape), 2], seed).T
    return (np.sqrt(-2 * np.log(u)) * np.cos(2 * math.pi * v)).reshape(shape)


def decode(text: str, dtype: str, shape: list[int]) -> Any:
    return np.frombuffer(base64.b64decode(text), dtype).reshape(shape)


def report(outputs: dict[str, Any], gradients: dict[str, Any]) -> None:
    """Prints the results as `tapewalk run --json` does."""

    def entry(x: Any) -> dict[str, Any]:
        data = np.asarray(x, np.float64).ravel().tolist()
        return {"shape": list(x.shape), "data": [v if math.isfinite(v) else str(v) for v in data]}

    results = {"outputs": outputs, "gradients": gradients}
    print(json.dumps({k: {name: entry(x) for name, x in v.items()} for k, v in results.items()}))
