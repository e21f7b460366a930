"""A round-trip item as a failure message and as an entry of the JSON report."""

from collections.abc import Iterable, Iterator, Sequence

from ..gate.baseline import Fault
from ..roundtrip.gating import RoundTripCheck
from ..text.printing import clipped
from .entries import Entry, judged_entry, rate_entry
from .failure import EXAMPLES, framed
from .patterns import shared_tags

_LONGEST = 300


def round_trip_failure(check: RoundTripCheck, command: str, verbose: bool) -> str:
    def details(faults: Sequence[Fault]) -> Iterator[str]:
        if not faults and check.breaches:
            tag = check.breaches[0].floor.tag
            tagged = {one.document.id for one in check.result.tagged(tag)}
            faults = [fault for fault in check.new.faults if fault.document in tagged]
        if why := _why(check, faults):
            yield why
        shown, remarks = faults if verbose else faults[:EXAMPLES], _remarks(check)
        yield from (f"  {remarks[fault[:3]]}  [{fault.document}]" for fault in shown)
        if len(faults) > len(shown):
            yield f"  ... {len(faults) - len(shown)} more (-v shows all)"

    return framed(check, command, details)


def round_trip_entry(check: RoundTripCheck, name: str, *, detailed: bool) -> Entry:
    result, remarks = check.result, _remarks(check)
    people = sorted({one.document.tags["people"] for one in result.attempts})
    entry = {
        **check.key._asdict(),
        **check.new.counts,
        "pseudonymiser": name,
        "spans": check.new.match,
        "corpus_version": check.new.corpus,
        "versions": dict(check.new.versions),
        "rate": rate_entry(result.rate()),
        "by_people": {count: rate_entry(result.rate(("people", count))) for count in people},
        **judged_entry(check, detailed=detailed),
    }
    for fault in (*entry["baseline"]["worse"], *entry.get("faults", ())):
        fault["remark"] = remarks[fault["document"], fault["start"], fault["end"]]
    return entry


def _remarks(check: RoundTripCheck) -> dict[tuple[str, int, int], str]:
    return {
        (document.id, flaw.start, flaw.end): clipped(flaw.remark, _LONGEST)
        for document, flaws in check.result.attempts
        for flaw in flaws
    }


def _why(check: RoundTripCheck, faults: Iterable[Fault]) -> str:
    ids, documents = {fault.document for fault in faults}, [one.document for one in check.result.attempts]
    return (
        shared_tags([one.tags for one in documents if one.id in ids], [one.tags for one in documents]) or ""
    )
