"""Holds a detector's regular expressions, and makes them ready for a search that sees nothing private.

A pattern has three forms:

- A `Regex` is its source and flags, as `discovery` found them.
- A `LivePattern` adds its tree, with the real characters. References are filled from these.
- A `Pattern` is what the search gets. Its tree has stand-ins for whatever was loaded.

`read_patterns` makes the last two from the first, and returns them together as `Patterns`.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ..model import Range
from ..text.printing import clipped
from .holes import as_shape, has_holes
from .loaded.entries import (
    StandIns,
    outline_of,
    outlined_entries,
    source_of,
    spells,
    with_classes_spelt,
    without_lengths,
)
from .loaded.references import Filler
from .parsing import compiled, for_python, parse
from .results import Unparsed
from .tree import Alternation, Backreference, Chars, Look, Node, Repeat, Series, descendants
from .written import Written

_SHORTEST_WORD = 4
UNNAMED = "a loaded pattern"
"""A pattern goes by this name if no part of its own name stands in source code."""

_MOST_SEARCHED_ALIKE = 8

PatternKey = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Recognizer:
    """Describes one of Presidio's recognizers."""

    name: str
    foreign_labels: frozenset[str]
    """Only other recognizers give these labels."""
    find: Callable[[str], Sequence[Range]] | None
    """This runs the recognizer alone, if it can be, which is far quicker than asking the whole detector."""
    constants: tuple[str, ...] = ()
    """These strings stand in its own checks, as the numbers that it refuses do."""


@dataclass(frozen=True, repr=False)
class Regex:
    """Holds a regular expression as it was found. Its name, source and context words may be private."""

    name: str
    """This says where it is kept, such as "app.EMPLOYEE_ID" or "app.RULES: STAFF"."""
    source: str
    flags: int = 0
    context: tuple[str, ...] = ()
    """The detector may want to see one of these words near a match."""
    recognizer: Recognizer | None = None
    score: float = 0.0
    is_given: bool = False
    """This tells whether it is from the `patterns` file, which counts as source code."""

    @property
    def place(self) -> str:
        """Returns the name without its key, such as "app.RULES" for "app.RULES: STAFF"."""
        return self.name.partition(": ")[0]


@dataclass(frozen=True, repr=False)
class LivePattern:
    """Holds a parsed pattern as the detector has it now. Nothing of it is printed or stored."""

    regex: Regex
    root: Series
    is_loaded: bool

    @cached_property
    def entries(self) -> list[tuple[str, Series]]:
        """Returns each entry of the pattern with its outline."""
        return outlined_entries(self.root)


class Constant(NamedTuple):
    """Holds a string or a number that the detector has, and may compare a match with."""

    text: str
    is_loaded: bool = False


class Word(NamedTuple):
    """Holds a short string of the detector's, which may be the name of a field that it hides."""

    text: str
    origin: str
    """This names the list or the pattern that it is from, as far as that may be shown."""
    is_loaded: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    """Holds what the search gets: a written pattern, or one entry of a loaded one.

    Its name and `shown` may be stored. Its tree and its context words have stand-ins for all that was loaded.
    """

    regex: Regex
    root: Series
    shown: str
    """This is the source of a written pattern, or the outline of a loaded one."""
    is_loaded: bool = False
    is_searched: bool = True
    """This is false for an entry that is tried only in its plain form, as another like it is searched."""

    @property
    def has_holes(self) -> bool:
        """Tells whether the pattern is loaded and spells out characters, which must then stay hidden."""
        return self.is_loaded and has_holes(self.shown)

    def is_public(self, stand_ins: StandIns) -> bool:
        """Tells whether the texts that are made from it hold no stand-in, not even in a context word."""
        return not (self.has_holes or stand_ins.are_in("".join(self.regex.context)))

    @property
    def key(self) -> "PatternKey":
        """Gives its name and digest, by which another process can find it."""
        return self.regex.name, self.digest

    @property
    def title(self) -> str:
        """Returns what a summary calls it. The entries of a list share their name, so each adds its shape."""
        return (
            f"{self.regex.name} `{clipped(as_shape(self.shown), 60)}`" if self.has_holes else self.regex.name
        )

    @cached_property
    def compiled(self) -> re.Pattern[str] | None:
        """Returns the pattern compiled by `re`, or None if `re` cannot run it.

        It has the real characters, so it runs only through `GuardedDetector.guarded`.
        """
        return compiled(self.regex.source, self.regex.flags)

    @cached_property
    def digest(self) -> str:
        """Returns a hash that changes when the pattern does. Its name and loaded characters play no part."""
        form = f"{self.shown} {self.regex.flags & re.IGNORECASE}" if self.is_loaded else _form(self.root)
        return hashlib.sha256(form.encode(errors="backslashreplace")).hexdigest()[:16]


@dataclass(repr=False)
class Patterns:
    """Holds all that was found in one detector. It is false if no pattern was found."""

    readable: list[Pattern] = field(default_factory=list)
    """The search works on these."""
    unparsed: list[Unparsed] = field(default_factory=list)
    others: list[Recognizer] = field(default_factory=list)
    """These recognizers work without patterns, as Presidio's for telephone numbers does."""
    live: list[LivePattern] = field(default_factory=list)
    constants: list[Constant] = field(default_factory=list)
    strings: Mapping[str, bool] = field(default_factory=dict)
    """This maps every short string that the project's code can reach to whether it was loaded."""
    words: Sequence[Word] = ()
    """These are the short strings that the project's code or a library's can reach, the nearest first."""
    stand_ins: StandIns = field(default_factory=StandIns)
    _shown: dict[str, bool] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.readable or self.unparsed)

    @property
    def sources(self) -> dict[str, str]:
        """Returns what may be shown of the pattern behind each `Probe.origin`."""
        return {one.regex.name: one.shown for one in self.readable}

    @cached_property
    def compiled(self) -> list[re.Pattern[str] | None]:
        """Returns each live pattern compiled by `re`, or None for one that `re` cannot run."""
        return [compiled(one.regex.source, one.regex.flags) for one in self.live]

    @cached_property
    def _spelling_loaded_words(self) -> list[re.Pattern[str]]:
        """Returns the loaded patterns that spell something out, compiled to match in any case."""
        loaded = [one.regex for one in self.live if one.is_loaded and spells(one.root)]
        return [quick for one in loaded if (quick := compiled(one.source, one.flags | re.IGNORECASE))]

    @cached_property
    def filler(self) -> Filler:
        """Returns what fills the holes of references from these patterns and strings."""
        entries = [(*entry, one.regex.context) for one in self.live for entry in one.entries]
        return Filler(entries, self.strings)

    def filler_from_classes(self, outlines: Collection[str]) -> Filler:
        """Returns a filler in which a class fills a hole too, in the loaded entries with these outlines."""
        entries = []
        for pattern in self.live:
            for outline, entry in pattern.entries:
                if pattern.is_loaded and outline in outlines:
                    entry = with_classes_spelt(entry)
                entries += [(*one, pattern.regex.context) for one in outlined_entries(entry)]
        return Filler(entries)

    def shows_loaded(self, text: str) -> bool:
        """Tells whether a text holds a loaded string, or a match of what a loaded pattern spells out."""
        if text not in self._shown:
            folded = text.casefold()
            has_word = any(word in folded for word in self._loaded_words)
            self._shown[text] = has_word or any(one.search(text) for one in self._spelling_loaded_words)
        return self._shown[text]

    @cached_property
    def _loaded_words(self) -> list[str]:
        """Returns the loaded strings that are long enough to look for in a text, with their case folded.

        A shorter one is in most texts by chance, unless it is a name in a script such as Chinese.
        """
        loaded = [one.casefold() for one, is_loaded in self.strings.items() if is_loaded]
        return [one for one in loaded if len(one) >= (_SHORTEST_WORD if one.isascii() else 2)]


def read_patterns(found: Iterable[Regex], written: Written | None) -> Patterns:
    """Parses the patterns, and hides what is loaded in them. Without `written`, nothing is private."""
    patterns = Patterns()
    for regex in found:
        is_loaded = written is not None and not regex.is_given and not written.has_pattern(regex.source)
        try:
            patterns.live.append(LivePattern(regex, parse(regex.source, regex.flags), is_loaded))
        except re.error as error:  # whose message may quote the pattern
            reason = "it cannot be parsed" if is_loaded else error.msg
            patterns.unparsed.append(Unparsed(public_name(regex, written, is_loaded), reason))
    patterns.live = _with_chance_matches_loaded(patterns.live)

    uses: Counter[str] = Counter()
    for pattern in _for_the_search(patterns.live, patterns.stand_ins):
        regex = pattern.regex
        name = public_name(regex, written, pattern.is_loaded)
        if not pattern.has_holes:
            uses[name] += 1
            name = name if uses[name] == 1 else f"{name} ({uses[name]})"
        context = regex.context
        if written and regex.recognizer:  # other context words were taken from the source code
            context = tuple(one if written.has(one) else patterns.stand_ins.for_text(one) for one in context)
        patterns.readable.append(replace(pattern, regex=replace(regex, name=name, context=context)))
    return patterns


def public_name(regex: Regex, written: Written | None, is_loaded: bool) -> str:
    """Returns a pattern's name without the parts that are not in source code, as a key may not be."""
    if written is None or regex.is_given:
        return regex.name
    place, _, key = regex.name.partition(": ")
    if not written.has(place):
        place = ".".join(filter(written.has_name, place.split("."))) or UNNAMED
    return f"{place}: {key}" if key and not is_loaded and written.has_name(key) else place


def _with_chance_matches_loaded(live: list[LivePattern]) -> list[LivePattern]:
    """Marks a pattern as loaded if a loaded one is of the same kind, though it seems to be written.

    A list may have a pattern for each word, and one of them, such as "mark", may be in the code too.
    """
    loaded = {_kind_of(one) for one in live if one.is_loaded and spells(one.root)}
    if not loaded:
        return live
    return [
        replace(one, is_loaded=True) if not one.regex.is_given and _kind_of(one) in loaded else one
        for one in live
    ]


def _kind_of(pattern: LivePattern) -> tuple[str, str]:
    """Returns what the patterns of one list share: where they are kept, and their outline without lengths."""
    place = "" if pattern.regex.recognizer else pattern.regex.place  # each word may have its own recognizer
    return place, without_lengths(outline_of(pattern.root)).replace("(", "").replace(")", "")


def _for_the_search(live: Sequence[LivePattern], stand_ins: StandIns) -> list[Pattern]:
    """Returns each written pattern, and the first entry for each outline among the loaded ones.

    Of entries that differ only in the lengths of their words, one is searched in full, or a few if they are
    rules.
    """
    patterns = [Pattern(one.regex, one.root, one.regex.source) for one in live if not one.is_loaded]
    alike: dict[tuple[str, int], list[tuple[Regex, Series]]] = {}
    for pattern in live:
        if pattern.is_loaded:
            _, flags = for_python(pattern.regex.source, pattern.regex.flags)
            regex = replace(pattern.regex, flags=flags & ~re.VERBOSE)
            for outline, entry in pattern.entries:
                alike.setdefault((outline, regex.flags), []).append((regex, entry))
    searched: Counter[tuple[str, int]] = Counter()
    # The outlines that fewest entries have come first, since their probes are the cheapest to replay.
    for (outline, flags), entries in sorted(alike.items(), key=lambda item: (len(item[1]), item[0])):
        regex, entry = min(entries, key=lambda one: source_of(one[1]))
        kind = without_lengths(outline), flags
        searched[kind] += 1
        is_searched = searched[kind] <= (_MOST_SEARCHED_ALIKE if _is_a_rule(entry) else 1)
        regex = replace(regex, source=source_of(entry))
        patterns.append(Pattern(regex, stand_ins.for_pattern(entry), outline, True, is_searched))
    return patterns


def _is_a_rule(entry: Series) -> bool:
    """Tells whether an entry is a rule, whose letters or digits can vary, and not just a word."""
    for node in descendants(entry):
        if isinstance(node, Chars) and not node.spelt and node.usual.isalnum():
            return True
    return False


def _form(node: Node) -> str:
    """Writes a tree as a string that is the same in every run, for a digest.

    Alternatives are sorted, since those that were joined from a set come in another order in each run.
    """
    if isinstance(node, Chars):
        return repr(("".join(sorted(node.members)), node.ignores_case))
    if isinstance(node, Series):
        return "".join(map(_form, node.parts))
    if isinstance(node, Alternation):
        return "(" + "|".join(sorted(map(_form, node.alternatives))) + ")"
    if isinstance(node, Repeat):
        return f"({_form(node.body)}){node.least, node.most, node.lazy}"
    if isinstance(node, Look):
        return f"({node.ahead, node.negated}{_form(node.body)})"
    if isinstance(node, Backreference):
        return f"\\{node.number}"
    return node.source
