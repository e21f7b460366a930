"""Users' files, from the command line to the verdict."""

from pathlib import Path

from .support import save, values

NOTES = "Call [Nora Whitfield](PERSON) about order [40017723519](!order)\nAsk [Omar](PERSON) first\n"
MANY = " ".join(f"[thing{number}](nam_pro_{number})" for number in range(12)) + " [Nora](nam_liv_person)\n"


def run(project, text, *arguments):
    save(project.path / "notes.txt", text)
    return project.run("--piiguard-corpus=notes.txt", "--piiguard-lang=en", *arguments)


def test_an_incident_becomes_a_test(project):
    project.masks("Nora Whitfield", label="PERSON")
    assert run(project, NOTES, "--snapshot-update").ret == 0
    assert run(project, "Nothing here\n" + "".join(reversed(NOTES.splitlines(True)))).ret == 0
    grown = "Write to [Lena Ortiz](PERSON)\n" + NOTES
    result = run(project, grown)
    result.stdout.fnmatch_lines(["not yet recorded: 1 leak in new or edited documents", "*notes.txt:1*"])
    assert "Lena" not in result.stdout.str()
    assert run(project, grown, "--snapshot-update").ret == 0
    assert not any(b"Lena" in data or b"Omar" in data for data in project.baselines().values())
    project.masks("Nora", label="PERSON")
    result = run(project, grown + "And [Ida](PERSON) too\n", "--snapshot-update")
    result.assert_outcomes(failed=1, passed=1)
    result.stdout.fnmatch_lines(["1 value newly leaks*"])


def test_many_unmapped_labels_take_one_row_and_one_hint_until_one_is_red(project):
    project.masks("Nora", "thing3", label="PERSON")
    result = run(project, MANY, "--snapshot-update")
    result.assert_outcomes(passed=14)
    result.stdout.fnmatch_lines(["  PERSON *", "  12 labels in no table: recall 0.08 1/12 together*"])
    assert result.stdout.str().count("at zero") == 1
    run(project, MANY, "-v").stdout.fnmatch_lines(["  NAM_PRO_11 *0/1*"])
    project.masks("Nora", label="PERSON")
    run(project, MANY).stdout.fnmatch_lines(["  NAM_PRO_3 *FAILED", "*", "  11 labels in no table*"])


def test_the_entity_of_a_corpus_table_is_not_called_unmapped(project):
    config = '[[tool.piiguard.corpora]]\npath = "notes.txt"\nlabels = { "*" = "OTHER" }\n'
    save(project.path / "pyproject.toml", config)
    project.masks("Nora", label="PERSON")
    result = run(project, MANY, "--snapshot-update")
    result.assert_outcomes(passed=3)
    assert "in no table" not in result.stdout.str()


def test_a_pattern_takes_only_labels_that_no_table_names(tmp_path):
    path = save(
        tmp_path / "c.txt", "[a](nam_liv_person) [b](nam_loc_x) [c](nam_loc_y) [d](nam_org) [e](EMAIL)"
    )
    labels = {"*": "ignore", "nam_loc*": "PLACE", "nam_loc_y": "ADDRESS"}
    assert values(path, labels=labels) == [
        [("a", "PERSON"), ("b", "PLACE"), ("c", "ADDRESS"), ("e", "EMAIL")]
    ]


def test_the_manuals_inline_example(tmp_path):
    page = (Path(__file__).parents[3] / "docs/reference/own-data.md").read_text(encoding="utf-8")
    path = save(tmp_path / "c.txt", page.split("```text\n")[1].split("```")[0])
    assert values(path) == [[("Nora Whitfield", "PERSON")], [("4111 1111 1111 1111", "CREDIT_CARD")]]
