"""Records JAX.

The program runs as it always does, compiled or not. While JAX traces an outermost gradient, a spy
notes the primitives that the function binds (spy.py), and a marker hands over the arrays each time
that the pass runs (markers.py, watcher.py). Afterwards the chosen pass is run once more, primitive
by primitive, which unrolls its loops and settles its branches (replay.py, rules.py). Tracebacks
give the lines, boxes and variables (layout.py), and assembly.py makes the document.
"""

from .._document import Document
from .._watching import Request, TapewalkError, Watcher


class _Unable:
    """Lets a script run that imports an unsuitable JAX, and perhaps differentiates with PyTorch."""

    passes = 0

    def __init__(self, cause: Exception) -> None:
        self._cause = cause

    def close(self) -> None:
        """Nothing was patched."""

    def document(self, error: BaseException | None) -> Document | None:
        raise TapewalkError(
            f"This version of JAX lacks something that recording needs: {self._cause}. "
            "Tapewalk is tested with JAX 0.10."
        )


def watch(request: Request) -> Watcher:
    try:
        from .watcher import JaxWatcher

        return JaxWatcher(request)
    except (ImportError, AttributeError) as missing:
        return _Unable(missing)
