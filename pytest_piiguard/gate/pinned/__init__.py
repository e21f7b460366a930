"""Replays pinned text: what the detector masked in it at the recording, it must go on masking.

Such text needs no labels, and comes from two sources:

- `unlabelled:PATH` is the user's own text, of which only shapes are stored. `replay` runs it.
- `probes` are texts that are made from the detector itself. `probes` runs the stored ones, and during a
  recording first has `search` add more. `references` runs those that stand for what the detector loads, such
  as a deny list, and `word_counts` does so for baselines from before there were references. `luck` asks
  again where a guard writes random tokens.

Both give a `Replay`, which `checks/pinned.py` measures.
"""
