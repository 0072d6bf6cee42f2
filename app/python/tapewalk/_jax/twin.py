"""A copy of all that JAX computes in a traced pass, forward and backward.

XLA optimises a program as a whole, so reading a loss or a gradient out of it could change the last
digits of its results. Only a pass's inputs are read, and the twin computes its results from them.
"""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from . import private
from .passes import Copy, split_tracers, with_elements
from .program import Equation, Program, Variable
from .spy import Spy


def _equations(program: Program) -> Iterator[Equation]:
    for equation in program.equations:
        yield equation
        if equation.rules and "body" in equation.rules.parts:
            yield from _equations(equation.rules.parts["body"])


def _can_repeat(equation: Equation) -> bool:
    if equation.rules:
        return "body" in equation.rules.parts
    inner = private.inner_jaxprs(equation.params)
    return equation.name != "io_callback" and not any(jaxpr.effects for jaxpr in inner)


def _evaluate(equations: Sequence[Equation], values: ChainMap[Variable, Any]) -> None:
    for equation in equations:
        if not equation.results:
            continue
        operands = [values[each] for each in equation.operands]
        if equation.rules:
            body = equation.rules.parts["body"]
            inner = values.new_child(dict(zip(body.inputs, operands, strict=True)))
            _evaluate(body.equations, inner)
            results = [inner[each] for each in body.outputs]
        else:
            results = private.run(equation, *operands)
        values.update(zip(equation.results, results, strict=True))


class Twin:
    def __init__(self) -> None:
        self._spy = Spy()

    def follow(self, action: Callable[[], Any]) -> Any:
        return action() if private.is_eager() else self._spy.run(action, ())

    def function(self, results: Sequence[Any]) -> tuple[Callable[..., Any], list[Any]] | None:
        """A function that gives the results, and its arguments. None if it would have effects."""
        program = self._spy.program
        if not program.equations or self._spy.missed:
            return None
        outputs = [self._spy.variable(each) for each in results]
        if not all(map(_can_repeat, _equations(program))):
            return None
        tracers, others = split_tracers(program.constants)
        known = {variable: Copy.of(each) for variable, each in others.items()}
        equations = list(program.equations)

        def repeat(*arguments: Any) -> list[Any]:
            copies = known | with_elements(tracers, arguments)
            values = ChainMap({variable: copy.array() for variable, copy in copies.items()})
            _evaluate(equations, values)
            return [values[each] for each in outputs]

        return repeat, [each.elements for each in tracers.values()]
