"""Finds what has become of each value of a record, in the guard's result for that record."""

from collections.abc import Mapping
from typing import Any

from ...carriers.templates import strings_in
from ...corpus.records import KEYS, Location, Value, text_of


class Result:
    """Holds one result beside its record.

    >>> result = Result({"tags": ["a"]}, {"tags": ["*"], "old": "a"})
    >>> result.reply_to(Value("tags", "a", ("tags", 0))), result.added
    ('*', ['old', 'a'])
    """

    def __init__(self, record: Any, result: Any) -> None:
        self.added: list[str] = []
        """These strings stand in the result where no value of the record stood."""
        self._replies: dict[Location, str | None] = {}
        """This has what stands at each location that has changed, or None if that is gone."""
        self._keys: dict[Location, str | None] = {}
        self._pair(record, result, ())

    def reply_to(self, value: Value) -> str | None:
        """Returns what stands in a value's place, or None if that place is gone."""
        location = value.location
        if self._keys and location in self._keys and value.field.endswith(KEYS):
            return self._keys[location]
        if location in self._replies and not value.field.endswith(KEYS):
            return self._replies[location]
        is_gone = len(location) > 1 and any(
            location[:end] in self._replies for end in range(1, len(location))
        )
        return None if is_gone and value.text not in self.added else value.text  # else it has only moved

    def _pair(self, sent: Any, found: Any, location: Location) -> None:
        if isinstance(sent, dict) and isinstance(found, Mapping):
            self._pair_dicts(sent, found, location)
        elif isinstance(sent, (list, tuple)) and isinstance(found, (list, tuple)) and len(sent) == len(found):
            for index, (one, other) in enumerate(zip(sent, found, strict=True)):
                self._pair(one, other, (*location, index))
        elif isinstance(sent, (dict, list, tuple)) or not isinstance(
            found, (str, int, float, bytes, type(sent))
        ):
            self._replies[location] = None
            self.added += strings_in(found)
        elif found != sent:
            self._replies[location] = reply = found if isinstance(found, str) else text_of(found)
            if not text_of(sent):  # no value stood here, so nothing else would look at it
                self.added.append(reply)

    def _pair_dicts(self, sent: dict[Any, Any], found: Mapping[Any, Any], location: Location) -> None:
        """Pairs by key. A new key that stands where an old one is missing is that one, masked."""
        if sent.keys() == found.keys():
            for key, inner in sent.items():
                if type(inner) is not str or type(found[key]) is not str or inner != found[key]:
                    self._pair(inner, found[key], (*location, key))
            return
        in_place = zip(sent, found, strict=True) if len(sent) == len(found) else ()
        renamed = {old: new for old, new in in_place if old not in found and new not in sent}
        for key, inner in sent.items():
            if key not in found:
                self._keys[*location, key] = str(renamed[key]) if key in renamed else None
            self._pair(inner, found.get(renamed.get(key, key)), (*location, key))
        taken = set(renamed.values())
        self.added += strings_in({key: found[key] for key in found if key not in sent and key not in taken})
        self.added += map(str, taken)
