"""Every name that a mention may be a form of. Its words must agree in gender and case."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ...model import Range
from .grammar import ALL_CASES, Grammar

_WORD = re.compile(r"[^\W\d_]+(?:['’ʼ][^\W\d_]+)*")
_BEFORE = re.compile(r"(?<!\w)(\w+)\s+$")
_PLAIN = str.maketrans("ąćęłńóśźż’ʼ", "acelnoszz''")
_MOST_WORDS = 5
_REACH = 20

INITIAL, FIXED = "initial", "fixed"


class Lexeme(NamedTuple):
    paradigm: str
    stem: str


class Reading(NamedTuple):
    gender: str
    words: frozenset[Lexeme]
    """In no order, as a surname may come first."""


class Mention(NamedTuple):
    words: tuple[str, ...]
    readings: frozenset[Reading]
    likely: frozenset[Reading]
    """Those of the readings that ask for the least that is unusual."""


def read(text: str, span: Range, grammar: Grammar) -> Mention:
    """A title counts whether the span takes it in or not."""
    start, end = span
    words = _WORD.findall(text[start:end].lower())
    titles = {name.translate(_PLAIN): shown for name, shown in grammar.titles.items()}
    if len(words) > 1 and words[0].translate(_PLAIN) in titles:
        title = words.pop(0)
    else:
        before = _BEFORE.search(text, max(start - _REACH, 0), start)
        title = before[1].lower() if before else ""
    genders, cases = titles.get(title.translate(_PLAIN), ("mf", ALL_CASES))
    # A title may stand in another case than the name, by mistake or for want of its diacritics.
    costs = _costs(words, genders, cases, grammar) or _costs(words, genders, ALL_CASES, grammar)
    likely = (reading for reading, cost in costs.items() if cost == min(costs.values()))
    return Mention(tuple(words) or (text[start:end],), frozenset(costs), frozenset(likely))


def _costs(words: Sequence[str], genders: str, cases: str, grammar: Grammar) -> dict[Reading, int]:
    costs: dict[Reading, int] = {}
    for gender, case in product(genders, cases.split()) if 0 < len(words) <= _MOST_WORDS else ():
        for lexemes in product(*(set(_lexemes(word, gender, case, grammar)) for word in words)):
            reading, cost = Reading(gender, frozenset(lexemes)), _oddities(lexemes, gender, case, grammar)
            costs[reading] = min(cost, costs.get(reading, cost))
    return costs


def _oddities(lexemes: Sequence[Lexeme], gender: str, case: str, grammar: Grammar) -> int:
    """By endings alone, Jan Sikora may be a woman and Anna Nowak a man. The given name decides."""
    oddities = (case == "voc") + sum(gender == "m" and one.paradigm == FIXED for one in lexemes)
    if len(lexemes) > 1:
        # Of three words, the second is the given name or the patronymic, whichever way they are ordered.
        given = lexemes[1 if grammar.has_patronymics and len(lexemes) == 3 else 0]
        oddities += given.paradigm == ("a" if gender == "m" else FIXED)
    return oddities


def _lexemes(word: str, gender: str, case: str, grammar: Grammar) -> Iterator[Lexeme]:
    plain = word.translate(_PLAIN)
    if len(word) == 1:
        yield Lexeme(INITIAL, plain)
        return
    if plain[-1] not in grammar.feminine and (gender == "f" or word[-1] in grammar.vowels):
        yield Lexeme(FIXED, plain)
    for paradigm in grammar.paradigms:
        for rule, cases in paradigm.endings.items() if gender in paradigm.genders else ():
            ending, _, stem_end = rule.partition(">")
            # A word with no diacritics may have lost them.
            spelt = ending.translate(_PLAIN) if word == plain else ending
            if case not in cases or not word.endswith(spelt) or len(word) + len(stem_end) - len(ending) < 2:
                continue
            if not ending and word[-1] in grammar.vowels:
                continue
            stem = plain[: len(plain) - len(ending)] + stem_end.translate(_PLAIN)
            stems = [stem]
            if paradigm.name == "consonant" and word[-1] not in grammar.vowels and "nom" in cases:
                stems += [re.sub(pattern, new, stem) for pattern, new in grammar.alternations]
            yield from (Lexeme(paradigm.name, re.sub(grammar.softness, "", one)) for one in stems)
