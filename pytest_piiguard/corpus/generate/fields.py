"""Makes the documents of `fields`: values with no shape of their own, under names that say what they are.

Each document is one value, under one name in one *spelling*, in one *place*. The names and the places are
data, in `fixtures/fields/`, and the probes of names use them too.

>>> spelt("api key", "header")
'X-Api-Key'
>>> PLAIN.around("pin", "4711")
Placed(text='{"pin": "4711"}', start=9, end=13)

All names in all spellings and places would be a hundred times too many. So every name comes in a few
spellings, and only the commonest come in all spellings and places.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from hashlib import sha256
from itertools import cycle
from random import Random
from typing import Any, NamedTuple

from ...model import SPELT_OUT, Document, Negative, Span
from ..store import PACKS

SPELLINGS: Mapping[str, Callable[[Sequence[str]], str]] = {
    "snake": "_".join,
    "kebab": "-".join,
    "camel": lambda words: words[0] + "".join(map(str.capitalize, words[1:])),
    "upper": lambda words: "_".join(words).upper(),
    "title": lambda words: "-".join(map(str.capitalize, words)),
    "joined": "".join,
    "pascal": lambda words: "".join(map(str.capitalize, words)),
    "dotted": ".".join,
    "spaced": lambda words: " ".join(words).capitalize(),
    "header": lambda words: "X-" + "-".join(map(str.capitalize, words)),
    "lower_header": lambda words: "x-" + "-".join(words),
    "vendor_header": lambda words: "X-Acme-" + "-".join(map(str.capitalize, words)),
    "cgi_header": lambda words: "HTTP_" + "_".join(words).upper(),
    "environment": lambda words: "APP_" + "_".join(words).upper(),
    "prefix": lambda words: "_".join(["old", *words]),
    "suffix": lambda words: "_".join([*words, "value"]),
    "camel_prefix": lambda words: "user" + "".join(map(str.capitalize, words)),
    "numbered": lambda words: "_".join(words) + "2",
    "namespaced": lambda words: "app." + "_".join(words),
    "brackets": lambda words: f"user[{'_'.join(words)}]",
}
CHARACTERS = {
    "short": "%##",
    "long": "~#^#~##^~",
    "symbols": "^!~$*#",
    "url_marks": "~@%/%:#",
    "percent": "~%%40~",
    "space": "~ ~",
    "quote": "~'~",
    "accents": "~żé%#",
    "colon": "~##:~#",
    "dots": "~##.~-~_%",
    "base64": "^##+~/^==",
}
"""These are the patterns of a password or a token that is not just a word and two digits.

A scrubber may stop inside it.
"""
NUMBER = "########"

_USUAL_VALUE = "~##"
_USUAL_SPELLINGS = ("upper", "camel", "title", "kebab", "joined")
_IN_EVERY_PLACE = 7
_SIGNED_URLS = ("amz ", "goog ")
"""These names are spelt as headers are, even in a query string."""
_CONSONANTS, _VOWELS = "bdgklmnprtvz", "aeiou"


class Name(NamedTuple):
    """Is the name of a field, with the sort of value that it holds."""

    words: str
    entity: str = ""
    """This is empty for a harmless name."""
    category: str = ""
    values: str = _USUAL_VALUE
    """This is a pattern for `made_up`, or the very value of a harmless name."""


class Placed(NamedTuple):
    """Holds a text, and the offsets of the value in it."""

    text: str
    start: int
    end: int


class Place(NamedTuple):
    """Is one way in which code writes a named value, such as a query string."""

    name: str
    variant: str
    text: str
    spelling: str = "snake"
    """A name is usually spelt so in this place."""

    @property
    def takes_a_name(self) -> bool:
        return "NAME" in self.text

    @property
    def value_type(self) -> str:
        is_typed = self.name == "dict" and self.variant in ("number", "bytes", "list", "dict")
        return self.variant if is_typed else "string"

    @property
    def depth(self) -> int:
        """Counts the dicts and lists around the name."""
        before = re.split("NAME|VALUE", self.text)[0] if self.text.startswith("{") else "{"
        return sum(map(before.count, "{[(")) - sum(map(before.count, "}])"))

    def can_hold(self, characters: str) -> bool:
        """Tells whether a value with these of `CHARACTERS` can stand here as it is."""
        is_quoted = re.search(r"""["']VALUE\\?["']""", self.text)
        if self.value_type in ("number", "bytes") or re.search("b['\"].*VALUE", self.text):
            return characters in ("short", "long") and self.value_type != "number"
        if characters == "quote":
            return bool(is_quoted) and "'" not in self.text
        return bool(is_quoted) or characters != "space"

    def around(self, name: str, value: str) -> Placed:
        before, after = (part.replace("NAME", name) for part in self.text.split("VALUE"))
        return Placed(before + value + after, len(before), len(before) + len(value))


PLAIN = Place("dict", "plain", '{"NAME": "VALUE"}')


def spelt(words: str, spelling: str) -> str:
    """Writes a name's words in one of `SPELLINGS`."""
    return SPELLINGS[spelling](words.split())


def made_up(pattern: str, random: Random) -> str:
    """Draws a value. In its pattern ~ is a word, ^ one with a capital, % a syllable and # a digit from 1 to
    9.

    A percent sign itself is written twice.
    """

    def draw(sign: re.Match[str]) -> str:
        if sign[0] in ("#", "%%"):
            return random.choice("123456789") if sign[0] == "#" else "%"
        word = "".join(random.choice(_CONSONANTS) + random.choice(_VOWELS) for _ in range(3))
        return {"~": word, "^": word.capitalize(), "%": word[:3]}[sign[0]]

    return re.sub("%%|[~^%#]", draw, pattern)


@cache
def places() -> list[Place]:
    """Lists all places, starting with `PLAIN`."""
    found = []
    for name, table in _table("places").items():
        spelling = table.pop("spelling", "snake")
        found += [Place(name, variant, text, spelling) for variant, text in table.items()]
    return found


def place_of(name: str, variant: str) -> Place:
    return next(place for place in places() if (place.name, place.variant) == (name, variant))


def names_in(language: str) -> list[Name]:
    """Lists the names that are a language's own, without the harmless ones."""
    names = []
    for entry in _table("names")["names"]:
        sort = entry["entity"], entry["category"], entry.get("values", _USUAL_VALUE)
        names += [Name(words.strip(), *sort) for words in entry.get(language, "").split(",") if words]
    return names


def commonest_names() -> list[Name]:
    by_words = {name.words: name for name in names_in("en")}
    return [by_words[words] for words in _table("names")["commonest"]]


def generate_fields(language: str, split: str, seed: int) -> list[Document]:
    """Makes one split of `fields` in one language. The splits differ only in their values."""
    random, documents = Random(f"{seed} {language} {split}"), {}
    for name, spelling, place, characters in _cases(language):
        key = spelt(name.words, spelling)
        if (key, place, characters) in documents:
            continue
        pattern = NUMBER if place.value_type == "number" else CHARACTERS.get(characters, name.values)
        text, start, end = place.around(key, made_up(pattern, random) if name.entity else name.values)
        tags = {"place": place.name, "variant": place.variant, "depth": str(place.depth), "split": split}
        own = {"value": place.value_type, "characters": characters or "plain"}
        if place.takes_a_name:
            own |= {"name": spelt(name.words, "snake"), "spelling": spelling}
        span = Span(start, end, name.entity, {**own, "category": name.category})
        spans, negatives = (
            ((span,), ()) if name.entity else ((), (Negative(start, end, "harmless_name", own),))
        )
        id = f"{language}-{sha256(text.encode()).hexdigest()[:10]}"
        documents[key, place, characters] = Document(
            id, language, text, spans, negatives, tags, payload=SPELT_OUT
        )
    return list(documents.values())


def _cases(language: str) -> Iterator[tuple[Name, str, Place, str]]:
    """Yields each document's name, spelling, place and characters.

    Code in any country has English names. So every language gets those, and English and Polish get more.
    """
    english, commonest, own = names_in("en"), commonest_names(), names_in(language)
    password, is_full = commonest[0], language in ("en", "pl")
    spellings = cycle(_USUAL_SPELLINGS)
    for name in [*english, *own]:
        yield name, "snake", PLAIN, ""
        if name in own:
            yield from ((name, next(spellings), PLAIN, "") for _ in range(2))
        if language == "en" and name.entity == "SECRET":  # many guards look only at headers, or only at URLs
            is_a_header = name.words.startswith(_SIGNED_URLS)
            yield name, "kebab", place_of("headers", "dict"), ""
            yield name, "header" if is_a_header else "snake", place_of("query_string", "url"), ""
            yield from [(name, "header", PLAIN, "")] * (name.category == "token")
    crossed = commonest if language == "en" else [password, *own[:3]] if is_full else [password]
    for name in crossed:
        yield from ((name, spelling, PLAIN, "") for spelling in SPELLINGS)
    token = next(name for name in commonest if name.words == "token")
    for place in (PLAIN, place_of("setting", "equals")) if language == "en" else ():
        yield from ((token, "snake", place, one) for one in CHARACTERS if place.can_hold(one))
    others, characters = cycle(own), cycle(CHARACTERS)
    for place in places():
        if not place.takes_a_name:
            sorts = CHARACTERS if is_full else ()
            yield from ((password, "snake", place, one) for one in ("", *sorts) if place.can_hold(one))
            continue
        for name in [*crossed[:_IN_EVERY_PLACE], *[next(others) for _ in range(is_full)]]:
            yield name, place.spelling, place, ""
        for one in [next(characters) for _ in range(2)] if language == "en" else ():
            if place.can_hold(one):
                yield password, place.spelling, place, one
    harmless = _table("names")["harmless"]
    elsewhere = cycle(one for one in places() if one.takes_a_name and one.value_type == "string")
    for words, value in {**harmless["en"], **harmless.get(language, {})}.items():
        yield Name(words, values=value), "snake", PLAIN, ""
        if is_full:
            yield Name(words, values=value), (place := next(elsewhere)).spelling, place, ""


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads((PACKS / "fields" / f"{name}.toml").read_text(encoding="utf-8"))
