r"""Defines the stored probes of one language, and the lines that hold them.

A probe is a made-up text, so it is stored whole, with what is masked in brackets. The probes of each pattern
form a *group*, a paragraph with a seal of its own. Two branches that change different patterns therefore
change different paragraphs, and git can merge them.

    group "BADGE"
    searched "2947c0cc71a45976"
    pattern "BADGE" "\\b[A-Z]{2}\\d{4}\\b"
    "Badge ⟦AB1234⟧."
    seal 9cf86201

`docs/reference/pinned-text.md` describes each kind of line.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..probes.loaded.references import Reference, WordCheck
from ..probes.results import ExclusionProbe
from ..text.characters import Translation
from ..text.printing import clipped
from .pins import Pin, Pins, places_of

SEARCH = 2
"""This rises when a release makes new kinds of probe, so that the next recording searches again."""
GROUP = "group "

_LONGEST_PATTERN = 300
_ASCII = "ascii"
_OPEN, _CLOSE = "⟦", "⟧"
_VALUE = re.compile(r'"(?:[^"\\]|\\.)*"|\d+')
_BRACKET = re.compile(f"[{_OPEN}{_CLOSE}]")


class Origin(NamedTuple):
    """Names the pattern that probes were made from, a list of names, or a black box's label for them."""

    name: str
    pattern: str = ""
    is_label: bool = False
    has_names: bool = False
    """Its probes are fields, whose names the detector knows."""

    @classmethod
    def of(cls, name: str, pattern: str) -> "Origin":
        return cls(name, clipped(pattern, _LONGEST_PATTERN))

    def line(self) -> str:
        if self.has_names:
            return f"names {_words(self.name)}"
        return f"label {_words(self.name)}" if self.is_label else f"pattern {_words(self.name, self.pattern)}"


class StoredProbe(NamedTuple):
    """Is a made-up text, with what the detector masked in it."""

    text: str
    origin: Origin
    pins: Pins = ()
    start: int = 0
    """What stands before this offset is not pinned."""


class WordCount(NamedTuple):
    """Says how many entries of a list of words are masked. Only the first kind of search stored these."""

    name: str
    masked: int
    entries: int


@dataclass(frozen=True)
class Finding:
    """Is something that the search showed: a blind spot, a hang or a crash, or a pattern with no probe."""

    sort: Literal["blind", "trouble", "unmasked"]
    """These mean a blind spot, a hang or a crash, and a pattern that got no probe."""
    origin: str
    text: str


class Searched(NamedTuple):
    """Names a pattern that has been searched, so that a later run can tell which are new."""

    name: str
    digest: str


@dataclass(frozen=True, eq=False)
class Probes:
    """Holds the probes of one detector in one language, and what the search for them has covered."""

    probes: Sequence[StoredProbe] = ()
    searched: frozenset[Searched] = frozenset()
    calls: int = 0
    """This is the largest budget with which the detector has been searched as a black box."""
    word_lists: Sequence[WordCount] = ()
    findings: Sequence[Finding] = ()
    references: Sequence[Reference] = ()
    """These stand for the probes of what the detector loads at run time, which is never stored."""
    check: WordCheck | None = None
    exclusions: Sequence[ExclusionProbe] = ()
    search: int = 1

    def __eq__(self, other: object) -> bool:
        """Tells whether both would be stored alike. The order in which probes were found does not count."""
        return isinstance(other, Probes) and (self.groups(), self.totals()) == (
            other.groups(),
            other.totals(),
        )

    @property
    def has_probes_from_patterns(self) -> bool:
        origins = {probe.origin for probe in self.probes}
        return bool(self.references) or any(not (one.is_label or one.has_names) for one in origins)

    @property
    def needs_patterns(self) -> bool:
        """Tells whether a replay takes anything from the live detector's patterns."""
        return bool(self.references or self.exclusions or self.word_lists)

    @property
    def is_outdated(self) -> bool:
        """Tells whether an earlier kind of search made them, which may also have stored loaded words."""
        return self.search < SEARCH and bool(self.searched or self.word_lists)

    @property
    def counts(self) -> dict[str, int]:
        """Counts the texts and their pins.

        They are not stored, since any two branches would conflict there.
        """
        whole = len(self.exclusions) + len(self.word_lists) + bool(self.check)
        pins = sum(len(one.pins) for one in self.probes) + sum(len(one.masked) for one in self.references)
        texts = len(self.probes) + len(self.references) + whole
        return {"texts": texts, "pinned": pins + whole, "kept": pins + whole}

    def in_order(self) -> list[StoredProbe]:
        return sorted(self.probes, key=lambda probe: (probe.origin, probe.text))

    def groups(self) -> list[list[str]]:
        """Writes the lines of each group, in the order of their names."""
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for name, digest in sorted(self.searched):
            groups[name].append(f"searched {_words(digest)}")
        for finding in self.findings:
            groups[finding.origin].append(f"found {_words(finding.sort, finding.origin, finding.text)}")
        for name, masked, entries in self.word_lists:
            groups[name].append(f"words {_words(name)} {masked} {entries}")
        for exclusion in sorted(self.exclusions):
            groups[exclusion.origin].append(f"exclusion {_words(*exclusion)}")
        by_origin: defaultdict[Origin, list[str]] = defaultdict(list)
        for probe in self.in_order():
            line = _quoted(probe.text, probe.pins)
            by_origin[probe.origin].append(f"from {line} {probe.start}" if probe.start else line)
        for reference in sorted(self.references):
            by_origin[Origin.of(reference.origin, reference.outline)].append(_reference_line(reference))
        for origin in sorted(by_origin):
            groups[origin.name] += [origin.line(), *by_origin[origin]]
        return [[GROUP + _words(name), *groups[name]] for name in sorted(groups)]

    def totals(self) -> list[str]:
        """Writes the lines that belong to no group."""
        lines = [f"search {self.search}"]
        lines += [f"calls {self.calls}"] if self.calls else []
        return [*lines, f"check {self.check.words} {self.check.digit}"] if self.check else lines

    @classmethod
    def read(cls, lines: Iterable[str]) -> "Probes":
        """Reads the lines of all groups and the totals. A line that makes no sense raises `ValueError`."""
        probes, searched, word_lists, findings, references, exclusions = [], set(), [], [], [], []
        group, origin, calls, check, search = "", Origin(""), 0, None, 1
        for line in lines:
            if line.startswith('"'):
                probes.append(_probe(line, origin))
                continue
            word, _, rest = line.partition(" ")
            written = _VALUE.findall(rest)
            values = [json.loads(value) for value in written]
            match word:
                case "group":
                    (group,) = values
                case "pattern":
                    origin = Origin(*values)
                case "label":
                    origin = Origin(values[0], is_label=True)
                case "names":
                    origin = Origin(values[0], has_names=True)
                case "from":
                    probes.append(_probe(written[0], origin)._replace(start=values[1]))
                case "entry" | "reference":
                    references.append(_reference(_probe(written[0], origin), word == "entry", *values[1:]))
                case "exclusion":
                    exclusions.append(ExclusionProbe(*values))
                case "check":
                    check = WordCheck(*values)
                case "found":
                    findings.append(Finding(*values))
                case "words":
                    word_lists.append(WordCount(*values))
                case "searched":
                    searched.add(Searched(group, *values))
                case "search":
                    (search,) = values
                case "calls":
                    (calls,) = values
                case _:
                    raise ValueError(word)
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
    name, outline = probe.origin[:2]
    masked = places_of(probe.pins)
    return Reference(probe.text, masked, values, name, outline, is_entry, masked_texts, letters == _ASCII)


def _words(*texts: str) -> str:
    return " ".join(f'"{_escaped(text)}"' for text in texts)


def _escape(character: str) -> str:
    """Escapes a character as JSON does. What is invisible is spelt out too, so that a diff shows it."""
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
