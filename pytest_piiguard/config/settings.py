"""The `[tool.piiguard]` table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ..model import Match
from .floors import Floor, read_floors
from .tables import Place, load_toml, read_table

Format = Literal[
    "native", "presidio", "label-studio", "doccano", "prodigy", "spacy", "opf", "pl-pii-bench", "span-rows",
    "conll", "brat", "inline", "csv", "parquet", "xlsx", "i2b2", "inception", "gliner", "lines", "jsonl",
]  # fmt: skip


@dataclass(frozen=True)
class FieldNames:
    """What a file calls the fields of a document and of a span, where it has its own names."""

    text: str = ""
    spans: str = ""
    negatives: str = ""
    id: str = ""
    language: str = ""
    start: str = ""
    end: str = ""
    label: str = ""
    value: str = ""


@dataclass(frozen=True)
class CorpusTable:
    """An entry of `corpora`. A plain string there stands for `{ path = "..." }`."""

    path: str
    """A file, a folder, a built-in corpus, a benchmark, BENCHMARK:PATH for a copy, or unlabelled:PATH."""
    name: str = ""
    language: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    encoding: str = ""
    must_pass: bool = False
    """No baseline and no acceptance excuses a fault in it."""

    # For the user's own files.
    format: Format | None = None
    fields: FieldNames = FieldNames()
    columns: tuple[int, ...] = ()
    """Of a CoNLL file: those of the token and the tag, counted from 1."""
    offsets: Literal["code-points", "utf-16"] | None = None
    skip_bad_rows: bool = False

    # For a benchmark.
    cap: int | Literal[False] | None = None
    seed: int | None = None
    revision: str = ""


@dataclass(frozen=True)
class ProbeSettings:
    """The `[tool.piiguard.probes]` table."""

    patterns: str = ""
    """A file of regular expressions, for a detector whose own cannot be read."""
    calls: int | None = None
    """How many texts the search may send to the detector, in each language."""
    black_box: bool = False
    """The detector is searched as a black box even where it has patterns."""
    word_lists: bool = False
    """Deny lists and other lists of words become probes too, and so are committed and printed."""


@dataclass(frozen=True)
class Settings:
    corpora: tuple[str | CorpusTable, ...] = ("core", "stress")
    languages: tuple[str, ...] | None = None
    entities: tuple[str, ...] | None = None
    """What the detector is meant to protect. The default is all."""
    match: Match = "masked"
    bound: Literal["point", "lower"] = "point"
    baseline: str | Literal[False] = "piiguard-baseline"
    regression: Literal["any", "significant"] = "any"
    require_reason: bool = False
    """--piiguard-accept needs --piiguard-reason."""
    labels: Mapping[str, str] = field(default_factory=dict)
    floors: Mapping[str, Any] = field(default_factory=dict)
    detectors: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    detector: str = "rules"
    """What the `pii_detector` fixture loads when there is no --piiguard."""
    probes: ProbeSettings | bool = True
    allow_last_four: bool = False
    """A canary may show as ****1234."""

    @property
    def labels_with_own_entities(self) -> Mapping[str, str]:
        """An entity to which a corpus table maps labels is not one that the user has yet to map."""
        tables = [one for one in self.corpora if isinstance(one, CorpusTable)]
        return {**{entity: entity for one in tables for entity in one.labels.values()}, **self.labels}


@dataclass(frozen=True)
class Config:
    settings: Settings
    floors: tuple[Floor, ...]
    folder: Path
    """What the paths in the settings are relative to."""
    place: Place

    @property
    def baseline_folder(self) -> Path | None:
        return None if self.settings.baseline is False else self.folder / self.settings.baseline


def load_config(start: Path, file: str | None = None) -> Config:
    """Reads `file`, or else the nearest pyproject.toml from `start` upward that has the table.

    pytest's rootdir takes no part: it moves with the arguments, and would silently lose the floors.
    """
    if file:
        table, place = load_toml(start / file)
        if found := _section(table, place):
            return _config(*found)
        raise place.error("has no [tool.piiguard] table")
    paths = [path for folder in (start, *start.parents) if (path := folder / "pyproject.toml").is_file()]
    for path in paths:
        if found := _section(*load_toml(path)):
            return _config(*found)
    # With no table, the baseline lies at the root of the project, wherever in it pytest starts.
    return Config(Settings(), (), paths[0].parent if paths else start, Place())


def _section(table: dict[str, Any], place: Place) -> tuple[object, Place] | None:
    tools = table.get("tool")
    tools = tools if isinstance(tools, dict) else {}
    misnamed = [place / "tool" / name for name in tools if name != "piiguard" and _is_like_ours(name)]
    if misnamed := misnamed + [place / name for name in table if _is_like_ours(name)]:
        raise misnamed[0].error("this table would be ignored; call it [tool.piiguard]")
    return (tools["piiguard"], place / "tool" / "piiguard") if "piiguard" in tools else None


def _is_like_ours(name: str) -> bool:
    return "".join(filter(str.isalpha, name.lower())).removeprefix("pytest") in (
        "piiguard",
        "piguard",
        "piigaurd",
    )


def _config(table: object, place: Place) -> Config:
    settings = read_table(Settings, table, place)
    for key in ("corpora", "languages", "entities", "baseline"):
        if getattr(settings, key) in ((), ""):
            raise (place / key).error("is empty; leave the key out for its default")
    calls = settings.probes.calls if isinstance(settings.probes, ProbeSettings) else None
    if calls is not None and calls < 1:
        raise (place / "probes" / "calls").error("must be at least 1; probes = false turns them off")
    assert place.path
    return Config(settings, tuple(read_floors(settings.floors, place / "floors")), place.path.parent, place)
