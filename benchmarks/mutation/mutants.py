"""Small mechanical edits to the text of a regular expression."""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from .subjects import Regex

_TOKEN = re.compile(
    r"""\\. | \[\^?\]?(?:\\.|[^\]\\])*\] | \(\?[a-zA-Z]+\) | \((?:\?(?:P?<\w+>|<?[=!]|[a-z-]*:|>))?
      | (?:[?*+]|\{\d*,?\d*\})[?+]? | .""",
    re.VERBOSE | re.DOTALL,
)
_CLASS_ITEM = re.compile(r"(?P<low>\\.|[^\\])(?:-(?P<high>\\.|[^\\]))?", re.DOTALL)
_QUANTIFIER = re.compile(r"(?:(?P<sign>[?*+])|\{(?P<low>\d*)(?P<comma>,?)(?P<high>\d*)\})(?P<mode>[?+]?)")
_SIGNS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_NARROWER = {
    r"\d": ["0-8", "1-9", "0-46-9", "0-9"],
    r"\w": ["a-zA-Z0-9_", "a-zA-Z0-9", "a-zA-Z_"],
    r"\s": [" ", r" \t"],
}
_MARKS = ".,;:-/()\"'=_#@"


class Mutant(NamedTuple):
    kind: str
    change: str
    """What was edited, for a reader."""
    patterns: list[Regex]


class Edit(NamedTuple):
    """Puts `text` in place of the tokens from `start` up to `end`."""

    kind: str
    start: int
    end: int
    text: str


def narrowed(patterns: Sequence[Regex], random: Random) -> Iterator[Mutant]:
    """Every mutant that may mask less, in random order, with the kinds of edit taking turns."""
    by_kind: dict[str, list[Mutant]] = {}
    for mutant in _narrowed(patterns):
        by_kind.setdefault(mutant.kind, []).append(mutant)
    piles = list(by_kind.values())
    for pile in piles:
        random.shuffle(pile)
    while piles:
        random.shuffle(piles)
        for pile in piles:
            yield pile.pop()
        piles = [pile for pile in piles if pile]


def widened(patterns: Sequence[Regex]) -> Iterator[Mutant]:
    """Mutants that can only mask more: the old patterns stay, and a looser copy of one joins them."""
    for pattern in patterns:
        looser = pattern.source.replace(r"\b", "").replace("[A-Z]", "[A-Z0-9]")
        if looser != pattern.source:
            yield Mutant("mask more", looser[:60], [*patterns, pattern._replace(source=looser)])


def _narrowed(patterns: Sequence[Regex]) -> Iterator[Mutant]:
    sensitive = [Regex(one.source.replace("(?i)", ""), one.flags & ~re.IGNORECASE) for one in patterns]
    if sensitive != list(patterns):
        yield Mutant("drop IGNORECASE", "", sensitive)
    for number, pattern in enumerate(patterns):
        before, after = patterns[:number], patterns[number + 1 :]
        yield Mutant("drop a pattern", pattern.source[:60], [*before, *after])
        tokens = _tokens(pattern)
        for edit in _edits(tokens):
            head, tail = "".join(tokens[: edit.start]), "".join(tokens[edit.end :])
            old = "".join(tokens[edit.start : edit.end])
            change = f"pattern {number}: {head[-25:]} «{old[:50]} → {edit.text[:50]}» {tail[:15]}"
            edited = pattern._replace(source=head + edit.text + tail)
            yield Mutant(edit.kind, change, [*before, edited, *after])


def _tokens(pattern: Regex) -> list[str]:
    tokens, in_comment = [], False
    verbose = pattern.flags & re.VERBOSE
    for token in _TOKEN.findall(pattern.source):
        if verbose and (in_comment or token == "#"):
            in_comment = token != "\n"
        elif not (verbose and token.isspace()):
            tokens.append(token)
    return tokens


def _edits(tokens: list[str]) -> Iterator[Edit]:
    yield from _without_alternatives(tokens, 0, len(tokens))
    opened, atom_start = [], 0
    for at, token in enumerate(tokens):
        if quantifier := _QUANTIFIER.fullmatch(token):
            yield from _with_other_bounds(quantifier, atom_start, at)
        elif _opens(token):
            opened.append(at)
        elif token == ")":
            atom_start = opened.pop()
            yield from _without_alternatives(tokens, atom_start + 1, at)
        else:
            atom_start = at
            for text in _smaller_classes(token):
                yield Edit("shrink a class", at, at + 1, text)
        if token == r"\b":
            opening = at == 0 or tokens[at - 1] == "|" or tokens[at - 1].startswith("(")
            yield Edit("tighten a boundary", at, at + 1, r"(?<!\S)" if opening else r"(?!\S)")
    first, last = int(tokens[0] == "(?i)"), len(tokens)
    for guard in [r"\b", "^", r"(?<=\s)", *(f"(?<!{re.escape(mark)})" for mark in _MARKS)]:
        yield Edit("tighten a boundary", first, first, guard)
    for guard in [r"\b", "$", r"(?=\s)", *(f"(?!{re.escape(mark)})" for mark in _MARKS)]:
        yield Edit("tighten a boundary", last, last, guard)


def _opens(token: str) -> bool:
    return token.startswith("(") and not token.endswith(")")


def _without_alternatives(tokens: list[str], start: int, end: int) -> Iterator[Edit]:
    bars, depth = [], 0
    for at in range(start, end):
        if _opens(tokens[at]):
            depth += 1
        elif tokens[at] == ")":
            depth -= 1
        elif tokens[at] == "|" and depth == 0:
            bars.append(at)
    if bars:
        yield Edit("drop an alternative", start, bars[0] + 1, "")
        for bar, following in zip(bars, [*bars[1:], end], strict=True):
            yield Edit("drop an alternative", bar, following, "")


def _with_other_bounds(quantifier: re.Match[str], atom_start: int, at: int) -> Iterator[Edit]:
    if quantifier["sign"]:
        low, high = _SIGNS[quantifier["sign"]]
    else:
        low = int(quantifier["low"] or 0)
        high = int(quantifier["high"]) if quantifier["high"] else None
        if not quantifier["comma"]:
            return
    if low == 0:
        yield Edit("drop an optional part", atom_start, at + 1, "")
    bounds = [f"{low + 1},{high or ''}"]
    if high is None:
        bounds += [f"{low},{low + more}" for more in (1, 4, 15)]
    elif high > 1:
        bounds.append(f"{low},{high - 1}")
    for text in bounds:
        yield Edit("shrink a quantifier", at, at + 1, f"{{{text}}}{quantifier['mode']}")


def _smaller_classes(token: str) -> Iterator[str]:
    if token in _NARROWER:
        yield from (f"[{members}]" for members in _NARROWER[token])
    elif token == ".":
        yield from (r"\S", r"\w")
    elif token.startswith("[^"):
        yield from (f"(?:(?!{re.escape(one)}){token})" for one in "-.?=0z")
    elif token.startswith("["):
        inside = token[1:-1]
        for item in _CLASS_ITEM.finditer(inside):
            for members in ["", *_smaller_items(item)]:
                rest = inside[: item.start()] + members + inside[item.end() :]
                if rest and not rest.startswith("^"):
                    yield f"[{rest}]"


def _smaller_items(item: re.Match[str]) -> list[str]:
    if not item["high"]:
        return _NARROWER.get(item["low"], [])
    low, high = ord(item["low"][-1]), ord(item["high"][-1])
    return [f"{chr(low + 1)}-{chr(high)}", f"{chr(low)}-{chr(high - 1)}"]
