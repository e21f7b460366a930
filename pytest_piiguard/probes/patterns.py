"""A detector's regular expressions: as they were found, as it has them, and as the search gets them."""

import hashlib
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..model import Range
from ..text.printing import clipped
from .holes import as_shape, has_holes
from .loaded.entries import (
    outlined_entries,
    spells,
    with_classes_spelt,
)
from .loaded.filling import Filler
from .loaded.stand_ins import StandIns
from .parsing import compiled
from .results import Unparsed
from .tree import Backreference, Chars, Choice, Look, Node, Repeat, Series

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


@dataclass(frozen=True, repr=False)
class Live:
    """A pattern as the detector has it. Nothing of it is printed or stored."""

    regex: Regex
    root: Series
    is_loaded: bool

    @cached_property
    def entries(self) -> list[tuple[str, Series]]:
        return outlined_entries(self.root)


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
        entries = [(*entry, one.regex.context) for one in self.live for entry in one.entries]
        return Filler(entries, self.strings)

    def filler_from_classes(self, outlines: Collection[str]) -> Filler:
        """Gives a filler in which a class fills a hole too, in the loaded entries with these outlines."""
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
        """A shorter one is in most texts by chance, unless it is a name in a script such as Chinese."""
        loaded = [one.casefold() for one, is_loaded in self.strings.items() if is_loaded]
        return [one for one in loaded if len(one) >= (_SHORTEST_WORD if one.isascii() else 2)]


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
