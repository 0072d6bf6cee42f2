"""What the source says about the expression that an instruction belongs to."""

import ast
import contextlib
import warnings
from types import CodeType
from typing import NamedTuple

from .._document import File, Place
from .._sources import Sources

_OPERATORS = {"Mult": "mul", "MatMult": "matmul", "USub": "neg", "Subscript": "index"}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Loop(NamedTuple):
    variable: str
    at: Place | None


class Site(NamedTuple):
    at: Place | None
    name: str = "call"
    """Of the function that is called, or of the operator."""
    targets: tuple[str | None, ...] = ()
    """The variables that its value is assigned to, with None for a part that gets no name."""
    loops: tuple[Loop, ...] = ()
    """Those around it in its function, outermost first."""


def _name_of(node: ast.AST) -> str:
    match node:
        case ast.Call(func=function):
            return _name_of(function)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.BinOp() | ast.UnaryOp() | ast.AugAssign():
            return _name_of(node.op)
    kind = type(node).__name__
    return _OPERATORS.get(kind, kind.lower())


def _targets(target: ast.AST) -> tuple[str | None, ...]:
    if isinstance(target, ast.Tuple | ast.List):
        return tuple(name for each in target.elts for name in _targets(each))
    return (target.id if isinstance(target, ast.Name) and target.id != "_" else None,)


class _Index(ast.NodeVisitor):
    """The sites of one file, by where they end: the instruction of a method's call may begin on a
    later line than its expression."""

    def __init__(self, sources: Sources, path: str, file: File) -> None:
        self.sites: dict[tuple[int, int], list[Site]] = {}
        self._sources, self._path = sources, path
        self._loops: tuple[Loop, ...] = ()
        self._assigned: dict[ast.AST, tuple[str | None, ...]] = {}
        # The file may have changed since it was run, and Python has given its warnings already.
        with contextlib.suppress(SyntaxError, RecursionError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.visit(ast.parse(file.text or ""))

    def _place(self, node: ast.expr | ast.stmt) -> Place | None:
        span = node.lineno, node.end_lineno, node.col_offset, node.end_col_offset
        return self._sources.place(self._path, *span)

    def _assign(self, target: ast.AST, value: ast.AST) -> None:
        if not isinstance(target, ast.Tuple) or not isinstance(value, ast.Tuple):
            self._assigned[value] = _targets(target)
        elif len(target.elts) == len(value.elts):
            for pair in zip(target.elts, value.elts, strict=True):
                self._assign(*pair)

    def _loop(self, node: ast.expr | ast.stmt, target: ast.AST) -> Loop:
        return Loop(next(filter(None, _targets(target)), "round"), self._place(node))

    def visit(self, node: ast.AST) -> None:
        if isinstance(node, ast.Assign):
            self._assign(node.targets[0], node.value)
        elif isinstance(node, ast.AugAssign):
            self._assign(node.target, node)
        elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
            self._assign(node.target, node.value)
        if isinstance(node, ast.expr | ast.AugAssign) and (at := self._place(node)):
            site = Site(at, _name_of(node), self._assigned.get(node, ()), self._loops)
            self.sites.setdefault((at.end_line, at.end_column), []).append(site)
        outer = self._loops
        for child in ast.iter_child_nodes(node):
            if isinstance(node, ast.FunctionDef | ast.Lambda):
                self._loops = ()
            elif isinstance(node, ast.For) and child is not node.iter:
                self._loops = (*outer, self._loop(node.iter, node.target))
            elif isinstance(node, ast.While):
                self._loops = (*outer, Loop("round", self._place(node.test)))
            elif isinstance(node, _COMPREHENSIONS) and not isinstance(child, ast.comprehension):
                self._loops = (*outer, self._loop(node, node.generators[0].target))
            self.visit(child)
            self._loops = outer


class Syntax:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._indices: dict[File, _Index] = {}
        self._sites: dict[tuple[CodeType, int], Site] = {}

    def is_own(self, code: CodeType) -> bool:
        return self._sources.file(code.co_filename) is not None

    def site(self, code: CodeType, offset: int) -> Site:
        if (code, offset) not in self._sites:
            self._sites[code, offset] = self._find(code, offset)
        return self._sites[code, offset]

    def _find(self, code: CodeType, offset: int) -> Site:
        at = self._sources.place_of_instruction(code, offset)
        if at is None:
            return Site(None)
        if at.file not in self._indices:
            self._indices[at.file] = _Index(self._sources, code.co_filename, at.file)
        ending = self._indices[at.file].sites.get((at.end_line, at.end_column), [])
        holding = [site for site in ending if site.at and site.at[1:3] <= at[1:3]]
        return holding[-1]._replace(at=at) if holding else Site(at)
