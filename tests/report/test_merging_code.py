"""`piiguard merge` joins only shards that ran the same code."""

import pytest

from ..gate.test_git import git
from ..support.project import PESELS, tickets
from .support import printed, saved

READS = "def detect(text): return [(13, 24, 'PESEL')] if text[13:24] in open('values.txt').read() else []\n"


def commit(project):
    git(project, "add", ".")
    git(project, "commit", "-m", "Change")


@pytest.fixture
def sharded(project):
    """Only the Polish shard sees the first PESEL, so the German one stays green when that is lost."""
    project.corpus(
        [*tickets(), *({**row, "id": f"de{row['id']}", "language": "de"} for row in tickets()[1:])]
    )
    project.detector(READS)
    (project.path / "values.txt").write_text(" ".join(PESELS))
    project.record()
    return project


def shards_around(project, change):
    saved(project, "pl", "--piiguard-lang=pl")
    change()
    saved(project, "de", "--piiguard-lang=de")


@pytest.mark.parametrize(
    ("is_committed", "message"), [(True, "different commits"), (False, "different uncommitted changes")]
)
def test_a_green_shard_of_earlier_code_is_refused(sharded, capsys, is_committed, message):
    def lose_a_value():
        (sharded.path / "values.txt").write_text(" ".join(PESELS[1:]))
        if is_committed:
            commit(sharded)

    git(sharded, "init")
    commit(sharded)
    shards_around(sharded, lose_a_value)
    assert f"pl.json and de.json are of {message}" in printed(capsys, "merge", "pl.json", "de.json", status=2)


def test_without_a_repository_the_source_code_tells(sharded, capsys):
    shards_around(sharded, lambda: sharded.detector(READS.replace(".read()", ".read()[11:]")))
    assert "different source code" in printed(capsys, "merge", "pl.json", "de.json", status=2)


def test_shards_that_differ_only_in_their_baselines_are_joined(sharded, capsys):
    git(sharded, "init")
    commit(sharded)
    shards_around(sharded, lambda: sharded.baseline().write_bytes(sharded.baseline().read_bytes() + b"\n"))
    assert "passed" in printed(capsys, "merge", "pl.json", "de.json")
