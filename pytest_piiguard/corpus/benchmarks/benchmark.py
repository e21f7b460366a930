"""Describes each benchmark, and finds its files on the Hugging Face Hub or in the user's copy.

A description is data: each benchmark has one TOML file in `catalog/`, whose keys are the fields of
`Benchmark`.
"""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import Literal

from ...config.tables import load_toml, read_table
from ...errors import CorpusError, hub_advice, install_command

_CATALOG = Path(__file__).parent / "catalog"


@dataclass(frozen=True)
class Benchmark:
    """Holds what is known of one benchmark: where it is published, how it is read, and its faults."""

    title: str
    licence: str
    domain: str
    layout: Literal["spans", "placeholders", "conll"]
    files: Mapping[str, str]
    """This gives each language's file in the repository. Several languages may share one."""
    labels: Mapping[str, tuple[str, ...]]
    """This lists the benchmark's labels for each of our entities."""
    repository: str = ""
    """This names the data set on the Hub. It is empty if the user must bring a copy."""
    revision: str = ""
    sha256: Mapping[str, str] = field(default_factory=dict)
    """This gives the expected digest of a file at `revision`, by the file's name."""
    restricted: bool = False
    """The licence forbids passing rows on, so failures and reports show none."""
    one_cap: bool = False
    """The paper counts all its languages as one benchmark, so they share the cap."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """This maps our names for fields, such as "text" and "spans", to the file's columns."""
    trust_offsets: bool = False
    """A span's own text is known to be unreliable, where its offsets are not."""
    search_values: bool = False
    """A span may come without offsets."""
    faults: tuple[Literal["garbled", "repeats", "emails", "checksums"], ...] = ()
    """These are the known faults of its labels, which are counted in the notes."""
    caveat: str = ""
    """This is a warning that the summary shows whenever the benchmark is used."""

    @cached_property
    def entity_of(self) -> dict[str, str]:
        """Maps each of the benchmark's labels, in upper case, to our entity."""
        return {label.upper(): entity for entity, labels in self.labels.items() for label in labels}


@cache
def benchmark_names() -> list[str]:
    """Returns the names of the benchmarks in the catalog, sorted."""
    return sorted(path.stem for path in _CATALOG.glob("*.toml"))


@cache
def benchmark(name: str) -> Benchmark:
    """Returns the catalog's description of the benchmark with this name."""
    return read_table(Benchmark, *load_toml(_CATALOG / f"{name}.toml", CorpusError))


def download(name: str, benchmark: Benchmark, file: str, revision: str) -> Path:
    """Returns the path of a benchmark's file, which is downloaded unless huggingface_hub has cached it.

    The licence is printed before a download. An empty `revision` stands for the latest one.
    """
    try:
        import huggingface_hub as hub
    except ImportError:
        raise CorpusError(
            f"{name} is downloaded with huggingface_hub: {install_command('benchmarks')}"
        ) from None
    repository, commit = benchmark.repository, revision or None
    cached = hub.try_to_load_from_cache(repository, file, revision=commit, repo_type="dataset")
    if not isinstance(cached, str):
        print(f"piiguard: downloading {repository}/{file}; licence: {benchmark.licence}", file=sys.stderr)
    try:
        return Path(hub.hf_hub_download(repository, file, repo_type="dataset", revision=commit))
    except Exception as error:  # its HTTP library's errors come through too, and that library has changed
        cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
        raise CorpusError(
            f"{name}: {file} cannot be downloaded from {repository} ({cause}){hub_advice(error)}; "
            f"to use a copy of your own, name the corpus {name}:PATH"
        ) from None


def local_files(name: str, benchmark: Benchmark, path: Path, language: str) -> dict[str, Path]:
    """Returns the file of each language that the user's copy, a file or a folder, may hold.

    `language` is that of a single file whose name and columns do not tell.
    """
    names = {code: PurePosixPath(file).name for code, file in benchmark.files.items()}
    if path.is_dir():
        found = {code: _find_in_folder(path, file) for code, file in benchmark.files.items()}
        if files := {code: file for code, file in found.items() if file}:
            return files
        raise CorpusError(
            f"{path}: holds none of the files of {name}: {', '.join(sorted({*names.values()}))}"
        )
    if not path.exists():
        raise CorpusError(f"{path}: no such file or folder")
    if len(names) == 1 or "language" in benchmark.columns:
        return dict.fromkeys(names, path)
    # A name such as eng.testa or en_dev.conll starts as that of the test file does.
    named = [code for code, file in names.items() if _first_word(file) == _first_word(path.name)]
    language = named[0] if named else language
    if language not in names:
        raise CorpusError(
            f"{path}: say which of {name}'s languages ({', '.join(names)}) this file holds, "
            "with --piiguard-lang or `language`"
        )
    return {language: path}


def _find_in_folder(folder: Path, file: str) -> Path | None:
    """Finds a file, perhaps gzipped, in a copy that has the repository's folders or none."""
    for name in (file, PurePosixPath(file).name):
        for place in (folder / name, folder / f"{name}.gz"):
            if place.is_file():
                return place
    return None


def _first_word(name: str) -> str:
    return re.split("[._-]", name.lower())[0]
