r"""Probes as their baseline file holds them: under each pattern its texts, with what is masked in brackets.

pattern "BADGE" "\\b[A-Z]{2}\\d{4}\\b"
"Badge ⟦AB1234⟧."
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...probes.results import WordCount
from ...text.characters import Translation
from ..kinds.pinned import Finding
from .pins import Pin, Pins

_OPEN, _CLOSE = "⟦", "⟧"
_VALUE = re.compile(r'"(?:[^"\\]|\\.)*"|\d+')
_BRACKET = re.compile(f"[{_OPEN}{_CLOSE}]")


class Origin(NamedTuple):
    """The pattern that probes were made from. For those of a black box, the label that it gave them."""

    name: str
    pattern: str = ""
    is_label: bool = False

    def line(self) -> str:
        return f"label {_words(self.name)}" if self.is_label else f"pattern {_words(self.name, self.pattern)}"


class StoredProbe(NamedTuple):
    text: str
    origin: Origin
    pins: Pins = ()


@dataclass(frozen=True)
class Stored:
    probes: Sequence[StoredProbe] = ()
    searched: frozenset[str] = frozenset()
    """A digest of each pattern that has been searched."""
    calls: int = 0
    """The largest budget with which the detector has been searched as a black box."""
    word_lists: Sequence[WordCount] = ()
    findings: Sequence[Finding] = ()

    @property
    def has_probes_from_patterns(self) -> bool:
        return any(not probe.origin.is_label for probe in self.probes)

    def in_order(self) -> list[StoredProbe]:
        return sorted(self.probes, key=lambda probe: (probe.origin, probe.text))

    def lines(self) -> list[str]:
        lines = [f"found {_words(one.sort, one.origin, one.text)}" for one in self.findings]
        lines += [f"words {_words(one.name)} {one.masked} {one.entries}" for one in self.word_lists]
        origin = None
        for probe in self.in_order():
            if probe.origin != origin:
                origin = probe.origin
                lines.append(origin.line())
            lines.append(_quoted(probe.text, probe.pins))
        lines += [f"searched {_words(digest)}" for digest in sorted(self.searched)]
        return [*lines, f"calls {self.calls}"] if self.calls else lines

    @classmethod
    def read(cls, lines: Iterable[str]) -> "Stored":
        """The lines must have been found whole by `unsealed`."""
        probes, searched, word_lists, findings = [], set(), [], []
        origin, calls = Origin(""), 0
        for line in lines:
            if line.startswith('"'):
                probes.append(_probe(line, origin))
                continue
            word, _, rest = line.partition(" ")
            values = [json.loads(value) for value in _VALUE.findall(rest)]
            match word:
                case "pattern":
                    origin = Origin(*values)
                case "label":
                    origin = Origin(values[0], is_label=True)
                case "found":
                    findings.append(Finding(*values))
                case "words":
                    word_lists.append(WordCount(*values))
                case "searched":
                    searched.update(values)
                case "calls":
                    (calls,) = values
        return cls(probes, frozenset(searched), calls, word_lists, findings)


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
