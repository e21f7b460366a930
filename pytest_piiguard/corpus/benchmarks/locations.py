"""Finds a benchmark's files: on the Hugging Face Hub, or in the user's copy."""

import re
import sys
from pathlib import Path, PurePosixPath

from ...errors import CorpusError, hub_advice, install_command
from .benchmark import Benchmark


def download(name: str, benchmark: Benchmark, file: str, revision: str) -> Path:
    """From huggingface_hub's cache, where the file is already there."""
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
    """For each language that the copy may hold, its file. `language` is that of a file that names none."""
    names = {code: PurePosixPath(file).name for code, file in benchmark.files.items()}
    if path.is_dir():
        found = {code: _within(path, file) for code, file in benchmark.files.items()}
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


def _within(folder: Path, file: str) -> Path | None:
    """Laid out as in the repository, or all in one folder."""
    for name in (file, PurePosixPath(file).name):
        for place in (folder / name, folder / f"{name}.gz"):
            if place.is_file():
                return place
    return None


def _first_word(name: str) -> str:
    return re.split("[._-]", name.lower())[0]
