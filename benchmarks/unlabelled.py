"""What `unlabelled:` adds to a detector's own time and memory: python benchmarks/unlabelled.py [--lines N]

The log is made up: two lines in five hold an e-mail address, an IP address or both. The detector is two
regular expressions. "Alone" is a script that reads the log, calls the detector on each line and keeps
nothing. In the red run the detector has lost the part of an address before a dot.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

DETECTOR = r"""
import os, re
EMAIL = re.compile(r"\w+@[\w.]+" if os.environ.get("BROKEN") else r"[\w.]+@[\w.]+")
IP = re.compile(r"\b\d+(?:\.\d+){3}\b")
def detect(text):
    emails = [(*match.span(), "EMAIL") for match in EMAIL.finditer(text)]
    return emails + [(*match.span(), "IP_ADDRESS") for match in IP.finditer(text)]
"""
ALONE = "import masks\nfor line in open('app.log'): masks.detect(line)"
GATE = ["-mpytest", "--piiguard=masks:detect", "--piiguard-corpus=unlabelled:app.log", "--piiguard-lang=en"]


def log_line(draw, number):
    def word():
        return "".join(draw.choices("abcdefghiklmnoprstu", k=draw.randint(3, 9)))

    start = f"2026-03-14T09:{number // 60 % 60:02}:{number % 60:02}Z INFO request={number}"
    address = ".".join(str(draw.randrange(256)) for _ in range(4))
    match number % 5:
        case 0:
            return f"{start} login by {word()}.{word()}@{word()}.org from {address}"
        case 1:
            return f"{start} mail to {word()}@{word()}.com was queued as job {draw.randrange(10**5)}"
    return f"{start} GET /{word()}/{word()} answered 200 in {draw.randrange(2000)} ms"


def cost(folder, arguments, status=0, **environment):
    """CPU seconds and peak megabytes of the whole process."""
    with tempfile.TemporaryFile("w+") as output:
        command, env = [sys.executable, *arguments], os.environ | environment
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, env=env)
        _, ended, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(ended) != status:
            output.seek(0)
            sys.exit(output.read())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(count):
    draw = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "app.log")
        Path(folder, "masks.py").write_text(DETECTOR)
        with log.open("w") as file:
            file.writelines(log_line(draw, number) + "\n" for number in range(count))
        return {
            "the detector alone": cost(folder, ["-c", ALONE]),
            "recording": cost(folder, [*GATE, "--snapshot-update"]),
            "green gate": cost(folder, GATE),
            "red gate, a loss in every fifth line": cost(folder, GATE, status=1, BROKEN="1"),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[100_000, 1_000_000])
    print("| Lines | Run | CPU seconds | Peak MB |\n|--:|---|--:|--:|")
    for count in parser.parse_args().lines:
        for name, (seconds, megabytes) in measure(count).items():
            print(f"| {count:,} | {name} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
