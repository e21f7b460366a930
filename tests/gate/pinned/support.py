"""A detector whose patterns a test dictates."""

EMAIL = r"[a-z.]+@[a-z]+\.[a-z]+"
BADGE = r"\b[A-Z]{2}\d{6}\b"
ACCEPT = ("--snapshot-update", "--piiguard-accept")


def detects(project, more="", **patterns):
    project.detector(
        f"import re\n{more}\n"
        f"PATTERNS = {{label: re.compile(source) for label, source in {patterns!r}.items()}}\n"
        "def detect(text):\n"
        "    return [(*m.span(), label) for label, one in PATTERNS.items() for m in one.finditer(text)]\n"
    )


def only_probes(project):
    project.config('languages = ["en"]', corpora=["probes"], probes=True)
