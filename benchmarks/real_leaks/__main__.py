"""Prints the table of real leaks: python -m benchmarks.real_leaks [open] [held]"""

import argparse
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .pairs import HERE, Pair

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=["open", "held"])
parser.add_argument("--only", default="*", help="a pattern for the names of the pairs' files")
parser.add_argument("--folder", type=Path, default=Path("build/real-leaks"), help="keeps releases and logs")
options = parser.parse_args()
folder = options.folder.resolve()


def outcome_of(path):
    shutil.rmtree(folder / path.stem, ignore_errors=True)
    return Pair.read(path).gate(folder / path.stem, folder / "releases")


for part in options.parts:
    paths, red = sorted((HERE / part).glob(f"{options.only}.toml")), 0
    pairs = list(map(Pair.read, paths))
    for pair in pairs:  # one at a time, since two pairs may share a release
        for version in (pair.broken, pair.fixed):
            pair.install(version, folder / "releases")
    print("| Library | Broken, fixed | The leak | Gate | New leaks |\n|---|---|---|---|---|")
    with ThreadPoolExecutor(2) as threads:
        for pair, (verdict, leaks) in zip(pairs, threads.map(outcome_of, paths), strict=True):
            library = f"[{pair.package}]({pair.source})" if "://" in pair.source else pair.package
            library += " (npm)" * (pair.registry == "npm")
            counts = ", ".join(f"`{corpus}` {count}" for corpus, count in leaks.items())
            print(
                f"| {library} | {pair.broken}, {pair.fixed} | {pair.leak} | {verdict} | {counts} |",
                flush=True,
            )
            red += verdict == "red"
    print(f"\n{part}: {red} of {len(pairs)} are red\n")
