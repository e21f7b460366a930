"""What an item sends to the controlling process, which alone writes baselines and reports."""

import json
from typing import NamedTuple

import msgspec

from ..gate.entries import Item, RunEntry
from ..gate.evidence import Evidence
from ..report.codec import SECTIONS, decoded, section_of


class Write(NamedTuple):
    """A change to the item's baseline file. None stands for no file."""

    replaces: str | None
    text: str | None


class Parcel(NamedTuple):
    item: Item
    run: RunEntry | None = None
    write: Write | None = None
    evidence: Evidence | None = None
    """That of the item's corpus and language, if a report or a red item needs it and none has brought it."""

    def packed(self) -> str:
        """As one string, which xdist carries far faster than nested lists."""
        return json.dumps(msgspec.to_builtins([section_of(self.item), *self]))

    @classmethod
    def unpacked(cls, text: str) -> "Parcel":
        section, item, *rest = json.loads(text)
        return cls(
            decoded(item, SECTIONS[section]),
            *decoded(rest, tuple[RunEntry | None, Write | None, Evidence | None]),
        )
