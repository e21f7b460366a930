"""Fills a folder with what `scripts/gpu` needs on a machine with no network: scripts/gpu --pack

That machine has torch, transformers and numpy. The folder gets wheels of the rest, for Linux and each current
Python, and Privacy Filter's config and tokenizer. The weights are too large, so random ones stand in there.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path
from urllib.request import urlretrieve

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PROCESSORS = ("x86_64", "aarch64")
MODEL = "openai/privacy-filter"
MODEL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
MOST_BYTES = 50_000_000


def download_wheels(folder):
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))
    wanted = [one for one in project["project"]["dependencies"] if not one.startswith("numpy")]
    wanted += [*project["build-system"]["requires"], "editables", "hypothesis", "pip"]
    for python in PYTHONS:
        for processor in PROCESSORS:
            platforms = [f"--platform={one}_{processor}" for one in ("manylinux2014", "manylinux_2_28")]
            target = ["--only-binary=:all:", f"--python-version={python}", *platforms]
            command = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
            subprocess.run([*command, f"--dest={folder}", *target, *wanted], check=True)


def download_model_files(archive):
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            for name in MODEL_FILES:
                urlretrieve(f"{hub}/{MODEL}/resolve/main/{name}", Path(scratch, name))
        except OSError as error:
            print(f"{MODEL} was not reached ({error}), so the benchmarks will train a small tokenizer")
            return
        with tarfile.open(archive, "w:xz", preset=2) as packed:
            for name in MODEL_FILES:
                packed.add(Path(scratch, name), name)


def main():
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob("*.whl"):
        earlier.unlink()
    download_wheels(folder)
    if not os.environ.get("HF_HUB_OFFLINE"):
        download_model_files(folder / "model.tar.xz")
    size = sum(file.stat().st_size for file in folder.iterdir())
    print(f"{folder} holds {size / 1e6:.0f} MB")
    if size > MOST_BYTES:
        sys.exit(f"scripts/gpu: that is over the limit of {MOST_BYTES / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
