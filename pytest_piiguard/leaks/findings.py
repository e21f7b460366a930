"""Says where the canaries are in what was read or seen."""

import re
from collections.abc import Iterable, Iterator, Sequence

from .canary import Leak
from .files import Text
from .journal import Place, Seen
from .scanner import Scanner

_STREAMS = ("stdout", "stderr")


def leaks_in(texts: Iterable[Text], scanner: Scanner) -> Iterator[Leak]:
    """The canaries in what was read, as in `leaks_in(texts_in(reply, "reply"), scanner)`."""
    loose = []
    for text in texts:
        if text.has_lines:
            lines = [f"{line}\n" for line in text.text.split("\n")]
            for index, canary, form in scanner.locate(lines):
                yield Leak(canary, form, f"{text.where}:{index + 1}")
        else:
            loose.append(text)
    found = set()
    for index, canary, form in scanner.locate([f"{text.text}\n" for text in loose]):
        found.add(canary)
        yield Leak(canary, form, loose[index].where)
    streams = _streams(loose)
    for index, canary, form in scanner.locate([f"{text.text}\n" for text in streams]):
        if canary not in found:
            yield Leak(canary, form, f"{streams[index].where}, joined")


def _streams(texts: Iterable[Text]) -> list[Text]:
    """Joins the texts that lie at the same place in each item of a list, as the chunks of a reply do."""
    by_place: dict[str, list[str]] = {}
    for text in texts:
        place = re.sub(r"\[\d+\]", "[*]", text.where)
        # An index tells choices apart in some streams, and counts the chunks in others.
        for one in dict.fromkeys([re.sub(r"\(index=\d+\)", "", place), place]):
            by_place.setdefault(one, []).append(text.text)
    return [Text(place, "".join(pieces)) for place, pieces in by_place.items() if len(pieces) > 1]


def leaks_seen(seen: Sequence[Seen], captured: Sequence[Seen], scanner: Scanner) -> list[Leak]:
    """One leak for each canary and line of code, though a record is also written and then captured."""
    found: dict[tuple[object, Place | None], Leak] = {}
    records = [one for one in seen if one.what not in _STREAMS]
    # A loop that logs each chunk of a reply leaves the value in the same part of one line's records.
    by_line = sorted(records, key=lambda one: (one.place or ("", 0), one.handler, one.what))
    sources = [(records, "\n"), (by_line, "")]
    for name in _STREAMS:
        sources.append(([one for one in seen if one.what == name], ""))
    for source, gap in sources:
        for index, canary, form in scanner.locate([one.text + gap for one in source]):
            one = source[index]
            where = f"{one.place}, {one.what}" if one.place else one.what
            found.setdefault((canary, one.place), Leak(canary, form, where, one.hint))
    leaks = list(found.values())
    for one in captured:
        known = {leak.canary for leak in leaks}
        for canary, form in scanner.find(one.text).items():
            if canary not in known:
                leaks.append(Leak(canary, form, one.what))
    return leaks
