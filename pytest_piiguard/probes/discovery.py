"""Finds the regular expressions that a detector uses, wherever it keeps them."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..model import Range
from .asking import Detect
from .patterns import Constant, Patterns, Recognizer, Regex
from .preparing import read_patterns
from .tracing import Trace, file_of, is_compiled
from .walking import Reached, Walk, is_recognizer, place_of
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
    detector loaded becomes probes as if it stood in source code.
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
        part = _part(recognizer, recognizers)
        found += _of_recognizer(recognizer, part)
        if part.find and not getattr(recognizer, "patterns", None):
            others.append(part if all_public else replace(part, name=type(recognizer).__name__))
    context = _context_words(reached, written)
    known = {one.source for one in found}
    for regex in _loose(reached, trace):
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
    )


def _files_of(modules: Sequence[str]) -> dict[str, str]:
    return {file: name for name in modules if (file := file_of(name))}


def _constants(reached: list[Reached], written: Written | None) -> list[Constant]:
    """Gives the short strings and the numbers that the project's code holds, the first few of each list."""
    constants = []
    counts: Counter[str] = Counter()
    for value, place, _, role, _ in reached:
        if role == "project" and (isinstance(value, str) or (type(value) is int and 9 < value < 10**30)):
            text = str(value)
            if 1 < len(text) <= _LONGEST_CONSTANT and counts[place] < _MOST_CONSTANTS_OF_A_PLACE:
                counts[place] += 1
                constants.append(Constant(text, _is_loaded(value, written)))
    return list(dict.fromkeys(constants))


def _is_loaded(value: str | int, written: Written | None) -> bool:
    if written is None:
        return False
    return not (written.has(value) if isinstance(value, str) else written.has_number(value))


def _traced(detector: object, detect: Detect, files: dict[str, str]) -> Trace:
    """The text holds the words of the detector's code, to get past a test such as `if "EMP" in text`."""
    detect([_SAMPLE.upper()])  # what it loads on a first call is not what it masks with
    trace = Trace()
    walk = Walk(trace)
    reached = list(walk.reach(detector))
    text = " ".join([_SAMPLE, *_context_words(reached, Written(files | walk.files))])
    trace.watch(lambda: detect([text]))
    return trace


def _recognizers(reached: list[Reached], trace: Trace) -> list[Any]:
    """A registry may hold those of many languages, so only those that ran count, if any did."""
    found = [one.value for one in reached if is_recognizer(one.value)]
    languages = {one.supported_language for one in found if id(one) in trace.objects}
    found = [one for one in found if not languages or one.supported_language in languages]
    return sorted(found, key=lambda one: (str(one.name), [p.regex for p in getattr(one, "patterns", [])]))


def _of_recognizer(recognizer: Any, part: Recognizer) -> Iterator[Regex]:
    flags = int(getattr(recognizer, "global_regex_flags", None) or 0) & _FLAGS
    owner = recognizer.name if recognizer.name != "PatternRecognizer" else recognizer.supported_entities[0]
    context = tuple(recognizer.context or ())
    for pattern in getattr(recognizer, "patterns", None) or ():
        if hasattr(pattern, "regex"):
            yield Regex(f"{owner}: {pattern.name}", pattern.regex, flags, context, part, pattern.score)


def _part(recognizer: Any, all_recognizers: list[Any]) -> Recognizer:
    labels: set[str] = set()
    for other in all_recognizers:
        labels.update(other.supported_entities)
    foreign = frozenset(labels.difference(recognizer.supported_entities))
    return Recognizer(recognizer.name, foreign, _alone(recognizer), _refused_by(recognizer))


def _refused_by(recognizer: Any) -> tuple[str, ...]:
    """Gives the digits that a recognizer's checks name, such as the sample numbers that it leaves alone."""
    constants: list[object] = []
    for name in ("validate_result", "invalidate_result"):
        code = getattr(getattr(recognizer, name, None), "__code__", None)
        for constant in code.co_consts if code else ():
            constants += constant if isinstance(constant, tuple | frozenset) else [constant]
    return tuple(
        sorted({one for one in constants if isinstance(one, str) and len(one) > 1 and one.isdigit()})
    )


def _alone(recognizer: Any) -> Callable[[str], list[Range]] | None:
    """Only for Presidio's own `analyze` of patterns and telephone numbers, which needs no language model."""
    analyze = type(recognizer).analyze
    is_quick = hasattr(recognizer, "patterns") or hasattr(recognizer, "supported_regions")
    if not is_quick or not analyze.__module__.startswith("presidio_analyzer"):
        return None
    # Outside the adapter, which keeps it offline, the e-mail recognizer would download a list of domains.
    if any(hasattr(sys.modules.get(base.__module__), "tldextract") for base in type(recognizer).__mro__):
        return None

    def find(text: str) -> list[Range]:
        results = recognizer.analyze(text, recognizer.supported_entities, None)
        return [(one.start, one.end) for one in results]

    return find


def _loose(reached: list[Reached], trace: Trace) -> Iterator[Regex]:
    """The patterns outside Presidio. Compiled ones come first, since their flags are certain."""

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
    """Such as a docstring that quotes a pattern."""
    return bool(re.match(r"\s*(?:[A-Za-z,']+ ){4}", text))


def _flags(pattern: Any) -> int:
    ascii_flag = re.ASCII if isinstance(pattern, re.Pattern) else _ASCII_OF_THE_REGEX_PACKAGE
    return int(pattern.flags & _FLAGS | (re.ASCII if pattern.flags & ascii_flag else 0))


def _context_words(reached: list[Reached], written: Written) -> tuple[str, ...]:
    """Words in the detector's code, any of which it may look for near a match."""
    words = []
    for one in reached:
        text = one.value.pattern if is_compiled(one.value) else one.value
        if isinstance(text, str) and one.role == "project":
            words += re.sub(r"\\b|\(\?\w*[:)]|[()]", "", text).split("|")  # as in `\b(?:passport|visa)\b`
    words = [word.strip() for word in words if _LOOKS_LIKE_A_WORD.fullmatch(word) and not word.istitle()]
    words = [word for word in words[:_MOST_WORDS_LOOKED_UP] if written.has_pattern(word)]
    words.sort(key=lambda word: not word.islower())
    return tuple(dict.fromkeys(words))[:_MOST_CONTEXT_WORDS]
