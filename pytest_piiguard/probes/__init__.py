"""Makes probes: texts that show what the detector under test masks.

`discovery` finds the detector's regular expressions. For each one, `covering` looks for texts that need every
freedom of the pattern, and `several` and `neighbours` add texts that test the code around it. A detector with
no readable pattern is searched by `exploring`. `making` runs all of that within a budget of calls.

Probes are committed and printed. So `written` tells what stands in source code, which a probe may repeat,
from what the detector loaded. The package `loaded` deals with the latter.
"""
