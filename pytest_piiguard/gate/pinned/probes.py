"""Replays the stored probes. A recording adds new ones, and drops only those that may repeat private text."""

from collections.abc import Container, Sequence
from dataclasses import replace

from ...baseline.changes import Gone, PinnedText, PinnedTexts
from ...baseline.pins import Pin, Pins, pins_within, places_of
from ...baseline.probes import Probes, StoredProbe
from ...baseline.record import Record
from ...model import SPELT_OUT, Document, Place
from ...probes.patterns import UNNAMED, Patterns
from ...text.printing import counted, listed
from .luck import without_luck
from .references import LoadedReplay, probe_id
from .replay import LABEL, NAMES, PATTERN, REGEX, Masking, Replay
from .search import Search, quietly, unsearched
from .word_counts import is_loaded_now, lists_as_texts, masked_words


def replay_probes(old: Probes | None, masking: Masking, search: Search, updating: bool) -> Replay:
    """Runs the stored probes. Only while `updating` does it first search for more."""
    before = old or Probes()
    stored, patterns, notes = before, None, []
    if updating:
        patterns = search.patterns(masking)
        stored, stops = search.extend(before, masking, patterns)
        notes += [f"probes: the search ended early, because {stop}" for stop in stops]
    probes = stored.in_order()
    documents = [document_of(probe, masking.language) for probe in probes]
    masked, run = masking.mask(documents, [probe.pins for probe in probes])
    known = {probe.text for probe in before.probes}
    texts = []
    for probe, document, pins, answer in zip(probes, documents, masked, run.answers, strict=True):
        text = PinnedText(document, probe.pins if probe.text in known else None, _own(probe, pins))
        texts.append(without_luck(text, answer, masking, updating))

    # With all answers in the cache, and nothing to fill in, the detector need not even be loaded.
    if patterns is None and old and (old.needs_patterns or not documents or run.cached < len(documents)):
        patterns = search.patterns(masking)
    live = Patterns() if patterns is None else patterns
    loaded = LoadedReplay(before, masking.language)
    if stored.references or stored.exclusions:
        quietly(lambda: loaded.run(stored, live, unsearched(live, before), masking), masking.detector)
    counts = quietly(lambda: masked_words(live, masking), masking.detector) if before.word_lists else {}
    lists, remarks = lists_as_texts(
        before, counts, {one.regex.place for one in live.readable}, masking.language
    )
    is_private = is_loaded_now(live, before)
    for number, probe in enumerate(probes):
        if is_private(probe.origin):
            hidden = documents[number]._replace(private=True, tags={PATTERN: UNNAMED, REGEX: ""})
            texts[number] = texts[number]._replace(document=hidden)

    def with_pins(record: Record, unaccepted: Container[Place]) -> Record:
        kept = []
        for probe, text in zip(probes, texts, strict=True):
            pins = text.keeping(unaccepted)
            if not (updating and pins == text.now and is_private(probe.origin)):
                kept.append(probe._replace(pins=pins))
        has_shrunk = any(text.keeping(unaccepted) != text.now for text in lists)
        word_lists = before.word_lists if has_shrunk or not updating else ()
        new = loaded.recorded(replace(stored, probes=kept, word_lists=word_lists), unaccepted)
        return replace(record, counts=new.counts, probes=new)

    if not updating and any(is_private(probe.origin) for probe in probes):
        notes.append(
            "probes: the baseline may repeat private text that the detector loads; "
            "--snapshot-update takes it out, but not out of git's history"
        )
    if not updating and before.is_outdated:
        notes.append("probes: --snapshot-update would add those that test the code around each pattern")
    notes += [*([] if updating else loaded.notes), *_on_patterns(live, stored)]
    return Replay(
        PinnedTexts.of([*texts, *loaded.texts, *lists]),
        with_pins,
        run.setup,
        run.invalid,
        answers=run.replies,
        unprobed=_unprobed(patterns, stored, texts),
        findings=[one for one in stored.findings if one not in before.findings],
        remarks=remarks | loaded.remarks,
    ).noting(*notes)


def follow_stored_probes(old: Probes, new: Probes, language: str) -> tuple[list[PinnedText], Gone]:
    """Lines up the probes of two records, for `piiguard diff`. No detector runs."""
    pins = {probe.text: probe.pins for probe in old.probes}
    loaded = LoadedReplay(old, language)
    has_as_many = old.check and new.check and old.check.words == new.check.words
    loaded.compare(new.references, not has_as_many or old.check == new.check, new.exclusions)
    texts = loaded.texts
    if new.word_lists:  # else references have taken the place of the counts
        counts = {one.name: one.masked for one in new.word_lists}
        texts += lists_as_texts(old, counts, counts, language)[0]
    for probe in sorted(new.probes, key=lambda probe: len(probe.text)):
        texts.append(PinnedText(document_of(probe, language), pins.pop(probe.text, None), probe.pins))
    return texts, Gone(size=sum(map(len, pins.values())))


def document_of(probe: StoredProbe, language: str) -> Document:
    """Makes a document of a probe, tagged with the pattern or the label that it came from."""
    name, source, is_label, has_names = probe.origin
    if has_names:
        return Document(probe_id(probe.text), language, probe.text, tags={NAMES: name}, payload=SPELT_OUT)
    tags = {LABEL: name} if is_label else {PATTERN: name, REGEX: source}
    return Document(probe_id(probe.text), language, probe.text, tags=tags)


def _own(probe: StoredProbe, pins: Pins) -> Pins:
    """Gives what is masked in the part of a probe that is pinned, without the labels."""
    if probe.origin.has_names:  # only its value is pinned
        return pins_within(probe.pins, places_of(pins))
    return tuple([Pin(max(pin.start, probe.start), pin.end) for pin in pins if pin.end > probe.start])


def _on_patterns(patterns: Patterns, stored: Probes) -> list[str]:
    notes = [f"probes: no texts can be made from the pattern {one}" for one in patterns.unparsed]
    if not stored.is_outdated and (new := unsearched(patterns, stored)):
        what = counted(len(new), "pattern is", "patterns are")
        names = listed([one.regex.name for one in new], None)
        notes.append(f"probes: {what} new or changed ({names}); --snapshot-update would add probes")
    return notes


def _unprobed(patterns: Patterns | None, stored: Probes, texts: Sequence[PinnedText]) -> list[str]:
    """Names every pattern that was searched and has no probe. `patterns` is None in a run from the cache."""
    as_names = {probe.origin.name for probe in stored.probes if probe.origin.has_names}
    found = [one for one in stored.findings if one.sort == "unmasked" and one.origin not in as_names]
    if patterns is None:
        return [one.text for one in found]
    names = {one.regex.name for one in patterns.readable}
    origins = {text.document.tags.get(PATTERN) for text in texts}
    pinning = {text.document.tags.get(PATTERN) for text in texts if text.before or text.now}
    pinning.update(one.origin for one in stored.references)
    emptied = names.intersection(origins) - pinning  # the loss of all their probes was accepted
    return [*(one.text for one in found if one.origin in names), *sorted(emptied)]
