"""Asks git for a run's commit and changes, ignored files, earlier baselines and the sides of a merge."""

import os
import subprocess
import tarfile
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from ..errors import ConfigError


def commit_of(folder: Path) -> str | None:
    """Names the commit, with "+changes" if tracked files differ from it. It gives None if there is none."""
    try:
        commit = _git(folder, "rev-parse", "HEAD").decode().strip()
        changes = _git(folder, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
    except ConfigError:
        return None
    return f"{commit}+changes" if changes else commit


def changes_in(folder: Path, apart_from: Sequence[Path]) -> bytes | None:
    """Gives the difference of the tracked files from the commit. It gives None outside a repository."""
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


def ignored(project: Path, files: Sequence[Path]) -> set[Path]:
    """Picks out the files that are ignored by the project's repository, or by a submodule that holds them.

    Each folder is asked about by itself, because git refuses a whole question over one path that is not its
    own.
    """
    by_folder: dict[Path, list[bytes]] = {}
    for file in files:
        by_folder.setdefault(file.resolve().parent, []).append(os.fsencode(file.resolve()))
    found: set[bytes] = set()
    for folder, paths in by_folder.items():
        for asked_in in {project.resolve(), folder}:
            with suppress(ConfigError):  # git also fails when it ignores none of them
                answer = _git(asked_in, "check-ignore", "-z", "--stdin", given=b"\0".join(paths))
                found.update(answer.split(b"\0"))
    return {file for file in files if os.fsencode(file.resolve()) in found}


def files_at(ref: str, project: Path, folder: Path) -> dict[str, bytes]:
    """Reads the files under `folder` in a commit of the repository that holds `project`."""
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


def unmerged_versions(path: Path) -> tuple[str, str, str] | None:
    """Gives ours, theirs and the base of a file in conflict.

    The base is empty if both sides added the file.
    """

    def version(stage: int) -> str | None:
        try:
            return _git(path.parent, "cat-file", "blob", f":{stage}:./{path.name}").decode(errors="replace")
        except ConfigError:
            return None

    ours, theirs = version(2), version(3)
    return None if ours is None or theirs is None else (ours, theirs, version(1) or "")


def _top_of(folder: Path) -> Path:
    return Path(_git(folder, "rev-parse", "--show-toplevel").decode().strip())


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, input=given, capture_output=True, check=False)
    except OSError:
        raise ConfigError("this needs git, which is not on PATH") from None
    if done.returncode:
        raise ConfigError(f"git failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
