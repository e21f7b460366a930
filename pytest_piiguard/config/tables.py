"""Reads TOML tables into dataclasses, and says in which file and line a mistake stands."""

import dataclasses
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from ..errors import ConfigError, PiiguardError, suggest

T = TypeVar("T")

_WORDS = {str: "a string", bool: "true or false", int: "a whole number", float: "a number"}


@dataclasses.dataclass(frozen=True)
class ConfigPlace:
    """Points to a key in a TOML file, so that an error can name its file and line.

    `place / "floors"` is the place of a key inside it, and `place / 0` that of a list's first entry.
    """

    path: Path | None = None
    text: str = dataclasses.field(default="", repr=False)
    keys: tuple[str | int, ...] = ()
    raises: type[PiiguardError] = ConfigError

    def __truediv__(self, key: str | int) -> "ConfigPlace":
        return ConfigPlace(self.path, self.text, (*self.keys, key), self.raises)

    def __str__(self) -> str:
        dotted = ".".join(key for key in self.keys if isinstance(key, str))
        where = f"{self.path}:{self._line()}" if self.path else ""
        return ": ".join(filter(None, (where, dotted)))

    def error(self, message: str) -> PiiguardError:
        """Returns an error, for the caller to raise, whose message begins with this place."""
        return self.raises(f"{self}: {message}" if str(self) else message)

    def _line(self) -> int:
        """Returns the number of the line on which the key stands.

        tomllib keeps no positions, so this bisects for the shortest beginning of the file that has the key.
        """
        lines = self.text.split("\n")
        low, high = 1, len(lines)
        while low < high:
            middle = (low + high) // 2
            if self._defined_in(lines, middle):
                high = middle
            else:
                low = middle + 1
        return low

    def _defined_in(self, lines: list[str], count: int) -> bool:
        """Tells whether the first `count` lines have the key. It takes more lines until they parse."""
        for end in range(count, len(lines) + 1):
            for closing in ("", "\n]"):  # the cut may fall inside an array
                try:
                    value: Any = tomllib.loads("\n".join(lines[:end]) + closing)
                    for key in self.keys:
                        value = value[key]
                except tomllib.TOMLDecodeError:
                    continue
                except (LookupError, TypeError):
                    return False
                return True
        return False


def load_toml(path: Path, raises: type[PiiguardError] = ConfigError) -> tuple[dict[str, Any], ConfigPlace]:
    """Reads a TOML file, and returns its table and its place. A failure raises the class `raises`."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text), ConfigPlace(path, text, (), raises)
    except OSError as error:
        raise raises(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise raises(f"{path}: not UTF-8; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        raise raises(f"{path}{f':{line[1]}' if line else ''}: not valid TOML: {error}") from None


def read_table(shape: type[T], table: object, place: ConfigPlace) -> T:
    """Builds the dataclass `shape` from a table. Unknown or missing keys and wrong types are errors."""
    if not isinstance(table, Mapping):
        raise place.error("must be a table")
    hints = get_type_hints(shape)
    for key in table:
        if key not in hints:
            raise (place / key).error(f"unknown key; {suggest(key, hints)}")
    for field in dataclasses.fields(shape):  # type: ignore[arg-type]
        if field.name not in table and field.default is field.default_factory is dataclasses.MISSING:
            raise place.error(f"needs the key {field.name!r}")
    return shape(**{key: read_value(hints[key], value, place / key) for key, value in table.items()})


def read_value(hint: Any, value: Any, place: ConfigPlace) -> Any:
    """Checks a value against a type hint, and returns it as that type, such as a list as a tuple."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return value
    if dataclasses.is_dataclass(hint):
        return read_table(hint, value, place)  # type: ignore[arg-type]
    if origin in (UnionType, Union):
        for member in arguments:
            if _fits(member, value):
                return read_value(member, value, place)
    elif _fits(hint, value):
        if origin is tuple:
            return tuple(read_value(arguments[0], entry, place / index) for index, entry in enumerate(value))
        if origin in (dict, Mapping):
            return {key: read_value(arguments[1], entry, place / key) for key, entry in value.items()}
        return float(value) if hint is float else value
    raise place.error(f"must be {_describe(hint)}")


def _fits(hint: Any, value: object) -> bool:
    """Tells whether a value has the type of a hint, without looking inside a list or a table."""
    origin = get_origin(hint)
    if origin is Literal:
        return any(type(value) is type(choice) and value == choice for choice in get_args(hint))
    if origin is tuple:
        return isinstance(value, list)
    if origin in (dict, Mapping) or dataclasses.is_dataclass(hint):
        return isinstance(value, dict)
    return type(value) is hint or (hint is float and type(value) is int)


def _describe(hint: Any) -> str:
    """Returns a type hint in a user's words, such as "a whole number or false"."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (UnionType, Union):
        return " or ".join(_describe(member) for member in arguments if member is not NoneType)
    if origin is Literal:
        return " or ".join(f'"{one}"' if isinstance(one, str) else str(one).lower() for one in arguments)
    return "a list" if origin is tuple else _WORDS.get(hint, "a table")
