"""A detector's regular expressions, parsed, and made ready for a search that sees nothing private."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ..model import Range
from ..text.printing import clipped
from .dialects import for_python
from .holes import as_shape, has_holes
from .loaded.entries import entries_of, outline_of, source_of, spells, with_classes_spelt, without_lengths
from .loaded.filling import Filler
from .loaded.stand_ins import StandIns
from .parsing import compiled, parse
from .results import Unparsed
from .tree import Backreference, Chars, Choice, Look, Node, Repeat, Series, descendants
from .written import Written

_MOST_SEARCHED_ALIKE = 8
_SHORTEST_WORD = 4
UNNAMED = "a loaded pattern"


@dataclass(frozen=True, eq=False)
class Recognizer:
    """One of Presidio's recognizers."""

    name: str
    foreign_labels: frozenset[str]
    """Those that only other recognizers give."""
    find: Callable[[str], Sequence[Range]] | None
    """Runs it alone, which is far quicker than asking the whole detector."""
    constants: tuple[str, ...] = ()
    """The strings in its own checks, such as numbers that it refuses."""


@dataclass(frozen=True, repr=False)
class Regex:
    """A regular expression as it was found. Its name, its source and its context words may be private."""

    name: str
    """Where it is kept, such as "app.EMPLOYEE_ID" or "app.RULES: STAFF"."""
    source: str
    flags: int = 0
    context: tuple[str, ...] = ()
    """Words that the detector may want to see near a match."""
    recognizer: Recognizer | None = None
    score: float = 0.0
    is_given: bool = False
    """It is from the `patterns` file, which counts as source code."""

    @property
    def place(self) -> str:
        return self.name.partition(": ")[0]


class Live(NamedTuple):
    """A pattern as the detector has it. Nothing of it is printed or stored."""

    regex: Regex
    root: Series
    is_loaded: bool


class Constant(NamedTuple):
    """A string or a number that the detector holds, and may compare a match with."""

    text: str
    is_loaded: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    """What the search gets: a written pattern, or one entry of a loaded one.

    Its name and `shown` may be stored. Its tree and its context words have stand-ins for all that was loaded.
    """

    regex: Regex
    root: Series
    shown: str
    """Its source, or the outline of a loaded one."""
    is_loaded: bool = False
    is_searched: bool = True
    """False for an entry that is tried only in its plain form, because another like it is searched."""

    @property
    def has_holes(self) -> bool:
        return self.is_loaded and has_holes(self.shown)

    @property
    def title(self) -> str:
        """What a summary calls it. The entries of a list share their name."""
        return (
            f"{self.regex.name} `{clipped(as_shape(self.shown), 60)}`" if self.has_holes else self.regex.name
        )

    @cached_property
    def quick(self) -> re.Pattern[str] | None:
        """It has the real characters, so it runs only through `Asker.guarded`."""
        return compiled(self.regex.source, self.regex.flags)

    @cached_property
    def digest(self) -> str:
        """Changes when the pattern does. Its name and its loaded characters play no part in it."""
        form = f"{self.shown} {self.regex.flags & re.IGNORECASE}" if self.is_loaded else _form(self.root)
        return hashlib.sha256(form.encode(errors="backslashreplace")).hexdigest()[:16]


@dataclass(repr=False)
class Patterns:
    """All that was found in one detector. It is false if that is nothing."""

    readable: list[Pattern] = field(default_factory=list)
    unparsed: list[Unparsed] = field(default_factory=list)
    others: list[Recognizer] = field(default_factory=list)
    """Recognizers that work without patterns, such as Presidio's for telephone numbers."""
    live: list[Live] = field(default_factory=list)
    constants: list[Constant] = field(default_factory=list)
    strings: Mapping[str, bool] = field(default_factory=dict)
    """Every short string that the project's code can reach, with whether it was loaded."""
    stand_ins: StandIns = field(default_factory=StandIns)
    _shown: dict[str, bool] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.readable or self.unparsed)

    @property
    def sources(self) -> dict[str, str]:
        """What may be shown of the pattern behind each `Probe.origin`."""
        return {one.regex.name: one.shown for one in self.readable}

    @cached_property
    def compiled(self) -> list[re.Pattern[str] | None]:
        return [compiled(one.regex.source, one.regex.flags) for one in self.live]

    @cached_property
    def _spelling_loaded_words(self) -> list[re.Pattern[str]]:
        """The loaded patterns that spell something out, compiled to match in any case."""
        loaded = [one.regex for one in self.live if one.is_loaded and spells(one.root)]
        return [quick for one in loaded if (quick := compiled(one.source, one.flags | re.IGNORECASE))]

    @cached_property
    def filler(self) -> Filler:
        return Filler(((one.root, one.regex.context) for one in self.live), self.strings)

    def filler_from_classes(self, outlines: Collection[str]) -> Filler:
        """Gives a filler in which a class fills a hole too, in the loaded entries with these outlines."""
        entries = []
        for regex, root, is_loaded in self.live:
            for entry in entries_of(root):
                is_chosen = is_loaded and outline_of(entry) in outlines
                entries.append((with_classes_spelt(entry) if is_chosen else entry, regex.context))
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
        """A shorter one is in most texts by chance, unless it is a name in a script such as Chinese."""
        loaded = [one.casefold() for one, is_loaded in self.strings.items() if is_loaded]
        return [one for one in loaded if len(one) >= (_SHORTEST_WORD if one.isascii() else 2)]


def read_patterns(found: Iterable[Regex], written: Written | None) -> Patterns:
    """Parses the patterns, and hides what is loaded in them. Without `written`, nothing is private."""
    patterns = Patterns()
    for regex in found:
        is_loaded = written is not None and not regex.is_given and not written.has_pattern(regex.source)
        try:
            patterns.live.append(Live(regex, parse(regex.source, regex.flags), is_loaded))
        except re.error as error:  # whose message may quote the pattern
            reason = "it cannot be parsed" if is_loaded else error.msg
            patterns.unparsed.append(Unparsed(_public_name(regex, written, is_loaded), reason))
    patterns.live = _with_chance_matches_loaded(patterns.live)

    uses: Counter[str] = Counter()
    for pattern in _for_the_search(patterns.live, patterns.stand_ins):
        regex = pattern.regex
        name = _public_name(regex, written, pattern.is_loaded)
        if not pattern.has_holes:
            uses[name] += 1
            name = name if uses[name] == 1 else f"{name} ({uses[name]})"
        context = regex.context
        if written and regex.recognizer:  # other context words were taken from the source code
            context = tuple(one if written.has(one) else patterns.stand_ins.for_text(one) for one in context)
        patterns.readable.append(replace(pattern, regex=replace(regex, name=name, context=context)))
    return patterns


def _public_name(regex: Regex, written: Written | None, is_loaded: bool) -> str:
    """Leaves out the parts of a name that are not in the source code, as a key or an attribute may not be."""
    if written is None or regex.is_given:
        return regex.name
    place, _, key = regex.name.partition(": ")
    if not written.has(place):
        place = ".".join(filter(written.has_name, place.split("."))) or UNNAMED
    return f"{place}: {key}" if key and not is_loaded and written.has_name(key) else place


def _with_chance_matches_loaded(live: list[Live]) -> list[Live]:
    """A list may have a pattern for each word, and one of them, such as "mark", may be in the code too."""
    loaded = {_kind_of(one) for one in live if one.is_loaded and spells(one.root)}
    if not loaded:
        return live
    return [
        one._replace(is_loaded=True) if not one.regex.is_given and _kind_of(one) in loaded else one
        for one in live
    ]


def _kind_of(pattern: Live) -> tuple[str, str]:
    place = "" if pattern.regex.recognizer else pattern.regex.place  # each word may have its own recognizer
    return place, without_lengths(outline_of(pattern.root)).replace("(", "").replace(")", "")


def _for_the_search(live: Sequence[Live], stand_ins: StandIns) -> list[Pattern]:
    """Gives each written pattern, and the first entry for each outline among the loaded ones."""
    patterns = [Pattern(one.regex, one.root, one.regex.source) for one in live if not one.is_loaded]
    alike: dict[tuple[str, int], list[tuple[Regex, Series]]] = {}
    for regex, root, is_loaded in live:
        if is_loaded:
            regex = replace(regex, flags=for_python(regex.source, regex.flags)[1] & ~re.VERBOSE)
            for entry in entries_of(root):
                alike.setdefault((outline_of(entry), regex.flags), []).append((regex, entry))
    searched: Counter[tuple[str, int]] = Counter()
    # The outlines that fewest entries have come first, since their probes are the cheapest to replay.
    for (outline, flags), entries in sorted(alike.items(), key=lambda item: (len(item[1]), item[0])):
        regex, entry = min(entries, key=lambda one: source_of(one[1]))
        kind = without_lengths(outline), flags
        searched[kind] += 1
        is_searched = searched[kind] <= (_MOST_SEARCHED_ALIKE if _has_freedoms(entry) else 1)
        regex = replace(regex, source=source_of(entry))
        patterns.append(Pattern(regex, stand_ins.for_pattern(entry), outline, True, is_searched))
    return patterns


def _has_freedoms(entry: Series) -> bool:
    """Tells whether an entry is a rule, whose letters or digits can vary, and not just a word."""
    for node in descendants(entry):
        if isinstance(node, Chars) and not node.spelt and node.usual.isalnum():
            return True
    return False


def _form(node: Node) -> str:
    """Alternatives are sorted, since those that were joined from a set come in another order in each run."""
    if isinstance(node, Chars):
        return repr(("".join(sorted(node.members)), node.ignores_case))
    if isinstance(node, Series):
        return "".join(map(_form, node.parts))
    if isinstance(node, Choice):
        return "(" + "|".join(sorted(map(_form, node.alternatives))) + ")"
    if isinstance(node, Repeat):
        return f"({_form(node.body)}){node.least, node.most, node.lazy}"
    if isinstance(node, Look):
        return f"({node.ahead, node.negated}{_form(node.body)})"
    if isinstance(node, Backreference):
        return f"\\{node.number}"
    return node.source
