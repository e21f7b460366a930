"""Provides the carriers of APIs, such as `takes = "anthropic"`, for guards that take a request as a dict.

An API's data file has the places, and `api_files` makes a template of each. The documents of a corpus stand
in the few that are `usual`. The item `routes` tries one value in all of them.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from ..model import Document, Returned, Tags
from ..visibility.words import keys_of
from .api_files import Api, Marked
from .base import Carrier, Shipment, pick
from .payloads import dict_after
from .templates import TEXT, Encoded, filled, read, strings_in

_WORDS_OF_A_VALUE = 8


class ApiCarrier(Carrier):
    """Puts a text into one place of an API's request. It reads the API's file only when that is needed."""

    tag_names = ("place",)
    plainest_is = "in the plainest place"
    has_routes = True

    def __init__(self, name: str, load: Callable[[str], Api]) -> None:
        self.name, self._load = name, load

    @cached_property
    def api(self) -> Api:
        return self._load(self.name)

    @cached_property
    def plainest(self) -> Tags:  # type: ignore[override]
        return {"place": self.api.file.usual[0]}

    def choose_layout(self, document: Document) -> Tags:
        return {"place": pick(document.id, "place", self.api.file.usual)}

    def pack(self, document: Document, layout: Tags) -> Shipment:
        payload = filled(self.api.places["request"][layout["place"]].template, document.text)
        unpack = partial(read_request, self.api, layout["place"], document.text)
        return Shipment(payload, lambda result: unpack(dict_after(payload, result), self.api.strings))

    def every_place(self) -> list[Tags]:
        return [{"place": name} for name in self.api.places["request"]]

    def opaque_places(self) -> list[tuple[Tags, Marked]]:
        return [({"place": name}, marked) for name, marked in self.api.opaque["request"].items()]

    def strings_after(self, data: str, layout: Tags, send: Callable[[Any], Any]) -> list[str]:
        payload = filled(self.api.opaque["request"][layout["place"]].template, data)
        return list(strings_in(dict_after(payload, send(payload))))


def read_request(
    api: Api, place: str, text: str, result: Any, constants: set[str], is_translated: bool = False
) -> Returned:
    """Takes apart what a guard made of a request that had a text in one place.

    A guard may add turns, take a field away, or translate the request into another API. The text is then
    looked for in all of the result. Taking it away protects it, unless it was the user's only message.
    `constants` are the strings that any request may have.
    """
    template = api.places["request"][place].template
    if not is_translated and _has_the_shape(template, result):
        return read(template, result)
    returned = find_text(text, decoded_strings(result), constants)
    if not is_translated and template.keys().isdisjoint(result):
        returned.fail("lost_field")
    elif not returned.texts and place == api.file.usual[0]:
        # Of a text that is only a value, a guard rightly leaves no word, but a placeholder.
        may_be_masked_whole = returned.elsewhere and len(text.split()) <= _WORDS_OF_A_VALUE
        returned.fail("" if may_be_masked_whole or not text.strip() else "lost_text")
    elif returned.texts and not is_translated and read(template, result).problem == "lost_item":
        returned.fail("lost_item")
    return returned


def find_text(text: str, strings: Iterable[str], constants: set[str]) -> Returned:
    """Picks the string that stands for a text, by the words that they share. With none, it was removed.

    >>> find_text("I am Ann.", ["user", "I am ***.", "Ann"], {"user"})
    Returned(texts=['I am ***.'], elsewhere=['Ann'], problem='', part=(0, 9))
    """
    others = [one for one in dict.fromkeys(strings) if one not in constants or one == text]
    words = set(keys_of(text))
    shared = {one: len(words.intersection(keys_of(one))) + (one == text) for one in others}
    texts = [max(others, key=shared.__getitem__)] if any(shared.values()) else []
    return Returned(texts, [one for one in others if one not in texts], part=(0, len(text)))


def decoded_strings(value: Any) -> Iterator[str]:
    """Yields the keys and leaves of a value, and those of any JSON object that a string of it holds."""
    for string in strings_in(value):
        if string.startswith("{"):
            with suppress(ValueError):
                yield from list(decoded_strings(json.loads(string)))
                continue
        yield string


def _has_the_shape(template: Any, result: Any) -> bool:
    """Tells whether a result has all keys of a template and lists as long, so that they can be paired."""
    if isinstance(template, dict):
        return isinstance(result, Mapping) and all(
            inner is None or (key in result and _has_the_shape(inner, result[key]))
            for key, inner in template.items()
        )
    if isinstance(template, list):
        is_as_long = isinstance(result, list | tuple) and len(result) == len(template)
        return is_as_long and all(map(_has_the_shape, template, result))
    return isinstance(result, str) or not (template is TEXT or isinstance(template, Encoded))
