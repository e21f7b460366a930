"""A detector's regular expressions, parsed, and parted from the words that may be private."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..model import Range
from .parsing import compiled, parse
from .results import Unparsed
from .tree import Chars, Choice, Look, Node, Reference, Repeat, Series
from .words import part_words, refuses_private_words


@dataclass(frozen=True, eq=False)
class Recognizer:
    """One of Presidio's recognizers."""

    name: str
    foreign_labels: frozenset[str]
    """Those that only other recognizers give."""
    find: Callable[[str], Sequence[Range]] | None
    """Runs it alone, which is far quicker than asking the whole detector."""


@dataclass(frozen=True, repr=False)
class Regex:
    """A regular expression as it was found. Its source may hold private words."""

    name: str
    """Where it is kept, such as "app.EMPLOYEE_ID"."""
    source: str
    flags: int = 0
    context: tuple[str, ...] = ()
    """Words that the detector may want to see near a match."""
    recognizer: Recognizer | None = None
    score: float = 0.0


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    """A regular expression from which probes can be made."""

    regex: Regex
    root: Series
    """Without its private words."""
    shown: str
    """Its source, or "" if that holds private words."""

    @cached_property
    def quick(self) -> re.Pattern[str] | None:
        return compiled(self.regex.source, self.regex.flags)


@dataclass(frozen=True, repr=False)
class WordList:
    """Texts that each hold one entry of a list. They are never printed or stored."""

    name: str
    entries: tuple[str, ...]
    context: tuple[str, ...] = ()


@dataclass
class Patterns:
    """All that was found in one detector. It is false if that is nothing."""

    readable: list[Pattern] = field(default_factory=list)
    word_lists: list[WordList] = field(default_factory=list)
    unparsed: list[Unparsed] = field(default_factory=list)
    others: list[Recognizer] = field(default_factory=list)
    """Recognizers that work without patterns, such as Presidio's for telephone numbers."""

    def __bool__(self) -> bool:
        return bool(self.readable or self.word_lists or self.unparsed)

    @property
    def digest(self) -> str:
        """Changes when a pattern does. Names, order and private words play no part in it."""
        forms = sorted({_form(one.root) for one in self.readable})
        return hashlib.sha256("\n".join(forms).encode(errors="backslashreplace")).hexdigest()[:16]

    @property
    def sources(self) -> dict[str, str]:
        """The source behind each `Probe.origin`, where it may be shown."""
        return {one.regex.name: one.shown for one in self.readable if one.shown}


def read_patterns(
    found: Iterable[Regex], is_written: Callable[[str], bool], private_words: bool = False
) -> Patterns:
    """`is_written` tells whether a word or a pattern stands in the project's or a library's own files."""
    patterns = Patterns()
    entries: dict[str, list[str]] = {}
    contexts: dict[str, tuple[str, ...]] = {}
    uses: Counter[str] = Counter()
    for regex in found:
        try:
            root = parse(regex.source, regex.flags)
        except re.error as error:
            patterns.unparsed.append(Unparsed(regex.name, error.msg))
            continue
        public, words = (root, []) if private_words else part_words(root, regex.source, is_written)
        if public is not None:
            uses[regex.name] += 1
            name = regex.name if uses[regex.name] == 1 else f"{regex.name} ({uses[regex.name]})"
            shown = "" if words or refuses_private_words(root, regex.source, is_written) else regex.source
            patterns.readable.append(Pattern(replace(regex, name=name), public, shown))
        if words:
            place = regex.name.partition(": ")[0]  # what follows is a key, which may be one of the words
            entries.setdefault(place, []).extend(words)
            contexts[place] = regex.context if regex.recognizer else ()
    for name, words in entries.items():
        patterns.word_lists.append(WordList(name, tuple(sorted(set(words))), contexts[name]))
    return patterns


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
        return f"({node.ahead, node.negated}{_form(node.body) if not node.negated else _outline(node.body)})"
    if isinstance(node, Reference):
        return f"\\{node.number}"
    return node.source


def _outline(node: Node) -> str:
    """What a negative lookaround refuses may be a list of names, so its letters are left out."""
    return re.sub(r"\('[^\W\d]', \w+\)", "", _form(node))
