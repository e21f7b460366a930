"""Splits a pattern into its entries, and writes an entry out with or without its characters."""

import re
from collections.abc import Callable
from dataclasses import replace

from ..holes import HOLES, LETTER, SEPARATORS
from ..tree import Anchor, Chars, Choice, Look, Node, Repeat, Series, descendants

_ANY_HOLE = "".join(HOLES)
_SPELT = rf"(?:[{_ANY_HOLE}]|\[[^\]]*[{_ANY_HOLE}][^\]]*\])"
_WORDS = re.compile(rf"{_SPELT}(?:\\?[ {re.escape(SEPARATORS)}]|{_SPELT})*")


def spells(node: Node) -> bool:
    r"""Tells whether a part asks for particular characters, as `EMP` and `[oó]` do and `\d` does not."""
    return any(isinstance(one, Chars) and one.spelt for one in descendants(node))


def entries_of(root: Series) -> list[Series]:
    r"""Gives one pattern for each alternative of the longest list in a pattern.

    The entries of `\b(?:Ann|Bob)\w*` are `\bAnn\w*` and `\bBob\w*`. A pattern with no list is its only entry.
    """
    longest: list[Node] = []
    place = 0
    for number, part in enumerate(root.parts):
        if len(ways := _ways_of(part)) > max(len(longest), 1):
            longest, place = ways, number
    before, after = root.parts[:place], root.parts[place + 1 :]
    return [Series([*before, one, *after], root.number) for one in longest] or [root]


def outlined_entries(root: Series) -> list[tuple[str, Series]]:
    """Gives each entry of a pattern with its outline."""
    return [(outline_of(entry), entry) for entry in entries_of(root)]


def _ways_of(node: Node) -> list[Node]:
    if isinstance(node, Series):
        return list(entries_of(node))
    if isinstance(node, Choice) and spells(node):
        return [entry for one in node.alternatives for entry in entries_of(one)]
    if isinstance(node, Repeat) and (node.least, node.most) == (0, 1) and spells(node):
        return [Series([]), *_ways_of(node.body)]
    return [node]


def with_classes_spelt(root: Series) -> Series:
    """Copies an entry, as if each class that stands for a fixed number of characters listed its members."""

    def copied(node: Node) -> Node:
        if isinstance(node, Chars):
            return replace(node, spelt=node.spelt + "".join(filter(str.isalnum, node.members)))
        if isinstance(node, Choice):
            return Choice([with_classes_spelt(one) for one in node.alternatives])
        if isinstance(node, Repeat) and node.least == node.most:
            return replace(node, body=copied(node.body))
        return with_classes_spelt(node) if isinstance(node, Series) else node

    return Series([copied(part) for part in root.parts], root.number)


def outline_of(node: Node) -> str:
    r"""Writes a pattern with holes for the characters that it spells out, as in `\bⒶⒶⒶ\-\d{5,6}`.

    What a negative lookaround spells out is left out whole, so that its length plays no part.
    """
    return _written(node, lambda chars: chars.outline, hides=True)


def source_of(node: Node) -> str:
    return _written(node, lambda chars: chars.source, hides=False)


def without_lengths(outline: str) -> str:
    """Makes one hole of each run of words, so that all entries of a plain list have the same outline."""
    return _WORDS.sub(LETTER, outline)


def _written(node: Node, write: Callable[[Chars], str], hides: bool) -> str:
    if isinstance(node, Chars):
        return write(node)
    if isinstance(node, Anchor):
        return node.source
    if isinstance(node, Series):
        inside = "".join([_written(part, write, hides) for part in node.parts])
        return inside if node.number is None else f"({inside})"
    if isinstance(node, Choice):
        alternatives = [_written(one, write, hides) for one in node.alternatives]
        # Those that were joined from a set come in another order in each run.
        return f"(?:{'|'.join(sorted(set(alternatives)) if hides else alternatives)})"
    if isinstance(node, Repeat):
        body = _written(node.body, write, hides)
        return (body if isinstance(node.body, Chars) else f"(?:{body})") + _quantifier(node)
    if isinstance(node, Look):
        body = "…" if hides and node.negated and spells(node.body) else _written(node.body, write, hides)
        return f"(?{'' if node.ahead else '<'}{'!' if node.negated else '='}{body})"
    return f"\\{node.number}"


def _quantifier(repeat: Repeat) -> str:
    least, most = repeat.least, repeat.most
    counts = f"{{{least}}}" if least == most else f"{{{least},{'' if most is None else most}}}"
    return {"{0,1}": "?", "{0,}": "*", "{1,}": "+"}.get(counts, counts) + ("?" if repeat.lazy else "")
