"""`probes`: a recording adds to them, and every run replays them."""

from collections.abc import Container, Sequence
from dataclasses import replace
from hashlib import sha256

from ...model import Document, Place
from ...probes.patterns import Patterns
from ...probes.results import WordCount
from ...text.printing import counted, listed
from ..kinds.pinned import LABEL, PATTERN, REGEX, Replay
from .masking import Masking
from .pins import Pin, PinnedText
from .search import Search, unsearched
from .stored import Stored, StoredProbe


def replay_probes(old: Stored | None, masking: Masking, search: Search, updating: bool) -> Replay:
    """Runs the stored probes. Only while `updating` does it first search for more."""
    before = old or Stored()
    stored, patterns, notes = before, None, []
    if updating:
        patterns = search.patterns(masking)
        stored, stops = search.extend(before, masking, patterns)
        notes += [f"probes: the search ended early, because {stop}" for stop in stops]
    probes = stored.in_order()
    documents = [document_of(probe, masking.language) for probe in probes]
    masked = masking.mask(documents, [probe.pins for probe in probes])
    known = {probe.text for probe in before.probes}
    texts = []
    for probe, document, labelled in zip(probes, documents, masked.pins, strict=True):
        pins = tuple([Pin(pin.start, pin.end) for pin in labelled])
        texts.append(PinnedText(document, probe.pins if probe.text in known else None, pins))
    if patterns is None and old and not masked.is_cached:  # else the detector need not even be loaded
        patterns = search.patterns(masking)
    counts = before.word_lists if patterns is None else search.word_counts(masking, patterns)
    lists, remarks = lists_as_texts(before.word_lists, counts, masking.language)
    if patterns is not None:
        notes += _on_patterns(patterns, stored)
    if updating and counts and not before.word_lists:
        notes.append("probes: lists of words may be private, so only their counts are stored")

    def lines(unaccepted: Container[Place]) -> list[str]:
        kept = [one._replace(pins=text.keeping(unaccepted)) for one, text in zip(probes, texts, strict=True)]
        has_shrunk = any(text.keeping(unaccepted) != text.now for text in lists)
        return replace(stored, probes=kept, word_lists=before.word_lists if has_shrunk else counts).lines()

    return Replay(
        [*texts, *lists],
        lines,
        masked.versions,
        [*masked.notes, *notes],
        findings=[one for one in stored.findings if one not in before.findings],
        remarks=remarks,
    )


def document_of(probe: StoredProbe, language: str) -> Document:
    name, source, is_label = probe.origin
    tags = {LABEL: name} if is_label else {PATTERN: name, REGEX: source}
    return Document(_id(probe.text), language, probe.text, tags=tags)


def _id(text: str) -> str:
    return "probe-" + sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def _on_patterns(patterns: Patterns, stored: Stored) -> list[str]:
    notes = [f"probes: no texts can be made from the pattern {one}" for one in patterns.unparsed]
    if new := unsearched(patterns, stored):
        what = counted(len(new), "pattern is", "patterns are")
        names = listed([one.regex.name for one in new], 3)
        notes.append(f"probes: {what} new or changed ({names}); --snapshot-update would add probes")
    return notes


def lists_as_texts(
    old: Sequence[WordCount], new: Sequence[WordCount], language: str
) -> tuple[list[PinnedText], dict[str, str]]:
    """A list of words is one pin, which holds while as many entries are masked. Also gives remarks."""
    was = {one.name: one.masked for one in old}
    now = {one.name: one.masked for one in new}
    missing = sum(count for name, count in was.items() if name not in now)
    are_renamed = missing <= sum(count for name, count in now.items() if name not in was)
    texts, remarks = [], {}
    for name in sorted(was | now):
        if name not in now and are_renamed:
            continue
        text = f"the entries of {name}"
        document = Document(_id(text), language, text, tags={PATTERN: name})
        whole = (Pin(0, len(text)),)
        holds = now.get(name, 0) >= was.get(name, 0)
        texts.append(PinnedText(document, whole if name in was else None, whole if holds else ()))
        remarks[document.id] = f"{was.get(name, 0)} were masked, now {now.get(name, 0)}"
    return texts, remarks
