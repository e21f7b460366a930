"""What the change of a project's baselines between two commits means, as tables for a reviewer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import zip_longest
from typing import NamedTuple
from urllib.parse import unquote

from ..corpus.store import frozen_versions, open_frozen
from ..errors import BaselineError
from ..gate import acceptances
from ..gate.baseline import Fault, HalfMerged, Record, key_of_file, loads
from ..gate.changes import Changes, compare, fixes_among, losses_in, version_changes
from ..gate.evidence import Sample
from ..gate.pinned.difference import difference
from ..model import PINNED, Document, ItemKey
from ..report.excerpts import Example
from ..report.kinds import KINDS, kind_of
from ..report.separation import Case, rules_for
from ..report.sheets import Sheet, Table
from ..text.printing import counted, listed

Files = Mapping[str, bytes]
"""The files of a baseline folder, by their paths in it."""

_MOST_ROWS = 40


class _Changed(NamedTuple):
    """An item whose baseline is in both commits, and differs."""

    key: ItemKey
    old: Record
    new: Record
    changes: Changes
    texts: Mapping[str, Document] = {}
    """Those that the baseline itself holds, as that of probes does."""


def diff_sheet(ref: str, before: Files, after: Files, examples: int) -> Sheet:
    by_detector: dict[str, list[str]] = {}
    for path in sorted({*before, *after}):
        if _lines(before.get(path)) != _lines(after.get(path)):
            by_detector.setdefault(path.partition("/")[0], []).append(path)
    notes: list[str] = []
    tables: list[Table] = []
    for folder, paths in by_detector.items():
        diff, name = _Diff(ref, paths, before, after), unquote(folder)
        notes += [f"{name}: {note}" for note in diff.notes()]
        tables += [
            table._replace(title=f"{name}: {table.title}") for table in diff.tables(examples) if table.rows
        ]
    return Sheet(f"Baselines since {ref}", notes or ["No baseline has changed."], tables)


class _Diff:
    """The changed files of one detector, sorted by what became of them."""

    def __init__(self, ref: str, paths: Sequence[str], before: Files, after: Files) -> None:
        self._changed: list[_Changed] = []
        self._added: dict[ItemKey, Record] = {}
        self._removed: list[ItemKey] = []
        self._remarks: list[str] = []
        for path in paths:
            _, *parts = path.split("/")
            if len(parts) == len(ItemKey._fields) and path.endswith(".txt"):
                key = key_of_file("/".join(parts))
                old = self._record(before.get(path), f"{ref}:{path}")
                self._sort(key, old, self._record(after.get(path), path), is_deleted=path not in after)
            elif parts[:1] == [acceptances.FOLDER] and path in after:
                self._remarks.append(
                    f"accepted because: {acceptances.read_acceptance(after[path], path).reason}"
                )
            else:
                old_lines, new_lines = set(_lines(before.get(path))), set(_lines(after.get(path)))
                added, removed = len(new_lines - old_lines), len(old_lines - new_lines)
                self._remarks.append(
                    f"{'/'.join(parts) or path}: {counted(added, 'line')} added, {removed} removed"
                )

    def _record(self, data: bytes | None, path: str) -> Record | None:
        if data is None:
            return None
        try:
            return loads(data.decode(errors="replace"), path)
        except BaselineError as error:
            if isinstance(error, HalfMerged) and len(error.sides) == 1:
                return error.sides[0]
            self._remarks.append(f"not compared: {error}")
            return None

    def _sort(self, key: ItemKey, old: Record | None, new: Record | None, is_deleted: bool) -> None:
        if is_deleted:
            self._removed.append(key)
        elif new and not old:
            self._added[key] = new
        elif old and new and old.corpus != new.corpus:
            self._remarks.append(f"moved from {old.corpus} to {new.corpus}, whose values cannot be compared")
        elif old and new and key.entity == PINNED:
            if pinned := difference(key, old, new):
                self._changed.append(_Changed(key, old, new, pinned.changes, pinned.texts))
            else:
                self._remarks.append(f"not compared: the pins of {key.id} were edited by hand")
        elif old and new:
            new = new if kind_of(key).is_for_an_entity else replace(new, evidence="document")
            self._changed.append(_Changed(key, old, new, compare(old, new)))

    def notes(self) -> Iterator[str]:
        yield self._in_all()
        versions: set[str] = set()
        for one in self._changed:
            versions.update(version_changes(one.old.versions, one.new.versions))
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

    def _in_all(self) -> str:
        sizes: Counter[str] = Counter()
        for one in self._changed:
            sizes.update(_sorts(one).values())
        plurals = {"lost match": "lost matches"} | dict(kind.changes[-1].noun for kind in KINDS)
        parts = [counted(size, sort, plurals.get(sort, "")) for sort, size in sizes.most_common()]
        worse = f"{', '.join(parts)} accepted" if parts else "nothing got worse"
        if unrecorded := sum(len(one.changes.unrecorded) for one in self._changed):
            worse += f"; {counted(unrecorded, 'fault')} in new documents"
        return f"{worse}; {counted(sum(len(_fixes(one)) for one in self._changed), 'fix', 'fixes')}"

    def _groups(self) -> Iterator[str]:
        """The tags that set the new leaks apart. Only the documents of a built-in corpus are at hand."""
        cases: list[Case] = []
        for one in self._changed:
            if one.changes.worse and kind_of(one.key).is_for_an_entity:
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
    """One of each item in turn."""
    queues = []
    for one in changed:
        sorts = _sorts(one) | dict.fromkeys(one.changes.unrecorded, "in a new document")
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


def _sorts(changed: _Changed) -> dict[Fault, str]:
    """How each of an item's faults got worse."""
    losses = losses_in(changed.changes)
    other = kind_of(changed.key).changes[-1].noun[0]
    return {fault: losses.get(fault) or other for fault in changed.changes.worse}


def _fixes(changed: _Changed) -> list[Fault]:
    return fixes_among(changed.changes.better, changed.changes.worse)


def _cases(changed: _Changed) -> Iterator[Case]:
    key = changed.key
    worse = {fault.where for fault in changed.changes.worse}
    faulty = {fault.where for fault in changed.new.faults}
    for document in _public_documents(changed.new.corpus, key.language).values():
        for span in document.spans:
            place = (document.id, span.start, span.end)
            if span.entity == key.entity and (place in worse or place not in faulty):
                tags = {**document.tags, **span.tags, "corpus": key.corpus, "language": key.language}
                yield Case(key.entity, tags, broke=place in worse)


@cache
def _public_documents(version: str, language: str) -> dict[str, Document]:
    """By id. Empty unless the version is that of a built-in corpus."""
    if version not in frozen_versions().get(version.partition("@")[0], ()):
        return {}
    corpus = open_frozen(version)
    return {one.id: one for one in corpus.documents(language)} if language in corpus.entities else {}


def _lines(data: bytes | None) -> list[bytes]:
    return (data or b"").splitlines()
