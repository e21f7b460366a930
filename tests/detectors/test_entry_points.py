"""Detectors that other packages register."""

import pytest

from ..support.project import PESELS

MODULE = f"""
def create(count=4):
    return lambda text: [(13, 24, "PESEL")] * (text[13:24] in {PESELS!r}[:count])
"""


def install(folder, package, source, entry, version="1.0"):
    """As pip leaves a package: its module and its .dist-info."""
    (folder / f"{package}.py").write_text(source)
    (info := folder / f"{package}.dist-info").mkdir(exist_ok=True)
    (info / "METADATA").write_text(f"Name: {package}\nVersion: {version}\n")
    (info / "entry_points.txt").write_text(f"[piiguard.detectors]\n{entry}\n")


@pytest.fixture
def site(tmp_path, monkeypatch):
    install(tmp_path, "acme_pii", MODULE, "acme = acme_pii:create")
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


def test_it_is_gated_under_its_name_with_its_options_and_its_package_version(project, site):
    project.record(detector="acme")
    assert (project.path / "piiguard-baseline/acme/tickets/pl.txt").is_file()
    install(site, "acme_pii", MODULE, "acme = acme_pii:create", version="2.0")
    project.config("detectors.acme.count = 3")
    project.run(detector="acme").stdout.fnmatch_lines(["*1 value newly leaks*", "*acme_pii 1.0 -> 2.0*"])


def test_a_named_table_can_have_it_as_its_kind(project, site):
    project.config('detectors.prod = { kind = "acme", count = 2 }')
    assert project.report(detector="prod")["cells"][0]["masked"] == 2


def test_a_wrong_option_or_name_is_an_error(project, site):
    project.config("detectors.acme.cont = 3")
    project.run(detector="acme").stdout.fnmatch_lines(
        ["*pyproject.toml:3: *unexpected keyword argument 'cont'*"]
    )
    project.run(detector="acmee").stderr.fnmatch_lines(["*did you mean 'acme'?*"])


def test_two_packages_cannot_share_a_name(project, site):
    install(site, "rival", MODULE, "acme = rival:create")
    project.run(detector="acme").stdout.fnmatch_lines(["*acme_pii and rival each register 'acme'*"])


def test_a_package_cannot_replace_a_built_in_detector(project, site):
    install(site, "rival", "create = lambda: lambda text: []", "rules = rival:create")
    assert project.report(detector="rules")["cells"][0]["masked"] == 4
