"""Finds the user's names for models, parameters and optimisers, in the program's variables."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import FunctionType, ModuleType
from typing import Any

import torch

from . import private

# How far the search follows attributes and items from a variable, and how many of them.
_DEEPEST = 3
_WIDEST = 256

Named = tuple[str, Any]


def _parts(holder: Any) -> Iterator[Named]:
    if isinstance(holder, list | tuple):
        keys = getattr(holder, "_fields", None) or range(len(holder))
        items: Iterable[Any] = zip(keys, holder, strict=False)
    elif isinstance(holder, dict):
        items = holder.items()
    elif issubclass(type(holder), torch.Tensor | type | ModuleType | FunctionType):
        return
    else:
        try:
            items = object.__getattribute__(holder, "__dict__").items()
        except AttributeError:
            return
    for _, (key, item) in zip(range(_WIDEST), list(items), strict=False):
        if isinstance(key, str | int) and not str(key).startswith("_"):
            yield str(key), item


def _search(variables: Iterable[Named]) -> Iterator[Named]:
    """Modules, tensors and optimisers, each once, by the shortest path to it."""
    seen: set[int] = set()
    level = list(variables)
    for _ in range(_DEEPEST + 1):
        following: list[Named] = []
        for name, item in level:
            if id(item) in seen:
                continue
            seen.add(id(item))
            if issubclass(type(item), torch.nn.Module | torch.Tensor | torch.optim.Optimizer):
                yield name.removeprefix("self."), item
            elif type(item) not in (int, float, str):
                following += ((f"{name}.{key}", part) for key, part in _parts(item))
        level = following


def _joined(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix and name else prefix or name


def _submodules(module: torch.nn.Module, path: str, seen: set[int]) -> Iterator[Named]:
    """As named_modules(), and also those that are hidden from it in plain lists and dicts."""
    module = private.original_of_compiled(module)
    if id(module) in seen:
        return
    seen.add(id(module))
    yield path, module
    hidden = (each for each in _search(_parts(module)) if isinstance(each[1], torch.nn.Module))
    for name, child in [*module.named_children(), *hidden]:
        yield from _submodules(child, _joined(path, name), seen)


@dataclass
class Model:
    variable: str
    modules: dict[torch.nn.Module, str]
    tensors: dict[int, Named] = field(default_factory=dict)

    @classmethod
    def of(cls, variable: str, root: torch.nn.Module) -> "Model":
        model = cls(variable, {module: path for path, module in _submodules(root, "", set())})
        for module, path in model.modules.items():
            loose = (each for each in _search(_parts(module)) if isinstance(each[1], torch.Tensor))
            own = [*module.named_parameters(recurse=False), *module.named_buffers(recurse=False)]
            for name, tensor in [*own, *loose]:
                model.tensors.setdefault(id(tensor), (_joined(path, name), tensor))
        return model


class Names:
    def __init__(
        self, scopes: Iterable[dict[str, Any]], called: Iterable[torch.nn.Module], used: set[int]
    ) -> None:
        """`called` are the outermost modules that ran, and `used` the ids of the tensors read."""
        variables = ((k, v) for scope in scopes for k, v in list(scope.items()) if k[:2] != "__")
        found = list(_search(variables))
        self.optimisers = {v: k for k, v in found if isinstance(v, torch.optim.Optimizer)}
        self.tensors: dict[int, Named] = {}
        """Parameters come in the order of named_parameters()."""
        self.modules: dict[torch.nn.Module, str] = {}
        """The path of each within its model."""
        self.variables = {
            private.original_of_compiled(v): k
            for k, v in reversed(found)
            if isinstance(v, torch.nn.Module)
        }
        self.prefixes: dict[torch.nn.Module, str] = {}
        self.buffers: set[int] = set()
        roots = dict.fromkeys([*reversed(self.variables), *called])
        models = self._models(roots, used)
        for model in models:
            prefix = model.variable if len(models) > 1 else ""
            for key, (name, tensor) in model.tensors.items():
                self.tensors.setdefault(key, (_joined(prefix, name), tensor))
            for module, path in model.modules.items():
                self.modules.setdefault(module, path)
                self.prefixes.setdefault(module, model.variable)
                self.buffers.update(map(id, module.buffers(recurse=False)))
        self.of_models = set(self.tensors)
        for name, item in found:
            if isinstance(item, torch.Tensor):
                self.tensors.setdefault(id(item), (name, item))

    def label(self, module: torch.nn.Module, caller: torch.nn.Module | None) -> str | None:
        """What to call a module's box, which lies within the box of `caller`."""
        path = self.modules.get(module)
        if not path:
            return self.variables.get(module)
        outer = "" if caller is None else self.modules.get(caller, "")
        name = path.removeprefix(f"{outer}.") if outer else path
        # A bare number says little, so it follows the name of its container.
        whole = f"{self.prefixes[module]}.{path}".split(".")
        return ".".join(whole[-2:]) if name.isdigit() and not whole[-2].isdigit() else name

    def _models(self, roots: Iterable[torch.nn.Module], used: set[int]) -> list[Model]:
        """The outermost modules whose parameters were read."""
        models: list[Model] = []
        for root in roots:
            if any(root in model.modules for model in models):
                continue
            model = Model.of(self.variables.get(root, type(root).__name__), root)
            parameters = (k for k, (_, t) in model.tensors.items() if _is_parameter(t))
            if not used.isdisjoint(parameters):
                models = [m for m in models if next(iter(m.modules)) not in model.modules]
                models.append(model)
        return models


def _is_parameter(tensor: torch.Tensor) -> bool:
    return isinstance(tensor, torch.nn.Parameter) or (tensor.requires_grad and tensor.is_leaf)
