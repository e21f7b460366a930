"""What an item sends to the controlling process, which alone writes baselines and reports."""

import json
from typing import NamedTuple

from ..gate.entries import Item, RunEntry
from ..report.codec import SECTIONS, decoded, encoded, section_of


class Write(NamedTuple):
    """A change to the item's baseline file. None stands for no file."""

    replaces: str | None
    text: str | None


class Parcel(NamedTuple):
    item: Item
    run: RunEntry | None = None
    write: Write | None = None

    def packed(self) -> str:
        """As one string, which xdist carries far faster than nested lists."""
        return encoded([section_of(self.item), *self])

    @classmethod
    def unpacked(cls, text: str) -> "Parcel":
        section, item, run, write = json.loads(text)
        return cls(decoded(item, SECTIONS[section]), run and decoded(run, RunEntry), write and Write(*write))
