"""Tells a reviewer what the change of a project's baselines between two commits means.

It compares the stored records, and runs no detector. An example shows its text only if the document is in a
built-in corpus or in the baseline itself.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple
from urllib.parse import unquote

from ..baseline.acceptances import ACCEPTED, read_acceptance
from ..baseline.changes import Changes, fixes_among, losses_in, version_changes
from ..baseline.folder import Baseline
from ..baseline.record import Fault, Record, Unsettled
from ..corpus.store import is_frozen, open_frozen
from ..errors import BaselineError
from ..gate.checks import CHECKS, check_of
from ..gate.evidence import Sample
from ..model import Document, ItemKey
from ..report.excerpts import Example
from ..report.separation import Observation, rules_for
from ..report.sheets import Sheet, Table
from ..report.wording import wording_for
from ..text.printing import counted, listed

Files = Mapping[str, bytes]
"""This holds the files of a baseline folder, by their paths in it."""

_MOST_ROWS = 40


class _Changed(NamedTuple):
    """Holds an item whose baseline is in both commits, and differs."""

    key: ItemKey
    old: Record
    new: Record
    changes: Changes
    texts: Mapping[str, Document] = {}
    """These are the documents that the baseline itself holds, as that of probes does."""


def diff_sheet(ref: str, before: Files, after: Files, examples: int) -> Sheet:
    """Compares two states of a project's baseline folder. They may be in different formats."""
    notes: list[str] = []
    tables: list[Table] = []
    for folder in sorted({path.partition("/")[0] for path in (*before, *after) if "/" in path}):
        old, new = _within(folder, before), _within(folder, after)
        if old != new:
            diff, name = _Diff(Baseline(old, f"{ref}:{folder}"), Baseline(new, folder)), unquote(folder)
            notes += [f"{name}: {note}" for note in diff.notes()]
            tables += [
                table._replace(title=f"{name}: {table.title}")
                for table in diff.tables(examples)
                if table.rows
            ]
    return Sheet(f"Baselines since {ref}", notes or ["No baseline has changed."], tables)


def _within(folder: str, files: Files) -> dict[str, str]:
    """Returns the text of the files in one detector's folder, with their line endings made alike."""
    own = {
        path.removeprefix(f"{folder}/"): data for path, data in files.items() if path.startswith(f"{folder}/")
    }
    return {name: "\n".join(data.decode(errors="replace").splitlines()) for name, data in own.items()}


class _Diff:
    """Sorts the items of one detector by what became of their records."""

    def __init__(self, before: Baseline, after: Baseline) -> None:
        self._changed: list[_Changed] = []
        self._added: dict[ItemKey, Record] = {}
        self._removed = sorted(set(before.keys).difference(after.keys))
        self._remarks = [
            f"not compared: {error}" for side in (before, after) for error in side.unreadable().values()
        ]
        for name, text in after.files.items():
            if name.startswith(f"{ACCEPTED}/") and text != before.files.get(name):
                reason = read_acceptance(text.encode(), after.path(name)).reason
                self._remarks.append(f"accepted because: {reason}")
        for key in sorted(after.keys):
            self._classify(key, self._record(before, key), self._record(after, key))

    def _record(self, baseline: Baseline, key: ItemKey) -> Record | None:
        """Reads an item's record, or returns None. If it is unreadable, a remark says why."""
        try:
            found = baseline.read(key)
        except BaselineError as error:  # its manifest is damaged or gone
            found = error
        if isinstance(found, Unsettled) and not found.has_markers:
            return found.sides[0]
        if isinstance(found, Unsettled | BaselineError):
            self._remarks.append(f"not compared: {found.message if isinstance(found, Unsettled) else found}")
            return None
        return found

    def _classify(self, key: ItemKey, old: Record | None, new: Record | None) -> None:
        """Files an item as added, changed or not comparable. One that is unchanged is left out."""
        if new and not old:
            self._added[key] = new
        elif old and new and old.corpus != new.corpus:
            self._remarks.append(f"moved from {old.corpus} to {new.corpus}, whose values cannot be compared")
        elif old and new and old != new:
            changes, texts = check_of(key).compare_records(key, old, new)
            self._changed.append(_Changed(key, old, new, changes, {one.id: one for one in texts}))

    def notes(self) -> Iterator[str]:
        yield self._totals()
        versions: set[str] = set()
        for one in self._changed:
            versions.update(version_changes(one.old.setup, one.new.setup))
            if one.old.match != one.new.match:
                versions.add(f"match {one.old.match} -> {one.new.match}")
        if versions:
            yield f"what changed: {listed(sorted(versions), 8)}"
        yield from self._groups()
        if gone := [one for one in self._changed if one.changes.gone.size]:
            yield f"recorded values or documents are gone from {listed(one.key.id for one in gone)}"
        if self._removed:
            ids = [key.id for key in self._removed]
            yield f"{counted(len(ids), 'item')} no longer gated: {listed(ids)}"
        if self._added:
            faults = sum(len(record.faults) for record in self._added.values())
            yield f"{counted(len(self._added), 'item')} newly gated, with {counted(faults, 'known fault')}"
        yield from dict.fromkeys(self._remarks)

    def _totals(self) -> str:
        """Counts the losses that were accepted, the faults in new documents, and the fixes."""
        sizes: Counter[str] = Counter()
        for one in self._changed:
            sizes.update(_loss_names(one).values())
        plurals = {"lost match": "lost matches"} | dict(
            wording_for(check).changes[-1].noun for check in CHECKS
        )
        parts = [counted(size, sort, plurals.get(sort, "")) for sort, size in sizes.most_common()]
        # A baseline does not say whether a pin went with its text, or because it is no longer masked.
        if pins := sum(one.changes.gone.size for one in self._changed if one.old.is_pinned):
            parts.append(f"the loss of {counted(pins, 'pin')}")
        worse = f"{', '.join(parts)} accepted" if parts else "nothing got worse"
        if unrecorded := sum(len(one.changes.unrecorded) for one in self._changed):
            worse += f"; {counted(unrecorded, 'fault')} in new documents"
        return f"{worse}; {counted(sum(len(_fixes(one)) for one in self._changed), 'fix', 'fixes')}"

    def _groups(self) -> Iterator[str]:
        """Names the tags that set the new leaks apart. Only a built-in corpus has its documents at hand."""
        cases: list[Observation] = []
        for one in self._changed:
            if one.changes.worse and check_of(one.key).is_for_an_entity:
                cases += _cases(one)
        broken = [case for case in cases if case.broke]
        for rule in rules_for(cases):
            own = [case for case in broken if rule.picks(case.entity, case.tags)]
            broken = [case for case in broken if not rule.picks(case.entity, case.tags)]
            if rule.tag:
                yield f"{len(own)} of them have {rule.condition}, in {listed(sorted(rule.entities))}"

    def tables(self, examples: int) -> list[Table]:
        moved = [
            one for one in self._changed if one.changes.worse or one.changes.better or one.changes.unrecorded
        ]
        moved.sort(key=lambda one: -len(one.changes.worse))
        rows = []
        for one in moved[:_MOST_ROWS]:
            sizes = (one.changes.worse, one.changes.unrecorded, _fixes(one), one.old.faults, one.new.faults)
            rows.append([one.key.id, *(str(len(faults)) for faults in sizes)])
        head = ["item", "worse", "in new documents", "fixed", "faults before", "faults now"]
        more = [f"… and {len(moved) - len(rows)} more"] if len(moved) > len(rows) else []
        return [_examples(moved, examples), Table("by item", head, rows, more)]


def _examples(changed: Sequence[_Changed], most: int) -> Table:
    """Makes the table of newly excused faults, taking one from each item in turn."""
    queues = []
    for one in changed:
        sorts = _loss_names(one) | dict.fromkeys(one.changes.unrecorded, "in a new document")
        queues.append([(one, fault, sort) for fault, sort in sorts.items()])
    faults = [entry for turn in zip_longest(*queues) for entry in turn if entry]
    rows = []
    for one, fault, sort in faults[:most]:
        document = (one.texts or _public_documents(one.new.corpus, one.key.language)).get(fault.document)
        sample = Sample(document.id, document.text) if document else None
        example = Example(fault.where, fault.visible or [fault.place], sample)
        rows.append(
            [f"{one.key.id}, {example.where}", sort, example.bracketed() or "(not a built-in corpus)"]
        )
    more = [f"… and {len(faults) - len(rows)} more (--examples=N)"] if len(faults) > len(rows) else []
    return Table("what is now excused", ["where", "what", "text, with the place in brackets"], rows, more)


def _loss_names(changed: _Changed) -> dict[Fault, str]:
    """Says how each of an item's faults got worse, such as "new leak"."""
    losses = losses_in(changed.changes)
    other = wording_for(check_of(changed.key)).changes[-1].noun[0]
    return {fault: losses.get(fault) or other for fault in changed.changes.worse}


def _fixes(changed: _Changed) -> list[Fault]:
    return fixes_among(changed.changes.better, changed.changes.worse)


def _cases(changed: _Changed) -> Iterator[Observation]:
    """Yields the item's values that got worse or held.

    Those with an older fault tell nothing about the cause, and are left out.
    """
    key = changed.key
    worse = {fault.where for fault in changed.changes.worse}
    faulty = {fault.where for fault in changed.new.faults}
    for document in _public_documents(changed.new.corpus, key.language).values():
        for span in document.spans:
            place = (document.id, span.start, span.end)
            if span.entity == key.entity and (place in worse or place not in faulty):
                tags = {**document.tags, **span.tags, "corpus": key.corpus, "language": key.language}
                yield Observation(key.entity, tags, broke=place in worse)


@cache
def _public_documents(version: str, language: str) -> dict[str, Document]:
    """Returns the documents of a built-in corpus by id. For any other corpus there are none."""
    if not is_frozen(version):
        return {}
    corpus = open_frozen(version)
    return {one.id: one for one in corpus.documents(language)} if language in corpus.entities else {}
