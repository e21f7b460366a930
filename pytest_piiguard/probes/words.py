"""Finds the words in a pattern that may be real people's, so that no probe repeats them.

Two kinds are private. One is a match that is nothing but fixed words, as every entry of a deny list is. The
other is a word inside a larger pattern that stands in no source file, and so was loaded at run time.
"""

from collections.abc import Callable
from random import Random

from .drawing import Drawer, Wishes
from .goals import Goal
from .tree import Chars, Choice, Look, Node, Repeat, Series, children, descendants

_LONGEST_CODE = 4


def part_words(
    root: Series, source: str, is_written: Callable[[str], bool]
) -> tuple[Series | None, list[str]]:
    """The pattern without its private words, if anything is left, and a matching text for each of those."""
    is_list = _is_fixed(root)
    private = dict.fromkeys(_entries(root) if is_list else [*_entries(root), *_loaded(root, is_written)])
    if not private or (not is_list and is_written(source)):
        return root, []
    drawer = Drawer(root, Random(0))
    texts = []
    for node in private:
        for leaf in _leaves(node):
            texts.append("".join(drawer.draw(Goal(leaf, "match"), Wishes(shortest=True))))
    public = _without(root, private)
    return public if isinstance(public, Series) else None, texts


def refuses_private_words(root: Series, source: str, is_written: Callable[[str], bool]) -> bool:
    """Whether a negative lookaround holds loaded words. No probe has those, but the source shows them."""
    for node in descendants(root):
        if isinstance(node, Look) and node.negated and _loaded(node.body, is_written):
            return not is_written(source)
    return False


def _entries(node: Node) -> list[Node]:
    """The parts that make a whole match of fixed words."""
    if _is_fixed(node):
        has_words = any(isinstance(one, Chars) and one.usual.isalnum() for one in descendants(node))
        return [node] if has_words else []
    if isinstance(node, Choice):
        entries = []
        for alternative in node.alternatives:
            entries += _entries(alternative)
        return entries
    if isinstance(node, Series):
        free = [part for part in node.parts if not _is_fixed(part)]
        # `EMP(?:1|\d\d)` is no list, so a part counts only if it has no letters beside it.
        if len(free) == 1 and not any(_has_letters(part) for part in node.parts if part is not free[0]):
            return _entries(free[0])
    return []


def _has_letters(node: Node) -> bool:
    if isinstance(node, Chars):
        return node.usual.isalnum()
    return not isinstance(node, Look) and any(map(_has_letters, children(node)))


def _is_fixed(node: Node) -> bool:
    """Whether its letters and digits are spelt out, as in `[Jj]os[eé]\\s+Ruiz` and `(?:Nowak|Kowal)\\w*`."""
    if isinstance(node, Chars):
        letters = {one.casefold() for one in node.members if one.isalnum()}
        return len(letters) <= 1 or (len(letters) == 2 and all(map(str.isalpha, letters)))
    if isinstance(node, Series):
        previous = None
        for part in node.parts:
            if not _is_fixed(part) and not _is_ending(previous, part):
                return False
            previous = part
        return True
    return isinstance(node, Look) or all(map(_is_fixed, children(node)))


def _is_ending(previous: Node | None, node: Node) -> bool:
    """Whether it lets a group of words be inflected, as the `\\w*` of `(?:Nowak|Kowal)\\w*` does."""
    if not (isinstance(previous, Choice | Series) and isinstance(node, Repeat) and node.least == 0):
        return False
    letters = [one for one in descendants(previous) if isinstance(one, Chars)]
    follows_a_letter = bool(letters) and letters[-1].usual.isalpha()
    return (
        follows_a_letter
        and isinstance(node.body, Chars)
        and node.body.accepts("a")
        and not node.body.accepts("=")
    )


def _loaded(root: Series, is_written: Callable[[str], bool]) -> list[Node]:
    """The parts with a word that no source file has. One such word makes its whole list private."""
    private: list[Node] = []
    for node in descendants(root):
        if isinstance(node, Choice):
            spelt = [one for one in node.alternatives if _words(one)]
            if any(not is_written(word) for one in spelt for word in _words(one)):
                private += [one for one in node.alternatives if _words(one) or _is_fixed(one)]
        elif isinstance(node, Series) and any(
            word.istitle() and not is_written(word) for word in _words(node)
        ):
            private.append(node)
    return private


def _words(series: Series) -> list[str]:
    """Its runs of spelt-out letters and digits, but for codes such as "EMP" and "19"."""
    spelt = ""
    for part in series.parts:
        is_letter = isinstance(part, Chars) and len(part.members) == 1 and part.members.isalnum()
        spelt += part.members if is_letter and isinstance(part, Chars) else " "
    words = []
    for word in spelt.split():
        is_code = word.isascii() and (len(word) < 3 or (len(word) <= _LONGEST_CODE and word == word.upper()))
        if len(word) > 1 and not is_code:
            words.append(word)
    return words


def _leaves(node: Node) -> list[Node]:
    """The innermost alternatives, each of which stands for one entry."""
    leaves: list[Node] = []
    for child in filter(_has_letters, children(node)):
        inner = _leaves(child)
        if isinstance(node, Choice) or inner != [child]:
            leaves += inner
    return leaves or [node]


def _without(node: Node, private: dict[Node, None]) -> Node | None:
    """None if it cannot match without a private part."""
    if node in private:
        return None
    if isinstance(node, Series):
        parts = [_without(part, private) for part in node.parts]
        kept = [part for part in parts if part is not None]
        return Series(kept, node.number) if len(kept) == len(parts) else None
    if isinstance(node, Choice):
        alternatives = [_without(one, private) for one in node.alternatives]
        left = [one for one in alternatives if isinstance(one, Series)]
        return Choice(left) if left else None
    if isinstance(node, Repeat):
        body = _without(node.body, private)
        if body is None:
            return Series([]) if node.least == 0 else None
        return Repeat(body, node.least, node.most, node.lazy)
    if isinstance(node, Look) and not node.negated:
        inside = _without(node.body, private)
        return Look(inside, node.ahead, node.negated) if isinstance(inside, Series) else None
    return node
