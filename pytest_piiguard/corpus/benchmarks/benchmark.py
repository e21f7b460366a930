"""What is known of a benchmark: one file in `catalog/` for each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from ...config.tables import load_toml, read_table
from ...errors import CorpusError

_CATALOG = Path(__file__).parent / "catalog"


@dataclass(frozen=True)
class Benchmark:
    title: str
    licence: str
    domain: str
    layout: Literal["spans", "placeholders", "conll"]
    files: Mapping[str, str]
    """For each language, its file in the repository. Several may share one."""
    labels: Mapping[str, tuple[str, ...]]
    """For each of our entities, the benchmark's labels."""
    repository: str = ""
    revision: str = ""
    sha256: Mapping[str, str] = field(default_factory=dict)
    restricted: bool = False
    """The licence forbids passing rows on, so failures and reports show none."""
    one_cap: bool = False
    """The paper counts all its languages as one benchmark, so they share the cap."""
    columns: Mapping[str, str] = field(default_factory=dict)
    trust_offsets: bool = False
    """A span's own text is known to be unreliable, where its offsets are not."""
    search_values: bool = False
    """A span may come without offsets."""
    faults: tuple[Literal["garbled", "repeats", "emails", "checksums"], ...] = ()
    caveat: str = ""

    @cached_property
    def entity_of(self) -> dict[str, str]:
        return {label.upper(): entity for entity, labels in self.labels.items() for label in labels}


@cache
def benchmark_names() -> list[str]:
    return sorted(path.stem for path in _CATALOG.glob("*.toml"))


@cache
def benchmark(name: str) -> Benchmark:
    return read_table(Benchmark, *load_toml(_CATALOG / f"{name}.toml", CorpusError))
