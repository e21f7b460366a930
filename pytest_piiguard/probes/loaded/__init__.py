"""Probes of what a detector loads at run time, such as a deny list or rules from JSON. None of it is stored.

1. `entries` splits a loaded pattern into its entries, such as one for each name, and groups those that
   differ only in their letters and digits.
2. The search gets one entry of each group, in which `stand_ins` has replaced those characters. They are put
   back only on the way to the detector, so nothing that the search makes can hold them.
3. A probe with stand-ins becomes a reference, whose text has holes in their places: `see Ⓐⓐⓐ here`.
4. At each run, `filling` fills the holes in every way that the live patterns allow, and `references` counts
   the texts that the detector masks. That count must not fall.
"""
