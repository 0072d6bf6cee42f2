"""Runs the probes in this folder on the real libraries, and writes answers.jsonl.

It needs NumPy, PyTorch, JAX and Autograd, all of which it runs in double precision.
"""

import contextlib
import io
import json
import math
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np
import torch

FOLDER = Path(__file__).resolve().parent
SHORT_NAMES = {"np": "numpy", "jnp": "jax.numpy", "lax": "jax.lax", "F": "torch.nn.functional"}
CLASSES = {"ndarray": "numpy", "Array": "jax", "Tensor": "torch", "Generator": "torch"}
# The tensors that calls.txt speaks of. Gradients are taken with respect to m.
TENSORS = {
    "m": "[[0.5, -1.5, 2.0], [0.0, 2.0, -0.25]]",
    "p": "[[0.5, 1.5, 2.0], [3.0, 2.0, 0.25]]",
    "v": "[1.0, -2.0, 0.5]",
    "i": "[2, 0]",
}

Probe = dict[str, Any]


def mentions(code: str, name: str) -> bool:
    return name in "".join(c if c.isalnum() or c == "_" else " " for c in code).split()


def leaves(name: str, tree: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(tree, dict):
        for key, item in tree.items():
            yield from leaves(f"{name}.{key}", item)
    elif isinstance(tree, list | tuple):
        for position, item in enumerate(tree):
            yield from leaves(f"{name}.{position}", item)
    else:
        yield name, tree


def as_json(value: Any) -> dict[str, Any]:
    if isinstance(value, torch.Tensor):
        value = value.detach().numpy()
    array = np.array(value, dtype=np.float64)
    data = [float(f"{x:.12g}") if math.isfinite(x) else str(x) for x in array.ravel()]
    return {"shape": array.shape, "data": data}


def run(code: str) -> Probe:
    """The outputs that the code names, and the gradients of its variables."""
    outputs: dict[str, Any] = {}

    def output(**named: Any) -> None:
        for name, tree in named.items():
            outputs.update((path, as_json(leaf)) for path, leaf in leaves(name, tree))

    torch.set_default_dtype(torch.float64)
    variables: dict[str, Any] = {"output": output, "__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(code, variables)
    gradients: dict[int, tuple[str, Any]] = {}
    for name, value in variables.items():
        if isinstance(value, torch.Tensor) and value.is_leaf and value.grad is not None:
            gradients.setdefault(id(value), (name, as_json(value.grad)))
    return {"outputs": outputs, "gradients": dict(gradients.values())}


def programs_for(owner: str, name: str, call: str) -> list[str]:
    """Programs that make one call: those that differentiate it, and last one that does not."""
    root = CLASSES.get(owner, owner.split(".")[0])
    if "$" not in call:
        receiver, _, rest = call.partition(" , " if " , " in call else ", ")
        call = f"$({call})".replace(" , ", ", ")
        if owner in CLASSES:
            call = f"({receiver}).$" + ("" if name.startswith("@") else f"({rest})")
    call = call.replace("$", name.lstrip("@") if owner in CLASSES else f"{owner}.{name}")
    *statements, result = call.split("; ")
    maker = {"torch": "torch.tensor", "jax": "jax.numpy.array"}.get(root, "numpy.array")
    lines = [f"import {root if owner in CLASSES or root == 'torch' else owner}"]
    lines[0] = lines[0].replace("jax.config", "jax").replace("numpy.random", "numpy")
    lines += [f"{key} = {maker}({data})" for key, data in TENSORS.items() if mentions(call, key)]
    if root not in ("torch", "jax", "numpy") and len(lines) > 1:
        lines.insert(0, "import numpy")
    plain = "\n".join([*lines, *statements, f"y = {result}", "output(y=y)"])
    if root == "torch" and mentions(call, "m"):
        tracked = plain.replace(TENSORS["m"], TENSORS["m"] + ", requires_grad=True")
        return [tracked + "\n(y * y + y).sum().backward()", plain]
    if root == "jax" and mentions(call, "m") and not statements:
        slope = f"jax.grad(lambda m: (lambda y: (y * y + y).sum())({result}))(m)"
        return [f"{plain}\noutput(slope={slope})", plain]
    return [plain]


def call_probes() -> Iterator[Probe]:
    for line in (FOLDER / "calls.txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        owners, names, *calls = line.split(" | ")
        for owner in (SHORT_NAMES.get(word, word) for word in owners.split()):
            for name, call in ((name, call) for name in names.split() for call in calls):
                *differentiated, code = programs_for(owner, name, call)
                answer = None
                for attempt in differentiated:
                    # Integers, masks and lists have no gradient.
                    with contextlib.suppress(RuntimeError, TypeError, AttributeError):
                        answer, code = run(attempt), attempt
                yield {"name": f"{owner}.{name}", "code": code, **(answer or run(code))}


def program_probes() -> Iterator[Probe]:
    for file in sorted(FOLDER.glob("programs_*.txt")):
        opening, *programs = file.read_text().split("\n## ")
        for program in programs:
            title, _, body = program.partition("\n")
            code = f"{opening}\n{body.rstrip()}\n"
            code += "" if "output(" in code else "output(y=y)\n"
            title, _, refusal = title.partition(" | refused: ")
            probe = {"name": f"{file.stem.removeprefix('programs_')}: {title}", "code": code}
            yield {**probe, **({"refusal": refusal} if refusal else run(code))}


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        np.save("w.npy", np.arange(3.0))
        probes = [*call_probes(), *program_probes()]
    lines = (json.dumps(probe, separators=(",", ":")) + "\n" for probe in probes)
    (FOLDER / "answers.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
