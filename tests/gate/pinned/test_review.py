"""`piiguard diff` on an accepted loss of pinned text."""

from ...report.support import printed
from ..test_git import commit, git
from .support import ACCEPT, BADGE, detects


def test_diff_quotes_a_lost_probe_and_only_counts_a_lost_pin_of_private_text(project, capsys):
    project.config('languages = ["en"]', corpora=["unlabelled:app.log"], probes=True)
    (project.path / "app.log").write_text("badge ZQ731904\nbadge AB731904\n")
    detects(project, BADGE=BADGE)
    git(project, "init", "-b", "main")
    commit(project)
    detects(project, BADGE=BADGE.replace("Z", "Y"))
    report = project.report(*ACCEPT)
    lost = {item["corpus"]: item["pinned"] - item["kept"] for item in report["pinned"]}
    output = printed(capsys, "diff")
    assert f"{lost['probes'] + 1} new leaks accepted" in output
    assert "app::en::pinned, text 1 6-14" in output
    assert "⟦" in output
    assert "731904" not in output
