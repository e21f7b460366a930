"""Runs the gate as a user would, once for each detector and part of the data."""

import json
import subprocess
import sys
from pathlib import Path

from pytest_piiguard.corpus.store import manifest_of

DETECTORS = {
    "regex": 'kind = "regex"',
    "rules": 'kind = "rules"',
    "rules-bare": 'kind = "rules"\nbare = true',
    "presidio-en": 'kind = "presidio-en"',
    # spaCy publishes a Ukrainian model, but conda-forge has none.
    "presidio": 'kind = "presidio"\nmodels.uk = "blank"',
    "pii-presidio": 'kind = "pii-presidio"',
    "presidio-checksums": 'kind = "presidio"\nchecksums = true',
    "opf": 'kind = "opf"',
    "gliner": 'kind = "gliner"',
    "xlm-r": 'kind = "hf:Davlan/xlm-roberta-large-ner-hrl"',
}
POLISH_ONLY = ("rules-bare", "pii-presidio", "presidio-checksums")

# Name, language, and path in the folder of public data.
PUBLIC = [
    ("pl-pii-bench", "pl", "pl-pii-bench/core"),
    ("pl-pii-bench-identifiers", "pl", "pl-pii-bench/identifiers"),
    ("pl-pii-bench-negative", "pl", "pl-pii-bench/negative"),
    ("kpwr", "pl", "kpwr/kpwr-ner-n82-test.iob"),
    ("uner-en", "en", "uner/English-EWT/en_ewt-ud-test.iob2"),
    ("uner-de", "de", "uner/German-PUD/de_pud-ud-test.iob2"),
    ("uner-da", "da", "uner/Danish-DDT/da_ddt-ud-test.iob2"),
    ("uner-zh", "zh", "uner/Chinese-PUD/zh_pud-ud-test.iob2"),
    ("multiconer-en", "en", "multiconer2/en-dev.conll"),
    ("multiconer-hi", "hi", "multiconer2/hi-dev.conll"),
    ("multiconer-bn", "bn", "multiconer2/clean-bn-dev.conll"),
    ("multiconer-fa", "fa", "multiconer2/clean-fa-dev.conll"),
    ("presidio-research", "en", "presidio-research/synth_dataset_v2.json"),
]


def parts(detector, data):
    """For each part, its `corpora` and `languages`. The speed column is that of "polish"."""
    polish_only = detector in POLISH_ONLY
    others = [code for code in manifest_of("core@1")["languages"] if code != "pl"]
    found = {"polish": (['"core@1"', '"pl-public@1"'], ["pl"])}
    if data.is_dir():
        public = [row for row in PUBLIC if row[1] == "pl" or not polish_only]
        found["public"] = ([_table(*row, data) for row in public], sorted({row[1] for row in public}))
    if not polish_only:
        found |= {"core": (['"core@1"'], others), "stress": (['"stress@1"'], [*others, "pl"])}
    return found


def _table(name, language, path, data):
    path = "multiconer:" * name.startswith("multiconer") + str(data / path)
    return f'{{ name = "{name}", language = "{language}", path = {json.dumps(path)} }}'


def run(detector, part, corpora, languages, folder: Path):
    """True if the report is there now. One from an earlier run is kept; a failed run leaves only its log."""
    report = folder / f"{detector}.{part}.json"
    if not report.exists():
        config, unfinished = report.with_suffix(".toml"), folder / f"unfinished.{report.name}"
        config.write_text(
            f"[tool.piiguard]\nbaseline = false\ncorpora = [{', '.join(corpora)}]\n"
            f"languages = {json.dumps(languages)}\n"
            f"[tool.piiguard.detectors.{detector}]\n{DETECTORS[detector]}\n"
        )
        flags = [f"--piiguard={detector}", f"--piiguard-config={config}", f"--piiguard-report={unfinished}"]
        with report.with_suffix(".log").open("w") as log:
            command = [sys.executable, "-m", "pytest", "piiguard", *flags]
            if subprocess.run(command, cwd=folder, stdout=log, stderr=log).returncode == 0:
                unfinished.rename(report)
    return report.exists()
