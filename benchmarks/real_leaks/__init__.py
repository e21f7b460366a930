"""Gates releases of real libraries that had a leak, against the release that mended it.

Each file in `open/` and `held/` describes one pair of releases. It has the glue that makes a guard of the
library, and a witness: an input that leaks on the broken release alone. The pairs in `held/` were read only
after their first run, so a further blind figure takes new pairs. `pairs` runs one pair, and `__main__` all.
"""
