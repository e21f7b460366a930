"""Makes and writes the frozen corpora, for `scripts/freeze.py`. None of this is in the wheel.

A baseline is only worth keeping if its documents stay the same. So each version of a built-in corpus is
generated once, stored in `corpora/NAME@NUMBER/`, and never changed. That is called *freezing* it.

1. The documents are made. `pytest_piiguard.corpus.generate` makes those of `core`, `stress` and `world`. The
   corpora that no user generates are made here: `people` writes `roundtrip@1`, `conversations` writes what
   `roundtrip@2` adds, and `cited` writes `pl-public`.
2. `files` writes the version's folder, with a file for each language and split, and a manifest.
3. `cover` chooses the version's *quick part*, the tenth of its text that `--piiguard-quick` runs.

`pytest_piiguard.corpus.store` reads what is written here.
"""
