"""Parses the patterns that were found, and makes them ready for a search that sees nothing private."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from .dialects import for_python
from .loaded.entries import (
    outline_of,
    source_of,
    spells,
    without_lengths,
)
from .loaded.stand_ins import StandIns
from .parsing import parse
from .patterns import UNNAMED, Live, Pattern, Patterns, Regex
from .results import Unparsed
from .tree import Chars, Series, descendants
from .written import Written

_MOST_SEARCHED_ALIKE = 8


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
        replace(one, is_loaded=True) if not one.regex.is_given and _kind_of(one) in loaded else one
        for one in live
    ]


def _kind_of(pattern: Live) -> tuple[str, str]:
    place = "" if pattern.regex.recognizer else pattern.regex.place  # each word may have its own recognizer
    return place, without_lengths(outline_of(pattern.root)).replace("(", "").replace(")", "")


def _for_the_search(live: Sequence[Live], stand_ins: StandIns) -> list[Pattern]:
    """Gives each written pattern, and the first entry for each outline among the loaded ones."""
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
