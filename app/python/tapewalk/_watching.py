"""What the recorder of each framework is asked to do, and what it offers."""

from dataclasses import dataclass
from typing import Protocol

from ._document import Document


class TapewalkError(Exception):
    """Something could not be recorded, saved or shown. The message says why."""


class Stop(BaseException):
    """Ends a script once all that is needed has been seen."""


@dataclass(frozen=True)
class Request:
    backward: int = 1
    """Which backward pass to record, counted from 1."""
    until_nan: bool = False
    """Record the first pass whose loss or gradient is not finite."""
    whole_block: bool = False
    """Record a `with` block, which is never stopped."""
    script: str | None = None
    """The path of the script, which counts as the user's wherever it lies."""


class Watcher(Protocol):
    """Watches one framework, from its making until close()."""

    @property
    def passes(self) -> int:
        """How many backward passes have begun."""

    def close(self) -> None:
        """Takes away every patch and hook."""

    def document(self, error: BaseException | None) -> Document | None:
        """What was recorded, if anything. `error` is the exception that ended the program."""
