"""Baseline files, stored through syrupy. All use of syrupy is in this module, because its API moves.

The files are never registered with syrupy's session. It would take those of unselected items for unused,
and delete them on an update.
"""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote

from syrupy.data import Snapshot, SnapshotCollection
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from ..config.floors import ROUND_TRIP
from ..corpus.sources import PROBES
from ..errors import BaselineError, ConfigError
from ..gate import acceptances
from ..gate.acceptances import Acceptance
from ..gate.baseline import HalfMerged, Record, corpus_version_in, key_of_file, loads
from ..gate.pinned.plan import History
from ..model import PINNED, ItemKey
from ..text.shell import relative

_TRACE = "pinned-{}.txt"
_TRACE_TEXT = "# Probes were recorded in this language, so a run that cannot find them is red.\n"


class _Extension(SingleFileSnapshotExtension):
    # Bytes, so that a baseline has the same line ends on every system.
    _write_mode = WriteMode.BINARY


class Snapshots:
    """One file for each item: `<baseline>/<detector>/<corpus>/<language>/<entity>.txt`."""

    def __init__(
        self, baseline: Path, detector: str, syrupy_folder: str, copies: dict[str, str] | None = None
    ) -> None:
        """An xdist worker is given the controller's `copies`, and never looks at its own disk."""
        if Path(syrupy_folder).name in baseline.parts:
            raise ConfigError(
                f"the baseline cannot lie under {syrupy_folder}: "
                "a --snapshot-update without --piiguard would delete it"
            )
        self.folder = baseline / _file_name(detector)
        self._given = copies
        self.usual_versions: dict[str, str] = {}
        """What `pinned` gives for a built-in corpus that is not recorded yet."""

    @cached_property
    def copies(self) -> dict[str, str]:
        """Every file as it is before the run, by its path within the folder."""
        names = [*self._names("*"), *self._traces()]
        return {name: text for name in names if (text := self._read(name)) is not None}

    def path(self, key: ItemKey) -> Path:
        return self.folder / _name(key)

    def has(self, key: ItemKey) -> bool:
        return self.path(key).exists() if self._given is None else _name(key) in self._given

    def read(self, key: ItemKey) -> str | None:
        return self._read(_name(key))

    def _names(self, corpus: str) -> list[str]:
        if self._given is not None:
            return [name for name in self._given if "/" in name and corpus in ("*", name.partition("/")[0])]
        return sorted(
            path.relative_to(self.folder).as_posix() for path in self.folder.glob(f"{corpus}/*/*.txt")
        )

    def _traces(self) -> list[str]:
        """Without these, deleting the folder of probes would pass for never having had any."""
        if self._given is not None:
            return [name for name in self._given if "/" not in name]
        return sorted(path.name for path in self.folder.glob(_TRACE.format("*")))

    def _trace_of(self, key: ItemKey) -> Path | None:
        is_probes = key == ItemKey(PROBES, key.language, PINNED)
        return self.folder / _TRACE.format(_file_name(key.language)) if is_probes else None

    @property
    def history(self) -> History:
        before, _, after = _TRACE.partition("{}")
        probed = {unquote(name.removeprefix(before).removesuffix(after)) for name in self._traces()}
        probed.update(key.language for key in self.keys if self._trace_of(key))
        return History({key.language for key in self.keys if key.corpus != ROUND_TRIP}, probed)

    def _read(self, name: str) -> str | None:
        if self._given is not None:
            return self._given.get(name)
        path = self.folder / name
        try:
            data = _Extension().read_snapshot_data_from_location(
                snapshot_location=str(path), snapshot_name=path.stem, session_id=""
            )
        except OSError as error:
            raise BaselineError(f"{path}: the baseline cannot be read: {error.strerror}") from None
        return None if data is None else str(data, "utf-8", "replace")

    def write(self, key: ItemKey, text: str) -> None:
        """syrupy writes beside the file and renames, so an interruption leaves a whole file."""
        self._write(self.path(key), text)
        if trace := self._trace_of(key):
            self._write(trace, _TRACE_TEXT)

    def keep(self, acceptance: Acceptance) -> None:
        self._write(self.folder / acceptances.FOLDER / acceptance.file_name, acceptance.text)

    def acceptances(self) -> list[Acceptance]:
        paths = sorted((self.folder / acceptances.FOLDER).glob("*.json"))
        return [acceptances.read_acceptance(path.read_bytes(), str(path)) for path in paths]

    def _write(self, path: Path, text: str) -> None:
        collection = SnapshotCollection(location=str(path))
        collection.add(Snapshot(name=path.stem, data=text.encode(errors="backslashreplace")))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            _Extension.write_snapshot_collection(snapshot_collection=collection)
            path.chmod(path.parent.stat().st_mode & 0o666)  # syrupy's temporary file is private
        except OSError as error:
            raise BaselineError(f"{path}: the baseline cannot be written: {error.strerror}") from None

    def remove_unfinished(self, key: ItemKey) -> None:
        """Deletes what a killed update left beside this file. Another folder may be a running shard's."""
        for path in self.path(key).parent.glob(".syrupy-*.tmp"):
            with suppress(OSError):
                path.unlink()

    def pinned(self, corpus: str) -> str | None:
        """The version of a built-in corpus that the baseline was recorded on."""
        for name in self._names(_file_name(corpus)):
            if version := corpus_version_in(self._read(name) or ""):
                return version
        return self.usual_versions.get(corpus)

    @cached_property
    def keys(self) -> list[ItemKey]:
        """Of every file, as it is before the run."""
        return [key_of_file(name) for name in self._names("*")]

    def record(self, key: ItemKey) -> Record | None:
        """None for a file that is no baseline."""
        try:
            return loads(self.read(key) or "", "")
        except HalfMerged as merge:
            return merge.sides[0]
        except BaselineError:
            return None

    def delete(self, key: ItemKey) -> None:
        try:
            self.path(key).unlink()
            if trace := self._trace_of(key):
                trace.unlink(missing_ok=True)
        except OSError as error:
            raise BaselineError(
                f"{self.path(key)}: the baseline cannot be deleted: {error.strerror}"
            ) from None

    def stale(self, keys: list[ItemKey]) -> list[str]:
        """Files beside those of `keys` that belong to no item."""
        paths = set(map(self.path, keys))
        found = {path for folder in {path.parent for path in paths} for path in folder.glob("*.txt")}
        return sorted(relative(path) for path in found - paths)


def _name(key: ItemKey) -> str:
    return "/".join(map(_file_name, key)) + ".txt"


def _file_name(name: str) -> str:
    return quote(name, safe="") if name.strip(".") else name.replace(".", "%2E")
