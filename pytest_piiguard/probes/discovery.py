"""Finds the regular expressions that a detector uses, wherever it keeps them.

`find_patterns` is the entry point. It runs the detector under a profiler, which shows the patterns that it
calls. A few texts do not make it call them all, so a `Walk` then follows everything that it can reach. From
the same walk come Presidio's recognizers, the words that may be context words, and the constants that may be
exclusions or limits.
"""

import functools
import re
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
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

from ..model import Range
from .asking import Detect
from .patterns import Constant, Patterns, Recognizer, Regex, Word, public_name, read_patterns
from .tracing import Role, Trace, file_of, is_compiled, role_of, role_of_globals
from .written import Uncommitted, Written

_SAMPLE = (
    "Call Ann Lee on +1 212-555-0142 or write to ann.lee@example.com by 03/04/2031.\n"
    "ID AB-123456, card 4111 1111 1111 1111, host 192.0.2.7, https://example.org/a?b=1 (password: x9_Q)"
)
_LOOKS_LIKE_A_REGEX = re.compile(
    r"\\[dwsbSW]|\\p\{|\(\?[:=!<Pi]|\[[^\]\s]*\w-\w[^\]\s]*\]|\][+*]|\{\d+,\d*\}"
)
_LOOKS_LIKE_A_WORD = re.compile(r"[^\W\d_][\w .#:-]{1,24}")
_MOST_CONTEXT_WORDS = 150
_MOST_WORDS_LOOKED_UP = 2_000
_MOST_CONSTANTS_OF_A_PLACE = 50
_LONGEST_CONSTANT = 80
_FLAGS = re.IGNORECASE | re.MULTILINE | re.DOTALL | re.VERBOSE
_ASCII_OF_THE_REGEX_PACKAGE = 0x80

_MOST_OBJECTS = 200_000
_MOST_ITEMS = 5_000


def find_patterns(
    detector: object,
    detect: Detect | None = None,
    *,
    module: str = "",
    given: Sequence[Regex] = (),
    all_public: bool = False,
    uncommitted: Uncommitted = lambda files: (),
) -> Patterns:
    """Finds the patterns of a detector, which may be any object or function that leads to them.

    `detect` runs it on two made-up texts, to show the patterns that exist only during a call. `module` is the
    one that the user named. `given` are the patterns of a `patterns` file. With `all_public`, what the
    detector loaded becomes probes as if it stood in source code. `uncommitted` picks out the files that do
    not count as source code, because they are kept out of the repository.
    """
    files = _files_of([module])
    trace = _traced(detector, detect, files) if detect else Trace()
    walk = Walk(trace)
    reached = list(walk.reach(detector))
    recognizers = _recognizers(reached, trace)
    files |= walk.files | _files_of([type(one).__module__ for one in recognizers])
    written = Written(files, uncommitted)

    found = [replace(one, is_given=True) for one in given]
    others = []
    for recognizer in recognizers:
        described = _describe(recognizer, recognizers)
        found += _of_recognizer(recognizer, described)
        if described.find and not getattr(recognizer, "patterns", None):
            others.append(described if all_public else replace(described, name=type(recognizer).__name__))
    context = _context_words(reached, written)
    known = {one.source for one in found}
    for regex in _outside_presidio(reached, trace):
        if regex.source not in known:
            known.add(regex.source)
            found.append(replace(regex, context=context))
    code = None if all_public else written
    strings = [one.value for one in reached if one.role == "project" and isinstance(one.value, str)]
    return replace(
        read_patterns(found, code),
        others=others,
        constants=_constants(reached, code),
        strings={one: _is_loaded(one, code) for one in strings if len(one) <= _LONGEST_CONSTANT},
        words=_words(reached, code),
    )


def _traced(detector: object, detect: Detect, files: dict[str, str]) -> Trace:
    """Runs the detector twice, and returns the trace of the second call.

    The second text holds the words of the detector's code, to get past a test such as `if "EMP" in text`.
    """
    detect([_SAMPLE.upper()])  # what it loads on a first call is not what it masks with
    trace = Trace()
    walk = Walk(trace)
    reached = list(walk.reach(detector))
    text = " ".join([_SAMPLE, *_context_words(reached, Written(files | walk.files))])
    trace.watch(lambda: detect([text]))
    return trace


def _files_of(modules: Sequence[str]) -> dict[str, str]:
    """Maps the file of each module that has one to the module's name."""
    return {file: name for name in modules if (file := file_of(name))}


class Reached(NamedTuple):
    """Holds something that a walk came to, and where it was kept."""

    value: Any
    place: str
    """This names the variable, attribute or function that holds it, such as "app.PATTERNS"."""
    key: str = ""
    """This is its key in a dict, or the name beside it in a pair. It may be private."""
    role: Role = "project"
    """This is the role of the code or the object that holds it."""
    ignores_case: bool = False
    """This tells whether the function that holds it mentions the flag IGNORECASE."""


class Walk:
    """Follows the references that lead from a detector, breadth first.

    It looks into containers, attributes, closures, defaults, and the globals that a function names. The
    project's code is followed everywhere, and a library's only where it ran.
    """

    def __init__(self, trace: Trace) -> None:
        self.files: dict[str, str] = {}
        """This maps each source file of what was reached to its module's name."""
        self._trace = trace
        self._packages_that_ran = {
            str(names.get("__name__")).partition(".")[0] for names in trace.code.values()
        }
        self._seen: dict[int, object] = {}
        self._queue: deque[Reached] = deque()

    def reach(self, detector: object) -> Iterator[Reached]:
        """Yields strings, whole numbers, compiled patterns and Presidio's recognizers, nearest first.

        It starts from the detector, and goes on from the functions and objects that the trace saw.
        """
        self._queue.append(Reached(detector, "the detector"))
        yield from self._drain()
        for code, names in self._trace.code.items():
            self._follow_code(code, names)
        self._queue += [Reached(one, type(one).__name__) for one in self._trace.objects.values()]
        yield from self._drain()

    def _drain(self) -> Iterator[Reached]:
        """Works through the queue, and yields what is of interest. No object is visited twice."""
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
        """Queues all that one value holds."""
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
        """Queues an object's attributes and its class. A recognizer's patterns are read elsewhere."""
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
        """Queues what a function's closure holds, and what its code and defaults hold if those count."""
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
        """Queues the constants of some code, and the globals that it names."""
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
        """Queues those of a module's attributes whose names the code uses, down to `depth` submodules."""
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
        """Returns a module's role, and notes its file. A library of which nothing ran counts as a tool."""
        file = getattr(sys.modules.get(module), "__file__", None)
        role = role_of(module, file)
        if role == "library" and module.partition(".")[0] not in self._packages_that_ran:
            return "tool"
        if file and role in ("project", "library"):
            self.files[file] = module
        return role


def place_of(code: CodeType, names: dict[str, Any]) -> str:
    """Returns the dotted name of some code, such as "app.detect".

    A comprehension or a lambda goes by the function around it.
    """
    parts = [part for part in code.co_qualname.split(".") if not part.startswith("<")]
    return ".".join([str(names.get("__name__")), *parts])


def is_recognizer(value: object) -> bool:
    """Tells whether a value is one of Presidio's recognizers, without importing Presidio."""
    return any(base.__name__ == "EntityRecognizer" for base in type(value).__mro__)


def _recognizers(reached: list[Reached], trace: Trace) -> list[Any]:
    """Returns the recognizers of Presidio that were reached, in a fixed order.

    A registry may hold those of many languages, so only the languages of those that ran count, if any did.
    """
    found = [one.value for one in reached if is_recognizer(one.value)]
    languages = {one.supported_language for one in found if id(one) in trace.objects}
    found = [one for one in found if not languages or one.supported_language in languages]
    return sorted(found, key=lambda one: (str(one.name), [p.regex for p in getattr(one, "patterns", [])]))


def _describe(recognizer: Any, all_recognizers: list[Any]) -> Recognizer:
    """Returns what the search needs to know about one of Presidio's recognizers."""
    labels: set[str] = set()
    for other in all_recognizers:
        labels.update(other.supported_entities)
    foreign = frozenset(labels.difference(recognizer.supported_entities))
    return Recognizer(recognizer.name, foreign, _own_finder(recognizer), _refused_by(recognizer))


def _of_recognizer(recognizer: Any, described: Recognizer) -> Iterator[Regex]:
    """Yields the patterns of one of Presidio's recognizers, each with its flags, context words and score."""
    flags = int(getattr(recognizer, "global_regex_flags", None) or 0) & _FLAGS
    owner = recognizer.name if recognizer.name != "PatternRecognizer" else recognizer.supported_entities[0]
    context = tuple(recognizer.context or ())
    for pattern in getattr(recognizer, "patterns", None) or ():
        if hasattr(pattern, "regex"):
            yield Regex(f"{owner}: {pattern.name}", pattern.regex, flags, context, described, pattern.score)


def _refused_by(recognizer: Any) -> tuple[str, ...]:
    """Returns the digits that a recognizer's checks name, such as the sample numbers that it leaves alone."""
    constants: list[object] = []
    for name in ("validate_result", "invalidate_result"):
        code = getattr(getattr(recognizer, name, None), "__code__", None)
        for constant in code.co_consts if code else ():
            constants += constant if isinstance(constant, tuple | frozenset) else [constant]
    return tuple(
        sorted({one for one in constants if isinstance(one, str) and len(one) > 1 and one.isdigit()})
    )


def _own_finder(recognizer: Any) -> Callable[[str], list[Range]] | None:
    """Returns a function that runs one recognizer by itself, or None if that may be slow or go online.

    Only Presidio's own `analyze` of patterns and telephone numbers is run so, as it needs no language model.
    """
    analyze = type(recognizer).analyze
    is_quick = hasattr(recognizer, "patterns") or hasattr(recognizer, "supported_regions")
    if not is_quick or not analyze.__module__.startswith("presidio_analyzer"):
        return None
    surroundings: Callable[[], AbstractContextManager[None]] = nullcontext
    if any(hasattr(sys.modules.get(base.__module__), "tldextract") for base in type(recognizer).__mro__):
        from ..detectors.presidio.detector import analyzing

        surroundings = analyzing  # or the e-mail recognizer would download a list of domains

    def find(text: str) -> list[Range]:
        with surroundings():
            results = recognizer.analyze(text, recognizer.supported_entities, None)
        return [(one.start, one.end) for one in results]

    return find


def _outside_presidio(reached: list[Reached], trace: Trace) -> Iterator[Regex]:
    """Yields the patterns that belong to none of Presidio's recognizers.

    Compiled ones come first, since their flags are certain. Strings that merely look like patterns come last.
    """

    def name(one: Reached) -> str:
        return f"{one.place}: {one.key}" if one.key.isidentifier() else one.place

    strings = {one.value: one for one in reached if isinstance(one.value, str)}
    sources = []
    for one in reached:
        if is_compiled(one.value) and one.role != "adapter":
            sources.append(one.value.pattern)
            yield Regex(name(one), one.value.pattern, _flags(one.value))
    for pattern, caller in trace.calls.items():
        place = place_of(caller, trace.code[caller])
        if not place.startswith("presidio_analyzer"):
            sources.append(pattern.pattern)
            kept = strings.get(pattern.pattern)
            yield Regex(name(kept) if kept else place, pattern.pattern, _flags(pattern))
    for text, one in strings.items():
        may_be_one = one.role == "project" and _LOOKS_LIKE_A_REGEX.search(text) and not _is_prose(text)
        if may_be_one and not any(text in source for source in sources):  # else it is only a part of one
            flags = re.IGNORECASE if one.ignores_case else 0
            yield Regex(name(one), text, flags | (re.VERBOSE if "\n " in text else 0))


def _is_prose(text: str) -> bool:
    """Tells whether a string starts like a sentence, as a docstring that quotes a pattern does."""
    return bool(re.match(r"\s*(?:[A-Za-z,']+ ){4}", text))


def _flags(pattern: Any) -> int:
    """Returns those flags of a compiled pattern that change what it matches, as `re` numbers them."""
    ascii_flag = re.ASCII if isinstance(pattern, re.Pattern) else _ASCII_OF_THE_REGEX_PACKAGE
    return int(pattern.flags & _FLAGS | (re.ASCII if pattern.flags & ascii_flag else 0))


def _context_words(reached: list[Reached], written: Written) -> tuple[str, ...]:
    """Returns the words in the detector's code, any of which it may look for near a match."""
    words = []
    for one in reached:
        text = one.value.pattern if is_compiled(one.value) else one.value
        if isinstance(text, str) and one.role == "project":
            words += re.sub(r"\\b|\(\?\w*[:)]|[()]", "", text).split("|")  # as in `\b(?:passport|visa)\b`
    words = [word.strip() for word in words if _LOOKS_LIKE_A_WORD.fullmatch(word) and not word.istitle()]
    words = [word for word in words[:_MOST_WORDS_LOOKED_UP] if written.has_pattern(word)]
    words.sort(key=lambda word: not word.islower())
    return tuple(dict.fromkeys(words))[:_MOST_CONTEXT_WORDS]


def _constants(reached: list[Reached], written: Written | None) -> list[Constant]:
    """Returns the short strings and the numbers that the project's code holds, the first few of each list."""
    constants = []
    counts: Counter[str] = Counter()
    for value, place, _, role, _ in reached:
        if role == "project" and (isinstance(value, str) or (type(value) is int and 9 < value < 10**30)):
            text = str(value)
            if 1 < len(text) <= _LONGEST_CONSTANT and counts[place] < _MOST_CONSTANTS_OF_A_PLACE:
                counts[place] += 1
                constants.append(Constant(text, _is_loaded(value, written)))
    return list(dict.fromkeys(constants))


def _words(reached: list[Reached], written: Written | None) -> list[Word]:
    """Returns the short strings of the project's code and its libraries, each with where it is kept."""
    name_of = functools.cache(lambda place: public_name(Regex(place, ""), written, is_loaded=False))
    return [
        Word(value, name_of(place), _is_loaded(value, written))
        for value, place, _, role, _ in reached
        if role in ("project", "library") and isinstance(value, str) and len(value) <= _LONGEST_CONSTANT
    ]


def _is_loaded(value: str | int, written: Written | None) -> bool:
    if written is None:
        return False
    return not (written.has(value) if isinstance(value, str) else written.has_number(value))
