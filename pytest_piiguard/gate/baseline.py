"""What is recorded for one item, and its text form, which `docs/reference/gating.md` describes."""

import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import quote, unquote

from ..detectors.base import TAKES, TEXT
from ..errors import BaselineError
from ..model import Document, ItemKey, Place, Range

if TYPE_CHECKING:
    from .changes import Changes

FORMATS = (1, 2)
"""Format 2 adds the places of the values to each `seen` line. A file with no such line stays format 1."""
OWN = "own"
NEGATIVE, OVERMASKED = "negative", "overmasked"
FAILED = "failed"
"""Marks a fault that is neither a leak nor a false alarm."""

_TITLE = "# pytest-piiguard baseline, format "
_PIN = "pin "
_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_RANGE = r"\d+-\d+"
_FAULT = re.compile(
    rf"(?P<id>\S+) (?P<range>{_RANGE})"
    rf"(?: (?P<alarm>{NEGATIVE}|{OVERMASKED}|{FAILED})"
    rf"|(?= )(?: leak=(?P<leak>{_RANGE}(?:,{_RANGE})*))?(?P<missed> missed)?)"
)
_SEEN = re.compile(
    r"seen (?P<id>\S+) as (?P<fingerprint>[0-9a-f]+)"
    rf"(?: length=(?P<length>\d+)(?: at=(?P<places>{_RANGE}(?:,{_RANGE})*))?)?"
)
_HEADER = re.compile(r"(?P<key>[a-z_]+): (?P<value>.+)")
_VERSION = re.compile(r"with (?P<key>.+?) =(?: (?P<value>.*))?")


class Fault(NamedTuple):
    """A value that leaks or misses the configured match, or a false alarm."""

    document: str
    start: int
    end: int
    visible: tuple[Range, ...] = ()
    missed: bool = False
    """It is not found, typed or exact, whichever `match` asks for."""
    alarm: str = ""

    @property
    def place(self) -> Range:
        return self.start, self.end

    @property
    def where(self) -> Place:
        return Place(self.document, self.start, self.end)


@dataclass(frozen=True, slots=True)
class Seen:
    """A document of the user's own, as a baseline knows it. The fingerprint vouches for the rest."""

    fingerprint: str
    length: int | None = field(default=None, compare=False)
    places: tuple[Range, ...] | None = field(default=None, compare=False)
    """Of the item's values or hard negatives. None in format 1."""
    hidden_id: str = field(default="", compare=False, repr=False)
    hidden_fingerprint: str = field(default="", compare=False, repr=False)
    """As in `Document`. Neither is stored."""


@dataclass(frozen=True)
class Record:
    """One item's result as its baseline file holds it: counts, and the place of every fault."""

    corpus: str
    """The version of a built-in corpus; else OWN."""
    match: str
    versions: Mapping[str, str]
    counts: Mapping[str, int]
    faults: tuple[Fault, ...]
    seen: Mapping[str, Seen]
    """Each document of a corpus that is not frozen, by id."""
    documents: Sequence[Document] = field(default=(), compare=False, repr=False)
    """Of a run that has just been scored. They are never stored."""
    configured_in: str = field(default="", compare=False)
    """The name of the config file that asked for this item, if one did."""
    evidence: Literal["value", "document"] = field(default="value", compare=False)
    """What the item loses when its corpus is cut. It is not stored."""
    pins: tuple[str, ...] = field(default=(), repr=False)
    """The lines of pinned text, which `gate/pinned/` reads and writes."""
    changes: "Changes | None" = field(default=None, compare=False, repr=False)
    """Of a run of pinned text, which has no faults of its own: only what differs from its baseline."""
    pins_keeping: Callable[[Container[Place]], tuple[str, ...]] | None = field(
        default=None, compare=False, repr=False
    )
    """Of such a run: its `pins`, together with those that it has lost at these places."""

    @property
    def takes(self) -> str:
        """The carrier that the documents went in."""
        return self.versions.get(TAKES, TEXT)


class HalfMerged(BaselineError):
    """A file that git has left unsettled, and that still shows what each side of the merge excused."""

    def __init__(self, message: str, sides: Sequence[Record]) -> None:
        super().__init__(message)
        self.sides = sides
        """Two if it has conflict markers. One if it merged, and has fewer lines than its counts say."""


def seen_documents(documents: Iterable[Document], places: Mapping[str, Sequence[Range]]) -> dict[str, Seen]:
    """How a baseline will know these documents again. It needs nothing for those of a frozen corpus."""
    seen = {}
    for one in documents:
        if one.fingerprint:
            own = tuple(places.get(one.id, ()))
            seen[one.id] = Seen(one.fingerprint, len(one.text), own, one.hidden_id, one.hidden_fingerprint)
    return seen


def tidied(versions: Mapping[str, str]) -> dict[str, str]:
    """Versions as they will read when the file is opened again."""
    return {" ".join(key.split()): " ".join(str(value).split()) for key, value in versions.items()}


def dumps(record: Record) -> str:
    """The text of a baseline file."""
    lines = [f"{_TITLE}{2 if record.seen else 1}", f"corpus: {record.corpus}", f"match: {record.match}"]
    if record.configured_in:
        lines.append(f"configured_in: {record.configured_in}")
    lines += [f"with {key} = {value}" for key, value in sorted(record.versions.items())]
    lines += [f"{key}: {count}" for key, count in record.counts.items()]
    lines += [f"lines: {len(record.faults) + len(record.seen)}", ""]
    lines += map(_line, record.faults)
    lines += [_seen_line(id, record.seen[id]) for id in sorted(record.seen)]
    lines += [_PIN + line for line in record.pins]
    return "\n".join(lines).rstrip() + "\n"


def loads(text: str, path: str) -> Record:
    """Reads a baseline file. One stray line would excuse a leak, so every line must be accounted for."""
    lines = [line.strip() for line in text.removeprefix("\ufeff").split("\n")]
    for number, line in enumerate(lines, 1):
        if line.startswith(_MARKERS):
            raise _conflict(lines, path, f"{path}:{number}: the baseline has merge conflict markers")
    record, promised = _parsed(lines, path)
    present = len(record.faults) + len(record.seen)
    if present < promised:  # as when two branches have each fixed one value
        raise HalfMerged(str(not_whole(path)), [record])
    if present > promised:
        raise not_whole(path)
    return record


def _conflict(lines: Sequence[str], path: str, message: str) -> BaselineError:
    """The error for a file with conflict markers. It has both sides, if they can be read."""
    ours, theirs, marker = [], [], ">"
    for line in lines:
        if line.startswith(_MARKERS):
            marker = line[0]
            continue
        if marker in "><":
            ours.append(line)
        if marker in ">=":
            theirs.append(line)
    try:
        sides = [record for record, _ in (_parsed(ours, path), _parsed(theirs, path))]
    except BaselineError:
        return BaselineError(message)
    return HalfMerged(message, sides) if marker == ">" else BaselineError(message)


def _parsed(lines: Sequence[str], path: str) -> tuple[Record, int]:
    """The record, and how many lines its header promises."""
    _check_title(lines[0] if lines else "", path)
    header: dict[str, str] = {}
    versions: dict[str, str] = {}
    seen: dict[str, Seen] = {}
    faults: set[Fault] = set()
    pins: list[str] = []
    for number, line in enumerate(lines[1:], 2):
        if line.startswith(_PIN) and not _FAULT.fullmatch(line):  # "pin" may be a document's id too
            pins.append(line.removeprefix(_PIN))
        elif match := _FAULT.fullmatch(line):
            faults.add(_fault(match))
        elif match := _SEEN.fullmatch(line):
            seen[unquote(match["id"], errors="surrogatepass")] = _read_seen(match)
        elif match := _VERSION.fullmatch(line):
            versions[match["key"]] = match["value"] or ""
        elif (match := _HEADER.fullmatch(line)) and match["key"] not in header:
            header[match["key"]] = match["value"]
        elif line:
            raise BaselineError(
                f"{path}:{number}: the baseline has a line that is repeated or cannot be read"
            )
    corpus, recorded_match = header.pop("corpus", ""), header.pop("match", "")
    configured_in = header.pop("configured_in", "")
    counts = {key: int(value) for key, value in header.items() if value.isdecimal()}
    if not corpus or not recorded_match or "lines" not in counts:
        raise not_whole(path)
    promised, found = counts.pop("lines"), tuple(sorted(faults))
    record = Record(corpus, recorded_match, versions, counts, found, seen)
    return replace(record, configured_in=configured_in, pins=tuple(pins)), promised


def _check_title(title: str, path: str) -> None:
    if not title.startswith(_TITLE):
        raise BaselineError(f"{path}:1: the file is not a baseline")
    if title.removeprefix(_TITLE) not in map(str, FORMATS):
        raise BaselineError(f"{path}:1: the file was written by a newer pytest-piiguard")


def not_whole(path: str) -> BaselineError:
    return BaselineError(
        f"{path}:1: the baseline's counts do not match its lines; it is cut short or half merged"
    )


def key_of_file(name: str) -> ItemKey:
    """The item whose baseline is `<corpus>/<language>/<entity>.txt`."""
    return ItemKey(*map(unquote, name.removesuffix(".txt").split("/")))


def corpus_version_in(text: str) -> str | None:
    match = re.search(r"^corpus: (\S+)", text, re.MULTILINE)
    return match[1] if match else None


def escaped_id(id: str) -> str:
    return quote(id, safe="/:@", errors="surrogatepass")


def _line(fault: Fault) -> str:
    line = f"{escaped_id(fault.document)} {fault.start}-{fault.end}"
    if fault.visible:
        line += f" leak={_written(fault.visible)}"
    if fault.missed:
        line += " missed"
    if fault.alarm:
        line += f" {fault.alarm}"
    return line


def _seen_line(id: str, seen: Seen) -> str:
    line = f"seen {escaped_id(id)} as {seen.fingerprint}"
    if seen.length is not None:
        line += f" length={seen.length}"
    if seen.places:
        line += f" at={_written(seen.places)}"
    return line


def _read_seen(match: re.Match[str]) -> Seen:
    if match["length"] is None:
        return Seen(match["fingerprint"])
    return Seen(match["fingerprint"], int(match["length"]), _ranges(match["places"]))


def _written(ranges: Sequence[Range]) -> str:
    return ",".join(f"{start}-{end}" for start, end in ranges)


def _ranges(text: str | None) -> tuple[Range, ...]:
    return tuple(map(_range, text.split(","))) if text else ()


def _fault(match: re.Match[str]) -> Fault:
    visible = _ranges(match["leak"])
    document = unquote(match["id"], errors="surrogatepass")
    return Fault(document, *_range(match["range"]), visible, bool(match["missed"]), match["alarm"] or "")


def _range(text: str) -> Range:
    start, end = text.split("-")
    return int(start), int(end)
