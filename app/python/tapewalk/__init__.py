"""Records a backward pass of a PyTorch or JAX program, for the Tapewalk debugger.

    with tapewalk.record() as recording:
        loss_fn(model(x), y).backward()
    recording.show()

A whole script is recorded with `python -m tapewalk train.py`.
"""

import contextlib
import sys
from collections.abc import Iterator

from ._recording import Finding, Recording
from ._watching import Request, TapewalkError

__all__ = ["Finding", "Recording", "TapewalkError", "record"]


@contextlib.contextmanager
def record() -> Iterator[Recording]:
    """Records what PyTorch does in the block. If the block raises, the error is recorded too."""
    if "torch" not in sys.modules:
        raise TapewalkError("tapewalk.record() records PyTorch, so import torch before it.")
    from ._torch import watch

    recording = Recording()
    watcher = watch(Request(whole_block=True))
    error = None
    try:
        yield recording
    except Exception as raised:
        error = raised
        raise
    finally:
        watcher.close()
        recording._document = watcher.document(error)
