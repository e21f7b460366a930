"""Finds the `[tool.piiguard]` table, and defines its keys and their defaults.

`load_config` returns the table as a `Config`. `take_limits` reads the key `limits` of a detector's table,
which sizes the corpus of that name.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from ..model import Match, language_code
from .floors import Floor, read_floors
from .tables import ConfigPlace, load_toml, read_table

Format = Literal[
    "native", "presidio", "label-studio", "doccano", "prodigy", "spacy", "opf", "pl-pii-bench", "span-rows",
    "conll", "brat", "inline", "csv", "parquet", "xlsx", "i2b2", "inception", "gliner", "lines", "jsonl",
]  # fmt: skip

Frames = Literal["pandas", "polars", "pyarrow"]

_LEAST_SIZE, _MOST_SIZE = 1_000, 10_000_000


@dataclass(frozen=True)
class FieldNames:
    """Says what a file calls the fields of a document and of a span, where it has names of its own."""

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
    """Holds one entry of `corpora`. A plain string there stands for `{ path = "..." }`."""

    path: str
    """This is a file, a folder, a built-in corpus, a benchmark, or a path after a prefix.

    The prefix is "unlabelled:", "records:", or a benchmark's name for the user's own copy of that.
    """
    name: str = ""
    language: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    encoding: str = ""
    must_pass: bool = False
    """If true, no baseline and no acceptance excuses a fault in it."""

    # For the user's own files.
    format: Format | None = None
    fields: FieldNames = FieldNames()
    columns: tuple[int, ...] = ()
    """These are the columns of the token and the tag in a CoNLL file, counted from 1."""
    offsets: Literal["code-points", "utf-16"] | None = None
    skip_bad_rows: bool = False

    # For records.
    protect: Mapping[str, str] = field(default_factory=dict)
    """This maps each field whose values must be hidden to their entity."""
    keep: tuple[str, ...] = ()
    """The values of these fields must stay."""

    # For a benchmark.
    cap: int | Literal[False] | None = None
    seed: int | None = None
    revision: str = ""


@dataclass(frozen=True)
class ProbeSettings:
    """Holds the `[tool.piiguard.probes]` table."""

    patterns: str = ""
    """This names a file of regular expressions, for a detector whose own cannot be read."""
    calls: int | None = None
    """The search may send this many texts to the detector, in each language."""
    black_box: bool = False
    """If true, the detector is searched as a black box even where it has patterns."""
    word_lists: bool = False
    """If true, deny lists and other lists of words become probes too, and so are committed and printed."""


@dataclass(frozen=True)
class Settings:
    """Holds the keys of `[tool.piiguard]` as the user wrote them, with defaults for the rest."""

    corpora: tuple[str | CorpusTable, ...] | None = None
    """Where this, `languages` or `probes` is None, the baseline's manifest decides."""
    languages: tuple[str, ...] | None = None
    entities: tuple[str, ...] | None = None
    """These are what the detector is meant to protect. The default is all entities."""
    match: Match = "masked"
    bound: Literal["point", "lower"] = "point"
    baseline: str | Literal[False] = "piiguard-baseline"
    regression: Literal["any", "significant"] = "any"
    require_reason: bool = False
    """If true, --piiguard-accept needs --piiguard-reason."""
    labels: Mapping[str, str] = field(default_factory=dict)
    floors: Mapping[str, Any] = field(default_factory=dict)
    detectors: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    detector: str = "rules"
    """The `pii_detector` fixture loads this detector when there is no --piiguard."""
    probes: ProbeSettings | bool | None = None
    allow_last_four: bool = False
    allow_hashes: bool = False
    """If true, a canary may show as ****1234."""

    @property
    def probe_settings(self) -> ProbeSettings:
        """Returns the table `probes`, or its defaults if there is none."""
        return self.probes if isinstance(self.probes, ProbeSettings) else ProbeSettings()

    @property
    def labels_with_own_entities(self) -> Mapping[str, str]:
        """Returns `labels`, and maps to itself each entity to which a corpus's table maps a label.

        Such an entity then counts as known, and not as one that the user has yet to map.
        """
        tables = [one for one in self.corpora or () if isinstance(one, CorpusTable)]
        return {**{entity: entity for one in tables for entity in one.labels.values()}, **self.labels}


@dataclass(frozen=True)
class Config:
    """Holds the settings, the floors that were read from them, and where they came from."""

    settings: Settings
    floors: tuple[Floor, ...]
    folder: Path
    """The paths in the settings are relative to this folder."""
    place: ConfigPlace

    @property
    def file_name(self) -> str:
        """Names the config file, or the one that the project would get if it has none."""
        return self.place.path.name if self.place.path else "pyproject.toml"

    @property
    def baseline_folder(self) -> Path | None:
        """Returns the folder of the baselines, or None if they are turned off."""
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
    return Config(Settings(), (), paths[0].parent if paths else start, ConfigPlace())


def _section(table: dict[str, Any], place: ConfigPlace) -> tuple[object, ConfigPlace] | None:
    """Returns a file's `[tool.piiguard]` table and its place, or None if it has none.

    A table with nearly that name is an error, since it would be ignored without a word.
    """
    tools = table.get("tool")
    tools = tools if isinstance(tools, dict) else {}
    misnamed = [place / "tool" / name for name in tools if name != "piiguard" and _resembles_piiguard(name)]
    if misnamed := misnamed + [place / name for name in table if _resembles_piiguard(name)]:
        raise misnamed[0].error("this table would be ignored; call it [tool.piiguard]")
    return (tools["piiguard"], place / "tool" / "piiguard") if "piiguard" in tools else None


def _resembles_piiguard(name: str) -> bool:
    """Tells whether a table's name was probably meant to be ours, as "pytest-piiguard" is."""
    return "".join(filter(str.isalpha, name.lower())).removeprefix("pytest") in (
        "piiguard",
        "piguard",
        "piigaurd",
    )


def _config(table: object, place: ConfigPlace) -> Config:
    """Checks the `[tool.piiguard]` table, and builds the config from it."""
    settings = read_table(Settings, table, place)
    for key in ("corpora", "languages", "entities", "baseline"):
        if getattr(settings, key) in ((), ""):
            raise (place / key).error("is empty; leave the key out for its default")
    calls = settings.probe_settings.calls
    if calls is not None and calls < 1:
        raise (place / "probes" / "calls").error("must be at least 1; probes = false turns them off")
    assert place.path
    return Config(settings, tuple(read_floors(settings.floors, place / "floors")), place.path.parent, place)


@dataclass(frozen=True)
class Limits:
    """Says how the corpus `limits` is run. The defaults are those for patterns and the user's own code."""

    top_size: int = 1_000_000
    """This is the length of the longest text, in characters."""
    timeout: float = 60.0
    """After this many seconds, a text counts as a hang."""
    language: str = ""
    """The detector is told this language. `speaking` chooses one if the user has not."""
    in_process: bool = True
    """This is false for a service, whose CPU time cannot be seen, and which has a time-out of its own."""

    def speaking(self, languages: Sequence[str] | None) -> "Limits":
        """Returns these limits with a language, chosen from the project's if the user has named none.

        The texts are the same in any language, so they run in only one. That is English, unless the project
        has only others, in which case it is the first of those.
        """
        if self.language:
            return self
        return replace(self, language=languages[0] if languages and "en" not in languages else "en")


FOR_CODE = Limits()
FOR_MODELS = Limits(top_size=20_000, timeout=300.0)
FOR_SERVICES = Limits(top_size=100_000, in_process=False)
FOR_HOSTED_MODELS = Limits(top_size=20_000, in_process=False)


@dataclass(frozen=True)
class _Table:
    """Holds the key `limits` as the user wrote it."""

    top_size: int | None = None
    timeout: float | None = None
    language: str = ""


def take_limits(options: dict[str, Any], defaults: Limits, place: ConfigPlace) -> Limits:
    """Reads the key `limits` on top of the defaults, and removes it from a detector's options."""
    place = place / "limits"
    table = read_table(_Table, options.pop("limits", {}), place)
    if table.top_size is not None and not _LEAST_SIZE <= table.top_size <= _MOST_SIZE:
        raise (place / "top_size").error(f"must be between {_LEAST_SIZE:,} and {_MOST_SIZE:,} characters")
    if table.timeout is not None and not defaults.in_process:
        raise (place / "timeout").error("is for detectors in this process; a service has the option timeout")
    if table.timeout is not None and not 0 < table.timeout < math.inf:
        raise (place / "timeout").error("must be a number of seconds above 0")
    return replace(
        defaults,
        top_size=table.top_size or defaults.top_size,
        timeout=table.timeout or defaults.timeout,
        language=language_code(table.language),
    )
