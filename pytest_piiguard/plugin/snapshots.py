"""Writes a detector's baseline, through syrupy. Only the process that controls a run does that.

Each file is written beside its place and then renamed, so an interruption leaves it whole. The files are
never registered with syrupy's session, which would take those of unselected items for unused, and delete
them. All use of syrupy is in this module, because its API moves.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from syrupy.data import Snapshot, SnapshotCollection
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from ..baseline.acceptances import ACCEPTED, Acceptance, read_acceptance
from ..baseline.folder import Baseline, Contents, file_of_item, open_baseline, text_of
from ..baseline.lines import Paragraph, paragraphs_of, read_lines
from ..baseline.manifest import FORMAT, MANIFEST, Manifest
from ..baseline.record import Record, Unsettled
from ..baseline.upgrade import upgrade
from ..corpus.sources import PROBES
from ..errors import BaselineError
from ..model import PINNED, ItemKey, Unit
from ..text.printing import relative

Update = Sequence[Paragraph] | None
"""An item gets these paragraphs, or loses its record if this is None."""


class _Extension(SingleFileSnapshotExtension):
    # Bytes, so that a baseline has the same line ends on every system.
    _write_mode = WriteMode.BINARY


class Recorder:
    """Gathers the updates of a run's items, and writes them to one detector's folder."""

    def __init__(self, folder: Path, baseline: Baseline, planned: Sequence[ItemKey]) -> None:
        """Takes the folder, the baseline as the run found it there, and the run's items."""
        self.folder, self._baseline, self._planned = folder, baseline, planned
        self.waiting: dict[ItemKey, Update] = {}
        """These updates have not been written yet."""
        self._gated = Manifest()
        self._has_written = False

    def begin(self, gated: Manifest) -> None:
        """Adds what a recording is going to gate to the manifest, before its first item."""
        self._gated = gated
        if not self._baseline.old:
            with self._locked() as present:
                self._write_manifest(present.manifest.joined(gated) if present.manifest else gated)

    def write(self, keys: Sequence[ItemKey]) -> None:
        """Writes the waiting updates of some items.

        Those of an old folder wait until `finish` rewrites it.
        """
        if not self._baseline.old and any(key in self.waiting for key in keys):
            with self._locked() as present:
                self._update(present, {key: self.waiting[key] for key in keys if key in self.waiting})

    def finish(self, is_interrupted: bool) -> None:
        """Writes all that waits, and rewrites an old folder whole, or after an interruption not at all."""
        if self._baseline.old and is_interrupted:
            raise BaselineError(
                f"nothing was recorded in {relative(self.folder)}: "
                f"only a run that ends can rewrite it in format {FORMAT}"
            )
        with self._locked() as present:
            if present.old:
                self._rewrite(present)
            elif self._baseline.old and present.manifest:  # another shard has rewritten it meanwhile
                self._write_manifest(present.manifest.joined(self._gated))
        with self._locked() as present:
            self._update(present, dict(self.waiting))
            if not (self._has_written or is_interrupted):
                self._take_back(present, self._gated.corpora)
            elif self._baseline.manifest and PROBES in self._gated.corpora:
                # Each recording looks for patterns again, but one that is narrowed owes no probes.
                self._take_back(present, [PROBES])
            unfinished = [
                path.relative_to(self.folder).as_posix() for path in self.folder.rglob(".syrupy-*.tmp")
            ]
            for name in (*unfinished, *upgrade(present.files).files):
                self._write(name, None)

    def keep(self, acceptance: Acceptance) -> None:
        """Stores the reason for an acceptance."""
        self._write(f"{ACCEPTED}/{acceptance.file_name}", acceptance.text)

    def acceptances(self) -> list[Acceptance]:
        paths = sorted((self.folder / ACCEPTED).glob("*.json"))
        return [read_acceptance(path.read_bytes(), str(path)) for path in paths]

    def _update(self, present: Baseline, updates: Mapping[ItemKey, Update]) -> None:
        """Changes these items in their files, and leaves every other item as it is there now."""
        manifest = present.manifest or self._gated
        for name, keys in _by_file(updates).items():
            contents = present.contents(name)
            sides = [dict(side) for side in contents.sides]
            if contents.error:  # the items that are not recorded afresh stay damaged
                sides = [{key: [] for key in self._planned if file_of_item(key) == name}]
            for key in keys:
                if contents.of(key) != [updates[key]]:  # else another shard has recorded the same
                    self._check_unchanged(key, present)
                for side in sides:
                    side.pop(key, None)
                    side.update({key: update} if (update := updates[key]) else {})
            self._write(name, text_of(Contents(sides)))
            for key in keys:
                manifest = self._noted(
                    manifest, key, updates[key], [one for side in sides[:2] for one in side]
                )
            self._write_manifest(manifest)
            self._has_written = True
            for key in keys:
                del self.waiting[key]

    def _rewrite(self, present: Baseline) -> None:
        """Writes an old folder in the current format. It counts as rewritten once it has a manifest."""
        assert present.manifest
        items: dict[ItemKey, Sequence[Paragraph]] = {}
        for key in sorted({*present.keys, *self.waiting}):
            if key in self.waiting:
                self._check_unchanged(key, present)
                items.update({key: update} if (update := self.waiting[key]) else {})
            elif isinstance(found := present.read(key), Record):
                items[key] = paragraphs_of(key, found)
            else:
                problem = found.message if isinstance(found, Unsettled) else found
                raise BaselineError(
                    f"nothing was recorded, since the folder is rewritten whole and {key} "
                    f"cannot be carried over: {problem}. "
                    "Restore that file, record the item too, or delete the file"
                )
        manifest = present.manifest.joined(self._gated)
        for key, update in self.waiting.items():
            manifest = self._noted(manifest, key, update, items)
        files = _by_file(items)
        try:
            for name, keys in files.items():
                self._write(name, text_of(Contents([{key: items[key] for key in keys}])))
            self._write_manifest(replace(manifest, config=manifest.config or self._gated.config))
        except BaseException:
            for name in () if (self.folder / MANIFEST).exists() else files:
                self._write(name, None)
            raise
        self._has_written = bool(self.waiting)
        self.waiting.clear()

    def _noted(self, manifest: Manifest, key: ItemKey, update: Update, left: Iterable[ItemKey]) -> Manifest:
        """Changes the manifest for one update. `left` has the items that its file still holds."""
        is_probes = key.corpus == PROBES and bool(manifest.of(PROBES).source)
        if is_probes and key.entity != PINNED:  # only the probes themselves count as recorded
            return manifest
        if update:
            return manifest.with_record(key, read_lines(update[0]))
        if not is_probes and any(one.unit == key.unit for one in left):
            return manifest
        manifest = manifest.without(key.unit)
        is_given_up = is_probes and self._baseline.has(key) and PROBES not in manifest.corpora
        return replace(manifest, probes=False) if is_given_up else manifest

    def _take_back(self, present: Baseline, corpora: Iterable[str]) -> None:
        """Undoes `begin` for those languages of these corpora in which nothing has been recorded.

        So a run with a misspelt detector, for example, leaves nothing behind.
        """
        before, manifest = self._baseline.manifest or Manifest(), present.manifest or Manifest()
        for name in corpora:
            for language in set(self._gated.of(name).languages) - set(before.of(name).languages):
                if not manifest.has_recorded(Unit(name, language)):
                    manifest = manifest.without(Unit(name, language))
        self._write_manifest(manifest)

    def _check_unchanged(self, key: ItemKey, present: Baseline) -> None:
        if present.record(key) != self._baseline.record(key):
            raise BaselineError(
                f"{present.path(file_of_item(key))}: not updated, "
                "because the run was compared with another file. It changed meanwhile."
            )

    @contextmanager
    def _locked(self) -> Iterator[Baseline]:
        """Opens the folder as it is now. Shards that record side by side share files, so they take turns."""
        from filelock import FileLock

        user = os.getuid() if hasattr(os, "getuid") else ""
        with FileLock(Path(tempfile.gettempdir(), f"piiguard-{user}.lock")):
            yield open_baseline(self.folder)

    def _write_manifest(self, manifest: Manifest) -> None:
        has_records = any(self.folder.glob("*/*.txt"))
        self._write(MANIFEST, manifest.text if manifest.corpora or has_records else None)

    def _write(self, name: str, text: str | None) -> None:
        """Writes a file, or deletes it for None, together with the folders that this leaves empty."""
        path = self.folder / name
        try:
            if text is None:
                path.unlink(missing_ok=True)
                with suppress(OSError):
                    for folder in path.parents[: name.count("/") + 2]:
                        folder.rmdir()
                return
            data = text.encode(errors="backslashreplace")
            if path.is_file() and path.read_bytes() == data:
                return
            collection = SnapshotCollection(location=str(path))
            collection.add(Snapshot(name=path.stem, data=data))
            path.parent.mkdir(parents=True, exist_ok=True)
            _Extension.write_snapshot_collection(snapshot_collection=collection)
            path.chmod(path.parent.stat().st_mode & 0o666)  # syrupy's temporary file is private
        except OSError as error:
            raise BaselineError(f"{path}: the baseline cannot be written: {error.strerror}") from None


def _by_file(keys: Iterable[ItemKey]) -> dict[str, list[ItemKey]]:
    files: dict[str, list[ItemKey]] = {}
    for key in keys:
        files.setdefault(file_of_item(key), []).append(key)
    return files
