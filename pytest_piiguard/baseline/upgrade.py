"""Opens the folders of earlier releases, which have no manifest and one file for each item.

Their files are `<corpus>/<language>/<entity>.txt`. Format 2 added the places of the values to the `seen`
lines of format 1. Pinned text stood in `pin` lines under one digest, and a file `pinned-<language>.txt` told
that a language had probes. Only this module parses those files, and it changes none.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import unquote

from ..corpus.sources import PROBES, built_in_names
from ..detectors.base import TAKES, TEXT
from ..model import PINNED, ItemKey
from .lines import NOT_WHOLE, Shortened, Unreadable, read_lines
from .manifest import Manifest
from .probes import Probes
from .record import OWN, Record

_TITLE = re.compile(r"# pytest-piiguard baseline, format (?P<format>.*)")
_ITEM_FILE = re.compile(r"[^/]+/[^/]+/[^/]+\.txt")
_PROBES_TRACE = re.compile(r"pinned-(?P<language>[^/]+)\.txt")
_COUNT = re.compile(r"(?P<name>[a-z_]+): (?P<count>\d+)")
_PIN = re.compile(r"pin (?!\d+-\d+ (?:leak=|missed|negative|overmasked|failed))(?P<rest>.*)")
"""A document may have the id "pin" too, so a fault in it is no such line."""


class OldFolder(NamedTuple):
    """Holds what `upgrade` made of a folder."""

    manifest: Manifest
    items: Mapping[ItemKey, str]
    """This names the file of each item, which `read_old_record` reads."""
    files: Sequence[str]
    """These are all files of the old format, which the rewrite deletes."""


def upgrade(files: Mapping[str, str]) -> OldFolder:
    """Lists the items of an old folder, and works out the manifest that it would have had."""
    manifest, items, traces = Manifest(), {}, []
    for name in sorted(files):
        if _ITEM_FILE.fullmatch(name):
            items[ItemKey(*map(unquote, name.removesuffix(".txt").split("/")))] = name
        elif trace := _PROBES_TRACE.fullmatch(name):
            traces.append(name)
            manifest = manifest.with_record(
                ItemKey(PROBES, unquote(trace["language"]), PINNED), Record(OWN, "")
            )
    has_probes = bool(traces) or any((key.corpus, key.entity) == (PROBES, PINNED) for key in items)
    for key, name in items.items():
        if header := _header_of(files[name]):
            manifest = replace(manifest, config=manifest.config or header.configured_in)
            manifest = manifest.with_record(key, header)
    corpora = {}
    for name, gated in manifest.corpora.items():
        is_ours = has_probes if name == PROBES else name in built_in_names() and bool(gated.version)
        corpora[name] = replace(gated, source=name if is_ours else "")
    return OldFolder(replace(manifest, probes=has_probes, corpora=corpora), items, [*items.values(), *traces])


def read_old_record(key: ItemKey, lines: Sequence[str], check_seals: bool = True) -> Record:
    """Reads the lines of a file of format 1 or 2, or raises `Unreadable`."""
    title = _TITLE.fullmatch(lines[0] if lines else "")
    if not title or title["format"] not in ("1", "2"):
        raise Unreadable(
            "the file was written by a newer pytest-piiguard" if title else "the file is not a baseline"
        )
    counts: dict[str, int] = {}
    pins, others = [], []
    for line in filter(None, lines[1:]):
        if pin := _PIN.fullmatch(line):
            pins.append(pin["rest"])
        elif (count := _COUNT.fullmatch(line)) and count["name"] not in counts:
            counts[count["name"]] = int(count["count"])
        else:
            others.append(line.removeprefix("with ") if line.startswith("with policy ") else line)
    promised = counts.pop("lines", -1)
    record = read_lines(others)
    if record.match in counts and "gold" in counts and record.match != "masked":
        # Accepting one cause of several left this count as the run had it.
        counts[record.match] = counts["gold"] - sum(fault.missed for fault in record.faults)
    record = replace(record, counts=counts)
    present = len(record.faults) + len(record.seen)
    if check_seals and present != promised:
        raise Shortened(record) if present < promised and not record.is_pinned else Unreadable(NOT_WHOLE)
    return _with_pins(key, record, pins, check_seals) if key.entity == PINNED else record


def _with_pins(key: ItemKey, record: Record, pins: Sequence[str], check_seals: bool) -> Record:
    lines = [line for line in pins if not line.startswith("sha256 ")]
    digest = sha256("\n".join(lines).encode(errors="surrogatepass")).hexdigest()[:16]
    if record.faults or (check_seals and pins[-1:] != [f"sha256 {digest}"]):
        raise Unreadable(NOT_WHOLE)
    if key.corpus == PROBES:
        try:
            return replace(record, probes=Probes.read(lines))
        except (ValueError, TypeError, IndexError):
            raise Unreadable(NOT_WHOLE) from None
    seen = []
    for line in lines:  # such as `3fa9c2d41b7e length=84 12-30:EMAIL 40-51`
        words = line.split(" ")
        seen.append(" ".join(["seen", *words[:2], *([f"at={','.join(words[2:])}"] if words[2:] else [])]))
    return replace(
        record, seen=read_lines([f"corpus: {record.corpus}", f"match: {record.match}", *seen]).seen
    )


def _header_of(text: str) -> Record | None:
    """Reads only the version, the config and the carrier, which even a damaged file may still show."""
    found = dict(re.findall(r"^(corpus:|configured_in:|with takes =) (.+?)\s*$", text, re.MULTILINE))
    if "corpus:" not in found:
        return None
    takes = {TAKES: found.get("with takes =", TEXT)}
    return Record(found["corpus:"], "", takes, configured_in=found.get("configured_in:", ""))
