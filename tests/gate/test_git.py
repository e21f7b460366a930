"""Baselines in a real git repository: branches that merge, and `piiguard diff`."""

import subprocess

import pytest

from pytest_piiguard.baseline.git import ignored

from ..report.support import printed
from ..support.project import document

VALUES = [f"8{number:010}" for number in range(12)]


def git(project, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=project.path, capture_output=True, text=True)


def commit(project, *arguments):
    project.record(*arguments)
    git(project, "add", "piiguard-baseline")
    git(project, "commit", "-m", "Record")


@pytest.fixture
def repository(project):
    project.corpus([document(f"d{at:02}", f"Id {one}.", (one, "PESEL")) for at, one in enumerate(VALUES)])
    project.masks(VALUES[-1])
    git(project, "init", "-b", "main")
    commit(project)
    return project


def merge_of_fixes(project, ours, theirs):
    git(project, "checkout", "-b", "theirs")
    project.masks(VALUES[-1], *theirs)
    commit(project)
    git(project, "checkout", "main")
    project.masks(VALUES[-1], *ours)
    commit(project)
    return git(project, "merge", "theirs").returncode


@pytest.mark.parametrize("theirs", [VALUES[8:9], VALUES[1:3]])
def test_a_plain_update_settles_a_merge_and_cannot_accept_a_leak(repository, theirs):
    assert merge_of_fixes(repository, VALUES[:1], theirs) == 1
    before = repository.baselines()
    for lost in (VALUES[0], theirs[0], VALUES[-1]):
        repository.masks(*{VALUES[-1], VALUES[0], *theirs} - {lost})
        result = repository.run("--snapshot-update")
        assert result.ret == 1
        result.stdout.fnmatch_lines(["*left visible*"])
        assert repository.baseline().read_bytes() == before[repository.baseline()]
    repository.masks(VALUES[-1], VALUES[0], *theirs)
    assert repository.run().ret == 1
    repository.record()
    assert f" masked={2 + len(theirs)} " in repository.baseline().read_text()


def test_diff_of_your_own_corpus_gives_places_and_reasons_but_no_value(repository, capsys):
    assert "No baseline has changed" in printed(capsys, "diff")
    repository.masks(VALUES[0])
    commit(repository, "--piiguard-accept", "--piiguard-reason=@team agreed")
    text = printed(capsys, "diff", "HEAD~")
    assert "mine.detect: 1 new leak accepted; 1 fix" in text
    assert "tickets::pl::PESEL, d11 3-14" in text
    assert VALUES[-1] not in text
    assert "accepted because: `@team` agreed" in printed(capsys, "diff", "HEAD~", "--markdown")
    assert repository.report()["provenance"]["commit"] == git(repository, "rev-parse", "HEAD").stdout.strip()


def test_diff_of_a_built_in_corpus_has_the_setting_the_tag_and_excerpts(project, capsys):
    git(project, "init")
    config = 'languages = ["pl"]\nentities = ["NIP"]\ndetectors.rules.bare = '
    project.config(config + "true", corpora=["core@1"])
    project.record("piiguard::core", detector="rules")
    git(project, "add", ".")
    git(project, "commit", "-m", "Record")
    project.config(config + "false", corpora=["core@1"])
    project.record("piiguard::core", "--piiguard-accept", detector="rules")
    text = printed(capsys, "diff")
    assert "what changed: bare true -> false" in text
    assert "52 of them have context=bare, in NIP" in text
    assert text.count("⟦") == 10


def test_a_bad_ref_a_missing_repository_and_a_missing_git(project, capsys, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(project.path.parent))
    assert "not a git repository" in printed(capsys, "diff", status=2)
    git(project, "init")
    commit(project)
    assert "'mian' is no commit of the repository" in printed(capsys, "diff", "mian", status=2)
    monkeypatch.setenv("PATH", "")
    assert "needs git" in printed(capsys, "diff", status=2)


def test_ignored_files_are_found_beside_submodules_links_and_odd_names(project):
    def write(name, text=""):
        (project.path / name).parent.mkdir(parents=True, exist_ok=True)
        (project.path / name).write_text(text)
        return project.path / name

    git(project, "init")
    write(".gitignore", "private*\n")
    write("helpers/.gitignore", "local.py\n")
    public = [write("app.py"), write("helpers/util.py"), write("../outside.py")]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(project, "-C", "helpers", *command)
    assert git(project, "add", "helpers").returncode == 0
    private = [
        write(name) for name in ("private.py", 'private "ż".py', "helpers/local.py", "private/names.py")
    ]
    git(project, "-C", "private", "init")
    (project.path / "link").symlink_to("private")
    private.append(project.path / "link/names.py")
    assert ignored(project.path, public + private) == set(private)
