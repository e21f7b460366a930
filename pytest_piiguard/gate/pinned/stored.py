r"""Probes as their baseline file holds them: under each pattern its texts, with what is masked in brackets.

pattern "BADGE" "\\b[A-Z]{2}\\d{4}\\b"
"Badge ⟦AB1234⟧."
pattern "NAMES" "\\bⒶⓐⓐ\\b"
entry "see ⟦Ⓐⓐⓐ⟧ here" 12 "ascii" 4 7

`docs/reference/pinned-text.md` describes each kind of line.
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...probes.loaded.references import Check, Reference
from ...probes.results import Exclusion
from ...text.characters import Translation
from ...text.printing import clipped
from ..kinds.pinned import Finding
from .pins import Pin, Pins, places_of

SEARCH = 2
"""Rises when a release makes new kinds of probe, so that the next recording searches again."""

_LONGEST_PATTERN = 300
_ASCII = "ascii"
_OPEN, _CLOSE = "⟦", "⟧"
_VALUE = re.compile(r'"(?:[^"\\]|\\.)*"|\d+')
_BRACKET = re.compile(f"[{_OPEN}{_CLOSE}]")


class Origin(NamedTuple):
    """The pattern that probes were made from. For those of a black box, the label that it gave them."""

    name: str
    pattern: str = ""
    is_label: bool = False

    @classmethod
    def of(cls, name: str, pattern: str) -> "Origin":
        return cls(name, clipped(pattern, _LONGEST_PATTERN))

    def line(self) -> str:
        return f"label {_words(self.name)}" if self.is_label else f"pattern {_words(self.name, self.pattern)}"


class StoredProbe(NamedTuple):
    text: str
    origin: Origin
    pins: Pins = ()
    start: int = 0
    """What stands before this offset is not pinned."""


class WordCount(NamedTuple):
    """All that an earlier release kept of a list of words."""

    name: str
    masked: int
    entries: int


@dataclass(frozen=True)
class Stored:
    probes: Sequence[StoredProbe] = ()
    searched: frozenset[str] = frozenset()
    """A digest of each pattern that has been searched."""
    calls: int = 0
    """The largest budget with which the detector has been searched as a black box."""
    word_lists: Sequence[WordCount] = ()
    findings: Sequence[Finding] = ()
    references: Sequence[Reference] = ()
    check: Check | None = None
    exclusions: Sequence[Exclusion] = ()
    search: int = 1

    @property
    def has_probes_from_patterns(self) -> bool:
        return bool(self.references) or any(not probe.origin.is_label for probe in self.probes)

    @property
    def needs_patterns(self) -> bool:
        """Whether a replay takes anything from the live detector's patterns."""
        return bool(self.references or self.exclusions or self.word_lists)

    @property
    def is_outdated(self) -> bool:
        return self.search < SEARCH and bool(self.searched or self.word_lists)

    def in_order(self) -> list[StoredProbe]:
        return sorted(self.probes, key=lambda probe: (probe.origin, probe.text))

    def lines(self) -> list[str]:
        lines = [f"found {_words(one.sort, one.origin, one.text)}" for one in self.findings]
        lines += [f"words {_words(one.name)} {one.masked} {one.entries}" for one in self.word_lists]
        lines += [f"exclusion {_words(*one)}" for one in sorted(self.exclusions)]
        by_origin: dict[Origin, list[str]] = {}
        for probe in self.in_order():
            line = _quoted(probe.text, probe.pins)
            by_origin.setdefault(probe.origin, []).append(
                f"from {line} {probe.start}" if probe.start else line
            )
        for reference in sorted(self.references):
            origin = Origin.of(reference.origin, reference.outline)
            by_origin.setdefault(origin, []).append(_reference_line(reference))
        for origin in sorted(by_origin):
            lines += [origin.line(), *by_origin[origin]]
        lines += [f"check {self.check.words} {self.check.digit}"] if self.check else []
        lines += [f"searched {_words(digest)}" for digest in sorted(self.searched)]
        lines += [f"search {self.search}"] if self.search > 1 else []
        return [*lines, f"calls {self.calls}"] if self.calls else lines

    @classmethod
    def read(cls, lines: Iterable[str]) -> "Stored":
        """The lines must have been found whole by `unsealed`."""
        probes, searched, word_lists, findings, references, exclusions = [], set(), [], [], [], []
        origin, calls, check, search = Origin(""), 0, None, 1
        for line in lines:
            if line.startswith('"'):
                probes.append(_probe(line, origin))
                continue
            word, _, rest = line.partition(" ")
            written = _VALUE.findall(rest)
            values = [json.loads(value) for value in written]
            match word:
                case "pattern":
                    origin = Origin(*values)
                case "label":
                    origin = Origin(values[0], is_label=True)
                case "from":
                    probes.append(_probe(written[0], origin)._replace(start=values[1]))
                case "entry" | "reference":
                    references.append(_reference(_probe(written[0], origin), word == "entry", *values[1:]))
                case "exclusion":
                    exclusions.append(Exclusion(*values))
                case "check":
                    check = Check(*values)
                case "found":
                    findings.append(Finding(*values))
                case "words":
                    word_lists.append(WordCount(*values))
                case "searched":
                    searched.update(values)
                case "search":
                    (search,) = values
                case "calls":
                    (calls,) = values
        return cls(
            probes, frozenset(searched), calls, word_lists, findings, references, check, exclusions, search
        )


def _reference_line(reference: Reference) -> str:
    text = _quoted(reference.text, tuple([Pin(*place) for place in reference.masked]))
    letters = _words(_ASCII if reference.is_ascii else "")
    offsets = " ".join(f"{start} {end}" for start, end in reference.values)
    kind = "entry" if reference.is_entry else "reference"
    return f"{kind} {text} {reference.masked_texts} {letters} {offsets}"


def _reference(
    probe: StoredProbe, is_entry: bool, masked_texts: int, letters: str, *offsets: int
) -> Reference:
    values = tuple(zip(offsets[::2], offsets[1::2], strict=True))
    name, outline, _ = probe.origin
    masked = places_of(probe.pins)
    return Reference(probe.text, masked, values, name, outline, is_entry, masked_texts, letters == _ASCII)


def _words(*texts: str) -> str:
    return " ".join(f'"{_escaped(text)}"' for text in texts)


def _escape(character: str) -> str:
    """As in JSON. What is invisible is spelt out too, so that a diff shows it."""
    is_plain = character.isprintable() and character not in (_OPEN, _CLOSE)
    return json.dumps(character, ensure_ascii=not is_plain)[1:-1]


_ESCAPES = Translation(_escape)


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def _quoted(text: str, pins: Pins) -> str:
    parts, done = [], 0
    for start, end, _ in pins:
        parts += [_escaped(text[done:start]), _OPEN, _escaped(text[start:end]), _CLOSE]
        done = end
    return f'"{"".join(parts)}{_escaped(text[done:])}"'


def _probe(line: str, origin: Origin) -> StoredProbe:
    text, pins = "", []
    for number, piece in enumerate(_BRACKET.split(line[1:-1])):
        start = len(text)
        text += json.loads(f'"{piece}"')
        if number % 2:
            pins.append(Pin(start, len(text)))
    return StoredProbe(text, origin, tuple(pins))
