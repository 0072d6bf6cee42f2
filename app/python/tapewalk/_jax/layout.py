"""Finds the calls, the rounds of loops and the assignments of a program, from its stacks.

A stack does not say which call of a function a frame belongs to. So a new round, or a new call,
is taken to begin where a frame has gone back to an earlier instruction.
"""

import itertools
from dataclasses import dataclass, field
from types import CodeType
from typing import NamedTuple

from .._document import Place, Scope
from . import private
from .program import Equation, Program, Stack, Variable
from .spy import Spy
from .syntax import Loop, Site, Syntax


class Assignment(NamedTuple):
    targets: tuple[str | None, ...]
    scope: Scope | None
    first: int
    """The first equation of the expression's last call."""
    direct: bool
    """Whether that call bound its last primitive itself."""


@dataclass(slots=True)
class Spot:
    """Where an equation lies. Its scopes are patterns, which each run of the program copies."""

    at: Place | None = None
    scope: Scope | None = None
    operator: Scope | None = None
    ends: list[Assignment] = field(default_factory=list)


@dataclass(slots=True)
class _Level:
    code: CodeType
    home: Scope | None
    site: Site = Site(None)
    offset: int = -1
    first: int = 0
    rounds: list[tuple[Loop, Scope]] = field(default_factory=list)

    @property
    def scope(self) -> Scope | None:
        return self.rounds[-1][1] if self.rounds else self.home


class Layout:
    def __init__(self, program: Program, syntax: Syntax) -> None:
        self.spots: list[Spot] = []
        self._syntax = syntax
        self._levels: list[_Level] = []
        self._operator: Scope | None = None
        self._opening: Stack = ()
        """The whole stack of the first equation of the present call."""
        self._made: set[Variable] = set()
        for equation in program.equations:
            self._add(equation)
        self._leave(0)

    def _stack(self, equation: Equation) -> Stack:
        for traceback in equation.tracebacks:
            frames = private.stack_of(traceback)
            stack = tuple(itertools.takewhile(lambda f: f[0] is not Spy.run.__code__, frames))
            if any(self._syntax.is_own(code) for code, _ in stack):
                return stack
        return ()

    def _add(self, equation: Equation) -> None:
        stack = self._stack(equation)
        own = [frame for frame in reversed(stack) if self._syntax.is_own(frame[0])]
        repeats = stack == self._opening and not self._made.isdisjoint(equation.operands)
        if own and self._move_to(own, repeats):
            top = self._levels[-1]
            self._operator = Scope(top.site.name, "operator", top.scope, top.site.at)
            self._opening, self._made = stack, set()
        self._made.update(equation.results)
        if self._levels:
            self.spots.append(
                Spot(self._levels[-1].site.at, self._levels[-1].scope, self._operator)
            )
        else:
            self.spots.append(Spot())

    def _move_to(self, frames: list[tuple[CodeType, int]], repeats: bool) -> bool:
        """Whether a new call of JAX's has begun."""
        levels = self._levels
        sites = [self._syntax.site(*frame) for frame in frames]
        depth = 0
        while depth < min(len(levels), len(frames)) and levels[depth].site.at == sites[depth].at:
            depth += 1
        looping = next((i for i in reversed(range(depth)) if levels[i].rounds), None)
        goes_on = depth < min(len(levels), len(frames)) and levels[depth].code is frames[depth][0]
        again = False
        if depth == len(levels) == len(frames):
            if not repeats or looping is None:
                return False
            depth, goes_on, again = looping, True, True
        elif goes_on and frames[depth][1] < levels[depth].offset:
            again = any(loop in sites[depth].loops for loop, _ in levels[depth].rounds)
            if not again and looping is not None:
                depth, again = looping, True
            goes_on = again
        self._leave(depth + goes_on)
        if goes_on:
            self._end_call(levels[depth])
        for i in range(depth, len(frames)):
            if i == len(levels):
                self._enter(frames[i][0])
            self._advance(levels[i], sites[i], frames[i][1], again and i == depth)
        return True

    def _enter(self, code: CodeType) -> None:
        outer = self._levels[-1] if self._levels else _Level(code, None)
        boxed = not code.co_name.startswith("<")
        # The __call__ of a model's layer goes by its class.
        name = getattr(code, "co_qualname", code.co_name).removesuffix(".__call__").split(".")[-1]
        home = Scope(name, "function", outer.scope, outer.site.at) if boxed else outer.scope
        self._levels.append(_Level(code, home))

    def _advance(self, level: _Level, site: Site, offset: int, again: bool) -> None:
        level.site, level.offset, level.first = site, offset, len(self.spots)
        level.rounds = [each for each in level.rounds if each[0] in site.loops]
        if again:
            level.rounds.pop()
        for loop in site.loops[len(level.rounds) :]:
            level.rounds.append((loop, Scope(loop.variable, "iteration", level.scope, loop.at)))

    def _leave(self, depth: int) -> None:
        while len(self._levels) > depth:
            self._end_call(self._levels[-1])
            self._levels.pop()

    def _end_call(self, level: _Level) -> None:
        if any(level.site.targets):
            direct = self.spots[-1].at == level.site.at
            self.spots[-1].ends.append(
                Assignment(level.site.targets, level.scope, level.first, direct)
            )
