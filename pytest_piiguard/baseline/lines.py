"""Writes one item's record as paragraphs of lines, and reads it back.

The first paragraph says what the detector ran with. The second has the counts, and a line for each fault and
each of the user's documents:

    corpus: core@2
    match: masked
    with presidio-analyzer = 2.2.366

    counts: gold=190 masked=188 ... lines=2 seal=9cf86201
    pl-0b553c4ebb 93-104 leak=93-104
    pl-125cab2ad2 97-108 leak=107-108

Where most values of a frozen corpus leak whole, the counts say `others=leak` and the lines name the masked
values instead. Reading undoes that, so a `Record` always has every fault. `docs/reference/gating.md`
describes each kind of line.

One stray line would excuse a leak, so the *seal* is a digest of the counts and the lines. It also makes git
report a conflict whenever two branches change the same item, where it would otherwise mix their lines.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from hashlib import sha256
from itertools import chain, filterfalse
from math import inf
from urllib.parse import quote, unquote

from ..collector import collector_paused
from ..corpus.store import is_frozen, open_frozen
from ..model import ItemKey, Place, Policy, Range
from ..scoring.scorer import unmasked
from .probes import GROUP, Probes
from .record import FAILED, NEGATIVE, OVERMASKED, Fault, Numbered, Record, Seen, next_id

Paragraph = tuple[str, ...]
_COUNTS = "counts: "
_SEAL = "seal "
_OTHERS_LEAK = "others=leak"
_LINES_AT_ONCE = 10_000
_PLAIN_ID = re.compile(r"[\w./:@~-]*", re.ASCII)
_RANGE = r"\d+-\d+"

_FAULT = re.compile(
    rf"(?P<id>\S+) (?P<range>{_RANGE})"
    rf"(?: (?P<alarm>{NEGATIVE}|{OVERMASKED}|{FAILED})"
    rf"|(?= )(?: leak=(?P<leak>{_RANGE}(?:,{_RANGE})*))?(?P<missed> missed)?)"
)
_MASKED = re.compile(rf"(?P<id>\S+) (?P<range>{_RANGE}) masked")
_SEEN = re.compile(
    r"seen (?:(?P<id>\S+) as )?(?P<fingerprint>[0-9a-f]+)"
    rf"(?: length=(?P<length>\d+)(?: at=(?P<places>{_RANGE}(?::[^\s,]+)?(?:,{_RANGE}(?::[^\s,]+)?)*))?)?"
)
_HEADER = re.compile(r"(?P<key>corpus|match|configured_in): (?P<value>.+)")
_VERSION = re.compile(r"with (?P<key>.+?) =(?: (?P<value>.*))?")
_POLICY = re.compile(r"policy (?P<name>\S+)(?: of (?P<entity>.+?))? = (?P<value>.*)")


class Unreadable(ValueError):
    """Says why the lines of an item are no record. The caller knows the file, and finds the line in it."""

    def __init__(self, cause: str, line: str = "") -> None:
        super().__init__(cause)
        self.line = line


class Shortened(Unreadable):
    """Says that lines are missing, as when two branches have each fixed a value. The rest could be read."""

    def __init__(self, record: Record, line: str = "") -> None:
        super().__init__(NOT_WHOLE, line)
        self.record = record


NOT_WHOLE = "the baseline's counts do not match its lines; it is cut short or half merged"
_BAD_LINE = "the baseline has a line that is repeated or cannot be read"


@collector_paused()
def paragraphs_of(key: ItemKey, record: Record) -> list[Paragraph]:
    """Writes an item's record.

    It depends on nothing but the record, so that equal results are stored alike.
    """
    header = [f"corpus: {record.corpus}", f"match: {record.match}"]
    if record.configured_in:
        header.append(f"configured_in: {record.configured_in}")
    header += [f"with {name} = {value}".rstrip() for name, value in sorted(record.versions.items())]
    header += [f"{policy.title} = {policy.value}" for policy in record.policies]
    if record.probes is not None:
        groups = record.probes.groups()
        totals = [f"{_COUNTS}groups={len(groups)}", *record.probes.totals()]
        return [tuple(header), *((*lines, _SEAL + _digest(lines)) for lines in (totals, *groups))]
    lines, others_leak = _fault_lines(key, record)
    lines += _seen_lines(record.seen)
    counts = [f"{name}={count}" for name, count in record.counts.items()]
    first = _COUNTS + " ".join([*counts, f"lines={len(lines)}", *[_OTHERS_LEAK] * others_leak])
    return [tuple(header), (f"{first} seal={_digest([first, *lines])}", *lines)]


@collector_paused()
def record_from(key: ItemKey, paragraphs: Sequence[Paragraph], check_seals: bool = True) -> Record:
    """Reads an item's record, or raises `Unreadable`.

    A side of a merge conflict may have lines of the other side too, so its seals are not checked.
    """
    bodies = [one for one in paragraphs if one[0].startswith(_COUNTS)]
    groups = [one for one in paragraphs if one[0].startswith(GROUP)]
    header = [line for one in paragraphs if not one[0].startswith((_COUNTS, GROUP)) for line in one]
    if len(bodies) != 1:
        raise Unreadable(NOT_WHOLE)
    ((first, *lines),) = bodies
    words = dict(word.partition("=")[::2] for word in first.removeprefix(_COUNTS).split())
    seal, others_leak = words.pop("seal", ""), words.pop("others", "") == "leak"
    if not all(map(str.isdecimal, words.values())):
        raise Unreadable(_BAD_LINE, first)
    counts = {name: int(count) for name, count in words.items()}
    if "groups" in counts:
        # Two branches that each add a group write the same new count, so there may be more, but never fewer.
        if check_seals and len(groups) < counts["groups"]:
            raise Unreadable(NOT_WHOLE, first)
        probes = _read_probes([*bodies, *groups], check_seals)
        return replace(read_lines(header), counts=probes.counts, probes=probes)
    promised = counts.pop("lines", -1)
    masked = {match[0]: match for match in map(_MASKED.fullmatch, lines if others_leak else ()) if match}
    record = replace(read_lines(chain(header, filterfalse(masked.__contains__, lines))), counts=counts)
    if others_leak:
        record = _with_other_leaks(key, record, {_place(match) for match in masked.values()})
    if check_seals and (groups or seal != _digest([first.removesuffix(f" seal={seal}"), *lines])):
        # Fewer faults make the gate stricter. Fewer masked values or pins would make it weaker.
        if len(lines) < promised and not (others_leak or record.is_pinned):
            raise Shortened(record, first)
        raise Unreadable(NOT_WHOLE, first)
    return record


def read_lines(lines: Iterable[str]) -> Record:
    """Reads the lines that all formats share: the header, the faults and the documents. It sets no counts."""
    header: dict[str, str] = {}
    versions: dict[str, str] = {}
    policies: list[Policy] = []
    faults: set[Fault] = set()
    ids: list[str] = []
    documents: list[Seen] = []
    for line in lines:
        if line.startswith("seen ") and (found := _seen(line)):
            ids.append(found[0])
            documents.append(found[1])
        elif match := _FAULT.fullmatch(line):
            _, _, alarm, leak, missed = match.groups()
            faults.add(Fault(*_place(match), _ranges(leak), bool(missed), alarm or ""))
        elif match := _VERSION.fullmatch(line):
            versions[match["key"]] = match["value"] or ""
        elif match := _POLICY.fullmatch(line):
            policies.append(Policy(match["name"], match["value"], match["entity"] or ""))
        elif (match := _HEADER.fullmatch(line)) and match["key"] not in header:
            header[match["key"]] = match["value"]
        else:
            raise Unreadable(_BAD_LINE, line)
    if "corpus" not in header or "match" not in header:
        raise Unreadable(NOT_WHOLE)
    seen: Mapping[str, Seen] = Numbered(documents)
    if any(ids):
        ranks: Counter[str] = Counter()
        implied = [next_id(one.fingerprint, ranks) for one in documents]
        seen = {id or other: one for id, other, one in zip(ids, implied, documents, strict=True)}
    record = Record(header["corpus"], header["match"], versions, {}, tuple(sorted(faults)), seen)
    return replace(record, policies=tuple(sorted(policies)), configured_in=header.get("configured_in", ""))


def on_one_line(text: object) -> str:
    """Gives a version or a policy as it will read when the file is opened again."""
    return " ".join(str(text).split())


def place_text(place: Place) -> str:
    """Writes a place as an acceptance lists it, such as `ticket%201:13-24`."""
    return f"{_escaped(place.document)}:{place.start}-{place.end}"


def _read_probes(paragraphs: Sequence[Paragraph], check_seals: bool) -> Probes:
    lines = []
    for paragraph in paragraphs:
        if check_seals and paragraph[-1] != _SEAL + _digest(paragraph[:-1]):
            raise Unreadable(NOT_WHOLE, paragraph[0])
        lines += [line for line in paragraph if not line.startswith((_SEAL, _COUNTS))]
    try:
        return Probes.read(lines)
    except (ValueError, TypeError, IndexError):
        raise Unreadable(_BAD_LINE) from None


def _fault_lines(key: ItemKey, record: Record) -> tuple[list[str], bool]:
    """Writes the faults, or the masked values if that is shorter.

    It also says whether it chose the latter.
    """
    if 2 * len(record.faults) > record.counts.get("gold", inf) and is_frozen(record.corpus):
        leaks, faults = _whole_leaks(key, record), {fault.where: fault for fault in record.faults}
        lines = []
        for leak in leaks:
            if leak.where not in faults:
                lines.append(f"{_escaped(leak.document)} {leak.start}-{leak.end} masked")
            elif faults[leak.where] != leak:
                lines.append(_fault_line(faults[leak.where]))
        is_same_corpus = len(leaks) == record.counts["gold"] and faults.keys() <= {one.where for one in leaks}
        if is_same_corpus and len(lines) < len(faults):
            return lines, True
    return list(map(_fault_line, record.faults)), False


def _with_other_leaks(key: ItemKey, record: Record, masked: Container[Place]) -> Record:
    """Adds a whole leak for each value of the frozen corpus that no line names."""
    if not is_frozen(record.corpus):
        raise Unreadable(f"the baseline is for {record.corpus}, which this release does not have")
    listed = {fault.where for fault in record.faults}
    others = [one for one in _whole_leaks(key, record) if one[:3] not in masked and one[:3] not in listed]
    return replace(record, faults=tuple(sorted([*record.faults, *others])))


def _whole_leaks(key: ItemKey, record: Record) -> list[Fault]:
    """Gives the faults that a detector would have in a cell of a frozen corpus if it found nothing."""
    corpus, missed, leaks = open_frozen(record.corpus), record.match != "masked", []
    for document in corpus.documents(key.language) if key.language in corpus.entities else ():
        for start, end, entity, _ in document.spans:
            if entity == key.entity:
                leaks.append(Fault(document.id, start, end, unmasked(document.text, start, end), missed))
    return sorted(leaks)


def _fault_line(fault: Fault) -> str:
    line = f"{_escaped(fault.document)} {fault.start}-{fault.end}"
    if fault.visible:
        line += f" leak={_written(fault.visible)}"
    if fault.missed:
        line += " missed"
    if fault.alarm:
        line += f" {fault.alarm}"
    return line


def _seen_lines(documents: Mapping[str, Seen]) -> list[str]:
    """Writes the user's documents in their order. An id that follows from the order is left out."""
    if isinstance(documents, Numbered):
        return list(map(cache(lambda seen: f"seen {_described(seen)}"), documents.values()))
    lines, ranks = [], Counter[str]()
    for id, seen in documents.items():
        named = "" if id == next_id(seen.fingerprint, ranks) else f"{_escaped(id)} as "
        lines.append(f"seen {named}{_described(seen)}")
    return lines


def _described(seen: Seen) -> str:
    """Writes what follows a document's id on its line."""
    text = seen.fingerprint if seen.length is None else f"{seen.fingerprint} length={seen.length}"
    if seen.labels:
        pins = [f"{start}-{end}:{quote(label)}".removesuffix(":") for start, end, label in seen.pins]
        return f"{text} at={','.join(pins)}"
    return f"{text} at={_written(seen.places)}" if seen.places else text


@lru_cache(maxsize=1 << 15)
def _seen(line: str) -> tuple[str, Seen] | None:
    """Reads the line of a document. The id is empty if it follows from the order."""
    if not (match := _SEEN.fullmatch(line)):
        return None
    id, fingerprint, length, places = match.groups()
    seen = Seen(fingerprint) if length is None else Seen(fingerprint, int(length), *_places(places))
    return unquote(id, errors="surrogatepass") if id else "", seen


@lru_cache(maxsize=4096)
def _places(text: str | None) -> tuple[tuple[Range, ...], tuple[str, ...]]:
    """Reads the places of a document, and their labels if any has one."""
    words = [word.partition(":") for word in text.split(",")] if text else []
    labels = tuple([unquote(label) for _, _, label in words])
    return tuple([_range(place) for place, _, _ in words]), labels if any(labels) else ()


def _place(match: re.Match[str]) -> Place:
    return Place(unquote(match["id"], errors="surrogatepass"), *_range(match["range"]))


def _digest(lines: Sequence[str]) -> str:
    """Gives the digest of some lines with line ends between them. It never holds a copy of them all."""
    digest = sha256()
    for first in range(0, len(lines), _LINES_AT_ONCE):
        text = "\n" * bool(first) + "\n".join(lines[first : first + _LINES_AT_ONCE])
        digest.update(text.encode(errors="backslashreplace"))
    return digest.hexdigest()[:8]


def _escaped(id: str) -> str:
    return id if _PLAIN_ID.fullmatch(id) else quote(id, safe="/:@", errors="surrogatepass")


def _written(ranges: Sequence[Range]) -> str:
    return ",".join([f"{start}-{end}" for start, end in ranges])


@lru_cache(maxsize=4096)
def _ranges(text: str | None) -> tuple[Range, ...]:
    return tuple(map(_range, text.split(","))) if text else ()


@lru_cache(maxsize=4096)
def _range(text: str) -> Range:
    start, end = text.split("-")
    return int(start), int(end)
