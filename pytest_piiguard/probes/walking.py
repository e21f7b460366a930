"""Walks all that a detector can reach, for the patterns that a few texts did not make it call."""

import functools
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

from .tracing import Role, Trace, is_compiled, role_of, role_of_globals

_MOST_OBJECTS = 200_000
_MOST_ITEMS = 5_000


class Reached(NamedTuple):
    value: Any
    place: str
    """Such as "app.PATTERNS"."""
    key: str = ""
    """Its key in a dict, or the name beside it in a pair. That may be private."""
    role: Role = "project"
    """Of the code or the object that holds it."""
    ignores_case: bool = False
    """Whether the function that holds it mentions that flag."""


class Walk:
    """The project's code is followed everywhere, and a library's only where it ran."""

    def __init__(self, trace: Trace) -> None:
        self.files: dict[str, str] = {}
        """The source files of what was reached, each with its module's name."""
        self._trace = trace
        self._busy = {str(names.get("__name__")).partition(".")[0] for names in trace.code.values()}
        self._seen: dict[int, object] = {}
        self._queue: deque[Reached] = deque()

    def reach(self, detector: object) -> Iterator[Reached]:
        """Strings, whole numbers, compiled patterns and Presidio's recognizers, nearest first."""
        self._queue.append(Reached(detector, "the detector"))
        yield from self._drain()
        for code, names in self._trace.code.items():
            self._follow_code(code, names)
        self._queue += [Reached(one, type(one).__name__) for one in self._trace.objects.values()]
        yield from self._drain()

    def _drain(self) -> Iterator[Reached]:
        while self._queue and len(self._seen) < _MOST_OBJECTS:
            reached = self._queue.popleft()
            value = reached.value
            if id(value) in self._seen:
                continue
            self._seen[id(value)] = value
            if type(value) in (str, int) or is_compiled(value) or is_recognizer(value):
                yield reached
            with suppress(Exception):  # a proxy or a lazy object may raise at any look
                self._follow(reached)

    def _follow(self, reached: Reached) -> None:
        value, kind = reached.value, type(reached.value)
        if issubclass(kind, dict) or kind.__name__ == "mappingproxy":
            for key, item in list(value.items())[:_MOST_ITEMS]:
                self._queue.append(reached._replace(value=key))
                is_name = isinstance(key, str) and key not in ("regex", "pattern")
                self._queue.append(reached._replace(value=item, key=key if is_name else reached.key))
        elif issubclass(kind, list | tuple | set | frozenset | deque):
            items = list(value)[:_MOST_ITEMS]
            if issubclass(kind, set | frozenset):
                items.sort(key=lambda item: item if isinstance(item, str) else "")
            names = [item for item in items if isinstance(item, str) and item.isidentifier()]
            key = names[0] if issubclass(kind, tuple) and len(names) == 1 else reached.key
            self._queue += [reached._replace(value=item, key=key) for item in items]
        elif kind is FunctionType:
            self._follow_function(value, reached)
        elif kind is MethodType:
            self._queue += [reached._replace(value=one) for one in (value.__self__, value.__func__)]
        elif kind is BuiltinMethodType:
            self._queue.append(reached._replace(value=value.__self__))
        elif issubclass(kind, functools.partial):
            self._queue += [reached._replace(value=one) for one in (value.func, value.args, value.keywords)]
        elif kind in (staticmethod, classmethod) or kind.__name__ == "_lru_cache_wrapper":
            self._queue.append(reached._replace(value=value.__wrapped__))
        elif kind is property or kind is functools.cached_property:
            self._queue.append(reached._replace(value=value.fget if kind is property else value.func))
        elif issubclass(kind, type):
            for base in value.__mro__:
                role = self._role(base.__module__)
                if role in ("project", "library") and not base.__module__.startswith("presidio_analyzer"):
                    self._add_attributes(vars(base), base.__name__, role)
        elif not issubclass(kind, ModuleType):
            self._follow_object(reached)

    def _follow_object(self, reached: Reached) -> None:
        value, kind = reached.value, type(reached.value)
        role = reached.role if kind is SimpleNamespace else self._role(kind.__module__)
        if role == "tool":
            return
        if is_recognizer(value) and kind.__module__.startswith("presidio_analyzer"):
            return
        attributes = dict(getattr(value, "__dict__", {}))
        for base in kind.__mro__:
            for name, member in vars(base).items():
                if isinstance(member, MemberDescriptorType) and hasattr(value, name):
                    attributes[name] = getattr(value, name)
        if is_recognizer(value):
            for name in ("patterns", "deny_list", "context"):
                attributes.pop(name, None)
        names = [attributes.get(name) for name in ("name", "label", "entity")]
        key = next((name for name in names if isinstance(name, str)), reached.key)
        self._add_attributes(attributes, kind.__name__, role, key)
        self._queue.append(Reached(kind, kind.__name__))

    def _follow_function(self, function: FunctionType, reached: Reached) -> None:
        code, role = function.__code__, role_of_globals(function.__globals__)
        if role == "project" or (role == "library" and code in self._trace.code):
            self._follow_code(code, function.__globals__)
        place = place_of(code, function.__globals__) if role == "project" else reached.place
        holder = role if role == "project" else reached.role
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # an empty cell
                self._queue.append(
                    Reached(cell.cell_contents, place, name if role == "project" else "", holder)
                )
        if role == "project":
            for held in (function.__defaults__, function.__kwdefaults__, vars(function)):
                self._queue.append(Reached(held, place))

    def _follow_code(self, code: CodeType, names: dict[str, Any]) -> None:
        module, role = str(names.get("__name__")), role_of_globals(names)
        self.files[code.co_filename] = module
        if module.startswith("presidio_analyzer"):
            return
        ignores_case = "I" in code.co_names or "IGNORECASE" in code.co_names
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._follow_code(constant, names)
            else:
                self._queue.append(Reached(constant, place_of(code, names), "", role, ignores_case))
        for name in code.co_names:
            value = names.get(name, sys.modules.get(name))
            if isinstance(value, ModuleType):
                self._follow_module(value, code.co_names, depth=3)
            else:
                self._queue.append(Reached(value, f"{module}.{name}", "", role, ignores_case))

    def _follow_module(self, module: ModuleType, used: tuple[str, ...], depth: int) -> None:
        role = self._role(module.__name__)
        if role not in ("project", "library") or not depth:
            return
        for name in used:
            value = vars(module).get(name)
            if isinstance(value, ModuleType):
                self._follow_module(value, used, depth - 1)
            else:
                self._queue.append(Reached(value, f"{module.__name__}.{name}", "", role))

    def _add_attributes(self, attributes: Mapping[str, Any], owner: str, role: Role, key: str = "") -> None:
        for name, value in attributes.items():
            if name == "__call__" or not name.startswith("__"):
                self._queue.append(Reached(value, f"{owner}.{name}", key, role))

    def _role(self, module: str) -> Role:
        file = getattr(sys.modules.get(module), "__file__", None)
        role = role_of(module, file)
        if role == "library" and module.partition(".")[0] not in self._busy:
            return "tool"
        if file and role in ("project", "library"):
            self.files[file] = module
        return role


def place_of(code: CodeType, names: dict[str, Any]) -> str:
    """Such as "app.detect". A comprehension or a lambda goes by the function around it."""
    parts = [part for part in code.co_qualname.split(".") if not part.startswith("<")]
    return ".".join([str(names.get("__name__")), *parts])


def is_recognizer(value: object) -> bool:
    """Whether it is one of Presidio's recognizers, which is known without importing Presidio."""
    return any(base.__name__ == "EntityRecognizer" for base in type(value).__mro__)
