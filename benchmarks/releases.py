"""Gates each Presidio release against the one before it: python benchmarks/releases.py [--lang pl,en,es]

It installs each release into a folder of its own, and keeps each run's output beside it.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

RELEASES = [f"2.2.{number}" for number in range(355, 367)]


def gate(release, languages, folder, *flags):
    target = folder / release
    install = [
        "install",
        "--quiet",
        "--no-deps",
        "--upgrade",
        "--target",
        target,
        f"presidio-analyzer=={release}",
    ]
    if subprocess.run([sys.executable, "-m", "pip", *install], capture_output=True).returncode:
        return None
    path = os.pathsep.join(filter(None, [str(target), os.environ.get("PYTHONPATH")]))
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--piiguard=presidio",
        "piiguard",
        f"--piiguard-lang={languages}",
    ]
    with (folder / f"{release}.log").open("w") as log:
        subprocess.run(
            [*command, f"--piiguard-report={release}.json", *flags],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": path},
            stdout=log,
            stderr=log,
        )
    return json.loads((folder / f"{release}.json").read_text(encoding="utf-8"))


def changed(items, kind):
    counts = {
        f"{one['corpus']}::{one['language']}::{one['entity']}": len(one["baseline"][kind]) for one in items
    }
    most = sorted((name for name in counts if counts[name]), key=counts.get, reverse=True)
    return f"{sum(counts.values())}" + "".join(f", `{name}` {counts[name]}" for name in most[:3])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lang", default="pl,en,es")
    parser.add_argument("--folder", type=Path, default=Path("build/releases"), help="must not exist yet")
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True)
    (folder / "pyproject.toml").write_text(
        '[tool.piiguard]\ncorpora = ["core@1", "stress@1"]\n[tool.pytest.ini_options]\n'
    )
    print(
        "| Release | New leaks | Leaks fixed | New false alarms | False alarms fixed | Errors |\n"
        + "|---" * 6
        + "|"
    )
    for release in RELEASES:
        # Accepting makes this release the next one's baseline; the report still lists what got worse.
        report = gate(release, options.lang, folder, "--snapshot-update", "--piiguard-accept")
        if report is None:
            print(f"| {release} | cannot be installed |", flush=True)
            continue
        row = [
            changed(report[part], kind) for part in ("cells", "false_alarms") for kind in ("worse", "better")
        ]
        print(f"| {release} |", " | ".join(row), f"| {len(report['unscored'])} |", flush=True)


if __name__ == "__main__":
    main()
