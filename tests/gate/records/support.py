"""A small file of customers, and the config that gates it."""

CUSTOMERS = [
    {
        "ssn": "536-22-8741",
        "contact": {"email": "okonkwo@quillfeather.org"},
        "plan": "gold",
        "note": "calls on 4155550187",
    },
    {
        "ssn": "402-17-9935",
        "contact": {"email": "wronska@larkspur.net"},
        "plan": "free",
        "note": "likes zugzwang",
    },
]
VALUES = ["536-22-8741", "402-17-9935", "okonkwo", "quillfeather", "wronska", "4155550187", "zugzwang"]
LABELS = 'protect = { ssn = "US_SSN", "contact.email" = "EMAIL" }\nkeep = ["plan"]'


def save(project, records):
    project.corpus(records, "customers.jsonl")


def configure(project, table="", takes="json", name="customers.jsonl", frames="pandas", settings=""):
    (project.path / "pyproject.toml").write_text(
        f"[tool.piiguard]\nprobes = false\n{settings}\n"
        f'[tool.piiguard.detectors."mine:detect"]\ntakes = "{takes}"\nframes = "{frames}"\n'
        f'[[tool.piiguard.corpora]]\npath = "records:{name}"\nlanguage = "en"\n{table}\n'
    )
