"""Pinned text: what the detector masks when it is recorded, it must go on masking.

`kinds/pinned.py` is the item. This package gives it its two sources of text, `probes` and `unlabelled:`.
"""
