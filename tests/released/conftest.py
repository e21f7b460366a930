import shutil

import pytest

collect_ignore = ["project", "project-49158f8"]


@pytest.fixture
def copy_of(pytester, tmp_path, monkeypatch):
    """Copies a recorded project and makes the copy the working folder.

    It asks for pytester so that pytester, which also changes the working folder, does so first.
    """
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)

    def copy_of(recorded):
        copy = shutil.copytree(recorded, tmp_path / "copy")
        monkeypatch.chdir(copy)
        return copy

    return copy_of
