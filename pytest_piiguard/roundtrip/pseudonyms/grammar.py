"""Describes how Polish and Ukrainian names decline, and reads a mention by those rules.

The grammars are endings alone, and there is no name here. So a mention usually has several readings.
`read_mention` finds every name that it may be a form of, given that its words agree in gender and case.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from ...model import Range

ALL_CASES = "nom gen dat acc ins loc voc"

_PL_SOFTENED = (
    "ie",
    "rze>r",
    "cie>t",
    "ście>st",
    "dzie>d",
    "ździe>zd",
    "le>ł",
    "śle>sł",
    "śnie>sn",
    "źnie>zn",
)

_WORD = re.compile(r"[^\W\d_]+(?:['’ʼ][^\W\d_]+)*")
_BEFORE = re.compile(r"(?<!\w)(\w+)\s+$")
_PLAIN = str.maketrans("ąćęłńóśźż’ʼ", "acelnoszz''")
_MOST_WORDS = 5
_REACH = 20

INITIAL, FIXED = "initial", "fixed"
"""These stand for the paradigm of a single letter, and of a word that does not decline."""


class Declension(NamedTuple):
    """Holds the endings of one class of names, and the genders ("m", "f" or "mf") that decline so."""

    name: str
    genders: str
    endings: Mapping[str, str]
    """This maps each ending to its cases. "cie>t" is the ending of a form whose stem ends in t."""


class Grammar(NamedTuple):
    """Holds all that is known about how the names of one language decline."""

    paradigms: tuple[Declension, ...]
    alternations: tuple[tuple[str, str], ...]
    """These say how a stem with no ending changes when it gets one, as a pattern and its replacement."""
    softness: str
    """This pattern is dropped from the end of a stem, because only some endings spell it."""
    vowels: str
    feminine: str
    """A woman's name declines only if it ends in one of these letters."""
    titles: Mapping[str, tuple[str, str]]
    """This maps each title to the gender and the cases that it shows."""
    has_patronymics: bool = False


POLISH = Grammar(
    paradigms=(
        Declension(
            "consonant",
            "m",
            {"": "nom voc", "a": "gen acc", "owi": "dat", "em": "ins", "u": "loc voc", "cze>c": "voc"}
            | dict.fromkeys(_PL_SOFTENED, "loc voc")
            | {"o": "nom voc", "o>on": "nom voc"},
        ),
        Declension(
            "a",
            "mf",
            {"a": "nom voc", "y": "gen dat loc", "i": "gen dat loc", "ę": "acc", "ą": "ins"}
            | {"o": "nom voc", "u": "voc"}
            | dict.fromkeys((*_PL_SOFTENED, "ce>k", "dze>g", "sze>ch"), "dat loc"),
        ),
        Declension(
            "adjective",
            "m",
            {"y": "nom voc", "i": "nom voc", "e": "nom voc", "ego": "gen acc", "emu": "dat"}
            | dict.fromkeys(("ym", "im", "em"), "ins loc"),
        ),
        Declension("adjective", "f", {"a": "nom voc", "ej": "gen dat loc", "ą": "acc ins"}),
    ),
    alternations=(
        (r"i?e(?=[cklnr]$)", ""),  # the fleeting e
        (r"cie(?=[ln]$)", "t"),
        (r"dzie(?=[ln]$)", "d"),
        (r"(?<=r)ze(?=[cl]$)", ""),
        (r"io(?=l$)", ""),
        (r"a(?=[bzd]$)", "e"),  # ą to ę
    ),
    softness=r"(?<=.)i$|(?<=[aeou])j$",
    vowels="aąeęiouyé",
    feminine="a",
    titles={
        "pan": ("m", "nom"),
        "pana": ("m", "gen acc"),
        "panu": ("m", "dat loc"),
        "panem": ("m", "ins"),
        "pani": ("f", "nom gen dat loc voc"),
        "panią": ("f", "acc ins"),
        # "Panie" also addresses several women, but then no single name follows.
        "panie": ("m", "voc"),
    },
)

UKRAINIAN = Grammar(
    paradigms=(
        Declension(
            "consonant",
            "m",
            dict.fromkeys(("", "ь", "й", "о"), "nom voc")
            | dict.fromkeys(("а", "я"), "gen acc")
            | dict.fromkeys(("ові", "еві", "єві"), "dat loc")
            | dict.fromkeys(("у", "ю"), "dat loc voc")
            | dict.fromkeys(("ом", "ем", "єм", "им"), "ins")
            | {"і": "loc", "ї": "loc", "е": "voc", "же>г": "voc", "че>к": "voc"},
        ),
        Declension(
            "a",
            "mf",
            dict.fromkeys(("а", "я"), "nom voc")
            | {"и": "gen", "і": "gen dat loc", "ї": "gen dat loc", "у": "acc", "ю": "acc voc"}
            | dict.fromkeys(("ці>к", "зі>г", "сі>х"), "dat loc")
            | dict.fromkeys(("ою", "ею", "єю"), "ins")
            | dict.fromkeys(("о", "е", "є"), "voc"),
        ),
        Declension(
            "adjective",
            "m",
            {
                "ий": "nom voc",
                "ій": "nom voc",
                "ого": "gen acc",
                "ому": "dat loc",
                "им": "ins",
                "ім": "ins loc",
            },
        ),
        Declension(
            "adjective",
            "f",
            {
                "а": "nom voc",
                "я": "nom voc",
                "ої": "gen",
                "ій": "dat loc",
                "у": "acc",
                "ю": "acc",
                "ою": "ins",
            },
        ),
    ),
    alternations=(
        (r"(?<=л)е(?=ц$)", "ь"),
        (r"[ео](?=[цкл]$)", ""),  # the fleeting vowel
        (r"є(?=ц$)", "й"),
        (r"і(?=[^аеиіоу]$)", "о"),
        (r"[ії](?=[^аеиіоу]$)", "е"),
        (r"ї(?=в$)", "є"),
    ),
    softness=r"ь$",
    vowels="аеєиіїоуюя",
    feminine="ая",
    titles={
        "пан": ("m", "nom"),
        "пана": ("m", "gen acc"),
        "пану": ("m", "dat loc"),
        "панові": ("m", "dat loc"),
        "паном": ("m", "ins"),
        "пане": ("m", "voc"),
        "пані": ("f", ALL_CASES),
    },
    has_patronymics=True,
)

GRAMMARS = {"pl": POLISH, "uk": UKRAINIAN}


class Lexeme(NamedTuple):
    """Identifies one word of a name in all its cases, by the name of its paradigm and its stem."""

    paradigm: str
    stem: str


class NameReading(NamedTuple):
    """Holds one name that a mention may be a form of."""

    gender: str
    words: frozenset[Lexeme]
    """The words are in no order, as a surname may come first."""


class Mention(NamedTuple):
    """Holds the words of a mention and all their readings."""

    words: tuple[str, ...]
    readings: frozenset[NameReading]
    likely: frozenset[NameReading]
    """These are the readings that assume the least that is unusual."""


def read_mention(text: str, span: Range, grammar: Grammar) -> Mention:
    """Returns the mention at a span of a text, with its readings.

    A title narrows the gender and the case, whether the span takes it in or not.
    """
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


def _costs(words: Sequence[str], genders: str, cases: str, grammar: Grammar) -> dict[NameReading, int]:
    """Maps each reading of some words to the fewest unusual things that it must assume."""
    costs: dict[NameReading, int] = {}
    for gender, case in product(genders, cases.split()) if 0 < len(words) <= _MOST_WORDS else ():
        for lexemes in product(*(set(_lexemes(word, gender, case, grammar)) for word in words)):
            reading, cost = NameReading(gender, frozenset(lexemes)), _oddities(lexemes, gender, case, grammar)
            costs[reading] = min(cost, costs.get(reading, cost))
    return costs


def _oddities(lexemes: Sequence[Lexeme], gender: str, case: str, grammar: Grammar) -> int:
    """Counts what is unusual about a reading, such as a vocative or a man's name that does not decline.

    By its ending alone, a man's surname may pass for a woman's, or the other way round. The given name
    decides.
    """
    oddities = (case == "voc") + sum(gender == "m" and one.paradigm == FIXED for one in lexemes)
    if len(lexemes) > 1:
        # Of three words, the second is the given name or the patronymic, whichever way they are ordered.
        given = lexemes[1 if grammar.has_patronymics and len(lexemes) == 3 else 0]
        oddities += given.paradigm == ("a" if gender == "m" else FIXED)
    return oddities


def _lexemes(word: str, gender: str, case: str, grammar: Grammar) -> Iterator[Lexeme]:
    """Yields each lexeme that a word may be a form of, in one gender and case."""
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
