"""Whether probes are steady, and what replaying them costs: python benchmarks/replay.py DETECTOR [--seeds N]

It records the detector in English, then gates its probes under each hash seed. DETECTOR is what --piiguard
takes, or `sets`: a small detector whose patterns are joined from sets, so that each seed reorders them.
"""

import argparse
import tempfile
from pathlib import Path

from speed.processes import Project, pytest

SETS = r"""
import re
SITES, SEPARATORS = {"WAW", "BER", "NYC", "LON"}, {"-", "/", " "}
PATTERNS = {
    ("BADGE", rf"\b(?:{'|'.join(SITES)})(?:{'|'.join(SEPARATORS)})?\d{{5,7}}\b"),
    ("EMAIL", r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    ("PHONE", r"(?:\+\d{1,3} )?\d{3}[ -]\d{3}[ -]\d{3,4}"),
}
def detect(text):
    return [(*match.span(), label) for label, source in PATTERNS for match in re.finditer(source, text)]
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detector")
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    detector = "sets:detect" if options.detector == "sets" else options.detector
    gate = [f"--piiguard={detector}", "--piiguard-lang=en"]
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.write("sets.py", SETS)

        def cpu_seconds(seed, *flags):
            return project.run(pytest(*gate, *flags, variables=(("PYTHONHASHSEED", str(seed)),))).cpu

        runs = {
            "recording": ["--snapshot-update"],
            "gate without probes": ["--deselect=piiguard::probes"],
            "gate with probes": [],
        }
        for name, flags in runs.items():
            print(f"{name}: {cpu_seconds(0, *flags):.1f} CPU s", flush=True)
        (file,) = Path(folder).glob("piiguard-baseline/*/probes/pinned.txt")
        recorded = file.read_bytes()
        print(f"{len(recorded):,} bytes of probes")
        for seed in range(1, options.seeds + 1):
            # An update is red for a loss, and also writes if it takes a pattern for changed.
            cpu_seconds(seed, "piiguard::probes", "--snapshot-update")
            assert file.read_bytes() == recorded, f"the hash seed {seed} changed the file"
        print(f"green and unchanged under {options.seeds} hash seeds")


if __name__ == "__main__":
    main()
