"""Adds keys to the `[tool.piiguard]` table of a file, and leaves all else in it as it is."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from ..errors import ConfigError

_MARK = "\ufeff"


class ConfigFile:
    """Holds a file as it was found, so that every edit starts from that, and it can be put back."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._before = path.read_bytes() if path.exists() else None
        text = (self._before or b"").decode()
        self._mark, self._text = _MARK if text.startswith(_MARK) else "", text.removeprefix(_MARK)

    def write(self, keys: Mapping[str, Any]) -> list[str]:
        """Writes the file with those of the keys that it lacked, and returns their names."""
        try:
            wanted = tomllib.loads(self._text)
        except tomllib.TOMLDecodeError as error:
            raise ConfigError(f"{self.path}: not valid TOML: {error}") from None
        added = _merge(wanted.setdefault("tool", {}).setdefault("piiguard", {}), keys)
        if not added:
            return []
        # TOML has many ways to write one table, so only a text that reads back as it should is taken.
        for text in self._edits(keys):
            with suppress(tomllib.TOMLDecodeError):
                if tomllib.loads(text) == wanted:
                    self.path.write_bytes((self._mark + text).encode())
                    return added
        raise ConfigError(
            f"{self.path}: keys cannot be added to it as it is written; give it a [tool.piiguard] table"
        )

    def put_back(self) -> None:
        """Makes the file what it was, or removes it if it is new."""
        if self._before is None:
            self.path.unlink(missing_ok=True)
        elif self.path.read_bytes() != self._before:
            self.path.write_bytes(self._before)

    def _edits(self, keys: Mapping[str, Any]) -> Iterator[str]:
        """Yields the text with a new table at its end, and then with the keys in the one that it has."""
        is_crlf = self._text.count("\r\n") == self._text.count("\n") > 0
        text = self._text.replace("\r\n", "\n") if is_crlf else self._text
        table = tomlkit.dumps({"tool": {"piiguard": _laid_out(keys, is_inline=False)}})
        edits = [text + "\n" * (2 - text[-2:].count("\n")) + table if text else table]
        for is_inline in (False, True):
            with suppress(TOMLKitError, ValueError):
                document = tomlkit.parse(text)
                _merge(document, {"tool": {"piiguard": keys}}, is_inline)
                edits.append(tomlkit.dumps(document))
        return (one.replace("\n", "\r\n") if is_crlf else one for one in edits)


def _merge(table: Any, keys: Mapping[str, Any], is_inline: bool | None = None) -> list[str]:
    """Sets the keys that a table lacks, also within its tables, and names those under which it set any.

    `is_inline` says how tomlkit is to write new tables. It is None for plain data.
    """
    added = []
    for key, value in keys.items():
        if key not in table:
            table[key] = deepcopy(value) if is_inline is None else _laid_out(value, is_inline)
            added.append(key)
        elif isinstance(value, dict) and _merge(table[key], value, is_inline):
            added.append(key)
    return added


def _laid_out(value: Any, is_inline: bool) -> Any:
    """Prepares a value for tomlkit. A floor, such as `{ recall = 0.9 }`, always stands on one line."""
    if not isinstance(value, Mapping):
        return value
    table = tomlkit.inline_table() if is_inline or "recall" in value else {}
    table.update({key: _laid_out(inner, is_inline) for key, inner in value.items()})
    return table
