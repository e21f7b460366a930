"""Gates releases of real libraries that had a leak, against the release that mended it.

Each file in `open/` and `held/` describes one pair of releases. It has the glue that makes a guard of the
library, and a witness: an input that leaks on the broken release alone. The pairs in `held/` were not read
while the corpus `fields` and the probes of names were made. `pairs` runs one pair, and `__main__` all.
"""
