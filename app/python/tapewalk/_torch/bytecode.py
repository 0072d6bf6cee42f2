"""What a function's bytecode says about its variables and its loops."""

import bisect
import dis
from types import CodeType
from typing import NamedTuple

_STORES = ("STORE_FAST", "STORE_NAME", "STORE_DEREF", "STORE_GLOBAL")
_ENDS = ("POP_TOP", "RETURN_", "STORE_", "POP_JUMP", "YIELD_")


class Loop(NamedTuple):
    start: int
    end: int
    variable: str


class Bytecode:
    def __init__(self, code: CodeType) -> None:
        self._instructions = list(dis.get_instructions(code))
        self._offsets = [instruction.offset for instruction in self._instructions]
        self._targets: dict[int, list[str]] = {}
        self.loops = [
            Loop(each.offset, each.argval, next(iter(self.targets(each.offset)), "_"))
            for each in self._instructions
            if each.opname == "FOR_ITER"
        ]
        """Outer loops come before those within them."""

    def targets(self, offset: int) -> list[str]:
        """The variables that the statement at `offset` goes on to assign."""
        if offset not in self._targets:
            names: list[str] = []
            for index in range(bisect.bisect(self._offsets, offset), len(self._offsets)):
                opname, operand = self._instructions[index].opname, self._instructions[index].argval
                if opname.startswith(_STORES):
                    names += operand if isinstance(operand, tuple) else [operand]
                elif opname.startswith(_ENDS) or (names and not opname.startswith("UNPACK")):
                    break
            self._targets[offset] = [name for name in names if name != "_"]
        return self._targets[offset]
