"""Stores what a detector did when it was recorded, and compares a run with that.

The gate is a ratchet: a run may do better than its baseline, but not worse. So a baseline lists *faults* by
their place, such as a value that leaks, and never holds a user's text. Each detector has a folder:

    piiguard-baseline/privacy.detect/
        manifest.json         what is gated: corpora, versions, languages, the carrier, probes
        core/pl.txt           the records of all items of one corpus and language
        probes/pinned.txt     the probes of all languages, since most of them are the same
        accepted/3fa9.json    the reason for which a loss was accepted

The modules, from the data outward:

- `record` has the `Record` of one item. `pins` and `probes` have what it holds of *pinned* text, which has no
  labels: there, what the detector masked at the recording takes the place of the gold values.
- `lines` writes a record as text and reads it back, and `manifest` does so for the manifest.
- `folder` reads a detector's folder as a `Baseline`, and makes the text of its files. The plugin writes
  them. `upgrade` opens the folders of earlier releases, and `merging` files in which git left a
  conflict.
- `changes` compares two records. A user may have edited the corpus in between, so `pairing` first finds each
  recorded document again.
- `acceptances` stores why a loss was accepted, `renames` finds folders whose detector no longer exists, and
  `git` runs the git commands.

Nothing here decides a verdict. The gate does that from the `Changes`.
"""
