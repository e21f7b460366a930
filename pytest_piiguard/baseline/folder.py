"""Opens one detector's folder as a `Baseline`, and makes the text of its files.

A file holds the records of several items. It lists their names, and then has paragraphs, each under the names
of the items that it belongs to. So what several items share is stored once, such as the detector's versions,
or probes that are the same in all languages. `[*]` stands for all of them.

    # pytest-piiguard baseline, format 3
    items: EMAIL PESEL false_alarms

    [*]
    corpus: core@2
    ...

    [EMAIL]
    counts: ...

A `Baseline` is given the files as a mapping, which may come from the disk, from the process that controls an
xdist worker, or from a commit.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..corpus.sources import PROBES
from ..corpus.store import frozen_versions
from ..errors import BaselineError
from ..model import PINNED, ItemKey, Unit
from ..text.printing import relative
from .git import unmerged_versions
from .lines import NOT_WHOLE, Paragraph, Shortened, Unreadable, record_from
from .manifest import FORMAT, MANIFEST, GatedCorpus, Manifest, read_manifest
from .merging import HAS_MARKERS, MARKERS, records_to_hold, sides_of, with_markers
from .probes import GROUP
from .record import Record, Recorded, Unsettled
from .upgrade import OldFolder, read_old_record, upgrade

_TITLE = "# pytest-piiguard baseline, format "
_ITEMS = "items:"
_FILE = re.compile(r"[^/]+/[^/]+\.txt")

Paragraphs = Mapping[ItemKey, Sequence[Paragraph]]


class Contents(NamedTuple):
    """Holds what one file has for each item. A file with conflict markers has that for each side."""

    sides: Sequence[Paragraphs] = ({},)
    error: Unreadable | None = None
    """This says why nothing in the file can be read."""

    def of(self, key: ItemKey) -> list[Sequence[Paragraph] | None]:
        """Gives an item's paragraphs on each side, but only once if ours and theirs agree."""
        own = [side.get(key) for side in self.sides]
        return own[:1] if own[0] == own[:2][-1] else own


class Baseline:
    """Gives the manifest and the records of one detector, as they were when its files were first read."""

    def __init__(self, files: Mapping[str, str], shown: str = "") -> None:
        """Takes the files by their paths in the folder. `shown` is what messages call the folder."""
        self.files, self._shown = files, shown
        self._contents: dict[str, Contents] = {}
        self._last: tuple[ItemKey, Recorded] | None = None

    @cached_property
    def old(self) -> OldFolder | None:
        """Gives the folder as an earlier release wrote it. A manifest says that its rewrite is complete."""
        old = None if MANIFEST in self.files else upgrade(self.files)
        return old if old and old.files else None

    @cached_property
    def manifest(self) -> Manifest | None:
        """Says what is gated, or gives None if nothing has been recorded."""
        if MANIFEST in self.files:
            return read_manifest(self.files[MANIFEST], self.path(MANIFEST))
        if self.old:
            return self.old.manifest
        if self.keys:  # the records alone cannot tell what else was gated
            raise BaselineError(
                f"{self.path(MANIFEST)} is gone; restore it from version control, "
                f"or delete {self._shown} and record afresh"
            )
        return None

    @cached_property
    def keys(self) -> list[ItemKey]:
        """Lists the items that have a record, whole or not."""
        if self.old:
            return list(self.old.items)
        sides = [
            side for name in self.files if _FILE.fullmatch(name) for side in self.contents(name).sides[:2]
        ]
        return sorted({key for side in sides for key in side})

    def path(self, name: str) -> str:
        """Gives the path of a file of the folder, as messages show it."""
        return str(Path(self._shown, name))

    def contents(self, name: str) -> Contents:
        """Takes a file apart by item. One that does not exist has no items."""
        if name not in self._contents:
            self._contents[name] = contents_of(name, self.files.get(name))
        return self._contents[name]

    def has(self, key: ItemKey) -> bool:
        """Tells whether anything is known of an item, if only that its record is damaged or gone."""
        if self.old:
            return key in self.old.items or self._is_gone(key)
        contents = self.contents(file_of_item(key))
        return bool(contents.error or contents.of(key) != [None] or self._is_gone(key))

    def read(self, key: ItemKey) -> Recorded:
        """Reads an item's record. Damage is returned and not raised, since it is a verdict on one item."""
        if not self._last or self._last[0] != key:
            self._last = key, self._read(key)
        return self._last[1]

    def record(self, key: ItemKey) -> Record | None:
        """Gives an item's record, or the first side of an unsettled one. It gives None for a damaged one."""
        found = self.read(key)
        if isinstance(found, Unsettled):
            return found.sides[0]
        return found if isinstance(found, Record) else None

    def unreadable(self) -> dict[str, str]:
        """Says what is wrong with each file in which not even the names of the items can be read."""
        errors = {name: self.contents(name).error for name in self.files if _FILE.fullmatch(name)}
        return {name: self._located(name, error) for name, error in errors.items() if error}

    def stray_files(self, planned: Collection[ItemKey]) -> list[str]:
        """Lists the files that are of no use to these items, and that hold no other item's record either."""
        if self.old:
            units = {key.unit for key in planned}
            names = [name for key, name in self.old.items.items() if key.unit in units and key not in planned]
        else:
            names = [*self.unreadable().keys() - set(map(file_of_item, planned)), *upgrade(self.files).files]
        return sorted(map(self.path, names))

    def damaged(self, key: ItemKey) -> BaselineError:
        """Gives the error for a record whose counts differ from its check's `implied_counts`."""
        return BaselineError(self._located(self._name_of(key), Unreadable(NOT_WHOLE)))

    def _name_of(self, key: ItemKey) -> str:
        return self.old.items.get(key, "") if self.old else file_of_item(key)

    def _read(self, key: ItemKey) -> Recorded:
        name = self._name_of(key)
        if self._is_gone(key):
            return BaselineError(f"what was recorded of {key.unit} is gone from {self._shown}")
        try:
            records = self._sides(key, name) if self.has(key) else [None]
            if len(records) == 1:
                return records[0]
            ours, theirs, base = [*records, None][:3]
            message = self._located(name, Unreadable(HAS_MARKERS, MARKERS[0]))
            return Unsettled(message, records_to_hold(ours, theirs, base), has_markers=True)
        except Shortened as error:
            return Unsettled(self._located(name, error), [error.record], has_markers=False)
        except Unreadable as error:
            return BaselineError(self._located(name, error))

    def _sides(self, key: ItemKey, name: str) -> list[Record | None]:
        """Reads an item's record on each side of its file. Seals count only if it has no conflict."""
        if self.old:
            sides = sides_of(self.files[name])
            return [
                read_old_record(key, lines, len(sides) == 1) if any(lines) or len(sides) == 1 else None
                for lines in sides
            ]
        contents = self.contents(name)
        if contents.error:
            raise contents.error
        own = contents.of(key)
        return [None if one is None else record_from(key, one, len(own) == 1) for one in own]

    def _is_gone(self, key: ItemKey) -> bool:
        """Tells whether the manifest has the item's corpus and language as recorded, and no file has them.

        Without this, deleting a file would pass for never having recorded it.
        """
        if not (self.manifest and self.manifest.has_recorded(key.unit)):
            return False
        if not self.old and self.contents(file_of_item(key)).error:
            return False
        if key.corpus == PROBES and self.manifest.of(PROBES).source:  # other items may outlive the probes
            return key.entity == PINNED and key not in self._key_set
        return key.unit not in self._units

    @cached_property
    def _key_set(self) -> set[ItemKey]:
        return set(self.keys)

    @cached_property
    def _units(self) -> set[Unit]:
        return {key.unit for key in self.keys}

    def _located(self, name: str, error: Unreadable) -> str:
        lines = self.files.get(name, "").split("\n")
        number = next((at for at, line in enumerate(lines, 1) if line.strip().startswith(error.line)), 1)
        return f"{self.path(name)}:{number}: {error}"


class FolderFiles(Mapping[str, str]):
    """Gives the text of a folder's files by their paths in it, and reads each when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        paths = [
            path for pattern in (MANIFEST, "*.txt", "*/*.txt", "*/*/*.txt") for path in folder.glob(pattern)
        ]
        self._texts: dict[str, str | None] = dict.fromkeys(
            sorted(path.relative_to(folder).as_posix() for path in paths)
        )

    def __getitem__(self, name: str) -> str:
        text = self._texts[name]
        if text is None:
            text = self._texts[name] = read_file(self._folder / name) or ""
        return text

    def __contains__(self, name: object) -> bool:
        return name in self._texts

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)


def read_file(path: Path) -> str | None:
    """Reads a baseline file, or gives None if there is none.

    While a merge is under way, git knows the base of a file with conflict markers. It is then given as one
    conflict of the three whole versions.
    """
    try:
        text = path.read_text("utf-8", "replace")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise BaselineError(f"{path}: the baseline cannot be read: {error.strerror}") from None
    is_as_git_left_it = f"\n{MARKERS[0]}" in text and not text.startswith(MARKERS[0])
    if is_as_git_left_it and (versions := unmerged_versions(path)):
        return with_markers(*versions)
    return text


def open_baseline(folder: Path) -> Baseline:
    """Opens the baseline in a detector's folder, which need not exist."""
    return Baseline(FolderFiles(folder), relative(folder))


def baselines_in(root: Path | None) -> dict[Path, Baseline]:
    """Opens the baselines of all detectors of a project, by their folders."""
    folders = sorted(root.glob("*")) if root else []
    return {folder: open_baseline(folder) for folder in folders if folder.is_dir()}


def recorded_corpora(root: Path | None, detector: str = "") -> Manifest:
    """Gives the versions of the corpora that a project has recorded, for the fixtures and the commands.

    The named detector's come first. Of the others' the oldest counts, so that recording one more detector
    changes no test's cases.
    """
    corpora: dict[str, GatedCorpus] = {}
    baselines = baselines_in(root)
    for folder in sorted(baselines, key=lambda folder: folder.name == file_name(detector)):
        for name, gated in (baselines[folder].manifest or Manifest()).corpora.items():
            earlier = corpora.get(name, gated).version
            if folder.name == file_name(detector) or not _is_newer(name, gated.version, earlier):
                corpora[name] = replace(gated, languages=(), pending=())
    return Manifest(corpora=corpora)


def _is_newer(corpus: str, version: str, other: str) -> bool:
    versions = frozen_versions().get(corpus, [])
    return version in versions and other in versions[: versions.index(version)]


def file_name(name: str) -> str:
    """Escapes the name of a detector, a corpus, a language or an item, so that any system can store it."""
    return quote(name, safe="") if name.strip(".") else name.replace(".", "%2E")


def file_of_item(key: ItemKey) -> str:
    """Names the file that holds an item. Probes have one for all languages, so that each is stored once."""
    return f"{file_name(key.corpus)}/{file_name(key.entity if key.corpus == PROBES else key.language)}.txt"


def contents_of(name: str, text: str | None) -> Contents:
    """Takes the text of a file apart by item. None stands for a file that does not exist."""
    if text is None:
        return Contents()
    try:
        sides = sides_of(text)
        return Contents([_unpacked(name, lines) if any(lines) or len(sides) == 1 else {} for lines in sides])
    except Unreadable as error:
        return Contents(error=error)


def text_of(contents: Contents) -> str | None:
    """Writes a file, or gives None if it has no items. It keeps its markers while any item is in conflict."""
    ours, theirs = contents.sides[0], contents.sides[:2][-1]
    if ours == theirs:
        return _packed(ours) if ours else None
    return with_markers(*map(_packed, contents.sides))


def _packed(items: Paragraphs) -> str:
    names = {key: file_name(key.language if key.corpus == PROBES else key.entity) for key in sorted(items)}
    owners: dict[Paragraph, list[str]] = {}
    for key, name in names.items():
        for paragraph in items[key]:
            owners.setdefault(paragraph, []).append(name)
    headers = {own[0] for own in items.values() if own}

    def position(paragraph: Paragraph) -> tuple[int, list[str]]:
        """Puts the headers first, and then the groups of probes by name, so that an edit moves nothing.

        The counts come last, so a file that is cut short always lacks some.
        """
        if paragraph[0].startswith(GROUP):
            return 1, [paragraph[0], *owners[paragraph]]
        return 0 if paragraph in headers else 2, owners[paragraph]

    lines = [f"{_TITLE}{FORMAT}", " ".join([_ITEMS, *names.values()])]
    for paragraph in sorted(owners, key=position):
        is_shared = len(owners[paragraph]) == len(names) > 1
        lines += ["", f"[{'*' if is_shared else ' '.join(owners[paragraph])}]", *paragraph]
    return "\n".join(lines) + "\n"


def _unpacked(name: str, lines: Sequence[str]) -> Paragraphs:
    title, index, *rest = [*filter(None, lines), "", ""]
    if title != f"{_TITLE}{FORMAT}":
        is_newer = title.startswith(_TITLE)
        raise Unreadable(
            "the file was written by a newer pytest-piiguard" if is_newer else "the file is not a baseline"
        )
    if not index.startswith(_ITEMS):
        raise Unreadable(NOT_WHOLE)
    items: dict[str, list[Paragraph]] = {item: [] for item in index.split()[1:]}
    starts = [at for at, line in enumerate(rest) if line[:1] == "[" and line.endswith("]")]
    if rest[0:1] not in ([], [""]) and starts[:1] != [0]:
        raise Unreadable("the baseline has a line that belongs to no item", rest[0])
    for start, end in pairwise([*starts, len(rest)]):
        paragraph = tuple(filter(None, rest[start + 1 : end]))
        for item in items if rest[start] == "[*]" else rest[start][1:-1].split():
            if item not in items:
                raise Unreadable("the baseline has a paragraph of an item that it does not list", rest[start])
            items[item] += [paragraph] if paragraph else []
    corpus, stem = map(unquote, name.removesuffix(".txt").split("/"))
    if corpus == PROBES:
        return {ItemKey(corpus, unquote(item), stem): own for item, own in items.items()}
    return {ItemKey(corpus, stem, unquote(item)): own for item, own in items.items()}
