"""Runs a script as Python would, while the frameworks that it imports are watched."""

import contextlib
import functools
import importlib
import os
import runpy
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass

from ._document import Document
from ._imports import WhenImported
from ._sources import PACKAGE_FOLDER
from ._watching import Request, Stop, Watcher

# Each framework's recorder has a function watch(request), which gives a Watcher.
RECORDERS = {"torch": "._torch", "jax": "._jax"}


@dataclass
class Outcome:
    document: Document | None
    passes: int
    error: BaseException | None


def _print_traceback(error: BaseException) -> None:
    """As Python would print it, without the frames that recording adds."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if not frame.filename.startswith((PACKAGE_FOLDER, "<frozen runpy", runpy.__file__))
    ]
    print("".join(report.format()), end="", file=sys.stderr)


def _run(script: str, arguments: Sequence[str]) -> BaseException | None:
    saved = sys.argv, sys.path[0]
    sys.argv = [script, *arguments]
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    try:
        runpy.run_path(os.path.abspath(script), run_name="__main__")
    except Stop:
        return None
    except SystemExit as leaving:
        if isinstance(leaving.code, str):
            print(leaving.code, file=sys.stderr)
        return leaving if leaving.code else None
    except (Exception, KeyboardInterrupt) as error:
        _print_traceback(error)
        return error
    finally:
        sys.argv, sys.path[0] = saved
    return None


def record_script(script: str, arguments: Sequence[str], request: Request) -> Outcome:
    watchers: list[Watcher] = []
    with contextlib.ExitStack() as undo:

        def start(recorder: str) -> None:
            watchers.append(importlib.import_module(recorder, __package__).watch(request))
            undo.callback(watchers[-1].close)

        for framework, recorder in RECORDERS.items():
            undo.callback(WhenImported(framework, functools.partial(start, recorder)).cancel)
        error = _run(script, arguments)
    # A script may load its data with one framework, and differentiate with the other.
    watchers.sort(key=lambda watcher: -watcher.passes)
    document = next(filter(None, (watcher.document(error) for watcher in watchers)), None)
    return Outcome(document, watchers[0].passes if watchers else 0, error)
