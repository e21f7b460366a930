"""A user's project in a temporary folder, with a tiny corpus and a detector whose answers a test dictates."""

import json
from pathlib import Path

import pytest

from pytest_piiguard.baseline.folder import file_of_item, open_baseline
from pytest_piiguard.model import ItemKey

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data folder is absent")

PESELS = ["85031412347", "44051401359", "02070803628", "92071314764"]
ORDER = "40017723519"
ITEM = "piiguard::tickets::pl::PESEL"
ALARMS = "piiguard::tickets::pl::false_alarms"


def document(id, text, *values, negatives=(), language="pl"):
    """A row of the native format. A value is (text, entity) or (text, entity, tags)."""

    def mark(value, field, name, tags=None):
        start = text.index(value)
        return {"start": start, "end": start + len(value), field: name, **({"tags": tags} if tags else {})}

    return {
        **({"id": id} if id else {}),
        "language": language,
        "text": text,
        "spans": [mark(value, "entity", *rest) for value, *rest in values],
        "negatives": [mark(value, "kind", kind) for value, kind in negatives],
    }


def tickets():
    return [
        document(
            f"t{number}",
            f"Mój PESEL to {pesel}, a sprawa dotyczy reklamacji, zamówienie {ORDER}.",
            (pesel, "PESEL", {"parity": "odd" if number % 2 else "even"}),
            negatives=[(ORDER, "order_number")],
        )
        for number, pesel in enumerate(PESELS)
    ]


class Project:
    """Runs `pytest --piiguard=mine:detect` on tickets.jsonl. The detector starts out masking every PESEL."""

    def __init__(self, pytester):
        self.pytester, self.path = pytester, pytester.path
        self.corpus(tickets())
        self.config("")
        self.masks(*PESELS)

    def corpus(self, rows, name="tickets.jsonl"):
        lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows]
        (self.path / name).write_text("".join(lines), encoding="utf-8")

    def config(self, text, corpora=("tickets.jsonl",), probes=False):
        """Probes are off unless a test is about them, so that a first recording has only the corpora's items."""
        table = f"[tool.piiguard]\ncorpora = {json.dumps(corpora)}\n{text}\n"
        if not probes and "baseline = false" not in text:
            keys, bracket, tables = table.partition("\n[")
            table = f"{keys}\nprobes = false\n{bracket.strip()}{tables}"
        (self.path / "pyproject.toml").write_text(table, encoding="utf-8")

    def detector(self, source):
        (self.path / "mine.py").write_text(source, encoding="utf-8")

    def masks(self, *strings, label="PESEL"):
        self.detector(
            "import re\n"
            "def detect(text):\n"
            f"    return [(*m.span(), {label!r}) for s in {strings!r} for m in re.finditer(re.escape(s), text)]\n"
        )

    def run(self, *arguments, detector="mine:detect", subprocess=False):
        run = self.pytester.runpytest_subprocess if subprocess else self.pytester.runpytest_inprocess
        return run(f"--piiguard={detector}", *arguments)

    def record(self, *arguments, **options):
        result = self.run("--snapshot-update", *arguments, **options)
        assert result.ret == 0, result.stdout.str() + result.stderr.str()
        return result

    def report(self, *arguments, **options):
        self.run("--piiguard-report=report.json", *arguments, **options)
        return json.loads((self.path / "report.json").read_text())

    def baseline(self):
        """Gives the file that holds the items of the tickets."""
        return self.path / "piiguard-baseline" / "mine.detect" / "tickets" / "pl.txt"

    def recorded(self, entity="PESEL"):
        """Gives the record of one item of the tickets, in whichever format it is stored."""
        return open_baseline(self.baseline().parents[1]).read(ItemKey("tickets", "pl", entity))

    def stored(self, entity="PESEL", corpus="tickets", language="pl", detector="mine.detect"):
        """Gives the lines of one item's record, or "" if it has none."""
        key = ItemKey(corpus, language, entity)
        baseline = open_baseline(self.path / "piiguard-baseline" / detector)
        (paragraphs,) = baseline.contents(file_of_item(key)).of(key)
        return "".join(f"{line}\n" for paragraph in paragraphs or () for line in paragraph)

    def baselines(self):
        files = (self.path / "piiguard-baseline").rglob("*")
        return {path: path.read_bytes() for path in files if path.is_file()}
