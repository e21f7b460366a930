"""The little that is asked of git: a run's commit and changes, ignored files, and earlier baselines."""

import subprocess
import tarfile
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from ..errors import ConfigError


def commit_of(folder: Path) -> str | None:
    """With "+changes" if tracked files differ from it. None without git, a repository or a commit."""
    try:
        commit = _git(folder, "rev-parse", "HEAD").decode().strip()
        changes = _git(folder, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
    except ConfigError:
        return None
    return f"{commit}+changes" if changes else commit


def changes_in(folder: Path, apart_from: Sequence[Path]) -> bytes | None:
    """Gives the difference of the tracked files from the commit. None outside a repository."""
    try:
        top = _top_of(folder)
        left_out = [
            f":(exclude,literal){one.resolve()}" for one in apart_from if one.resolve().is_relative_to(top)
        ]
        return _git(
            top, "--no-optional-locks", "diff-index", "--patch", "--full-index", "HEAD", "--", ".", *left_out
        )
    except ConfigError:
        return None


def ignored(folder: Path, files: Sequence[Path]) -> set[Path]:
    """Picks out the files that the repository around `folder` ignores. Without one, there are none."""
    try:
        top = _top_of(folder)
        inside = [str(file) for file in files if file.resolve().is_relative_to(top)]
        found = _git(folder, "-c", "core.quotePath=false", "check-ignore", "--", *inside) if inside else b""
    except ConfigError:  # git also fails when it ignores none of them
        return set()
    return set(map(Path, found.decode(errors="replace").splitlines()))


def files_at(ref: str, project: Path, folder: Path) -> dict[str, bytes]:
    """The files under `folder` in a commit of the repository that holds `project`, by their paths in it."""
    top = _top_of(project)
    try:
        commit = _git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    except ConfigError:
        raise ConfigError(f"{ref!r} is no commit of the repository at {top}; in CI, fetch it first") from None
    if not folder.resolve().is_relative_to(top):
        raise ConfigError(f"{folder} lies outside the repository at {top}")
    path = folder.resolve().relative_to(top).as_posix()
    if not _git(top, "--literal-pathspecs", "ls-tree", commit, "--", path):
        return {}
    files = {}
    with tarfile.open(fileobj=BytesIO(_git(top, "archive", f"{commit}:{path}"))) as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                files[member.name] = file.read()
    return files


def _top_of(folder: Path) -> Path:
    return Path(_git(folder, "rev-parse", "--show-toplevel").decode().strip())


def _git(folder: Path, *arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError:
        raise ConfigError("this needs git, which is not on PATH") from None
    if done.returncode:
        raise ConfigError(f"git failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
