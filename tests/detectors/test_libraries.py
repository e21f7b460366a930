"""The baseline names the libraries that the user's detector imports."""

from importlib import metadata

from ..support.project import PESELS


def install(folder, version, values):
    """A library that is installed under another name than it is imported by."""
    (folder / "acme_pii.py").write_text(f"VALUES = {values!r}")
    (info := folder / "acme_scrubber-1.dist-info").mkdir(exist_ok=True)
    (info / "METADATA").write_text(f"Name: Acme_Scrubber\nVersion: {version}\n")
    (info / "top_level.txt").write_text("acme_pii\n")


def test_a_red_run_names_the_upgrade_of_a_library_behind_the_projects_own_modules(
    project, tmp_path, monkeypatch
):
    install(tmp_path, "1.0", PESELS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    (project.path / "app").mkdir()
    (project.path / "app/__init__.py").write_text("import json, jinja2\nfrom . import scrub")
    (project.path / "app/scrub.py").write_text(
        "def values():\n    import acme_pii\n    return acme_pii.VALUES"
    )
    project.detector(
        "import app\n"
        "def detect(text):\n"
        "    return [(text.find(one), text.find(one) + 11, 'PESEL') for one in app.scrub.values() if one in text]"
    )
    project.record(subprocess=True)
    recorded = project.baseline().read_text()
    assert f"with jinja2 = {metadata.version('jinja2')}" in recorded
    assert "with json" not in recorded
    install(tmp_path, "2.0", PESELS[1:])
    project.run(subprocess=True).stdout.fnmatch_lines(["*acme-scrubber 1.0 -> 2.0*"])


def test_a_library_that_is_named_as_the_detector_is_recorded(project):
    project.record("--piiguard-accept", detector="markupsafe:soft_str")
    (baseline,) = project.path.glob("piiguard-baseline/*/tickets/pl.txt")
    assert f"with markupsafe = {metadata.version('markupsafe')}" in baseline.read_text()
