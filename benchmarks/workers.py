"""Two workers beside one, with Presidio on four languages: python benchmarks/workers.py [pl,en,es,de]"""

import subprocess
import sys
import tempfile
from time import perf_counter

if __name__ == "__main__":
    languages = sys.argv[1] if len(sys.argv) > 1 else "pl,en,es,de"
    gate = [sys.executable, "-m", "pytest", "--piiguard=presidio", f"--piiguard-lang={languages}"]
    gate += ["--piiguard-corpus=core", "--piiguard-corpus=stress"]
    seconds = {}
    for workers in (1, 2):
        with tempfile.TemporaryDirectory() as folder:
            started = perf_counter()
            subprocess.run(
                [*gate, f"-n{workers}", "--snapshot-update"], cwd=folder, check=True, capture_output=True
            )
            seconds[workers] = perf_counter() - started
    print(
        f"one worker {seconds[1]:.0f} s, two {seconds[2]:.0f} s: {seconds[1] / seconds[2]:.2f} times faster"
    )
