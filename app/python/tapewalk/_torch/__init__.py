"""Records PyTorch.

A dispatch mode sees every ATen op of one real, eager forward pass (tracer.py, memory.py). A
function mode and Python's stack only group and name those ops (stack.py). The backward pass runs as
it always does, and hooks on its nodes collect the gradients and the user's own rules (backward.py).
watcher.py chooses the pass, and assembly.py makes the document.
"""

from .._watching import Request, Watcher


def watch(request: Request) -> Watcher:
    from .watcher import TorchWatcher

    return TorchWatcher(request)
