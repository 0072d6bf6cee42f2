"""Notes the primitives that a function binds, while JAX does with them what it always does."""

import functools
import threading
from collections import ChainMap
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import jax
import numpy

from . import private
from .program import Equation, Program, Rules, Variable

CUSTOM_CALLS = ("custom_jvp_call", "custom_vjp_call")

_running = threading.local()


class Spy:
    """Arrays are told apart by their identity, so it keeps them all alive."""

    def __init__(self, outer: "Spy | None" = None) -> None:
        """A rule's spy knows the values of the spy around it, and shares its constants."""
        self.program: Program = Program(constants=outer.program.constants if outer else {})
        self.missed: list[str] = outer.missed if outer else []
        """What the function used that cannot be recorded."""
        self._known: ChainMap[int, tuple[Variable, Any]] = (
            outer._known.new_child() if outer else ChainMap()
        )

    def run(self, function: Callable[[], Any], inputs: Iterable[Any]) -> Any:
        """The stacks of the equations end at this frame."""
        self.program.inputs = [self._define(each) for each in inputs]
        outer, _running.spy = getattr(_running, "spy", None), self
        try:
            with private.listening(self):
                return function()
        finally:
            _running.spy = outer

    def known(self, thing: Any) -> Variable:
        """None if the function has not met it."""
        return self._known.get(id(thing), (None,))[0]

    def variable(self, thing: Any) -> Variable:
        """What is not known yet is a constant."""
        if private.is_zero(thing):
            return None
        if id(thing) not in self._known:
            self.program.constants[variable := object()] = thing
            self._known.maps[-1][id(thing)] = variable, thing
        return self._known[id(thing)][0]

    def _define(self, thing: Any) -> Variable:
        if private.is_zero(thing):
            return None
        self._known[id(thing)] = (variable := object()), thing
        return variable

    def _note(self, name: str, operands: Any, results: Any, params: Any, **more: Any) -> None:
        read = [self.variable(each) for each in operands]
        given = set(map(id, operands))
        made = [object() if id(each) in given else self._define(each) for each in results]
        self.program.equations.append(
            Equation(name, read, made, params, tracebacks=private.tracebacks(), **more)
        )

    def primitive(self, primitive: Any, operands: Any, params: Any, results: Any) -> None:
        self._note(primitive.name, operands, results, params, primitive=primitive)

    def alias(self, original: Any, copy: Any) -> None:
        self._known[id(copy)] = self.variable(original), copy

    def miss(self, what: str) -> None:
        self.missed.append(what)

    def custom(self, call: private.CustomCall, operands: Any, bind: Callable[[], Any]) -> Any:
        rules = Rules(call.name, call.of_jax)
        self.overhear(call, rules)
        results = bind()
        self._note("custom", operands, results, {}, rules=rules)
        return results

    def overhear(self, call: private.CustomCall, rules: Rules) -> None:
        """Makes each part of the call leave its program in `rules` when it runs."""

        def run_part(name: str, part: Callable[..., Any], *given: Any) -> Any:
            spy = Spy(self)
            # The forward part is told after each argument whether that is perturbed.
            arguments = given[::2] if name == "forward" else given
            returned = spy.run(lambda: list(part(*given)), arguments)
            outputs = (
                call.with_all_residuals(arguments, returned) if name == "forward" else returned
            )
            spy.program.outputs = [spy.variable(each) for each in outputs]
            rules.parts[name] = spy.program
            return returned

        for name, part in call.parts.items():
            call.parts[name] = functools.partial(run_part, name, part)


def note_read(array: Any, how: str) -> None:
    spy: Spy | None = getattr(_running, "spy", None)
    if spy and spy.known(array):
        spy._note("read", [array], [], {"how": how})


def any_tangent(primal: Any) -> Any:
    """A tangent or a cotangent to run a rule on, where the real one is not known."""
    aval = jax.typeof(primal)
    if jax.dtypes.issubdtype(aval.dtype, numpy.inexact):
        return jax.device_put(numpy.ones(aval.shape, aval.dtype))
    return numpy.zeros(aval.shape, jax.dtypes.float0)


def rules_in_jaxpr(equation: Equation) -> Rules:
    call = private.custom_call_of(equation)
    rules = Rules(call.name, call.of_jax)
    rules.parts["body"] = private.program_of(equation.params["call_jaxpr"])

    def trace(arguments: Sequence[Any], perturbed: Sequence[bool]) -> None:
        rules.trace = None
        Spy().overhear(call, rules)
        # Two arguments that are one object could not be told apart.
        arguments = [jax.numpy.array(each, copy=True) for each in arguments]
        if "jvp" in call.parts:
            call.parts["jvp"](*arguments, *map(any_tangent, arguments))
            return
        pairs = zip(arguments, perturbed, strict=True)
        returned = call.parts["forward"](*(each for pair in pairs for each in pair))
        both = call.with_all_residuals(arguments, returned)
        split = len(both) - len(equation.results)
        residuals = (jax.numpy.array(each, copy=True) for each in both[:split])
        call.parts["backward"](*residuals, *map(any_tangent, both[split:]))

    rules.trace = trace
    return rules


class RuleFinder:
    """Listens only for whether a function has derivative rules that JAX does not supply."""

    def __init__(self) -> None:
        self.found = False

    def _search(self, params: dict[str, Any]) -> None:
        for jaxpr in private.inner_jaxprs(params):
            for each in private.program_of(jaxpr).equations:
                if each.name in CUSTOM_CALLS and not private.custom_call_of(each).of_jax:
                    self.found = True
                self._search(each.params)

    def primitive(self, primitive: Any, operands: Any, params: Any, results: Any) -> None:
        self._search(params)

    def alias(self, original: Any, copy: Any) -> None:
        """A copy has no rule."""

    def miss(self, what: str) -> None:
        self.found = True

    def custom(self, call: private.CustomCall, operands: Any, bind: Callable[[], Any]) -> Any:
        self.found = self.found or not call.of_jax
        return bind()
